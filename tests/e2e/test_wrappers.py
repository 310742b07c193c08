"""YADE as any command that behaves like it, and the index that follows it."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import wrappers
from support.api import meta
from support.live import Agent
from support.programs import INDEX, SERVER, run
from support.wrappers import container, script

KEPT = ".local/share/yade-mcp/indexes"


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


def test_a_container(work, home):
    yade = container("/", home, work)
    with Agent("--yade", yade, "--db", INDEX, cwd=work) as agent:
        assert wrappers.assert_sessions_work(agent, work) == meta()["yade_version"]
        wrappers.assert_checks_work(agent, work)
        wrappers.assert_sweeps_work(agent, work)
    assert not list(home.glob(".local/state/yade-mcp/wrapper/*/sitecustomize.py"))


def test_a_shell_script_that_sets_things_up_and_talks(work, home):
    (work / "lib").mkdir()
    (work / "lib/site_extra.py").write_text("value = 7\n")
    text = f'echo Loading; PYTHONPATH={work}/lib:$PYTHONPATH yade "$@"; s=$?'
    yade = script(work / "my yade", f"{text}; echo Done; exit $s")
    with Agent("--yade", yade, "--db", INDEX, cwd=work) as agent:
        assert agent.value("__import__('site_extra').value") == 7
        assert agent.value("os.environ['PYTHONPATH']").strip(":") == f"{work}/lib"
        wrappers.assert_sessions_work(agent, work)
        wrappers.assert_checks_work(agent, work)
    # YADE's own start, which opens ports and a console, was never reached.
    assert not (home / ".ipython").exists()


def test_a_command_that_is_no_yade_is_named(work):
    with Agent("--yade", "true", cwd=work) as agent:
        message = agent.error("yade_execute_code", code="1")["message"]
        assert "true is not a YADE launcher" in message
        reply = agent.call("yade_query_api", query="sphere")
        assert reply["data"]["entries"] and "could not be indexed" in reply["warning"]


def test_a_module_that_the_users_shell_has_loaded_already(work):
    (work / "a.py").write_text("import os; print('mine', os.environ.get('MINE'))")
    command = 'module load yade/mine; "$0" run --yade "module load yade/mine && yade"'
    env = {**os.environ, **wrappers.module(work)}
    done = run("bash", "-lc", f"{command} a.py", SERVER, env=env, cwd=work)
    assert "mine 1" in done.stdout, done


def test_rows_in_a_container_that_shows_only_its_directory(work, home):
    (work / "project").mkdir()
    (work / "project/a.py").write_text("readParamsFromTable(x=0); result = 7")
    words = container("/", home, "HERE").replace("HERE", '"$PWD"')
    yade = script(home / "yade", f'exec {words} "$@"')
    done = run(SERVER, "sweep", "--yade", yade, "a.py", "x=1", cwd=work / "project")
    assert done.returncode == 0 and ",completed,7," in done.stdout, done


def test_config_prints_the_variables_and_doctor_has_only_those(work, home):
    (home / ".bash_profile").write_text('site() { export LOADED="$2"; }\n')
    (work / "site.sh").write_text(
        '[ -n "$HIDDEN" ] || { echo no licence; exit 1; } >&2'
    )
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "TMPDIR": str(work)}
    env.update(LD_LIBRARY_PATH="/opt/a b", REAL="yade", HIDDEN="1", SECRET="s")
    good = 'site load mine && [ "$LOADED" = mine ] && exec $REAL'
    wanted = {k: env[k] for k in ("LD_LIBRARY_PATH", "PATH", "REAL")}

    printed = run(SERVER, "config", "cline", "--yade", good, env=env).stdout
    server = json.loads(printed)["mcpServers"]["yade"]
    assert (server["args"], server["env"]) == (["--yade", good], wanted)
    assert run(SERVER, "config", "codex", env=env).stdout.startswith(
        "codex mcp add yade --env 'LD_LIBRARY_PATH=/opt/a b' -- /"
    )
    done = run(SERVER, "doctor", "--yade", good, "--db", INDEX, env=env)
    assert done.returncode == 0 and "LD_LIBRARY_PATH, PATH, REAL" in done.stdout

    bad = script(work / "bad", f'. {work}/site.sh; exec yade "$@"')
    assert run(bad, "--version", env=env).returncode == 0
    done = run(SERVER, "doctor", "--yade", bad, "--db", INDEX, env=env)
    assert done.returncode == 1 and "no licence" in done.stdout


def other_version(directory):
    """A YADE of the same libraries, which has another version and one more class."""
    launcher = Path(shutil.which("yade")).read_text()
    modules = next(Path("/usr/lib").glob(f"*/yade{meta().get('yade_suffix', '')}/py"))
    own = directory / "py"
    run("cp", "-rs", modules, own)
    for library in modules.parent.glob("*.so"):  # found by a relative path
        (directory / library.name).symlink_to(library)
    for name, more in ("config", "version = '2099.1'"), ("geom", "class Novelty: pass"):
        path = own / f"yade/{name}.py"
        text = path.read_text()
        path.unlink()
        path.write_text(f"{text}\n{more}\n")
    launcher = launcher.replace(str(modules), str(own))
    path = directory / "yade-next"
    path.write_text(launcher.replace(meta()["yade_version"], "2099.1"))
    path.chmod(0o755)
    return path


def test_answers_and_checks_follow_the_session(work, home):
    other = other_version(work)
    (work / "a.py").write_text("import yade.geom\nyade.geom.Novelty()\n")
    check = {"script_path": str(work / "a.py")}
    with Agent(cwd=work) as agent:
        assert agent.error("yade_browse_api", path="geom.Novelty")
        assert not (home / KEPT).exists()
        done = run(SERVER, "session", "start", "--yade", other, cwd=work)
        assert done.returncode == 0, done.stderr

        assert agent.data("yade_browse_api", path="geom.Novelty")
        assert "Novelty" not in json.dumps(agent.data("yade_check", **check))
        (kept,) = (home / KEPT).glob("*.db")
        assert meta(kept)["yade_version"] == "2099.1"
        built = os.stat(kept)

        agent.data("yade_session", action="stop")
        assert "Novelty" in json.dumps(agent.data("yade_check", **check))
        assert agent.error("yade_browse_api", path="geom.Novelty")
    with Agent("--yade", other, cwd=work) as agent:
        assert agent.data("yade_browse_api", path="geom.Novelty")
    assert os.stat(kept).st_ino == built.st_ino

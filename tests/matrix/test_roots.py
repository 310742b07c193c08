"""This machine's programs with the YADE of each root that scripts/matrix made."""

import os
import re
import shlex
from pathlib import Path

import pytest
from support import conda, wrappers
from support.api import meta
from support.live import TWO_BODIES, Agent
from support.programs import BUILD, SERVER, run
from support.sweeps import PRELUDE, column
from support.wrappers import container, script

ROOTS = [
    Path(os.environ["MATRIX_ROOTS"], s) for s in os.environ["MATRIX_SUITES"].split()
]
# What a cluster may lack, or have in another version.
HIDDEN = "libcjson.so.1 libstemmer.so.0d libmicrohttpd.so.12"

each_root = pytest.mark.parametrize("root", ROOTS, ids=lambda root: root.name)


def version_in(root):
    config = next(root.glob("usr/lib/*/yade*/py/yade/config.py")).read_text()
    return re.search(r"^version='(.*)'", config, re.M)[1]


@each_root
def test_the_tarball_for_a_user_without_rights(root, tmp_path):
    tarball = max(BUILD.glob("yade-mcp-*.tar.gz"), key=os.path.getmtime)
    assert run("tar", "-xf", tarball, "-C", tmp_path).returncode == 0
    next(tmp_path.iterdir()).rename(tmp_path / "my tools")
    tmp_path.chmod(0o777)
    inside = ["bwrap", "--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc"]
    inside += ["--perms", "1777", "--tmpfs", "/tmp", "--bind", tmp_path, "/mnt"]
    for name in HIDDEN.split():
        library = next(root.glob(f"usr/lib/*/{name}")).resolve()
        inside += ["--ro-bind", "/dev/null", f"/{library.relative_to(root.resolve())}"]
    inside += ["--chdir", "/mnt", "--cap-add", "ALL", "setpriv", "--reuid=4242"]
    inside += ["--regid=4242", "--clear-groups", "--inh-caps=-all", "env", "-i"]
    inside += ["HOME=/mnt", "PATH=/mnt/my tools/bin:/usr/bin", "YADE_MCP_PROBE_PORT=0"]

    done = run(*inside, "yade-api-index", timeout=600)
    assert f"Indexed YADE {version_in(root)}" in done.stdout, done.stderr
    found = run(*inside, "yade-api-search", "hertz", "mindlin").stdout
    assert "Law2_ScGeom_MindlinPhys_Mindlin" in found
    (tmp_path / "a.py").write_text("O.run(9, True)\nresult = O.iter\n")
    with Agent(*map(str, inside[1:]), "yade-mcp", program="bwrap") as agent:
        try:
            assert agent.finish(agent.submit("/mnt/a.py"))["result"] == 9
            assert agent.data("yade_check", script_path="/mnt/a.py", timeout=120)[
                "scene_checked"
            ]
            rows = {"parameters": {"x": [1]}, "description": "test"}
            (tmp_path / "b.py").write_text(PRELUDE + TWO_BODIES + "O.run(9, True)")
            task = agent.data("yade_sweep", script_path="/mnt/b.py", **rows)["task_id"]
            assert column(agent.finish(task), "health") == ["ok"]
        finally:
            agent.call("yade_session", action="stop")


@each_root
def test_the_root_as_a_container(root, tmp_path, home, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    yade = script(home / "yade", f'{container(root, home, tmp_path)} "$@"')
    with Agent("--yade", yade, cwd=tmp_path) as agent:
        agent.result(agent.start_call("yade_query_api", query="sphere"), timeout=600)
        assert wrappers.assert_sessions_work(agent, tmp_path) == version_in(root)
        wrappers.assert_checks_work(agent, tmp_path)
        wrappers.assert_sweeps_work(agent, tmp_path)
    (index,) = home.glob(".local/share/yade-mcp/indexes/*.db")
    examples = list(root.glob("usr/share/doc/yade/examples/**/*.py"))
    assert meta(index)["yade_version"] == version_in(root)
    assert int(meta(index)["examples"]) == len(examples)
    assert int(meta(index)["sections"]) > 400
    done = run(SERVER, "doctor", "--yade", yade, timeout=600)
    assert done.returncode == 0 and "warning" not in done.stdout, done.stdout


def test_apptainer(tmp_path, home, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    apptainer = conda.programs("apptainer", "apptainer") / "apptainer"
    words = ["unshare", "--map-user=nobody", "--map-group=nogroup"]  # as on a cluster
    words += [apptainer, "exec", "--no-home", "--bind", home, ROOTS[-1], "yade"]
    with Agent("--yade", shlex.join(map(str, words)), cwd=tmp_path) as agent:
        agent.result(agent.start_call("yade_query_api", query="sphere"), timeout=600)
        assert wrappers.assert_sessions_work(agent, tmp_path) == version_in(ROOTS[-1])
        wrappers.assert_checks_work(agent, tmp_path)
        wrappers.assert_sweeps_work(agent, tmp_path)

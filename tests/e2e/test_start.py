"""yade-mcp start: YADE's own console, with the bridge running."""

import subprocess

import pytest
from support.console import yade_console
from support.programs import SERVER
from support.yade import discovered, environment, eventually, launcher

PROGRAM = str(SERVER.resolve())
REPORT = """\
print('seen', sys.argv, sys.yade_argv[1:], opts.script, __file__, __name__, __doc__,
      O.numThreads, sorted(globals()), sys.path)
"""


def run(directory, *command):
    env = environment(directory, PYTHONPATH="")
    return subprocess.run(
        command,
        cwd=directory,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("script", [[], ["broken.py"]])
def test_the_console_opens_with_the_bridge(tmp_path, script):
    (tmp_path / "broken.py").write_text("early = 1\n1 / 0\n")
    arguments = ["start", "-n", *script]
    with yade_console(tmp_path, *arguments, program=PROGRAM, PYTHONPATH="") as console:
        console.connect()
        assert "managed" not in console.bridge.discovery
        console.run("typed = 2")
        assert console.bridge.value("typed, sys.argv") == [2, script]
        if script:
            assert console.bridge.value("early") == 1
            assert 'last):\n  File "broken.py", line 2' in console.screen()
        console.type("exit")
        eventually(lambda: not discovered(tmp_path))
    assert [path.read_text() for path in tmp_path.glob(".yade-mcp/*/*/crash")] == [""]


def test_a_script_sees_what_it_sees_under_yade(tmp_path):
    (tmp_path / "report.py").write_text(REPORT)
    arguments = ["-nxj", "2", "--nice", "1", "report.py", "--yade", "two words"]
    plain = run(tmp_path, launcher(), *arguments)
    ours = run(tmp_path, PROGRAM, "start", "--yade", launcher(), *arguments)
    assert ours.returncode == 0 and "YADE MCP Bridge on" in ours.stdout
    seen = [one.stdout.partition("seen ")[2] for one in (plain, ours)]
    assert "two words" in seen[0] and seen[0] == seen[1]


@pytest.mark.parametrize(("code", "status"), [("1 / 0", 1), ("sys.exit(7)", 7)])
def test_the_exit_status_is_the_scripts(tmp_path, code, status):
    (tmp_path / "a.py").write_text(code)
    assert run(tmp_path, PROGRAM, "start", "-n", "-x", "a.py").returncode == status
    assert [path.read_text() for path in tmp_path.glob(".yade-mcp/*/*/crash")] == [""]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.py"], "cannot read missing.py"),
        (["scene.yade.gz"], "O.load()"),
        (["-j"], "-j needs a value"),
        (["--yade=/nowhere/yade"], "/nowhere/yade"),
    ],
)
def test_bad_arguments(tmp_path, arguments, complaint):
    outcome = run(tmp_path, PROGRAM, "start", *arguments)
    assert outcome.returncode == 2 and complaint in outcome.stderr


@pytest.mark.parametrize("command", ["start", "install-bridge"])
def test_the_variable_names_the_launcher(tmp_path, command):
    done = run(tmp_path, "env", "YADE_MCP_YADE=/absent/yade", PROGRAM, command)
    assert done.returncode == 2 and "/absent/yade" in done.stderr

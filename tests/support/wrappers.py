"""Commands that behave like YADE, and what must work through each."""

import json
import os
import shlex
from pathlib import Path

from support.live import TWO_BODIES
from support.sweeps import column, sweep
from support.yade import eventually


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def module(directory):
    """Makes yade/mine, whose YADE has MINE set. Returns a login shell's variables."""
    (directory / "modules/yade").mkdir(parents=True)
    (directory / "bin").mkdir()
    script(directory / "bin/yade", 'MINE=1 exec /usr/bin/yade "$@"')
    text = f"#%Module\nprepend-path PATH {{{directory}/bin}}\n"
    (directory / "modules/yade/mine").write_text(text)
    return {"MODULEPATH": str(directory / "modules")}


def container(root, *shown):
    """As hostile as one may be: no variable, signal or process id gets through."""
    words = ["bwrap", "--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc"]
    words += ["--tmpfs", "/tmp", "--unshare-pid", "--new-session"]
    for path in shown:
        words += ["--bind", path, path]
    words += ["env", "-i", "PATH=/usr/bin:/bin", "HOME=/tmp", "yade"]
    return shlex.join(map(str, words))


def working_in(directory):
    """The command lines of the processes that work in or below a directory."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd").startswith(str(directory)):
                found.append((process / "cmdline").read_text())
        except OSError:
            continue
    return found


def assert_sessions_work(agent, directory):
    """Returns YADE's version."""
    version = agent.value("import yade.config; yade.config.version")
    task = agent.submit(
        directory / "a.py", TWO_BODIES + "O.run(9, True); result = O.iter"
    )
    assert agent.finish(task)["result"] == 9

    # A signal for the command reaches YADE, which saves its scene first.
    (fifo,) = Path.home().glob(".local/state/yade-mcp/supervisors/*")
    fifo.write_text("!")
    eventually(lambda: not any("programs.managed" in c for c in working_in(directory)))
    saved = agent.data("yade_checkpoint", action="list")["checkpoints"]
    assert [one["iteration"] for one in saved][:1] == [9]

    crash = agent.error("yade_execute_code", code="__import__('ctypes').string_at(0)")
    assert "SIGSEGV" in crash["message"]
    return version


def assert_checks_work(agent, directory):
    path = directory / "b.py"
    path.write_text("open('made', 'w')\nO.bodies.append(sphere((0, 0, 0), 1))\n1 / 0\n")
    found = json.dumps(agent.data("yade_check", script_path=str(path), timeout=120))
    assert "ZeroDivisionError" in found and not (directory / "made").exists()

    path.write_text("while True: pass\n")
    agent.data("yade_check", script_path=str(path), timeout=3)
    eventually(
        lambda: not any("dry_run" in c for c in working_in("/") if str(path) in c)
    )


def assert_sweeps_work(agent, directory):
    text = "import os\nresult = x * int(os.environ.get('FACTOR', 2))\n"
    task = sweep(agent, directory / "c.py", text, parameters={"x": [1, 2]})
    assert column(agent.finish(task), "result") == [2, 4]
    (directory / "c.table").write_text("x !FACTOR\n5 3\n")
    task = sweep(agent, directory / "c.py", table_path=str(directory / "c.table"))
    assert column(agent.finish(task), "result") == [15]

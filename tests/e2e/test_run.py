"""yade-mcp run and yade-mcp tasks, and what a task records of itself."""

import json
import os
import re
import signal
import subprocess

from support.live import Agent, size, store_task
from support.programs import SERVER, run
from support.terminal import on_terminal
from support.yade import discovered, eventually

BALL = """\
import os, sys, time
from random import seed
readParamsFromTable(g=1.0, name='a')
from yade.params import table
O.bodies.append(sphere((0, 0, 0), 1))
O.engines = [ForceResetter(), NewtonIntegrator(gravity=(0, 0, -table.g), damping=0)]
O.dt = 1e-3
"""
# It creeps until the file `go` is there.
WAITING = (
    BALL
    + """\
def creep():
    if not os.path.exists('go'):
        time.sleep(0.02)
O.engines += [PyRunner(command='creep()', iterPeriod=1)]
print('begun \\x1b]0;title\\x07', flush=True)
O.run(5000, True)
seed(1)
result = O.iter
"""
)
FILES = """\
from yade import export
import soil
O.load('start.yade')
cloud = pack.SpherePack()
cloud.load('cloud' + '.txt')
open('in.txt').read()
O.engines += [ForceRecorder(ids=[0], file='force%d.txt' % 1, iterPeriod=1),
              VTKRecorder(fileName='vtk' + '-', recorders=['spheres'], iterPeriod=2)]
O.run(3, True)
O.engines = []
O.save('end%d.yade' % O.iter)
export.text('spheres.txt')
"""


def command(*words, cwd):
    return run(SERVER, *words, cwd=cwd)


def status_of(task, cwd):
    return json.loads(command("tasks", task, "--json", cwd=cwd).stdout)["data"]


def test_a_run_to_its_end(tmp_path, home):
    text = "O.run(10, True)\nprint('ré', end='')\n"
    text += "result = [table.g, table.name, sys.argv[1:]]"
    (tmp_path / "a.py").write_text(BALL + text)
    done = command(
        "run", "a.py", "g=2", "name=wet sand", "--", "-x", "y=1", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (0, "ré"), done.stderr
    assert 'result: [2.0,"wet sand",["-x","y=1"]]' in done.stderr
    assert "\x1b" not in done.stderr and not discovered(home)
    assert not list(tmp_path.glob(".yade-mcp/checkpoints/*"))

    head, row = command("tasks", cwd=tmp_path).stdout.splitlines()
    assert head.split()[:3] == ["ID", "STATUS", "HEALTH"]
    assert row.split()[1:3] == ["completed", "ok"] and "a.py g=2" in row
    shown = command("tasks", row.split()[0], cwd=tmp_path).stdout
    assert re.search(r"^YADE +20\d\d", shown, re.M) and shown.endswith("\nré\n")


def test_exit_statuses(tmp_path, home):
    (tmp_path / "fails.py").write_text("1 / 0")
    (tmp_path / "breaks.py").write_text(
        BALL + "O.bodies[0].state.vel = (float('nan'), 0, 0)\nO.run(100, True)"
    )
    (tmp_path / "dies.py").write_text("import os; os.abort()")
    runs = {
        name: subprocess.Popen(
            [SERVER, "run", name], cwd=tmp_path, stderr=subprocess.PIPE, text=True
        )
        for name in ("fails.py", "breaks.py", "dies.py")
    }
    told = {name: one.communicate(timeout=120)[1] for name, one in runs.items()}
    assert [one.returncode for one in runs.values()] == [1, 3, 1], told
    assert "ZeroDivisionError" in told["fails.py"] and "SIGABRT" in told["dies.py"]
    assert "[not-finite]" in told["breaks.py"]
    assert command("session", "list", cwd=tmp_path).stdout == "sessions: []\n"

    for words, cause in (
        (["run"], "needs a script"),
        (["run", "absent.py"], "cannot read"),
        (["run", "fails.py", "b.py"], "not NAME=VALUE"),
        (["run", "breaks.py", "g=soft"], "soft"),
        (["run", "fails.py", "--before", "x"], "go with --resume"),
        (["run", "--resume", "0123abcd"], "no task has the id"),
        (["tasks", "../x"], "no task has the id"),
        (["tasks", "--follow"], "need the id"),
    ):
        done = command(*words, cwd=tmp_path)
        assert done.returncode == 2 and cause in done.stderr, done


def test_interrupt_and_resume_beside_a_session(tmp_path, home, monkeypatch):
    (tmp_path / "a.py").write_text(WAITING)
    monkeypatch.chdir(tmp_path)
    words = ["run", "--checkpoint-seconds", "1", "a.py"]
    with Agent(cwd=tmp_path) as agent, on_terminal(SERVER, *words) as (process, chunks):
        screen = b""
        while b"begun" not in screen or b"\riteration" not in screen:
            screen += next(chunks)
        task = re.search(rb"task (\w+)", screen)[1].decode()
        # The run's YADE is the only one, and still the agent gets another.
        assert agent.value("mine = 1; len(O.bodies)") == 0
        agent.until(task, lambda status: "checkpoint" in status)
        process.send_signal(signal.SIGINT)
        screen += b"".join(chunks)
        assert process.wait() == 130
        assert f"yade-mcp run --resume {task}".encode() in screen
        assert b"\x1b]" not in screen and len(discovered(home)) == 1

        (tmp_path / "go").touch()
        done = command("run", "--resume", task, "--json", cwd="/")
        status = json.loads(done.stdout)["data"]
        assert (done.returncode, status["result"]) == (0, 5000)
        assert status["resumed_from"]["iteration"] > 0
        assert agent.value("mine, len(O.bodies)") == [1, 0]


def test_a_run_outlasts_its_terminal(tmp_path, home):
    (tmp_path / "a.py").write_text(WAITING)
    with subprocess.Popen(
        [SERVER, "run", "a.py"], cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"begun")
        process.send_signal(signal.SIGHUP)
    task = command("tasks", cwd=tmp_path).stdout.splitlines()[1].split()[0]
    assert status_of(task, tmp_path)["task_status"] == "running"

    other = command("run", "--detach", "a.py", cwd=tmp_path).stdout.split()[-1]
    assert command("tasks", "--interrupt", other, cwd=tmp_path).returncode == 0
    assert command("tasks", "-f", other, cwd=tmp_path).returncode == 1
    (tmp_path / "go").touch()
    done = command("tasks", "--follow", task, cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("begun")
    eventually(lambda: not discovered(home))


def test_a_task_records_its_files(tmp_path):
    (tmp_path / "in.txt").touch()
    (tmp_path / "soil.py").touch()
    (tmp_path / "vtk-old.vtu").touch()
    (tmp_path / "cloud.txt").write_text("0 0 0 1\n")
    with Agent(cwd=tmp_path) as agent:
        agent.value("O.bodies.append(sphere((0, 0, 0), 1)); O.save('start.yade')")
        status = agent.finish(agent.submit(tmp_path / "a.py", FILES))
        assert status["task_status"] == "completed", status
        version = agent.value("yade.config.version")
    assert (status["yade_version"], status["threads"]) == (version, 1)
    read, written = (
        [os.path.relpath(path, tmp_path) for path in status[key]]
        for key in ("files_read", "files_written")
    )
    assert read == ["cloud.txt", "in.txt", "soil.py", "start.yade"]
    pictures = sorted(path.name for path in tmp_path.glob("vtk-spheres*"))
    assert pictures and written == ["end3.yade", "force1.txt", "spheres.txt", *pictures]


def test_many_files_fit_into_a_reply(tmp_path):
    directory = store_task(tmp_path / ".yade-mcp", "many", b"line\n" * 500)
    paths = [f"/study/{'deep/' * 9}{n:04}.vtu" for n in range(3000)]
    lines = [json.dumps({"path": path, "written": True}) for path in paths * 2]
    (directory / "opened").write_text("\n".join(lines) + "\n")
    with Agent(cwd=tmp_path) as agent:
        reply = agent.call("yade_check_task_status", task_id="many")
    assert size(reply) < 10000 and reply["data"]["files_written_count"] == 3000
    assert reply["data"]["files_written"][0] == paths[0]
    assert status_of("many", tmp_path)["files_written"] == paths


def test_yades_temporary_folder_is_not_left_behind(tmp_path):
    (tmp_path / "a.py").write_text(
        "import os\nprint('folder', os.path.dirname(O.tmpFilename()))"
    )
    folder = run(SERVER, "run", "a.py", cwd=tmp_path).stdout.split()[-1]
    assert "yade" in folder
    eventually(lambda: not os.path.exists(folder))

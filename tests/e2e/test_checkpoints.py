"""No scene is discarded unsaved, and a saved one can be had back."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest
from support.live import Agent
from support.programs import SERVER, run
from support.yade import PATIENCE, Yade, eventually

BODIES = "O.bodies.append([sphere((3 * n, 0, 0), 1) for n in range({})]); None"
# Writes fail as on a full disk, until the limit is lifted.
LIMIT = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({}, -1))
"""


@pytest.fixture
def agent(tmp_path):
    with Agent(cwd=tmp_path) as client:
        yield client


def listed(agent):
    return agent.data("yade_checkpoint")["checkpoints"]


def restore(agent, checkpoint, **more):
    return agent.call(
        "yade_checkpoint", action="restore", checkpoint=checkpoint, **more
    )


def command(directory, *words):
    return run(SERVER, "checkpoint", *words, cwd=directory)


def state(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1][1]
    return "Z"


def is_gone(pid):
    return state(pid) == "Z"


def test_save_list_and_restore(agent, tmp_path):
    assert listed(agent) == [] and list(tmp_path.iterdir()) == []
    agent.value(BODIES.format(5) + "; O.run(7, True); O.save('mine.yade')")
    saved = agent.data("yade_checkpoint", action="save", name="five")
    assert agent.value("O.filename") == "mine.yade"
    (line,) = listed(agent)
    wanted = {"id": saved["id"], "task_id": None, "iteration": 7, "name": "five"}
    assert line.items() >= {**wanted, "health": "ok"}.items()
    assert line["sim_time"] == pytest.approx(agent.value("O.time"))
    assert line["bytes"] > os.path.getsize(saved["scene"])

    agent.value("O.bodies.append(sphere((0, 9, 0), 1)); O.run()")
    before = restore(agent, saved["id"])["data"]["saved_checkpoint"]
    assert agent.value("len(O.bodies), O.iter, O.running") == [5, 7, False]
    assert [line["id"] for line in listed(agent)] == [before, saved["id"]]
    assert command(tmp_path, "restore", before).returncode == 0
    assert agent.value("len(O.bodies)") == 6

    agent.submit(tmp_path / "a.py", "O.run()")
    eventually(lambda: agent.value("O.running"))
    assert restore(agent, before)["error"]["code"] == "task_running"
    assert agent.data("yade_checkpoint", action="save")["bodies"] == 6
    assert agent.value("O.running")


def test_a_bad_checkpoint_leaves_the_scene(agent):
    agent.value(BODIES.format(5))
    saved = agent.data("yade_checkpoint", action="save")
    scene = Path(saved["scene"])
    record = scene.with_name("checkpoint.json")
    whole, facts = scene.read_bytes(), json.loads(record.read_text())
    agent.value(BODIES.format(1))

    def refusal(checkpoint=saved["id"]):
        error = restore(agent, checkpoint)["error"]
        assert agent.value("len(O.bodies)") == 6
        return error["code"]

    assert refusal("0badcafe") == refusal("../tasks") == "not_found"
    assert refusal("") == "invalid_arguments"
    record.write_text(json.dumps({**facts, "yade_version": "1999.01a"}))
    assert refusal() == "other_yade_version"
    for damaged in whole[:-30], whole[:40] + bytes(9) + whole[49:], b"":
        scene.write_bytes(damaged)
        assert refusal() == "checkpoint_unreadable"
    for text, words in ('{"format": 2}', "newer"), ("[", "damaged"):
        record.write_text(text)
        assert refusal() == "checkpoint_unreadable"
        assert words in listed(agent)[0]["problem"]


def test_a_snippet_saves_the_scene_that_it_found_once(agent):
    agent.value(BODIES.format(5))
    loop = "for _ in range(9):\n O.reset(); " + BODIES.format(2)
    note = agent.data("yade_execute_code", code=loop)["note"]
    (line,) = listed(agent)
    assert line["bodies"] == 5 and line["id"] in note
    named = agent.data("yade_checkpoint", action="save")["id"]
    assert named in agent.data("yade_execute_code", code="O.reset()")["note"]
    agent.value("O.reset()")
    assert len(listed(agent)) == 2

    agent.value(BODIES.format(4))
    agent.value("TriaxialTest(numberOfGrains=9).load()")
    assert listed(agent)[0]["bodies"] == 4

    slow = "save = Omega.save\n"
    slow += "Omega.save = lambda *a, **k: (time.sleep(1.5), save(*a, **k))\n"
    agent.value(slow + BODIES.format(3))
    assert agent.data("yade_execute_code", code="O.reset()", timeout=1)["note"]


def test_only_automatic_ones_are_pruned(agent, tmp_path, tmp_path_factory):
    old = tmp_path / ".yade-mcp/sessions/0badcafe/scene.yade.gz"
    old.parent.mkdir(parents=True)
    old.write_bytes(b"of the first release")
    agent.value(BODIES.format(1))
    named = agent.data("yade_checkpoint", action="save")["id"]
    for count in range(2, 25):
        agent.value("O.reset(); " + BODIES.format(count))
    assert [line["bodies"] for line in listed(agent)] == [*range(23, 3, -1), 1]
    oldest = listed(agent)[-2]["id"]
    assert restore(agent, oldest)["data"]["bodies"] == 4

    place = tmp_path_factory.mktemp("scratch")
    (place / "mine.draft").mkdir()
    for name in "mine.draft", "0badcafe.draft":
        (place / name).mkdir(exist_ok=True)
        os.utime(place / name, (0, 0))
    assert command(tmp_path, "--budget", "0.1 kB", "--place", place).returncode == 0
    for count in 30, 31:
        agent.value("O.reset(); " + BODIES.format(count))
    data = agent.data("yade_checkpoint")
    assert (data["budget_bytes"], data["directory"]) == (100, str(place))
    newest, last = data["checkpoints"]
    assert (newest["bodies"], last["id"]) == (30, named) and old.exists()
    assert {path.name for path in place.iterdir()} == {newest["id"], "mine.draft"}
    assert restore(agent, newest["id"])["data"]["bodies"] == 30
    for words in ["--budget", "2"], ["--budget=-1G"], ["--place", old], ["restore"]:
        assert command(tmp_path, *words).returncode == 2


def test_stop_restart_and_signals_save(agent, tmp_path):
    agent.value(BODIES.format(1000))
    saved = agent.data("yade_session", action="restart")["checkpoint"]
    assert restore(agent, saved)["data"]["bodies"] == 1000
    task = agent.submit(tmp_path / "a.py", "O.step(); print('go'); O.run()")
    agent.printed(task, "go")
    pid = agent.data("yade_session")["pid"]
    os.kill(pid, signal.SIGTERM)
    eventually(lambda: is_gone(pid))
    reply = agent.call("yade_checkpoint")
    line = reply["data"]["checkpoints"][0]
    assert (line["bodies"], line["task_id"]) == (1000, task) and line["iteration"] > 0
    assert "SIGTERM" in reply["session"]["note"]
    assert line["id"] in reply["session"]["note"]
    assert agent.status(task)["task_status"] == "interrupted"

    assert restore(agent, line["id"])["ok"]
    stopped = agent.data("yade_session", action="stop")
    assert Path(stopped["saved_scene"]).parent.name == listed(agent)[0]["id"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_users_own_scene(tmp_path, number):
    before = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with Yade(tmp_path, before=before) as yade:
        yade.value(BODIES.format(7))
        yade.process.send_signal(number)
        assert yade.process.wait(PATIENCE) == -number
        (scene,) = tmp_path.glob(".yade-mcp/checkpoints/*/scene.yade.gz")
        assert str(scene) in yade.output()
    assert json.loads(scene.with_name("checkpoint.json").read_text())["bodies"] == 7


def test_a_scene_that_cannot_be_saved_stays(agent, tmp_path):
    agent.value(BODIES.format(1))
    small = agent.data("yade_checkpoint", action="save")["id"]
    agent.value(BODIES.format(999) + LIMIT.format(9000))
    pid = agent.data("yade_session")["pid"]
    for action in "stop", "restart":
        assert agent.error("yade_session", action=action)["code"] == "save_failed"
    assert restore(agent, small)["error"]["code"] == "save_failed"
    assert "stays" in agent.error("yade_execute_code", code="O.reset()")["message"]
    os.kill(pid, signal.SIGTERM)
    eventually(lambda: "stays" in (tmp_path / ".yade-mcp/bridge.log").read_text())
    assert agent.value("len(O.bodies), os.getpid()") == [1000, pid]
    assert os.listdir(tmp_path / ".yade-mcp/checkpoints") == [small]

    assert restore(agent, small, force=True)["data"]["bodies"] == 1
    agent.value(BODIES.format(999))
    assert (
        "large" in agent.data("yade_session", action="stop", force=True)["save_error"]
    )
    assert is_gone(pid)


def test_an_idle_session_stays_until_it_can_save(tmp_path):
    with Agent("--idle-timeout", "1", cwd=tmp_path) as agent:
        code = BODIES.format(1000) + LIMIT.format(9000)
        pid = agent.call("yade_execute_code", code=code)["session"]["pid"]
        eventually(lambda: "stays" in (tmp_path / ".yade-mcp/bridge.log").read_text())
        assert agent.value(LIMIT.format(-1) + "os.getpid()") == pid
        eventually(lambda: is_gone(pid))
        assert [line["bodies"] for line in listed(agent)] == [1000]


def test_a_session_without_its_supervisor_stops(agent):
    def orphan():
        code = BODIES.format(3) + "\nos.getpid(), os.getppid()"
        pid, supervisor = agent.value(code)
        os.kill(supervisor, signal.SIGKILL)
        eventually(lambda: is_gone(supervisor))
        return pid

    pid = orphan()
    assert agent.data("yade_session", action="stop")["checkpoint"]
    eventually(lambda: is_gone(pid))

    pid = orphan()
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: state(pid) == "T")
    assert "force" in agent.error("yade_session", action="stop")["message"]
    assert agent.data("yade_session", action="stop", force=True)["save_error"]
    eventually(lambda: is_gone(pid))

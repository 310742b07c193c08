"""SIGKILL, at random moments, for a server or the YADE that it started."""

import contextlib
import os
import random
import select
import signal
import threading

from support.live import Agent
from support.yade import PATIENCE, TERMINAL

ROUNDS = 50


def submit_until_refused(agent, script, acknowledged):
    with contextlib.suppress(EOFError, BrokenPipeError):
        for _ in range(8):
            reply = agent.call(
                "yade_execute_task", script_path=str(script), description="doomed"
            )
            if not reply["ok"]:
                return
            acknowledged.append(reply["data"]["task_id"])


def kill_during_work(agent, script, chance, acknowledged):
    yade = agent.value("import os; os.getpid()")
    with open(os.pidfd_open(chance.choice([agent.pid, yade]))) as victim:
        timer = threading.Timer(
            chance.uniform(0, chance.choice([0.01, 0.05, 0.3])),
            signal.pidfd_send_signal,
            (victim.fileno(), signal.SIGKILL),
        )
        timer.start()
        try:
            submit_until_refused(agent, script, acknowledged)
        finally:
            timer.join()
        assert select.select([victim], [], [], PATIENCE)[0]


def all_tasks(agent):
    tasks = []
    while page := agent.data("yade_list_tasks", skip_newest=len(tasks))["tasks"]:
        tasks += page
    return tasks


def test_no_acknowledged_task_is_lost_or_left_running(tmp_path, record_property):
    script = tmp_path / "a.py"
    script.write_text("import time\nprint('begun')\ntime.sleep(0.02)\nprint('done')\n")
    chance, acknowledged = random.Random(1), []
    for _ in range(ROUNDS):
        with Agent(cwd=tmp_path) as agent:
            kill_during_work(agent, script, chance, acknowledged)
            agent.kill()

    with Agent("--no-autostart", cwd=tmp_path) as agent:
        ends = [agent.finish(id) for id in acknowledged]
        for task in all_tasks(agent):
            agent.finish(task["task_id"])
        listed = {task["task_id"]: task["status"] for task in all_tasks(agent)}
    assert set(acknowledged) <= set(listed)
    assert set(listed.values()) <= set(TERMINAL)
    for end in ends:
        if end["task_status"] == "completed":
            assert end["output"].split() == ["begun", "done"], end
        else:
            assert end["error"], end
    statuses = [end["task_status"] for end in ends]
    counts = {status: statuses.count(status) for status in set(statuses)}
    assert {"completed", "failed"} <= set(counts)
    record_property("kills", f"{ROUNDS} kills; acknowledged tasks: {counts}")

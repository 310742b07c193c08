"""Tasks in a real YADE: the hold, the queue, failures and interrupts."""

import json
from pathlib import Path

import pytest
from support.running import (
    SCENE,
    begin,
    execute,
    interrupt,
    run,
    runner,
    status,
    submit,
    until,
)
from support.yade import TERMINAL, Yade

BLOCK = "import threading; go = threading.Event()\n"


@pytest.fixture
def script(tmp_path):
    return tmp_path / "script.py"


@pytest.mark.parametrize(
    "advance",
    [
        "O.run(100000, True)",
        "O.run(100000)",
        "O.stopAtTime = 10; O.run()",
        "for _ in range(500): O.run(200, True)",
        "step = O.step\nfor _ in range(100000): step()",
        runner("O.iter > 99000 and O.pause()", 50) + "O.run()",
        runner("sum(range(999))", 5) + "for _ in range(30000): O.step()",
    ],
)
def test_snippets_see_boundaries_and_change_nothing(shared_yade, script, advance):
    yade, state = shared_yade, "O.iter, O.bodies[1].state.pos, O.bodies[1].state.vel"
    assert run(yade, script, SCENE + advance)["status"] == "completed"
    undisturbed = yade.value(state)
    task = begin(yade, script, SCENE + BLOCK, "go.wait()\n" + advance)
    yade.value("go.set()")
    look = "import time; i = O.iter; time.sleep(.001); O.iter - i, O.subStep, i"
    seen = set()
    while status(yade, task)["status"] not in TERMINAL:
        moved, substep, iteration = yade.value(look)
        assert (moved, substep) == (0, -1)
        seen.add(iteration)
    assert len(seen) > 1
    assert yade.value(state) == undisturbed


SHEAR_BOX = """
for centre in (0, 5, 0), (5, 5, 0), (0, 0, 0), (0, 9, 0), (0, 5, -5), (0, 5, 5):
    O.bodies.append(box(Vector3(centre) + (20, 0, 0), (1, 1, 1), fixed=True))
ids = dict(zip("boxleft boxright boxbas topbox boxback boxfront".split(), range(2, 8)))
O.engines += [{}(gammalim=-1, **{{"id_" + name: ids[name] for name in ids}})]
"""
PAUSERS = {
    "KinemCNLEngine": SHEAR_BOX.format("KinemCNLEngine"),
    "KinemCNSEngine": SHEAR_BOX.format("KinemCNSEngine"),
    "Peri3dController": """
O.periodic = True
O.cell.setBox(20, 20, 20)
O.engines += [Peri3dController(goal=(-1e-3, 0, 0, 0, 0, 0), nSteps=50)]
""",
    "TriaxialCompressionEngine": """
O.bodies.clear()
O.bodies.append(aabbWalls([(-1, -1, -1), (1, 1, 1)], thickness=0.1))
O.bodies.append(sphere((0, 0, 0), 0.5))
triax = TriaxialCompressionEngine(autoStopSimulation=True, noFiles=True)
triax.currentState, triax.fixedPoroCompaction, triax.fixedPorosity = 4, True, 0
to_limbo = PyRunner(command="triax.currentState = 5", firstIterRun=30, nDo=1)
O.engines = [ForceResetter(), to_limbo, triax]
""",
}
STOPPED_IN_EACH_STEP = """
import time
hold = __import__('yade_mcp_bridge')._session.runtime._hold
def await_our_stop():
    while O.iter >= {} - 3 and not hold._suspended:
        time.sleep(0.001)
O.engines = [PyRunner(command="await_our_stop()", iterPeriod=1)] + O.engines
"""


@pytest.mark.parametrize("engine", PAUSERS)
def test_an_engines_pause_in_the_step_of_our_stop(shared_yade, script, engine):
    yade, scene, advance = shared_yade, SCENE + PAUSERS[engine], "O.run(5100, True)"
    assert run(yade, script, scene + advance)["status"] == "completed"
    end = yade.value("O.iter")
    assert 10 < end < 5100
    task = submit(yade, script, scene + STOPPED_IN_EACH_STEP.format(end) + advance)
    while (state := status(yade, task)["status"]) not in TERMINAL:
        yade.value("O.iter")
    assert (state, yade.value("O.iter")) == ("completed", end)


def test_run_from_before_the_bridge_is_held(tmp_path, home):
    with Yade(tmp_path, home, before=SCENE + "O.run()") as yade:
        look = "import time; i = O.iter; time.sleep(.01); O.iter - i, O.running"
        assert yade.value(look) == [0, True]
        until(lambda: yade.value("O.iter > i"))


def test_snippet_beside_a_task(shared_yade, script):
    yade = shared_yade
    task = begin(yade, script, SCENE + "result = 'mine'\n", "O.run(10**9, True)")
    until(lambda: status(yade, task).get("progress", {}).get("seconds_left"))
    assert status(yade, task)["progress"]["target_iteration"] == 10**9
    code = "import os; print('py'); os.system('echo sh'); result = 1"
    assert execute(yade, code)["data"] == {"output": "py\nsh\n", "result": 1}
    for call in ("O.run(5)", "O.step()", "O.wait()", "O.reset()"):
        assert "task is using the scene" in execute(yade, call)["error"]["message"]
    assert yade.value("O.pause(); O.run(); O.running") is True
    yade.value("O.pause()")
    record = yade.wait_for(task)
    assert (record["status"], record["result"]) == ("completed", "mine")
    assert record["output"].strip() == "set up"


@pytest.mark.parametrize(
    "source",
    [
        "\ufeffresult = 'é'\r\n".encode(),
        "# coding: latin-1\nresult = 'é'".encode("latin-1"),
        b"import sys\nresult = '\\xe9'\nsys.exit(0)\nresult = 1",
    ],
)
def test_script_is_read_as_python_would(shared_yade, tmp_path, source):
    assert run(shared_yade, tmp_path / "à b.py", source)["result"] == "é"


def test_context_of_a_script(shared_yade, script):
    shared_yade.value(SCENE)
    source = "import sys; result = __file__, __name__, sys.argv"
    record = run(shared_yade, script, source)
    assert record["result"] == [str(script), "__main__", [str(script)]]
    assert record["bodies_at_start"] == 2
    assert run(shared_yade, script, "pass").get("result") is None


def test_siblings_are_never_stale(shared_yade, tmp_path):
    for value, name in enumerate("aab"):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "sibling.py").write_text(f"value = {value}")
        source = "import sibling; result = sibling.value"
        assert run(shared_yade, tmp_path / name / "s.py", source)["result"] == value


def test_failure_cancels_the_queue(shared_yade, script):
    yade = shared_yade
    first = begin(yade, script, BLOCK, "go.wait()\n1 / 0  # as submitted")
    second = submit(yade, script, "result = 2")
    third = submit(yade, script, "result = 3", even_after_failure=True)
    fourth = submit(yade, script, "result = 4", even_after_failure=True)
    reply = yade.post("interrupt_task", task_id=fourth)
    assert reply["data"]["method"] == "canceled_while_queued"
    yade.value("go.set()")
    assert yade.wait_for(third)["result"] == 3
    assert "# as submitted" in status(yade, first)["error_details"]["traceback"]
    assert status(yade, second)["status"] == "canceled"
    assert first in status(yade, second)["error"]


RECORDER = "O.engines += [TriaxialStateRecorder(iterPeriod=10)]\n"


@pytest.mark.parametrize(
    "source, cause",
    [
        (runner("missing()") + "O.run(99, True)", "'missing' is not defined"),
        (runner("missing()") + "O.run()", "'missing' is not defined"),
        (runner("missing()") + "O.run()\nwhile True: pass", "'missing' is not defined"),
        (runner("1 / 0") + "O.run()\nwhile O.running: pass\nO.reset()", "by zero"),
        (RECORDER + "O.run()", "Empty filename"),
        ("raise SystemExit(2)", "SystemExit: 2"),
        ("1 +", "SyntaxError"),
    ],
)
def test_failure_names_its_cause(shared_yade, script, source, cause):
    record = run(shared_yade, script, SCENE + source)
    assert record["status"] == "failed"
    assert cause in record["error"]


# The run fails, and its thread goes, just after YADE has said that it is running.
DIES_WHILE_ASKED = """
import os, time, yade_mcp_bridge
hold = yade_mcp_bridge._session.runtime._hold
def asked():
    del hold._natively_running
    go.set()
    while os.path.exists(hold._thread): time.sleep(0.001)
    return True
O.run()
with hold.mutex:
    hold._natively_running = asked
    O.running
    hold._wanted = False  # as by a pause that comes at once
"""


def test_a_run_that_dies_while_it_is_looked_at(shared_yade, script):
    source = SCENE + BLOCK + runner("go.wait(); 1 / 0") + DIES_WHILE_ASKED
    assert "by zero" in run(shared_yade, script, source).get("error", "")


NO_DESCRIPTORS = """
import resource, yade_mcp_bridge
limits = resource.getrlimit(resource.RLIMIT_NOFILE)
def restore():
    while yade_mcp_bridge._session.runtime.busy(): time.sleep(0.01)
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    print('restored', file=sys.__stdout__, flush=True)
threading.Thread(target=restore, daemon=True).start()
go.wait()
resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
"""


def test_the_queue_outlasts_a_lack_of_descriptors(yade, script):
    submit(yade, script, BLOCK + NO_DESCRIPTORS)
    second = submit(yade, script, "pass", even_after_failure=True)
    until(lambda: yade.value("'restore' in globals()"))
    yade.value("go.set()")
    until(lambda: "restored" in yade.output())
    assert "Too many open files" in status(yade, second)["error"]
    assert run(yade, script, "result = 1")["result"] == 1


def test_clean_exit_in_a_pyrunner_completes(shared_yade, script):
    source = SCENE + "import sys; result = 5\n" + runner("sys.exit(0)") + "O.run()"
    record = run(shared_yade, script, source)
    assert (record["status"], record["result"]) == ("completed", 5)


@pytest.mark.parametrize(
    "loop",
    [
        "O.run()",
        "O.run(10**9, True)",
        "while True: O.run(10, True)",
        "while True: O.step()",
        runner("sum(range(9999))", 1) + "while True: O.step()",
        "while True: pass",
        "while True:\n try: O.run(10, True)\n except: pass",
    ],
)
def test_interrupt(shared_yade, script, loop):
    task = begin(shared_yade, script, SCENE + "kept = 1\n", loop)
    assert interrupt(shared_yade, task)["status"] == "interrupted"
    state = "O.running, O.subStep, O.stopAtIter > 0, len(O.bodies), kept"
    assert shared_yade.value(state) == [False, -1, False, 2, 1]


def test_interrupt_lets_the_script_clean_up(shared_yade, script):
    source = "try:\n print('set up')\n while True: O.step()\nfinally: print('saved')"
    task = submit(shared_yade, script, source)
    until(lambda: "set up" in status(shared_yade, task)["output"])
    assert "saved" in interrupt(shared_yade, task)["output"]


def test_interrupt_of_a_pyrunner_that_never_returns(shared_yade, script):
    spin = "def spin():\n print('set up')\n while True: pass\n"
    task = submit(shared_yade, script, SCENE + spin + runner("spin()") + "O.run()")
    until(lambda: "set up" in status(shared_yade, task)["output"])
    record = interrupt(shared_yade, task)
    assert record["status"] == "interrupted"
    assert "middle of an iteration" in record["note"]


def test_crash_loses_no_output(yade, script):
    source = """import ctypes
print('python', end=' '); ctypes.CDLL(None).printf(b'and C')
ctypes.string_at(0)
"""
    task = submit(yade, script, BLOCK + "go.wait()\n" + source)
    until(lambda: yade.value("'go' in globals()"))
    yade.value("threading.Timer(0.1, go.set).start()")
    yade.process.wait(60)
    log = Path(yade.history, "tasks", task, "log").read_text()
    assert log.startswith("python and C")
    crash = yade.history / "sessions" / yade.session / "crash"
    assert 'script.py", line 5' in crash.read_text()


def test_a_task_ends_with_the_threads_of_its_script(shared_yade, script):
    text = """
import concurrent.futures, threading, time
def drive():
    global result
    time.sleep(0.3)
    O.run(500, True)
    result = O.iter
pool = concurrent.futures.ThreadPoolExecutor()
pool.submit(print)
threading.Thread(target=drive).start()
threading.Thread(target=lambda: time.sleep(600), daemon=True).start()
"""
    data = run(shared_yade, script, SCENE + text)
    assert (data["status"], data["result"]) == ("completed", 500)
    assert "thread" not in data.get("note", "")


def test_an_interrupt_ends_the_threads_of_the_script(shared_yade, script):
    text = "import threading\ndef drive():\n    while True: O.run(9, True)\n"
    text += "driver = threading.Thread(target=drive); driver.start()"
    task = begin(shared_yade, script, SCENE, text)
    until(lambda: shared_yade.value("O.iter > 20"))
    assert interrupt(shared_yade, task)["status"] == "interrupted"
    until(lambda: not shared_yade.value("driver.is_alive()"))


def test_exit_during_a_task(yade, script):
    running = begin(yade, script, SCENE + runner("1", 1), "O.run()")
    pending = submit(yade, script, "pass")
    assert yade.quit() == 0
    for task, expected in ((running, "interrupted"), (pending, "canceled")):
        record = json.loads(Path(yade.history, "tasks", task, "task.json").read_text())
        assert (record["status"], record["error"]) == (expected, "Bridge shutdown")


def test_a_run_that_arrives_while_we_read_its_target_stays_ended(shared_yade):
    code = """
import sys, time
alarm = __import__('yade_mcp_bridge')._session.runtime._hold.alarm
def late(name, read=alarm.target):
    global seen
    value = read(name)
    if sys._getframe(2).f_code.co_name == '_try_park':
        seen = True
        while read('stopAtIter') > 0:
            time.sleep(0.001)
    return value
seen, alarm.target = False, late
O.run(20)
"""
    waiting = runner("while not seen: time.sleep(0.001)")
    shared_yade.value(SCENE + waiting + code)
    state = shared_yade.value(
        "del alarm.target; now = O.running; O.pause(); O.iter, now"
    )
    assert state == [20, False]


def test_a_run_is_found_when_a_listing_passes_over_its_thread(shared_yade):
    code = """
import os
from unittest import mock
first = os.listdir('/proc/self/task')
listings = iter([first, first])
listdir = os.listdir
with mock.patch('os.listdir', lambda path: next(listings, None) or listdir(path)):
    O.run()
hold = __import__('yade_mcp_bridge')._session.runtime._hold
found = os.path.exists(hold._thread)
O.pause()
found
"""
    shared_yade.value(SCENE + "O.step()")
    assert shared_yade.value(code) is True

"""Scenes, snippets and tasks for the tests of running code."""

import time

from support.yade import PATIENCE

# A ball that bounces for ever, so that any step lost or repeated shows.
SCENE = """
O.reset()
O.bodies.append([sphere((0, 0, 0), 1, fixed=True), sphere((0, 0, 2.01), 1)])
O.engines = [
    ForceResetter(),
    InsertionSortCollider([Bo1_Sphere_Aabb()]),
    InteractionLoop([Ig2_Sphere_Sphere_ScGeom()], [Ip2_FrictMat_FrictMat_FrictPhys()],
                    [Law2_ScGeom_FrictPhys_CundallStrack()]),
    NewtonIntegrator(gravity=(0, 0, -9.81), damping=0),
]
O.dt = 1e-4
"""


def runner(command, period=10):
    return f"O.engines += [PyRunner(command={command!r}, iterPeriod={period})]\n"


def execute(yade, code, timeout_ms=20000):
    return yade.post("execute_code", code=code, timeout_ms=timeout_ms)


def submit(yade, path, script, **options):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(script if isinstance(script, bytes) else script.encode())
    reply = yade.post("execute_task", script_path=str(path), description="d", **options)
    assert reply["ok"], reply
    return reply["data"]["task_id"]


def run(yade, path, script):
    return yade.wait_for(submit(yade, path, script))


def status(yade, task):
    return yade.post("check_task_status", task_id=task)["data"]


def until(condition):
    """The first true value of a question to YADE."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def begin(yade, path, setup, rest):
    """Submits a task, and returns once it is past its setup."""
    task = submit(yade, path, setup + "print('set up')\n" + rest)
    until(lambda: "set up" in status(yade, task)["output"])
    return task


def interrupt(yade, task):
    assert yade.post("interrupt_task", task_id=task)["ok"]
    return yade.wait_for(task)

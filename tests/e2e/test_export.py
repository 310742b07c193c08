"""An exported session gives the same scene in plain YADE, to the bit."""

import json
import os
import sys

import pytest
from support.console import yade_console
from support.live import Agent
from support.programs import SERVER, run
from support.yade import eventually, launcher

# It leaves the generators as they are, since it runs in the session too.
STATE = """
import hashlib as _h, random as _r, numpy as _n
print('STATE', O.iter, len(O.bodies), O.time.hex(), O.dt.hex(), _h.md5(repr([
    [float(x).hex() for v in (b.state.pos, b.state.vel, b.state.angVel, b.shape.color)
     for x in v] for b in O.bodies
] + [_r.getstate(), _n.random.get_state()[1].tolist()]).encode()).hexdigest())
"""
PILE = """\
cloud = pack.SpherePack()
cloud.makeCloud((0, 0, 0), (1, 1, 1), rMean=0.12, rRelFuzz=0.3, num=12)
cloud.toSimulation()
O.bodies.append(box((0.5, 0.5, -0.1), (50, 50, 0.1), fixed=True))
newton.gravity = (0, 0, -9.81)
"""
# A run of a few bodies would make a million steps between two calls.
SLOW = (
    "import time\nO.engines += [PyRunner(command='time.sleep(1e-3)', iterPeriod=2)]\n"
)


def state_in(output):
    return [line for line in output.splitlines() if line.startswith("STATE")][-1]


def replay(script, tmp_path):
    copy = tmp_path / "elsewhere" / "replay.py"
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(script + STATE)
    done = run("unshare", "-rn", launcher(), "-n", "-x", copy, cwd=copy.parent)
    assert done.returncode == 0, done.stderr + own_part(script)
    return state_in(done.stdout)


def own_part(script):
    return script.partition("# --- The session\n")[2]


class Session(Agent):
    def run(self, *snippets):
        for code in snippets:
            self.data("yade_execute_code", code=code)

    def fail(self, *snippets, **more):
        for code in snippets:
            self.error("yade_execute_code", code=code, **more)

    def task(self, path, text, status="completed", **more):
        ended = self.finish(self.submit(path, text, **more))
        assert ended["task_status"] == status, ended
        return ended

    def let_run(self, steps=20):
        start = self.value("O.iter")
        eventually(lambda: self.value("O.iter") > start + steps)

    def compare(self, tmp_path):
        """Returns the session's part of the script, and the doubts."""
        data = self.data("yade_session", action="export", path="all.py", force=True)
        script = (tmp_path / "all.py").read_text()
        assert data["path"] == str(tmp_path / "all.py")
        assert "yade_mcp" not in script
        live = state_in(self.data("yade_execute_code", code=STATE)["output"])
        assert replay(script, tmp_path) == live, own_part(script)
        return own_part(script), data["may_not_reproduce"]


@pytest.fixture
def agent(tmp_path):
    with Session(cwd=tmp_path) as session:
        yield session


def test_snippets(agent, tmp_path):
    agent.run(PILE + SLOW, "import random, numpy\nkick = random.random()  # why")
    agent.run(
        "print('LOOK', unbalancedForce())",
        "heights = [b.state.pos[2] for b in O.bodies]\nmax(heights), 'LOOK'",
        "rows = []\nfor b in O.bodies: rows.append(b.id)\nresult = rows, 'LOOK'",
        "fall = len(O.bodies) / 10\nprint(fall)",
    )
    agent.fail(
        "'FAILED' +",
        "FAILED",
        "raise ValueError('FAILED')",
        "O.bodies[99].state.vel = 'FAILED'",
        "O.bodies.append(sphere((0, 0, 0), 1), 'FAILED')",
        "O.bodies[0].state.vel = (kick, 0, -fall); 1 / 0; FAILED = 1",
        "for i in (1, 2, 99):\n\tO.bodies[i].state.vel = (0, len('''a\n b'''), 0)",
    )
    agent.run("O.run()")
    agent.let_run()
    agent.run("O.bodies[3].state.vel += numpy.random.default_rng().random(3)")
    agent.let_run()
    agent.run("O.pause()", "O.run(100000)")
    agent.let_run()
    agent.run("O.pause(); O.stopAtIter = O.iter + 30", "O.run(); O.wait()")
    agent.run("O.run(); time.sleep(0.05); O.pause(); O.run(7, True)", "O.run(5)")
    agent.run("O.wait(); O.bodies.append(sphere((3, 3, numpy.random.rand() + 1), 0.1))")
    agent.fail("O.run(10**9, True)", "while True:\n    O.step()", timeout=1)
    agent.run(
        "def refill():\n"
        "    O.bodies.append(sphere((5 + O.iter, 5, 1 + random.random()), 0.1))\n"
        "    O.pause()\n"
        "O.engines += [PyRunner(command='refill()', iterPeriod=25)]"
    )
    for _ in range(2):
        agent.run("O.run()")
        eventually(lambda: not agent.value("O.running"))
    agent.run("def go():\n    O.run(3)\n    O.wait()\ngo()\nO.dt /= 2")
    agent.run("import sys\nO.dt /= 2\nsys.exit()\nFAILED")

    script, doubts = agent.compare(tmp_path)
    assert "LOOK" not in script
    # Before 3.11, Python does not tell which statement of a line has failed.
    assert script.count("FAILED") == (sys.version_info < (3, 11))
    assert "kick = random.random()  # why\n" in script
    # Only those that something in the same snippet follows stay as they were.
    assert script.count("\nO.run()\n") == 2 and script.count("\nO.pause()\n") == 1
    assert doubts == []


FIRST = """\
from __future__ import annotations
import atexit, sys
from yade import plot
import soil
readParamsFromTable(speed=0.0, name='a')
from yade.params import table
O.materials.append(FrictMat(young=soil.young))
{pile}
O.bodies[0].state.vel = (table.speed, float(sys.argv[1]), float(open('in.txt').read()))
O.engines += [PyRunner(command='plot.addData(i=O.iter)', iterPeriod=10)]
out = open('next.txt', 'w')
atexit.register(out.write, '2')
out.write('1')
from yade import qt
qt.View()
O.run(50)
"""
SECOND = """\
import soil
global push
push = float(open('../one/next.txt').read()) + len(plot.data['i']) + soil.young * 1e-9
O.bodies[1].state.vel = (0, push / 100, 0)
"""


def test_tasks(agent, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    one.mkdir(), two.mkdir()
    (one / "in.txt").write_text("0.5")
    (one / "soil.py").write_text("young = 2e7\n")
    agent.task(
        one / "old.py", PILE + "left = newton = 1\nO.run(20, True)\nO.save('s.yade')"
    )
    broken = "O.bodies[0].state.vel = (float('nan'), 0, 0)\nO.run(10**6, True)"
    assert agent.task(one / "broken.py", broken, "failed")["health"] == "broken"
    agent.run("mine, pi = 0.25 + O.iter * 1e-9, 3")
    first = FIRST.format(pile=PILE + SLOW)
    first += "assert pi > 3 and 'left' not in globals()\n"
    more = {
        "parameters": {"speed": 0.5, "name": "é"},
        "arguments": ["0.1"],
        "start": "fresh",
    }
    agent.task(one / "first.py", first, **more)
    (two / "soil.py").write_text("young = 5e9\n")
    agent.task(two / "second.py", SECOND + "O.dt *= mine\nO.run(10 * pi, True)")
    agent.task(two / "bad.py", "print('FAILED')\nFAILED", "failed")
    agent.task(two / "half.py", "O.dt /= 2\nO.run(9, True)\n1 / 0\nFAILED", "failed")

    task = agent.submit(two / "long.py", "O.run(10**8, True)\nO.run(11, True)")
    agent.let_run()
    agent.run("O.bodies[2].state.vel = (0, 0, 1)", "O.iter, 'LOOK'")
    agent.fail("O.bodies[4].state.vel = (1, 0, 0)\nO.run(5, True)")
    agent.let_run()
    agent.run("O.pause(); newton.damping = 0.3; O.run()")
    agent.let_run()
    agent.run("O.pause()")
    assert agent.finish(task)["task_status"] == "completed"

    for text in ("O.run()", "def main():\n    while True:\n        O.step()\nmain()"):
        task = agent.submit(two / "endless.py", text)
        agent.let_run()
        if "step" in text:
            agent.run("O.bodies[5].state.vel = (0, 1, 0)")
            agent.let_run()
        agent.data("yade_interrupt_task", task_id=task)
        assert agent.finish(task)["task_status"] == "interrupted"
    ending = (
        "def end():\n    sys.exit(0)\nlast = PyRunner(command='end()', iterPeriod=7)\n"
    )
    agent.task(two / "exits.py", ending + "O.engines += [last]\nO.run()")
    agent.run("O.dt /= 2")
    (one / "soil.py").unlink()
    (two / "soil.py").write_text("young = 1\n")

    script, doubts = agent.compare(tmp_path)
    assert "LOOK" not in script and "FAILED" not in script
    assert not [doubt for doubt in doubts if "exact moment" not in doubt]

    (one / "in.txt").write_text("0.6")
    data = agent.data("yade_session", action="export", path="b.py")
    assert str(one / "in.txt") in data["may_not_reproduce"][-1]


def test_a_task_that_is_still_running(agent, tmp_path):
    text = PILE + SLOW + "O.run(30, True)\nO.dt /= 2\nO.run(10**8, True)\nO.dt = 0"
    agent.submit(tmp_path / "a.py", text)
    eventually(lambda: agent.value("O.iter") > 40)
    data = agent.data("yade_session", action="export", path="all.py")
    assert "had not ended" in data["may_not_reproduce"][0]
    state = replay((tmp_path / "all.py").read_text(), tmp_path).split()
    assert state[1:3] == [str(data["iteration"]), "13"] and float.fromhex(state[4]) > 0


def test_the_console(tmp_path, home):
    (tmp_path / "pile.py").write_text(PILE + SLOW)
    with yade_console(tmp_path, "start", "-n", "pile.py", program=str(SERVER)) as user:
        user.connect()
        with Session(cwd=tmp_path, home=tmp_path) as agent:
            user.enter("import random; O.bodies[0].state.vel = (random.random(), 0, 0)")
            user.enter("O.run()")
            agent.let_run()
            for line in ("O.iter, 'LOOK'", "O.pause()", "FAILED", "O.run?", "q"):
                user.enter(line)
            user.enter("O.dt /= 2; 1 / 0")
            user.type("O.run(10**8, True)")
            agent.let_run()
            agent.run("O.bodies[1].state.vel = (0, 0, 2)")
            agent.let_run()
            with user.bridge.events() as events:
                agent.run("O.pause()")
                assert next(events)["type"] == "console_entry"
            user.enter("O.step()")
            script, doubts = agent.compare(tmp_path)
            assert "LOOK" not in script and "FAILED" not in script
            assert doubts == []


def test_doubts_refusals_and_an_ended_session(agent, tmp_path):
    def export(path="a.py", **more):
        return agent.call("yade_session", action="export", path=path, **more)

    assert export()["error"]["code"] == "not_found"
    agent.run(PILE, "O.engines += [PyRunner(command='pass', realPeriod=9)]")
    saved = agent.data("yade_checkpoint", action="save")["id"]
    agent.data("yade_checkpoint", action="restore", checkpoint=saved)
    agent.fail("O.dt = 1e-5\nwhile True: O.dt *= 1", timeout=1)

    (tmp_path / "mine.py").write_text("mine")
    (tmp_path / "link.py").symlink_to("absent.py")
    for path, code in (
        ("mine.py", "file_exists"),
        ("link.py", "file_exists"),
        ("a.txt", "invalid_arguments"),
        ("absent/a.py", "file_error"),
    ):
        assert export(path)["error"]["code"] == code
    assert (tmp_path / "mine.py").read_text() == "mine"

    session = agent.data("yade_session", action="stop")["session"]
    data = export(session=session)["data"]
    restore, aborted, clock = data["may_not_reproduce"]
    assert saved in restore and "snippet 3" in aborted and "snippet 2" in clock

    done = run(SERVER, "session", "export", "b.py", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["data"]["session"] == session
    assert (tmp_path / "b.py").read_text() == (tmp_path / "a.py").read_text()
    assert run(SERVER, "session", "export", "b.py", cwd=tmp_path).returncode == 2

    journal = tmp_path / ".yade-mcp/sessions" / session / "journal"
    assert os.stat(journal).st_mode & 0o077 == 0
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join([*lines[:3], "{\n", *lines[4:]]))
    assert "damaged" in export("c.py")["data"]["may_not_reproduce"][0]
    journal.write_text("".join(lines).replace('"format": 1', '"format": 2'))
    assert export("d.py")["error"]["code"] == "history_unreadable"


def test_unseeded_things_stay_random(agent):
    """Pinning must not make two clouds, or two workers, draw the same."""
    agent.run(
        "import multiprocessing, random\n"
        "def first(_=None, **seed):\n"
        "    cloud = pack.SpherePack()\n"
        "    cloud.makeCloud((0, 0, 0), (1, 1, 1), rMean=0.1, num=1, **seed)\n"
        "    return cloud[0][0][0]\n"
        "def in_child():\n"
        "    with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "        return pool.apply(first)"
    )
    drawn = agent.value("[in_child(), in_child(), first(), first(seed=-1)]")
    assert len(set(drawn)) == 4
    assert agent.value("first(seed=3) == first(seed=3)")
    assert agent.value("random.seed(1); random.random()") == 0.13436424411240122

"""Rolling checkpoints, and going on from them."""

import json
import os
import signal
import time
from pathlib import Path

import pytest
from support.live import Agent
from support.sweeps import PRELUDE, sweep
from support.yade import discovered

# A ball in free fall, which a loaded scene continues to the bit. From iteration 250
# the run creeps until it is stopped, unless the file `go` lies beside the script.
SCENE = """\
import atexit, csv, os, random, time
from yade import plot, qt
O.bodies.append([sphere((0, 0, 0), 1), sphere((9, 0, 0), 1)])
ball, state = O.bodies[0], O.bodies[1].state
O.forces.setPermF(1, (1000, 0, 0))
random.seed(1)
log = open('log.txt', 'w')
table = csv.writer(open('table.csv', 'w'))
atexit.register(print, 'end', file=log)
steps = []
def record():
    plot.addData(i=O.iter, z=ball.state.pos[2], x=state.pos[0], r=random.random())
    log.write('%d\\n' % O.iter)
    table.writerow([O.iter])
    with open('more.txt', 'a') as more:
        print(O.iter, file=more)
def creep():
    if O.iter >= 250 and not os.path.exists(os.environ['HOME'] + '/go'):
        time.sleep(0.25)
fall = NewtonIntegrator(gravity=(0, 0, -10), damping=0)
O.engines = [ForceResetter(), fall, PyRunner(command='record()', iterPeriod=1),
             PyRunner(command='creep()', iterPeriod=1),
             ForceRecorder(ids=[1], file='force.txt', iterPeriod=1),
             TorqueRecorder(ids=[1], file='last.txt', iterPeriod=1, truncate=True)]
O.dt = 1e-3
"""
END = """
fall.damping = 0.5
result = dict(steps=steps, iter=O.iter, same=O.engines[1].damping == 0.5,
              curves={name: sum(column) for name, column in plot.data.items()})
"""
STYLES = {
    "runners": """\
def finish():
    global result
    result = O.iter, sum(plot.data['z'])
    O.pause()
O.engines += [PyRunner(command='finish()', iterPeriod=600)]
O.run()
""",
    "sequence": """\
O.run(100, True); steps.append('a')
steps.append('b'); O.run(400, True); steps.append('c')
O.run(100)
O.wait()
"""
    + END,
    "while": """\
while True:
    steps.append(O.iter)
    if O.iter >= 600:
        break
    O.step()
"""
    + END,
    "for": """\
Out = 'a name of the console'
for n, push in enumerate([1, 1, 2]):
    for _ in range(2):
        ball.state.vel += (push, 0, 0)
        with open('stages.txt', 'a') as stages:
            O.run(100, True)
            stages.write('done')
        steps.append((n, _, Out, ball.state.pos[0]))
else:
    steps.append('else')
"""
    + END,
    "main": """\
import collections, dataclasses, enum, helper
phase = enum.Enum('Phase', 'load unload').load
Pair = collections.namedtuple('Pair', 'a b')
@dataclasses.dataclass
class Stage:
    length: int = 200
    def go(self):
        try:
            return helper.advance(self.length)
        finally:
            steps.append(dataclasses.asdict(self))
def main():
    total: int = 0
    def add(n):
        nonlocal total
        total += n
    for pair in [Pair(Stage(), 1)] * 3:
        add(pair.a.go())
    return total, helper.calls
if __name__ == '__main__':
    steps.append(main())
"""
    + END,
    "libraries": """\
import logging, numpy, sys
import matplotlib.pyplot as plt
class Tee:
    def __init__(self):
        self.streams = sys.stdout, open('printed.txt', 'w')
    def write(self, text):
        for stream in self.streams:
            stream.write(text)
    def flush(self):
        pass
sys.stdout = Tee()
logging.basicConfig(filename='root.txt', level=logging.INFO, format='%(message)s')
logging.getLogger('dem').addHandler(logging.FileHandler('dem.txt', 'w'))
numpy.set_printoptions(precision=2)
plt.rcParams['lines.linewidth'] = 7
plt.figure('idle'); plt.figure('curves')
rows = numpy.zeros((6, 2), order='F')
iterations, heights = rows[::-1, 0], rows.T[1]
O.saveTmp('start')
for n in range(6):
    O.run(100, True)
    iterations[n], heights[n] = O.iter, ball.state.pos[2]
    logging.getLogger('dem').info('%d', O.iter)
    print(rows[:, 1] / 3)
    plt.plot([n])
steps += rows.tolist(), [line.get_linewidth() for line in plt.gca().lines]
steps += plt.get_figlabels(), plt.gcf().get_label()
O.loadTmp('start')
fall = O.engines[1]
"""
    + END,
    "files": """\
import functools
from os import mkdir
open('path.txt', 'w', encoding='utf-8', newline='\\r\\n').write('é\\n' * 4 + 'x' * 9999)
add = plot.addData
plot.addData = lambda **values: add(twice=2 * values['i'], **values)
@functools.lru_cache(None)
def folder(n):
    return f'stage{n}'
with open('path.txt', encoding='utf-8') as path:
    next(path)
    for line in path:
        O.run(150, True)
        steps.append(len(line))
        mkdir(folder(len(steps)))
        open(f'{folder(1)}/{len(os.listdir(folder(1)))}', 'x').close()
steps.append(sorted(os.listdir(folder(1))))
"""
    + END,
    "enter": "view = qt.View()\nO.run(600)\ninput('Press Enter')\nview.close()" + END,
    "polling": "O.run(600)\nwhile O.running:\n    time.sleep(0.01)\nO.wait()" + END,
}
HELPER = """\
calls = 0
def advance(steps):
    global calls
    calls += 1
    O.run(steps, True)
    return O.iter
"""
FILES = "log.txt", "table.csv", "more.txt", "force.txt", "last.txt", "stages.txt"
FILES += "printed.txt", "root.txt", "dem.txt"


@pytest.fixture(scope="module")
def agent(shared_yade):
    with Agent(home=shared_yade.home, cwd=shared_yade.directory) as client:
        client.go = shared_yade.home / "go"
        yield client


def written(directory):
    return {n: (directory / n).read_text() for n in FILES if (directory / n).exists()}


def begin(agent, directory, text, **arguments):
    directory.mkdir(exist_ok=True)
    (directory / "helper.py").write_text(HELPER)
    return agent.submit(directory / "a.py", SCENE + text, start="fresh", **arguments)


def creeping(agent, task):
    """Waits until the run is some steps past a checkpoint."""
    agent.until(task, lambda s: s.get("checkpoint", {}).get("iteration", 0) > 250)
    return task


def interrupted(agent, directory, text):
    agent.go.unlink(missing_ok=True)
    task = creeping(agent, begin(agent, directory, text, checkpoint_seconds=0.1))
    agent.data("yade_interrupt_task", task_id=task)
    assert agent.finish(task)["task_status"] == "interrupted"
    agent.go.touch()
    return task


def resume(agent, task, **arguments):
    return agent.finish(
        agent.data("yade_execute_task", resume=task, **arguments)["task_id"]
    )


def of_task(agent, task):
    return [
        c for c in agent.data("yade_checkpoint")["checkpoints"] if c["task_id"] == task
    ]


@pytest.mark.parametrize("style", STYLES)
def test_a_resumed_script_ends_as_an_undisturbed_one(agent, tmp_path, style):
    agent.go.touch()
    whole = agent.finish(begin(agent, tmp_path / "whole", STYLES[style]))
    assert (whole["task_status"], "checkpoint" in whole) == ("completed", False)
    task = interrupted(agent, tmp_path / "cut", STYLES[style])
    assert f'{{"resume": "{task}"}}' in agent.status(task)["error"]
    status = resume(agent, task)
    assert status.get("result") == whole["result"], status
    assert status["resumed_from"]["iteration"] > 250
    assert "could not keep" not in status.get("note", "")
    assert written(tmp_path / "cut") == written(tmp_path / "whole")


def test_a_task_is_rewound_to_an_earlier_checkpoint(agent, tmp_path):
    task = interrupted(agent, tmp_path, STYLES["sequence"])
    point = agent.status(task)["checkpoint"]
    first, files = resume(agent, task, checkpoint_seconds=0), written(tmp_path)
    error = agent.error("yade_execute_task", resume=first["task_id"])
    assert "has completed" in error["message"]
    again = resume(
        agent, first["task_id"], checkpoint=point["id"], before="steps.append('before')"
    )
    assert again["result"]["steps"] == ["a", "b", "before", "c"]
    assert written(tmp_path) == files
    aside = Path(again["log_file"]).parent / "set-aside"
    assert str(aside) in again["note"]
    assert (aside / "more.txt").read_text().split() == [
        str(i) for i in range(point["iteration"], 600)
    ]


def test_what_was_made_after_the_checkpoint_is_set_aside(agent, tmp_path):
    task = interrupted(agent, tmp_path, STYLES["files"])
    point = agent.status(task)["checkpoint"]["id"]
    first = resume(agent, task, checkpoint_seconds=0)
    again = resume(agent, first["task_id"], checkpoint=point)
    assert again.get("result") == first["result"], again
    aside = {path.name for path in Path(again["log_file"]).parent.glob("set-aside/*")}
    assert aside >= {"stage2", "stage4", "1", "3"} and "stage1" not in aside


def test_what_another_task_wrote_meanwhile_is_spared(agent, tmp_path):
    text = """\
results = open('results.txt', 'a')
O.run(600, True)
print('first', file=results)
"""
    task = interrupted(agent, tmp_path, text)
    other = "print('other', file=open('results.txt', 'a')); open('log.txt', 'w')"
    agent.finish(agent.submit(tmp_path / "b.py", other, start="fresh"))
    before = written(tmp_path)
    refused = resume(agent, task)
    assert "has rewritten log.txt" in refused["error"] and written(tmp_path) == before
    (tmp_path / "log.txt").unlink()
    status = resume(agent, refused["task_id"])
    assert (tmp_path / "results.txt").read_text().split() == ["other", "first"]
    assert (tmp_path / "more.txt").read_text().split() == [*map(str, range(1, 600))]
    assert "Others may have added to results.txt" in status["note"]
    assert "lines of log.txt from before" in status["note"]


def test_what_else_has_changed_since_is_named(agent, tmp_path):
    text = """\
import threading
threading.Thread(name='spy', daemon=True, target=lambda: time.sleep(600)).start()
os.system('echo 1 >>shell.txt')
open('results.txt', 'a')
O.run(600, True)
"""
    task = interrupted(agent, tmp_path, text)
    for name in "shell.txt", "results.txt":
        (tmp_path / name).write_text("by hand")
        os.utime(tmp_path / name, (time.time() + 60,) * 2)
    note = resume(agent, task)["note"]
    assert "changed shell.txt" in note and "added to results.txt" in note
    assert (tmp_path / "results.txt").read_text() == "by hand"
    assert "could not keep the thread spy" in note


def test_the_findings_from_before_the_checkpoint_stand(agent, tmp_path):
    text = """\
O.bodies.append([sphere((20, 0, 0), 0.5), sphere((20.7, 0, 0), 0.5)])
contacts = InteractionLoop([Ig2_Sphere_Sphere_ScGeom()],
    [Ip2_FrictMat_FrictMat_FrictPhys()], [Law2_ScGeom_FrictPhys_CundallStrack()])
O.engines = O.engines[:1] + [InsertionSortCollider([Bo1_Sphere_Aabb()]), contacts
    ] + O.engines[1:]
O.run(600, True)
"""
    task = interrupted(agent, tmp_path, text)
    assert agent.status(task)["health"] == "suspect"
    status = resume(agent, task)
    assert (status["task_status"], status["health"]) == ("completed", "suspect")
    assert "initial-overlap" in [finding["rule"] for finding in status["findings"]]


def test_what_cannot_go_on_is_restored_and_said(agent, tmp_path):
    text = """\
lost = (i for i in [1])
for n in (i for i in range(6)):
    steps.append(n)
    O.run(100, True)
"""
    task = interrupted(agent, tmp_path, text)
    note = agent.status(task)["note"]
    assert "could not keep lost" in note
    assert "the loop at line 27" in note
    status = resume(agent, task)
    assert status["task_status"] == "failed"
    assert "cannot go on" in status["error"]
    assert agent.value("steps, O.iter > 250, ball.state.pos[2] < 0") == [
        [0, 1, 2],
        1,
        1,
    ]


def test_a_restored_checkpoint_has_its_functions_and_curves(agent, tmp_path):
    agent.go.touch()
    agent.finish(begin(agent, tmp_path, "O.run(5, True)"))
    saved = agent.data("yade_checkpoint", action="save")["id"]
    agent.finish(agent.submit(tmp_path / "b.py", "O.reset()"))
    assert agent.data("yade_checkpoint")["checkpoints"][0]["health"] == "ok"
    agent.data("yade_checkpoint", action="restore", checkpoint=saved)
    code = "O.run(5, True); plot.data['i'], ball.state.pos == O.bodies[0].state.pos"
    assert agent.value(code) == [list(range(1, 10)), True]


def test_refusals(agent, tmp_path):
    task = agent.submit(tmp_path / "a.py", "1 / 0")
    assert "resume" not in agent.finish(task)["error"]
    for arguments, words in (
        ({"resume": task}, "no sound checkpoint"),
        ({"resume": task, "checkpoint": "0badcafe"}, "no checkpoint 0badcafe"),
        ({"resume": "unknown"}, "no task"),
        ({"resume": task, "script_path": "/a.py"}, "script_path"),
        ({"script_path": "/a.py", "description": "d", "before": "1"}, "resume"),
        ({"description": "d"}, "script_path"),
    ):
        assert words in agent.error("yade_execute_task", **arguments)["message"]


def test_a_broken_run_goes_on_from_before_its_trouble(agent, tmp_path):
    agent.go.unlink(missing_ok=True)
    task = begin(agent, tmp_path, STYLES["sequence"], checkpoint_seconds=0.1)
    agent.until(creeping(agent, task), lambda s: s.get("sound_until", 0) > 252)
    spoiled = agent.value("ball.state.vel = (float('nan'), 0, 0); O.iter")
    status = agent.finish(task)
    assert status["health"] == "broken"
    assert f'"resume": "{task}"' in status["error"]
    agent.go.touch()
    status = resume(agent, task)
    assert (status["task_status"], status["health"]) == ("completed", "ok"), status
    assert status["resumed_from"]["iteration"] <= spoiled


def test_a_crashed_task_goes_on_in_a_new_yade(tmp_path, home):
    with Agent(cwd=tmp_path) as agent:
        text = "readParamsFromTable(k=1)\nfrom yade.params import table as given\n"
        text += STYLES["for"] + "result['k'] = given.k"
        task = begin(agent, tmp_path, text, checkpoint_seconds=0.1, parameters={"k": 7})
        creeping(agent, task)
        os.kill(discovered(home)[0]["pid"], signal.SIGKILL)
        assert f'{{"resume": "{task}"}}' in agent.finish(task)["error"]
        assert len(of_task(agent, task)) <= 6
        (home / "go").touch()
        status = resume(agent, task)
    assert (status["result"]["iter"], status["result"]["k"]) == (600, 7), status
    assert (tmp_path / "more.txt").read_text().split() == [*map(str, range(1, 600))]
    assert (tmp_path / "stages.txt").read_text() == "done" * 6


def has_saved(project):
    records = project.glob(".yade-mcp/checkpoints/????????/checkpoint.json")
    try:
        return any(json.loads(r.read_text())["iteration"] > 250 for r in records)
    except OSError:  # it was pruned
        return False


@pytest.mark.parametrize("edited", [False, True])
def test_a_row_goes_on_unless_its_script_has_changed(tmp_path, home, edited):
    shared = f"print(x, file=open({str(tmp_path / 'all.txt')!r}, 'a'), flush=True)\n"
    text = SCENE + shared + STYLES["for"] + "result['x'] = x"
    with Agent(cwd=tmp_path) as agent:
        arguments = {"parameters": {"x": [3]}, "checkpoint_seconds": 0.1}
        task = sweep(agent, tmp_path / "a.py", text, **arguments)
        agent.until(task, lambda _: has_saved(tmp_path))
        agent.data("yade_interrupt_task", task_id=task)
        agent.finish(task)
        (home / "go").touch()
        (tmp_path / "a.py").write_text(PRELUDE + text + " " * edited)
        agent.data("yade_sweep", resume=task)
        (row,) = agent.finish(task)["rows"]
        assert (row["status"], "resumed_from" in row) == ("completed", not edited), row
        assert of_task(agent, task) == []
    assert ("all.txt, which may repeat" in row.get("note", "")) == edited
    assert (row["result"]["iter"], row["result"]["x"]) == (600, 3)
    files = written(Path(row["directory"]))
    assert files["more.txt"].split() == [*map(str, range(1, 600))]
    assert files["log.txt"].split() == [*map(str, range(1, 600)), "end"]
    assert not (tmp_path / "more.txt").exists()


def test_a_row_keeps_a_result_that_it_printed_before_its_checkpoint(tmp_path, home):
    text = SCENE + "print('RESULT', x); O.run(600, True)"
    with Agent(cwd=tmp_path) as agent:
        arguments = {"parameters": {"x": [3]}, "checkpoint_seconds": 0.1}
        task = sweep(agent, tmp_path / "a.py", text, **arguments)
        agent.until(task, lambda _: has_saved(tmp_path))
        agent.data("yade_interrupt_task", task_id=task)
        agent.finish(task)
        (home / "go").touch()
        agent.data("yade_sweep", resume=task)
        (row,) = agent.finish(task)["rows"]
    assert (row["result"], "resumed_from" in row) == (3, True)

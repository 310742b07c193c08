"""A task gives what plain YADE gives, whatever the session did before it."""

import gzip
import json
import os
from pathlib import Path

import pytest
from support.live import Agent, size

BUILD = """\
for height in range(3):
    O.bodies.append(sphere((0, 0, 2 * height), 0.5))
newton.gravity = (0, 0, -10)
O.run(20, True)
result = len(O.bodies), O.iter
"""
ADD = "O.bodies.append(sphere((9, 9, 9), 1))\nresult = len(O.bodies)\n"


@pytest.fixture(scope="module")
def agent(shared_yade):
    with Agent(home=shared_yade.home, cwd=shared_yade.directory) as client:
        yield client


@pytest.fixture
def run(agent, tmp_path):
    """Runs a text as a task, after a task that has emptied the scene."""

    def run(text, name="script.py", ends="completed", **arguments):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        status = agent.finish(agent.submit(path, text, **arguments))
        assert status["task_status"] == ends, status
        return status

    run("pass", "empty.py", start="fresh")
    (tmp_path / "empty.py").unlink()
    return run


def test_a_task_runs_beside_its_script(agent, run, shared_yade, tmp_path):
    (shared_yade.directory / "in.txt").write_text("111")
    (tmp_path / "case").mkdir()
    (tmp_path / "case/in.txt").write_text("222")
    read = "result = open('in.txt').read()"
    status = run(read, "case/r.py")
    assert (status["result"], status["directory"]) == ("222", str(tmp_path / "case"))
    assert run(read, directory=str(shared_yade.directory))["result"] == "111"
    error = run(read, ends="failed")["error"]
    assert f"give directory {shared_yade.directory}" in error
    quiet = run("import os\nresult = os.path.exists('in.txt')")
    assert f"give directory {shared_yade.directory}" in quiet["note"]
    arguments = {"script_path": str(tmp_path / "script.py"), "description": "d"}
    error = agent.error("yade_execute_task", directory="/no/such", **arguments)
    assert "/no/such" in error["message"]


def test_a_script_whose_directory_is_absent_runs_in_the_sessions(shared_yade):
    script = "cmVzdWx0ID0gMQ=="  # result = 1
    reply = shared_yade.post(
        "execute_task", script_path="/no/a.py", script_base64=script
    )
    record = shared_yade.wait_for(reply["data"]["task_id"])
    assert (record["result"], record["directory"]) == (1, str(shared_yade.directory))


def test_recorders_stay_and_chdir_does_not_reach_the_next_task(agent, run, tmp_path):
    (tmp_path / "run1").mkdir()
    run(
        "import os\nos.chdir('run1')\n"
        'O.engines = [PyRunner(iterPeriod=1, command=\'open("r", "a").write("x")\')]'
    )
    data = agent.data("yade_execute_code", code="O.run(4, True); open('r').close()")
    assert str(tmp_path / "run1") in data["note"]
    assert (tmp_path / "run1/r").read_text().startswith("xxx")
    run("open('res.txt', 'w').write('1')")
    assert (tmp_path / "res.txt").exists()
    assert not (tmp_path / "run1/res.txt").exists()


@pytest.mark.parametrize("end", ["", "raise ValueError"])
def test_files_are_written_out_when_the_task_ends(run, tmp_path, end):
    script = """\
import atexit, gzip, logging
f = open('h.txt', 'w')
f.write({0!r})
g = gzip.open('h.gz', 'wt')
g.write({0!r})
atexit.register(f.write, '!')
logging.basicConfig(filename='log.txt', filemode='w', format='%(message)s')
logging.warning({0!r})
{1}
"""
    for text in "old old old", "NEW":
        run(script.format(text, end), ends="failed" if end else "completed")
        assert (tmp_path / "h.txt").read_text() == text + "!"
        assert gzip.decompress((tmp_path / "h.gz").read_bytes()).decode() == text
        assert (tmp_path / "log.txt").read_text() == text + "\n"


def test_edited_modules_are_read_again(agent, run, tmp_path):
    script = """\
import sys
sys.path.append('../lib')
import common
from sub import cfg
result = common.k, cfg.k
"""
    for directory in "lib", "case/sub":
        (tmp_path / directory).mkdir(parents=True)
    for k in 1, 2:
        (tmp_path / "lib/common.py").write_text(f"k = {k}")
        (tmp_path / "case/sub/cfg.py").write_text(f"k = {k}")
        assert run(script, "case/r.py")["result"] == [k, k]
    (tmp_path / "lib/common.py").write_text("k = 3")
    assert agent.value("import common\ncommon.k") == 3
    assert run("import common\nresult = common.k", "case/later.py")["result"] == 3
    assert not list(tmp_path.rglob("__pycache__"))


def test_modules_are_those_of_the_moment_of_submission(agent, run, tmp_path):
    os.mkfifo(tmp_path / "gate")
    (tmp_path / "params.py").write_text("k = 0")
    agent.submit(tmp_path / "r.py", "open('gate').read()")
    (tmp_path / "lib").mkdir()
    script = """\
import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))
import params
execfile('more.py')
result = params.k, params.deep.k, m
"""
    tasks = {}
    for k in 1, 20, 300:
        (tmp_path / "params.py").write_text(f"import deep\nk = {k}")
        (tmp_path / "lib/deep.py").write_text(f"k = {k}")
        (tmp_path / "more.py").write_text(f"m = {k}")
        tasks[k] = agent.submit(tmp_path / "r.py", script)
    (tmp_path / "gate").write_text("")
    for k, task in tasks.items():
        assert agent.finish(task)["result"] == [k, k, k]
    writes = "open('params.py', 'w').write('k = 7')\nimport params\nresult = params.k"
    assert run(writes)["result"] == 7


def test_the_builder_starts_fresh_and_its_last_scene_is_saved(agent, run):
    first, second = run(BUILD), run(BUILD)
    assert first["result"] == second["result"] == [3, 20]
    assert (second["start"], "saved_checkpoint" in first) == ("fresh", False)
    assert second["saved_checkpoint"] in second["note"]
    stage = run("O.run(5, True)\nresult = O.iter", "stage.py")
    assert (stage["start"], stage["result"]) == ("continue", 25)
    edited = run(BUILD.replace("range(3)", "range(4)"))
    assert (edited["start"], edited["result"]) == ("fresh", [4, 20])


@pytest.mark.parametrize(
    "script",
    [
        ADD,
        "def f():\n    add = O.bodies.append\n    add(sphere((9, 9, 9), 1))\nf()",
        "from helper import build\nbuild()",
        "sp = pack.SpherePack([((9, 9, 9), 1)])\nsp.toSimulation()",
        "n = len(O.bodies)\nO.reset()\n" + ADD,
        "if False:\n    O.reset()\n" + ADD,
    ],
)
def test_a_script_that_adds_to_anothers_bodies_is_asked_about(
    agent, run, tmp_path, script
):
    (tmp_path / "helper.py").write_text("def build():\n    O.bodies.append([])")
    run(BUILD)
    (tmp_path / "script.py").write_text(script)
    error = agent.error(
        "yade_execute_task", script_path=str(tmp_path / "script.py"), description="d"
    )
    assert error["code"] == "start_needed"
    assert agent.value("len(O.bodies)") == 3


def test_bodies_that_the_source_does_not_show_are_pointed_out(run):
    run(BUILD)
    status = run("getattr(O.bodies, 'append')(sphere((9, 9, 9), 1))", "hidden.py")
    assert "from 3 to 4 bodies" in status["note"]


def test_start_settles_the_doubt(run):
    run(BUILD)
    assert run(ADD, "add.py", start="continue")["result"] == 4
    assert run(ADD, "add.py", start="fresh")["result"] == 1


def test_the_queue_counts_as_part_of_the_scene(agent, run, tmp_path):
    os.mkfifo(tmp_path / "gate")
    agent.submit(tmp_path / "wait.py", "open('gate').read()")
    last = agent.submit(tmp_path / "build.py", BUILD)
    (tmp_path / "add.py").write_text(ADD)
    arguments = {"script_path": str(tmp_path / "add.py"), "description": "d"}
    assert agent.error("yade_execute_task", **arguments)["code"] == "start_needed"
    (tmp_path / "gate").write_text("")
    assert agent.finish(last)["result"] == [3, 20]


def test_a_scene_that_a_snippet_built_has_no_builder(agent, run, tmp_path):
    run(BUILD)
    agent.value("O.reset()\n" + ADD)
    arguments = {"script_path": str(tmp_path / "script.py"), "description": "d"}
    assert agent.error("yade_execute_task", **arguments)["code"] == "start_needed"


def test_a_later_reset_saves_the_scene_that_the_task_found(run):
    run(BUILD)
    status = run("result = O.iter\nO.reset()", "late.py")
    assert (status["start"], status["result"]) == ("continue", 20)
    assert status["saved_checkpoint"] in status["note"]


def test_a_fresh_start_forgets_tasks_and_keeps_snippets(agent, run):
    agent.value("mine = 5")
    run(
        "from yade import plot\nimport os\n"
        "young, mine, later, pi = 1e9, 6, 7, 3\nplot.addData(a=1)\n"
        "O.engines += [PyRunner(label='extra')]\nnewton.damping = 0.7\n"
        "os.environ['STAGE'] = '1'\nutils.sphere = None\n"
        "readParamsFromTable(k=1, noTableOk=True)"
    )
    agent.value("later = 8")
    script = """\
import builtins, os
from yade import plot
names = {*globals(), *vars(builtins), *os.environ, *vars(yade.params)}
result = [sorted(names & {'young', 'extra', 'STAGE', 'table'}), mine, later, pi > 3]
result += [plot.data, len(O.engines), newton.damping, callable(utils.sphere)]
"""
    status = run(script, start="fresh")
    assert status["result"] == [[], 5, 8, True, {}, 5, 0.2, True]


def test_a_snippets_names_do_not_hide_yades_from_a_fresh_task(agent, run):
    agent.value("sphere = 1; sum = 2; ball = 3")
    script = "O.reset()\nO.engines = [PyRunner(label='ball')]\n"
    status = run(script + "result = sum([sphere((0, 0, 0), 1).id]), ball.dead")
    assert status["result"] == [-1, False]
    assert "ball, sphere, sum" in status["note"]
    assert agent.value("sphere, sum, ball") == [1, 2, 3]
    agent.value("del sum, ball; from yade.utils import sphere")


def test_a_script_that_loads_keeps_the_names(run):
    run(
        BUILD + "calls = []\ndef note():\n    calls.append(1)\n"
        "O.engines += [PyRunner(iterPeriod=1, command='note()')]\nO.save('a.yade')"
    )
    for load in "O.load('a.yade')", "O.reload()":
        status = run(load + "\nO.run(3, True)\nresult = len(calls) > 0", "load.py")
        assert (status["start"], status["result"]) == ("fresh", True)


def test_an_attribute_set_on_a_class_does_not_reach_later_tasks(run):
    run("NewtonIntegrator.damping = 0.8\nFrictMat.young = 5")
    script = "n, m = NewtonIntegrator(), FrictMat()\nn.damping = m.young = 0.1\n"
    status = run(script + "result = n.dict()['damping'], m.dict()['young']")
    assert status["result"] == [0.1, 0.1]


def test_arguments_reach_the_script(run, tmp_path):
    status = run("import sys\nresult = sys.argv", arguments=["a b", " -n", ""])
    assert status["result"] == [str(tmp_path / "script.py"), "a b", " -n", ""]


def test_a_long_result_is_stored_whole_and_shown_with_every_key(run):
    status = run(
        "curve = [i / 2 for i in range(100000)]\n"
        "result = {'curve': curve, 'more': {'text': 'z' * 400000, 'n': 1}, 'peak': 42}"
    )
    shown = status["result"]
    assert (shown["peak"], shown["more"]["n"]) == (42, 1)
    assert (shown["curve"][0], shown["curve"][-1]) == (0, 49999.5)
    assert status["result_truncated"]
    assert size(status) < 9800
    whole = json.loads(Path(status["result_file"]).read_text())
    assert (len(whole["curve"]), len(whole["more"]["text"])) == (100000, 400000)
    assert len(run("result = {f'key{i}': i / 7 for i in range(240)}")["result"]) == 240


def test_a_snippets_long_result_keeps_every_key(agent):
    shown = agent.value("{'curve': list(range(200000)), 'peak': 42}")
    assert (shown["curve"][-1], shown["peak"]) == (199999, 42)


def test_a_module_that_a_task_imported_and_changed_is_as_new(agent, tmp_path):
    text = "from yade import linterpolation as one\nresult = one.integral.__name__\n"
    text += "one.integral = print"
    tasks = [agent.submit(tmp_path / "a.py", text, start="fresh") for _ in range(2)]
    assert [agent.finish(task)["result"] for task in tasks] == ["integral"] * 2

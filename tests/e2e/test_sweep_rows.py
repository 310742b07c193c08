"""How the rows of a sweep get their parameters and give their results."""

import csv
import os
import statistics

import pytest
from support.live import TWO_BODIES, Agent
from support.programs import SERVER, run
from support.sweeps import column, sweep

SHOW = "from yade.params import table\nresult = [repr(getattr(table, n)) for n in {}]\n"


@pytest.fixture
def agent(tmp_path):
    with Agent(cwd=tmp_path) as client:
        yield client


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_defaults_that_only_a_run_shows_type_their_cells(agent, tmp_path):
    (tmp_path / "a.py").write_text(
        "given = dict(on=True, label='a', rho=1.0, g=Vector3.Zero)\n"
        "readParamsFromTable(n=1, **given)\n" + SHOW.format("[*given, 'n']")
    )
    (tmp_path / "t.csv").write_text(
        "Runs of May\n\ndescription;on;label;rho;g;n\n"
        "wet sand;FALSCH;007;2.650;(0,0,-1.5);10.000\n#2;WAHR;B;5 mm;1,2,3;0,5\n"
    )
    status = agent.finish(sweep(agent, tmp_path / "a.py", table_path="t.csv"))
    first, second = status["rows"]
    assert first["result"] == ["False", "'007'", "2650.0", "Vector3(0,0,-1.5)", "10000"]
    assert first["parameters"]["label"] == "007"
    assert '"5 mm" for rho is not a number' in second["error"]
    assert "(a.py, line 2)" in second["error"]
    described = [row["description"] for row in rows_of(status["csv_path"])]
    assert described == ["wet sand", "#2"]


def test_the_command_line_is_typed_and_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text(
        "readParamsFromTable(on=True, label='a')\n" + SHOW.format("['on', 'label']")
    )
    done = run(SERVER, "sweep", "a.py", "on=maybe")
    assert (done.returncode, os.listdir()) == (2, ["a.py"])
    assert "write True or False" in done.stderr
    done = run(SERVER, "sweep", "a.py", "on=false", "label=1.10")
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert row["result"] == '["False","\'1.10\'"]'


def test_a_result_that_is_out_of_date_is_not_passed_off(agent, tmp_path):
    text = TWO_BODIES.replace("O.reset()", "") + (
        "if x == 1: print('RESULT 1'); print('RESULT', {'e': 2})\n"
        "if x > 1: O.run(2000)\n"
        "if x == 2: result = O.iter\n"
        "if x == 3: print('RESULT', O.iter)\n"
        "if x == 4:\n"
        "    while O.running: pass\n"
        "    result = O.iter\n"
    )
    task = sweep(agent, tmp_path / "a.py", text, parameters={"x": [1, 2, 3, 4]})
    status = agent.finish(task)
    unreadable, early, printed, waited = status["rows"]
    assert "result" not in unreadable and "not JSON" in unreadable["note"]
    line = (tmp_path / "a.py").read_text().splitlines().index("if x > 1: O.run(2000)")
    for row in early, printed:
        assert f"line {line + 1} does not wait" in row["findings"][0]["message"]
    assert waited["result"] == 2000 and "note" not in waited
    assert "does not wait" in rows_of(status["csv_path"])[1]["note"]


def test_a_script_that_never_reads_its_parameters_fails(agent, tmp_path):
    (tmp_path / "a.py").write_text("x = 1")
    status = agent.finish(sweep(agent, tmp_path / "a.py", parameters={"x": [2]}))
    assert "never read x" in status["rows"][0]["error"]
    arguments = {"script_path": str(tmp_path / "a.py"), "description": "d"}
    assert "seed=1" in agent.error("yade_sweep", seeds=2, **arguments)["message"]


def test_seeds_and_more_rows(agent, tmp_path):
    (tmp_path / "a.py").write_text(
        "readParamsFromTable(x=0, seed=0)\nfrom yade.params import table\n"
        "result = {'y': table.x * table.seed ** 2 / (table.x * table.seed != 20)}"
    )
    task = sweep(agent, tmp_path / "a.py", parameters={"x": [1]}, seeds=2)
    first = agent.finish(task)
    assert (
        "keeps the seeds" in agent.error("yade_sweep", resume=task, seeds=3)["message"]
    )
    assert (
        agent.data("yade_sweep", resume=task, parameters={"x": [10]})["task_id"] == task
    )
    status = agent.finish(task)
    assert status["rows"][:2] == first["rows"]
    assert column(status, "parameters")[2:] == [{"x": 10, "seed": s} for s in (1, 2)]
    one, ten = status["summary"]
    assert (one["parameters"], one["runs"], one["mean"]) == ({"x": 1}, 2, {"y": 2.5})
    assert one["std"]["y"] == pytest.approx(statistics.stdev([1, 4]))
    assert (ten["runs"], ten["mean"], ten["std"]) == (1, {"y": 10}, {})
    assert [row["mean.y"] for row in rows_of(status["summary_path"])] == ["2.5", "10"]

    (tmp_path / "a.py").write_text((tmp_path / "a.py").read_text().replace("20", "0"))
    agent.data("yade_sweep", resume=task)
    notes = [row["note"] for row in rows_of(agent.finish(task)["summary_path"])]
    assert notes[0] == "" and "mix versions 1 to 2" in notes[1]


def test_collect_replaces_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text(
        "readParamsFromTable(x=0)\nprint('said')\n"
        "for name in O.tags['description'], 'same': print(name, file=open(name, 'w'))\n"
        "open('mine', 'w').write('theirs')\n"
    )
    out = tmp_path / "out"
    out.mkdir()
    (out / "mine").write_text("mine")
    done = run(SERVER, "sweep", "--collect", "out", "a.py", "x=1,2")
    assert done.returncode == 2 and "out/mine of row 1" in done.stderr
    files = {path.name: path.read_text() for path in out.iterdir()}
    assert "said" in files.pop("a.py.x=1.log") and "said" in files.pop("a.py.x=2.log")
    assert files == {"x=1": "x=1\n", "x=2": "x=2\n", "same": "same\n", "mine": "mine"}


def test_a_task_takes_parameters_as_a_row_does(agent, tmp_path):
    script = tmp_path / "a.py"

    def finished(text, **parameters):
        script.write_text(text)
        arguments = {"script_path": str(script), "description": "d", "start": "fresh"}
        reply = agent.data("yade_execute_task", parameters=parameters, **arguments)
        return agent.finish(reply["task_id"])

    text = (
        "readParamsFromTable(on=True, label=str(1), g=(0, 1))\n"
        + SHOW.format("['on', 'label', 'g']")
        + "from yade import plot\nplot.addData(t=0, g=table.g[1])\n"
    )
    given = finished(text, on="false", label=7, g=[2, 3])
    assert given["result"] == ["False", "'7'", "(2, 3)"]
    assert given["parameters"] == {"on": False, "label": "7", "g": [2, 3]}
    assert finished(text)["result"] == ["True", "'1'", "(0, 1)"]
    assert rows_of(given["plot_file"]) == [{"t": "0", "g": "3"}]
    assert "`off'" in finished(text, off=1)["error"]
    arguments = {"script_path": str(script), "description": "d"}
    refusal = agent.error("yade_execute_task", parameters={"on": "so"}, **arguments)
    assert "True or False" in refusal["message"]
    assert "never read on" in finished("result = 1", on=True)["error"]
    early = finished(TWO_BODIES + "O.run(2000)\nresult = O.iter")
    assert "does not wait" in early["note"] and "plot_file" not in early
    waited = finished(TWO_BODIES + "O.run(20)\nO.wait()\nresult = O.iter")
    assert "does not wait" not in waited.get("note", "")

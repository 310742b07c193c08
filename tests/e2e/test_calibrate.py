"""Calibrations. Most scripts are formulas, so that a run costs almost nothing."""

import json
from pathlib import Path

import pytest
from support.live import Agent
from support.programs import SERVER, run
from support.sweeps import REBOUNDS_TOO_HIGH, SCRIPT

SOIL = """\
import sys
readParamsFromTable(young=1e7, phi=0.5, idle=1.0, sigma=1e5)
from yade.params import table as t
{}
strain = [i / 600 for i in range(1, 61)]
q = [e / (1 / t.young + e / (4 * t.phi * t.sigma)) for e in strain]
if "yade.plot" not in sys.modules:  # loading it would be most of a run's cost
    sys.modules["yade.plot"] = type(sys)("plot")
vars(sys.modules["yade.plot"]).update(data=dict(strain=strain, q=q), plots={{}})
result = {{"peak": q[-1], "both": t.phi * t.idle, "off": t.phi - 0.6}}
"""
YOUNG = {"name": "young", "low": 1e6, "high": 1e8, "log": True}
PHI = {"name": "phi", "low": 0.2, "high": 0.9}
IDLE = {"name": "idle", "low": 0.5, "high": 3}
CURVE = {"file": "lab.csv", "x": "strain", "y": "q"}
TRUTH = {"young": pytest.approx(3e7, rel=0.03), "phi": pytest.approx(0.65, rel=0.01)}


def points(sigma=1e5, count=25):
    strains = [0.1 * (i / count) ** 2 for i in range(count + 1)]
    return [(e, e / (1 / 3e7 + e / (2.6 * sigma))) for e in strains]


def lab(path="lab.csv", head="strain,q", x=1, y=1, **options):
    rows = [f"{e * x!r},{q * y!r}" for e, q in points(**options)]
    Path(path).write_text("\n".join([head, *rows]))


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("soil.py").write_text(SOIL.format(""))
    lab()
    with Agent(cwd=tmp_path) as client:
        yield client


def arguments(**others):
    usual = {"script_path": "soil.py", "description": "fit", "budget": 30, "jobs": 2}
    return {**usual, "parameters": [YOUNG, PHI], "targets": [CURVE], **others}


def begin(agent, **others):
    return agent.data("yade_calibrate", **arguments(**others))["task_id"]


def calibrate(agent, **others):
    return agent.finish(begin(agent, **others))


def test_a_real_rebound_from_the_command_line(agent):
    fit = (SERVER, "calibrate", SCRIPT, "en=.2:0.95", "--result", "restitution=0.62")
    done = run(*fit, "--tolerance", "0.002", "--budget", "10")
    assert done.returncode == 0, done.stderr
    en = 0.586 if REBOUNDS_TOO_HIGH else 0.62
    assert float(done.stdout.split()[2]) == pytest.approx(en, abs=0.003)
    assert "meets every target" in done.stdout
    (task,) = agent.data("yade_list_tasks")["tasks"]
    assert (task["task_type"], task["result"]["met"]) == ("calibration", True)


def test_three_pressures_at_once_and_a_parameter_without_effect(agent):
    targets = []
    for sigma in (5e4, 1e5, 2e5):
        lab(f"{sigma}.csv", sigma=sigma)
        targets.append({**CURVE, "file": f"{sigma}.csv", "fixed": {"sigma": sigma}})
    targets.append({"result": "peak", "value": 239264, "fixed": {"sigma": 100000}})
    status = calibrate(agent, parameters=[YOUNG, PHI, IDLE], targets=targets, budget=50)
    best = status["best"]
    assert status["task_status"] == "completed"
    assert {name: best["parameters"][name] for name in TRUTH} == TRUTH
    assert best["misfit"] < 0.005
    assert status["runs"] <= 48
    assert [target["met"] for target in status["targets"]] == [True] * 4
    assert [t["row"] - best["row"] for t in status["targets"]] == [0, 1, 2, 1]
    assert (status["undetermined"], status["at_bound"]) == (["idle"], [])
    low, high = status["ranges"]["young"]
    assert 2e7 < low < 3e7 < high < 4e7
    page = {"task_id": status["task_id"], "skip_newest": best["row"] - 1, "limit": 1}
    row = agent.data("yade_check_task_status", **page)["rows"][0]
    assert row["parameters"] == {**best["parameters"], "sigma": 5e4}
    drawn = agent.data("yade_view", what="plot", sources=[status["task_id"]])["drawn"]
    assert [(panel["x"], *panel["y"]) for panel in drawn] == [
        ("strain", "q"),
        ("row", "peak"),
    ]
    labels = [curve["label"] for curve in drawn[0]["curves"]]
    assert labels[0] == f"best: row {best['row']}, sigma=50000.0"
    assert labels[1::2] == ["50000.0.csv", "100000.0.csv", "200000.0.csv"]


def test_a_file_as_the_laboratory_saved_it_gives_the_truth(agent):
    rows = [f"{e * 100!r};{-q / 1000!r}".replace(".", ",") for e, q in points()]
    head = ["Triaxial test 7", "", "Dehnung;Spannung", "%;kPa"]
    Path("raw.csv").write_text("\r\n".join([*head, *rows[:9], ";", *rows[9:]]))
    raw = {**CURVE, "file": "raw.csv"}
    for advice, scale in (("x_scale", 0.01), ("y_scale", -1000)):
        status = calibrate(agent, targets=[raw])
        assert (status["task_status"], status["runs"]) == ("failed", 1)
        assert f'"{advice}": {scale}.' in status["error"]
        assert not status["met"]
        raw[advice] = scale
    assert calibrate(agent, targets=[raw])["best"]["parameters"] == TRUTH


def test_another_sign_stops_it_at_once_and_resume_insists(agent):
    Path("soil.py").write_text(SOIL.format("from yade import plot"))
    lab(y=-1)
    status = calibrate(agent, budget=2)
    assert (status["task_status"], status["runs"]) == ("failed", 1)
    assert '"y_scale": -1.' in status["error"]
    agent.data("yade_calibrate", resume=status["task_id"])
    status = agent.finish(status["task_id"])
    assert (status["task_status"], status["runs"]) == ("completed", 2)
    assert "y_scale" in status["warning"]


def test_rows_that_crash_or_break_never_count(agent):
    """The broken rows give the very data, so they would be the best."""
    faults = (
        "if t.phi < 0.35: import os; os.abort()\n"
        "if t.young < 1.1e7:\n"
        "    t.young, t.phi = 3e7, 0.65\n"
        "    O.bodies.append(sphere((0, 0, 0), 1))\n"
        "    O.bodies[0].state.vel = (float('nan'), 0, 0)\n"
        "    O.engines = [ForceResetter(), NewtonIntegrator()]\n"
        "    O.dt = 1\n"
        "    O.run(10, True)\n"
    )
    Path("soil.py").write_text(SOIL.format(faults))
    status = calibrate(agent, budget=40)
    assert status["task_status"] == "completed"
    assert status["best"]["parameters"] == TRUTH
    assert status["failed_trials"] == status["counts"]["failed"] < status["runs"] / 2
    assert status["rows"][0]["health"] == "broken"
    assert "SIGABRT" in status["failures"][1]


def test_no_fit_within_the_bounds(agent):
    done = run(
        *(SERVER, "calibrate", "soil.py", "young=1e6:1e8:log", "phi=0.2:0.4"),
        *("--file", "lab.csv", "--x", "strain", "--y", "q", "--budget", "12", "--json"),
    )
    status = json.loads(done.stdout)["data"]
    assert (done.returncode, status["met"]) == (1, False)
    assert "No fit lies within the bounds" in status["verdict"]
    assert "phi ended at its upper bound" in status["verdict"]
    assert "phi" in status["at_bound"]


def test_two_results_of_which_one_is_to_be_zero(agent):
    both, off = {"result": "both", "value": 0.9}, {"result": "off", "value": 0}
    status = calibrate(agent, parameters=[PHI, IDLE], targets=[both, off])
    assert status["undetermined"] == []
    assert status["best"]["parameters"]["idle"] == pytest.approx(1.5, rel=0.01)


def test_a_run_that_cannot_be_compared_says_why(agent):
    lab("long.csv", x=2)
    for target, reason in (
        ({"result": "peek", "value": 1}, 'no number called peek; it is {"peak"'),
        ({**CURVE, "y": "p", "file_y": "q"}, 'no column "p"; its columns are strain'),
        ({**CURVE, "file": "long.csv"}, "give the target x_min and x_max"),
    ):
        status = calibrate(agent, targets=[target])
        assert (status["task_status"], status["best"]) == ("failed", None)
        assert status["runs"] == 3
        assert reason in status["error"]


def test_it_goes_on_after_a_stop_and_forgets_an_earlier_script(agent, tmp_path):
    gate = tmp_path / "gate"
    wait = (
        f"while t.young != 1e7 and not os.path.exists({str(gate)!r}): time.sleep(.02)"
    )
    Path("soil.py").write_text(SOIL.format("import os, time\n" + wait))
    task = begin(agent, budget=4)
    agent.until(task, lambda status: status["counts"]["total"] > 1)
    agent.data("yade_interrupt_task", task_id=task)
    status = agent.finish(task)
    assert (status["task_status"], status["best"]["row"]) == ("interrupted", 1)
    assert agent.call("yade_sweep", resume=task)["error"]["code"] == "not_found"
    gate.touch()
    agent.data("yade_calibrate", resume=task, budget=30)
    status = agent.finish(task)
    assert status["best"]["parameters"] == TRUTH
    assert "earlier_attempts" not in status["rows"][0]

    Path("soil.py").write_text(SOIL.format("t.phi *= 2"))
    agent.data("yade_calibrate", resume=task, budget=50)
    later = agent.finish(task)
    assert later["outdated_trials"] == status["runs"]
    assert later["best"]["parameters"]["phi"] == pytest.approx(0.325, rel=0.01)


def test_bad_arguments_are_refused_and_leave_no_task(agent):
    Path("wide.csv").write_text("a,b,c\n1,2,3\n2,3,4\n")
    two = [{**CURVE, "fixed": {"sigma": sigma}} for sigma in (1, 2)]
    for change, reason in (
        ({"parameters": []}, "at least one"),
        ({"parameters": [{"name": "phi", "low": 1}]}, '"high" is missing'),
        ({"parameters": [{**PHI, "low": 2}]}, "must be less than high"),
        ({"parameters": [{**YOUNG, "low": 0}]}, "must be above 0"),
        ({"parameters": [PHI, PHI]}, "given twice"),
        ({"parameters": [{**PHI, "name": "fi"}]}, "choose from young, phi"),
        ({"targets": [{"result": "peak"}]}, "result and value"),
        ({"targets": [{**CURVE, "tolerance": 0}]}, "above 0"),
        ({"targets": [{**CURVE, "fixed": {"phi": 1}}]}, "sought and fixed"),
        ({"targets": [{**CURVE, "file": "none.csv"}]}, "none.csv"),
        ({"targets": [{**CURVE, "file": "wide.csv"}]}, "file_x"),
        ({"targets": [{**CURVE, "y": "volume"}]}, "file_y"),
        ({"targets": two, "budget": 1}, "Each trial takes 2 runs"),
    ):
        reply = agent.call("yade_calibrate", **arguments(**change))
        assert reason in reply["error"]["message"]
    assert agent.data("yade_list_tasks")["tasks"] == []

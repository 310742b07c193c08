"""Sweeps and runs on a real Slurm. The slow cases are in tests/cluster."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from support.api import meta
from support.live import Agent
from support.programs import SERVER, run
from support.slurm import LONG, Slurm, eventually, kill_runner, waiting
from support.sweeps import PRELUDE, RESTITUTIONS, SCRIPT, TABLE, column, gated, sweep
from support.wrappers import module


@pytest.fixture(scope="module")
def slurm():
    with Slurm() as cluster:
        yield cluster


@pytest.fixture
def agent(slurm, tmp_path):
    (tmp_path / "a b%j").mkdir()
    # With these, squeue and scancel pass over our jobs.
    habits = {"SQUEUE_PARTITION": "short", "SCANCEL_PARTITION": "short"}
    with Agent(cwd=tmp_path / "a b%j", variables=slurm.variables | habits) as client:
        yield client
    slurm.ask("scancel", "--me")
    eventually(lambda: not slurm.queue())


def set_defaults(home, text):
    (home / ".config/yade-mcp").mkdir(parents=True, exist_ok=True)
    (home / ".config/yade-mcp/slurm.json").write_text(text)


def test_the_reference_sweep_in_more_rows_than_an_array_holds(agent):
    task = sweep(
        agent, SCRIPT, table_path=str(TABLE), backend="slurm", time_limit="0:10:00"
    )
    status = agent.finish(task)
    assert status["task_status"] == "completed", status
    assert [r["restitution"] for r in column(status, "result")] == RESTITUTIONS
    assert Path(status["log_file"]).read_text().count("Slurm job") == 2


def test_a_rejected_submission_says_why(agent):
    arguments = {"script_path": str(SCRIPT), "description": "d", "backend": "slurm"}
    reply = agent.call(
        "yade_sweep", table_path=str(TABLE), partition="none", **arguments
    )
    task = (reply.get("data") or reply["error"]["details"])["task_id"]
    status = agent.finish(task)
    assert "partition" in status["error"]
    assert (status["task_status"], status["counts"]["canceled"]) == ("failed", 4)


def test_interrupt_cancels_the_job(agent, slurm, tmp_path):
    task = waiting(agent, tmp_path, [2, 3], jobs=1)
    agent.data("yade_interrupt_task", task_id=task)
    status = agent.finish(task)
    assert (status["task_status"], column(status, "status")) == (
        "interrupted",
        ["interrupted", "canceled"],
    )
    assert slurm.ask("squeue", "-h") == ""


def test_a_requeued_row_keeps_its_earlier_attempt(agent, slurm, tmp_path):
    text = "open('ckpt', 'x').close()\n" + gated(tmp_path)
    task = sweep(agent, tmp_path / "a.py", text, parameters={"x": [2]}, backend="slurm")
    log = Path(agent.until(task, lambda s: s["rows"][0].get("log"))["rows"][0]["log"])
    eventually(lambda: log.exists() and "waiting" in log.read_text())
    slurm.ask("scontrol", "requeue", *slurm.queue())
    agent.until(task, lambda s: "BeginTime" in s.get("note", ""))
    (tmp_path / "gate").touch()
    slurm.hurry()
    (row,) = agent.finish(task)["rows"]
    (attempt,) = map(Path, row["earlier_attempts"])
    assert row["result"] == 2 and (attempt / "files/ckpt").exists()
    assert "waiting" in (attempt / "log").read_text()


def test_a_calibration_submits_one_array_for_each_round(agent, tmp_path):
    (tmp_path / "a.py").write_text(PRELUDE + "result = 2 * x\n")
    task = agent.data(
        "yade_calibrate",
        script_path=str(tmp_path / "a.py"),
        description="fit",
        parameters=[{"name": "x", "low": 1, "high": 3}],
        targets=[{"result": "result", "value": 4.6}],
        budget=4,
        backend="slurm",
    )["task_id"]
    status = agent.finish(task)
    assert status["best"]["parameters"]["x"] == pytest.approx(2.3, abs=0.04), status
    assert Path(status["log_file"]).read_text().count("Slurm job") == 3


def test_wishes_lie_over_the_defaults(agent, slurm, tmp_path, home):
    defaults = {
        "memory": "100M",
        "account": "site",
        "sbatch_args": "--comment='a b'",
        "setup": ["export A=site"],
    }
    set_defaults(home, "\ufeff" + json.dumps(defaults))
    wishes = {"memory": 200, "sbatch_args": ["#SBATCH -H"], "setup": 'export A="$A me"'}
    text = "import os\nresult = os.environ['A']"
    arguments = {"parameters": {"x": [1]}, "backend": "slurm", "slurm": wishes}
    task = sweep(agent, tmp_path / "a.py", text, **arguments)
    status = agent.until(task, lambda s: "JobHeldUser" in s.get("note", ""))
    assert status["task_status"] == "pending"
    assert slurm.queue("%m %a %k") == ["200M site a b"]
    slurm.ask("scontrol", "release", *slurm.queue("%A"))
    assert column(agent.finish(task), "result") == ["site me"]


def test_the_set_up_chooses_the_yade(agent, tmp_path):
    modules = shlex.quote(module(tmp_path)["MODULEPATH"])
    wishes = {"setup": [f"module use {modules}", "module load yade/mine"]}
    arguments = {"parameters": {"x": [1]}, "backend": "slurm", "slurm": wishes}
    text = "import os\nresult = os.environ.get('MINE')"
    status = agent.finish(sweep(agent, tmp_path / "a.py", text, **arguments))
    assert column(status, "result") == ["1"], status
    assert column(status, "yade_version") == [meta()["yade_version"]]


def test_bad_wishes_and_defaults_are_named(agent, slurm, home):
    arguments = {"script_path": str(SCRIPT), "description": "d", "backend": "slurm"}

    def refusal(**wishes):
        more = {"parameters": {"en": [0.5]}, "slurm": wishes}
        return agent.error("yade_sweep", **arguments, **more)["message"]

    assert "there are partition, time_limit, memory" in refusal(mem="4G")
    assert "one word" in refusal(memory="4 GB")
    assert "one word" in refusal(account="a\necho")
    assert "--array" in refusal(sbatch_args="--nice --array=1-9")
    assert "list of texts" in refusal(setup=[1])
    assert "whole number" in refusal(continuations=-1)
    for text in "{'qos': 1}", "[]", '{"quos": "a"}':
        set_defaults(home, text)
        assert str(home / ".config/yade-mcp/slurm.json") in refusal()
    assert not slurm.queue()


def test_a_job_that_can_never_start_or_set_up(agent, tmp_path):
    arguments = {"parameters": {"x": [1]}, "backend": "slurm", "partition": "short"}
    task = sweep(agent, tmp_path / "a.py", "", time_limit="10", **arguments)
    status = agent.until(task, lambda s: "PartitionTimeLimit" in s.get("note", ""))
    assert status["task_status"] == "pending" and "never" in status["note"]
    agent.data("yade_interrupt_task", task_id=task)
    assert column(agent.finish(task), "status") == ["canceled"]
    wishes = {"setup": ["ls /no-such-module", "true"]}
    agent.data("yade_sweep", resume=task, time_limit="4", slurm=wishes)
    (row,) = agent.finish(task)["rows"]
    assert "This setup line failed: ls /no-such-module" in row["error"]


def test_a_submission_that_timed_out_makes_no_twin(agent, slurm, tmp_path):
    arguments = {"parameters": {"x": [1]}, "backend": "slurm"}
    with slurm.frozen():
        task = sweep(agent, tmp_path / "a.py", "result = x", **arguments)
        agent.until(task, lambda s: "may have taken" in s.get("note", ""))
    assert column(agent.finish(task), "result") == [1]
    assert sum(task in name for name in slurm.queue("%j", "--states=all")) == 1


def test_another_login_node_sees_it_and_stops_it(agent, slurm, tmp_path, home):
    task = waiting(agent, tmp_path, [2])
    # From there, neither the lock nor the FIFO leads to the runner.
    (tmp_path / f"a b%j/.yade-mcp/sessions/{task}/lock").unlink()
    (home / f".local/state/yade-mcp/supervisors/{task}").unlink()
    there = ["--dev-bind", "/", "/", "--unshare-uts", "--hostname", "login2", SERVER]
    where = {"cwd": tmp_path / "a b%j", "variables": slurm.variables}
    with Agent(*there, program=shutil.which("bwrap"), **where) as other:
        assert other.status(task)["task_status"] == "running"
        assert other.error("yade_sweep", resume=task)["code"] == "still_running"
        other.data("yade_interrupt_task", task_id=task)
        assert other.finish(task)["task_status"] == "interrupted"
    assert not slurm.queue()


def test_jobs_without_a_runner_can_be_stopped(agent, slurm, tmp_path):
    task = waiting(agent, tmp_path, [2])
    kill_runner(task)
    status = agent.finish(task)
    assert "jobs go on" in status["error"] and column(status, "status") == ["running"]
    agent.data("yade_interrupt_task", task_id=task)
    assert agent.finish(task)["task_status"] == "interrupted"
    assert not slurm.queue()


def test_a_run_crosses_its_time_limit_with_nobody_logged_in(agent, slurm, tmp_path):
    (tmp_path / "a.py").write_text(LONG % str(tmp_path / "go"))
    where = {"cwd": tmp_path / "a b%j", "env": os.environ | slurm.variables}
    options = ["--backend=slurm", "--time-limit=10", "--detach", "--json"]
    began = run(SERVER, "run", *options, tmp_path / "a.py", "--", "-x", **where)
    task = json.loads(began.stdout)["data"]["task_id"]
    slurm.end_in(30)
    kill_runner(task)
    eventually(lambda: slurm.queue("%T") == ["PENDING"])
    (tmp_path / "go").touch()
    slurm.hurry()
    eventually(lambda: not slurm.queue())
    status = agent.status(task)
    assert status["task_status"] == "completed", status
    laps = status["result"]["laps"]
    assert status["resumed_from"]["iteration"] > 0
    assert status["result"]["iter"] == 100 * laps
    assert (tmp_path / "laps.txt").read_text().split() == [
        *map(str, range(1, laps + 1))
    ]
    assert status["output"].count("began ['-x']") == 1


def test_a_run_at_a_terminal(slurm, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.py").write_text(
        PRELUDE + "open('out', 'w').write(str(x))\nprint('hello')\nresult = x\n"
        "O.bodies.append(sphere((0, 0, 0), 1)); O.run(7, True)"
    )
    where = {"cwd": tmp_path, "env": os.environ | slurm.variables}
    done = run(SERVER, "run", "--backend=slurm", "in/a.py", "x=2.5", **where)
    assert done.returncode == 0 and done.stdout.endswith("hello\n"), done
    assert "Slurm" not in done.stdout and "iteration 7," in done.stderr
    assert "result: 2.5" in done.stderr and (tmp_path / "in/out").read_text() == "2.5"
    for options, cause in (
        (["--memory=1G"], "need --backend slurm"),
        (["--backend=slurm", "--partition=none"], "partition"),
        (["--backend=slurm", "-j2", "--cpus=1"], "only one"),
    ):
        refused = run(SERVER, "run", *options, "in/a.py", **where)
        assert refused.returncode == 2 and cause in refused.stderr, refused

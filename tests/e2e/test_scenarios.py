"""Whole simulations give plain YADE's figures, however much they are watched."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from support.api import lacks
from support.live import Agent, result_line
from support.programs import ROOT, run
from support.yade import TERMINAL, launcher

SCENARIOS = ROOT / "tests/scenarios"
ALL = sorted(path.name for path in SCENARIOS.glob("*.py"))
NAMES = [name for name in ALL if not lacks(name)]
LOOK = "[O.iter, O.subStep, len(O.interactions) and getStress().trace()]"


def plain_figures(directory):
    runs = [run(launcher(), "-n", "-x", name, cwd=directory) for name in NAMES]
    return [result_line(done.stdout) for done in runs]


def test_scenarios_as_tasks(yade, tmp_path):
    plain = shutil.copytree(SCENARIOS, tmp_path / "plain")
    figures, looks = [], 0
    with ThreadPoolExecutor() as pool, Agent(cwd=tmp_path) as agent:
        expected = pool.submit(plain_figures, plain)
        for name in NAMES:
            agent.value("O.reset()")
            task = agent.submit(SCENARIOS / name)
            while agent.status(task, wait_seconds=0.05)["task_status"] not in TERMINAL:
                assert agent.value(LOOK)[1] == -1
                looks += 1
            status = agent.status(task)
            assert status["task_status"] == "completed", status
            figures.append(result_line(status["output"]))
        for name in set(ALL) - set(NAMES):
            status = agent.finish(agent.submit(SCENARIOS / name, start="fresh"))
            assert "built without" in status["error"]
    assert len(ALL) == 6 and looks > 20
    assert figures == expected.result()

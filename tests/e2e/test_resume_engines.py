"""A loaded scene goes on as the original does, or says why it cannot."""

import json
import subprocess
from pathlib import Path

import pytest
from support.api import has
from support.live import Agent
from support.yade import environment, interpreter, launcher

TWINS = Path(__file__).resolve().parents[1] / "fixtures" / "twins.py"
SCENES = """
triaxial shear, triaxial growth, triaxial recorded, cloud, nested, unrun,
old_triaxial three, old_triaxial compaction, old_triaxial loading,
periodic triax, periodic static, periodic 3d, periodic iso, periodic shear,
uniaxial jointed, uniaxial concrete, uniaxial crushed, uniaxial slow, uniaxial loose,
law inelastic, law wire, law damped, runge_kutta, tester, floors, chain,
shear_box CTD, shear_box CND, shear_box CNL, shear_box CNS,
law mindlin, law cohesive, law viscous, law wet, law luding, law mortar, law lubricated,
stepped flying, stepped scaled, driven, factory, hydro, clumps, grid, attributes
"""
OPTIONAL = {
    "polyhedra": "Polyhedra",
    "level_set": "LevelSet",
    "flow waiting": "FlowEngine",
}
REFUSED = {
    "flow running": "FlowEngine",
    "flow imposed": "FlowEngine",
    "present PeriodicFlowEngine": "PeriodicFlowEngine",
    "present TwoPhaseFlowEngine": "TwoPhaseFlowEngine",
    "present ThermalEngine": "ThermalEngine",
    "present HydrodynamicsLawLBM": "HydrodynamicsLawLBM",
    "law bubble": "Law2_ScGeom_BubblePhys_Bubble",
    "law summed": "Law2_ScGeom_MindlinPhys_Mindlin",
    "attributes with-generator": "Body",
}


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    work = tmp_path_factory.mktemp("twins")
    with subprocess.Popen(
        [*interpreter(), str(TWINS), launcher()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=work,
        env=environment(work),
        text=True,
    ) as process:

        def ask(scene):
            print(scene, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


@pytest.mark.parametrize(
    "scene",
    [name.strip() for name in SCENES.split(",")]
    + [name for name, needed in OPTIONAL.items() if has(needed)],
)
def test_a_twin_differs_only_by_rounding(compare, scene):
    answer = compare(scene)
    assert list(answer) == ["loaded", "later"], answer
    for moment, differences in answer.items():
        assert {n: d for n, d in differences.items() if d > 1e-7} == {}, moment


@pytest.mark.parametrize("scene", [name for name in REFUSED if has(REFUSED[name])])
def test_what_cannot_go_on_is_named(compare, scene):
    assert REFUSED[scene] in compare(scene)["obstacle"]


SCRIPT = """\
import os, time
{scenes}
cloud()
control, marked, plain = O.engines[4], O.bodies[7], O.bodies[8]
marked.age = 0
def wait():
    O.bodies[7].age += 1
    if O.iter > 1620 and not os.path.exists('go'):
        time.sleep(0.25)
O.engines += [PyRunner(command='wait()', iterPeriod=1)]
O.run(60, True)
plain.age = 5
result = [marked.age, O.bodies[8].age, control.externalWork, control.stress(3)[1]]
"""


def test_a_triaxial_task_is_resumed_with_its_attributes(tmp_path):
    text = SCRIPT.format(scenes=TWINS.with_name("twin_scenes.py").read_text())
    with Agent(cwd=tmp_path) as agent:
        task = agent.submit(tmp_path / "a.py", text, checkpoint_seconds=0.1)
        point = agent.until(
            task, lambda s: s.get("checkpoint", {}).get("iteration", 0) > 1620
        )["checkpoint"]
        (tmp_path / "go").touch()
        whole = agent.finish(task)["result"]
        again = agent.data("yade_execute_task", resume=task, checkpoint=point["id"])
        status = agent.finish(again["task_id"])
    assert whole[:2] == [60, 5]
    assert status.get("result") == pytest.approx(whole, rel=1e-7), status


def test_forces_are_kept_with_several_threads(tmp_path):
    with Agent(cwd=tmp_path) as agent:
        agent.data("yade_session", action="start", threads=2)
        agent.value(
            "O.bodies.append(sphere((0, 0, 0), 1)); O.step()\n"
            "O.forces.addF(0, (1, 2, 3))"
        )
        saved = agent.data("yade_checkpoint", action="save")["id"]
        agent.value("O.step()")
        agent.data("yade_checkpoint", action="restore", checkpoint=saved)
        assert agent.value("list(O.forces.f(0))") == [1, 2, 3]

"""A task's frames, and the movie that yade_view makes of them."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.live import TWO_BODIES, Agent
from support.pictures import coloured, view

FALL = TWO_BODIES.replace("1e-6", "1e-4")
END = "\nresult = [O.iter, len(O.engines), float(O.bodies[1].state.pos[2]).hex()]"


@pytest.fixture(scope="module")
def agent(shared_yade):
    with Agent(
        "--no-autostart", home=shared_yade.home, cwd=shared_yade.directory
    ) as client:
        yield client


def filmed(agent, path, script, interval=0.05, **options):
    path.write_text(script)
    task = agent.data(
        "yade_execute_task",
        script_path=str(path),
        description="film",
        even_after_failure=True,
        frame_interval=interval,
        **options,
    )
    return task["task_id"]


def iterations(yade, task):
    index = json.loads(
        (yade.history / "tasks" / task / "frames/index.json").read_text()
    )
    return [frame["iteration"] for frame in index["frames"]]


@pytest.mark.parametrize(
    "run",
    [
        "O.run(2200, True)",
        "for _ in range(4): O.run(500, True)\nO.run(200, True)",
        "for _ in range(2200): O.step()",
        "import time\nO.run(2200)\nwhile O.running: time.sleep(0.001)",
        "O.stopAtTime = 0.21995; O.run(); O.wait(); assert O.stopAtTime == -1",
        # The script sees its own targets, and so does a scene that it saves.
        "def look():\n assert O.stopAtTime == 0\n O.save('mid.yade')\n"
        "O.engines += [PyRunner(command='look()', iterPeriod=700)]\nO.run(2200, True)",
    ],
)
def test_frames_are_even_and_change_nothing(agent, shared_yade, tmp_path, run):
    script = FALL + run + END
    plain = agent.finish(agent.submit(tmp_path / "a.py", script))["result"]
    task = filmed(agent, tmp_path / "a.py", script)
    assert agent.finish(task)["result"] == plain
    assert iterations(shared_yade, task) == [0, 500, 1000, 1500, 2000]
    if "look" in run:
        assert agent.value(f"O.load('{tmp_path}/mid.yade'); O.stopAtTime") == 0


def test_a_pause_on_the_step_of_a_frame_ends_the_run(agent, tmp_path):
    pause = (
        "O.engines += [PyRunner(command='if O.iter == 499: O.pause()', iterPeriod=1)]"
    )
    task = filmed(agent, tmp_path / "a.py", f"{FALL}{pause}\nO.run(900, True){END}")
    assert agent.finish(task)["result"][0] == 500


def test_a_movie_has_one_frame_and_one_scale(agent, tmp_path):
    values = ["b.state.pos[2]", "i.geom.penetrationDepth", "b.wrong"]
    script = f"{FALL}O.bodies[1].state.pos = (0, 0, 1.5)\nO.run(3500, True)"
    task = filmed(agent, tmp_path / "a.py", script, frame_values=values)
    assert "b.wrong has no value" in agent.finish(task)["note"]
    how = {"what": "movie", "task_id": task, "direction": "x", "max_frames": 8}
    data, sheet = view(agent, **how, color_by="b.state.pos[ 2 ]")
    assert (data["frames"], data["frame_interval"]) == (8, 0.05)
    assert data["sheet_times"] == [0, 0.05, 0.15, 0.2, 0.3, 0.35]
    assert data["color_range"] == [0, 1.5] and data["bounds"][1][2] == 2
    with Image.open(data["file"]) as movie:
        frames = [
            np.array(f.convert("RGB"), int) for f in ImageSequence.Iterator(movie)
        ]
    assert len(frames) == 8 and sheet.shape == (2 * 504, 3 * 630, 3)
    tops = [np.nonzero(coloured(frame[:, :520]))[0].min() for frame in frames]
    assert tops == sorted(tops) and tops[-1] > tops[0] + 50
    for frame in frames:  # the colour bar, and the lower half of the fixed sphere
        assert (frame[:, 540:] == frames[0][:, 540:]).all()
        assert (frame[400:] == frames[0][400:]).all()
    mine = tmp_path / "mine.gif"
    mine.write_text("mine")
    for more, code in (
        ({"save_as": str(mine)}, "file_exists"),
        ({"save_as": "a.png"}, "invalid_field"),
        ({"color_by": "b.id"}, "not_recorded"),
        ({"color_by": "b.wrong"}, "invalid_expression"),
    ):
        assert agent.error("yade_view", **how, **more)["code"] == code
    assert mine.read_text() == "mine"
    plain = agent.submit(tmp_path / "a.py", FALL)
    agent.finish(plain)
    assert agent.error("yade_view", task_id=plain)["code"] == "no_frames"


def test_frames_keep_meshes_boundaries_and_the_cell(agent, tmp_path):
    script = """
O.reset()
O.periodic = True
O.cell.setBox(4, 4, 4)
O.bodies.append([box((1, 1, 1), (0.5, 0.2, 0.3)), sphere((6, 2, 2), 0.5)])
O.bodies.append([box((2, 2, 0), (1, 1, 0.1), fixed=True), wall(3, axis=2)])
O.engines = []
O.step()
"""
    task = filmed(agent, tmp_path / "a.py", script)
    agent.finish(task)
    (live, picture), (movie, sheet) = view(agent), view(agent, task_id=task)
    assert movie["bounds"] == live["bounds"] and movie["frames"] == 1
    assert coloured(sheet).mean() == pytest.approx(coloured(picture).mean(), rel=0.2)


def test_bad_requests_for_frames_are_refused(agent, tmp_path):
    (tmp_path / "a.py").write_text(FALL)
    task = {"script_path": str(tmp_path / "a.py"), "description": "film"}
    for more, word in (
        ({"frame_interval": 0}, "above 0"),
        ({"frame_values": ["b.id"]}, "frame_interval"),
        ({"frame_interval": 1, "frame_values": ["b.("]}, "Cannot use 'b.('"),
    ):
        assert word in agent.error("yade_execute_task", **task, **more)["message"]


def test_a_resume_leaves_no_gap_and_no_repeat(agent, shared_yade, tmp_path):
    script = f"""{FALL}
import glob, time
for part in range(8):
    O.run(300, True)
    while part == 2 and not glob.glob('go'):
        time.sleep(0.01)
"""
    first = filmed(agent, tmp_path / "a.py", script, checkpoint_seconds=0.1)
    while (point := agent.status(first).get("checkpoint", {})).get("iteration") != 900:
        assert agent.status(first)["task_status"] in ("pending", "running")
    (tmp_path / "go").touch()
    agent.finish(first)
    again = {"resume": first, "checkpoint": point["id"], "checkpoint_seconds": 0}
    second = agent.data("yade_execute_task", **again)["task_id"]
    assert agent.finish(second)["task_status"] == "completed"
    assert iterations(shared_yade, second) == [0, 500, 1000, 1500, 2000]
    data, _ = view(agent, task_id=second, max_frames=3)
    assert data["sheet_times"] == [0, 0.1, 0.2]


def test_past_the_limit_the_interval_doubles(agent, shared_yade, tmp_path):
    reel = "import sys; reel = sys.modules['yade_mcp_bridge.scene.reel']"
    agent.value(f"{reel}; reel.MOST_FRAMES = 4")
    task = filmed(agent, tmp_path / "a.py", f"{FALL}O.run(1300, True)", 0.01)
    note = agent.finish(task)["note"]
    agent.value(f"{reel}; reel.MOST_FRAMES = 1000")
    assert iterations(shared_yade, task) == [0, 400, 800, 1200] and "0.04 s" in note
    assert len(list((shared_yade.history / "tasks" / task).glob("frames/*.npz"))) == 4

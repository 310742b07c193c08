"""yade_view and the figures of snippets, judged by their pixels."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.api import has
from support.live import TWO_BODIES, Agent
from support.pictures import call, coloured, view

LEVEL_SET = "levelSetBody('sphere', radius=1, spacing=0.2, nSurfNodes=27)"
CUBE = "[(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]"
POLYHEDRON = f"polyhedra_utils.polyhedra(PolyhedraMat(), v={CUBE})"


@pytest.fixture(scope="module")
def agent(shared_yade):
    with Agent(
        "--no-autostart", home=shared_yade.home, cwd=shared_yade.directory
    ) as client:
        if has("Polyhedra"):
            client.value("from yade import polyhedra_utils")
        yield client


def scene(agent, bodies, more="", **arguments):
    """The image is without the colour bar."""
    agent.value(f"O.reset()\nO.bodies.append([{bodies}])\n{more}\nNone")
    data, image = view(agent, **arguments)
    return data, image[:, : int(0.83 * image.shape[1])]


def outline(mask):
    """Width over height, and the share of that rectangle that is filled."""
    rows, columns = np.nonzero(mask)
    width, height = np.ptp(columns) + 1, np.ptp(rows) + 1
    return width / height, len(rows) / (width * height)


@pytest.mark.parametrize("how", [{"direction": "z"}, {"slice": "z"}])
@pytest.mark.parametrize(
    "kind, body, ratio, filled",
    [
        ("Sphere", "sphere((5, 6, 7), 2)", 1, np.pi / 4),
        ("Box", "box((0, 0, 0), (1, 2, 3), Quaternion((0, 0, 1), pi / 2))", 2, 1),
        ("Polyhedra", POLYHEDRON, 1, 1),
        ("LevelSet", LEVEL_SET, 1, np.pi / 4),
    ],
)
def test_a_particle_has_its_outline(agent, kind, body, ratio, filled, how):
    if not has(kind):
        assert "built without" in agent.error("yade_execute_code", code=body)["message"]
        return
    data, image = scene(agent, body, **how)
    assert data["drawn"] == {kind: 1}
    assert outline(coloured(image)) == pytest.approx((ratio, filled), abs=0.04)


@pytest.mark.parametrize("direction, nearest", [("x", 2), ("-x", 0)])
def test_the_nearer_sphere_hides_the_other(agent, direction, nearest):
    materials = "O.bodies[1].material = FrictMat(label='$odd^{$')"
    spheres = "sphere((3, 0, 0), 1), sphere((0, 0, 0), 1)"
    _, image = scene(
        agent, spheres, materials, direction=direction, color_by="material"
    )
    # The first material is blue, and the second orange.
    assert image[360, 418].argmax() == nearest


def test_a_slice_shows_what_its_plane_cuts(agent):
    spheres = "sphere((0, 0, 0), 1), sphere((3, 5, 0), 1), sphere((0, 5, 3), 1)"
    data, whole = scene(agent, spheres, slice="y=0")
    assert (data["slice"], data["particles_cut"]) == ("y=0", 1)
    _, cap = scene(agent, spheres, slice="y = 0.8")
    assert coloured(cap).sum() / coloured(whole).sum() == pytest.approx(0.36, abs=0.02)
    assert "-1 to 6" in agent.error("yade_view", slice="y=9")["message"]
    assert agent.error("yade_view", slice="y=nan")["code"] == "invalid_field"


@pytest.mark.parametrize(
    "kind, body",
    [
        ("Wall", "wall(1, axis=2)"),
        ("Facet", "facet([(-1, -1, 1), (1, -1, 1), (0, 1, 1)])"),
        ("Box", "box((0, 0, 1), (1, 1, 0), fixed=True)"),
    ],
)
def test_boundaries_show_but_hide_nothing(agent, kind, body):
    data, image = scene(agent, f"sphere((0, 0, 0), 0.2), {body}", direction="z")
    assert data["drawn"] == {"Sphere": 1, kind: 1}
    assert outline(np.ptp(image, axis=2) > 60) == pytest.approx((1, 0.79), abs=0.06)
    assert (image[..., 2] - image[..., 0] > 5).sum() > coloured(image).sum() + 20_000


def test_a_wall_seen_edge_on_is_a_line(agent):
    _, image = scene(agent, "sphere((0, 0, 2), 1), wall(0, axis=2)", direction="x")
    ink = (image[..., 2] - image[..., 0] > 10) & ~coloured(image)
    assert ink[600:].sum(axis=1).max() > 400


def test_a_periodic_cell_holds_its_particles(agent):
    cell = "O.periodic = True; O.cell.setBox(2, 2, 2)"
    data, image = scene(agent, "sphere((7, -3, 1), 0.5)", cell)
    assert data["bounds"] == [[0, 0, 0], [2, 2, 2]]
    assert (image[..., 0] - image[..., 1] > 80).sum() > 2000


def test_what_is_left_out_is_named(agent):
    more = """
O.bodies.appendClumped([sphere((2, 0, 0), 1), sphere((3, 0, 0), 1)])
O.bodies[1].state.pos = (float('nan'), 0, 0)
O.bodies[0].shape = Tetra()
"""
    data, _ = scene(agent, "sphere((0, 0, 0), 1), sphere((0, 0, 0), 1)", more)
    assert data["drawn"] == {"Sphere": 2, "Clump": 1}
    assert data["not_drawn"] == {
        "Tetra": 1,
        "Sphere at a position that is not finite": 1,
    }
    agent.value("O.reset()")
    assert agent.error("yade_view")["message"] == "The scene is empty."


def test_force_chains_during_a_run(agent, tmp_path):
    pressed = "O.bodies[1].state.pos = (0, 0, 0.99); O.bodies[1].dynamic = False"
    script = f"{TWO_BODIES}{pressed}\nO.step()\nprint('going')\nO.run(-1, True)"
    task = agent.submit(tmp_path / "run.py", script)
    agent.printed(task, "going")
    data, image = view(agent, force_chains=True, direction="x")
    assert agent.status(task)["task_status"] == "running"
    agent.data("yade_interrupt_task", task_id=task)
    agent.finish(task)
    assert (data["contacts"], data["force_chains"]) == (1, 1)
    assert (image[250:450, 418] < 40).all()


ROW = "*[sphere((x, 0, 0), 0.5) for x in range(10)]"


def test_any_expression_colours_the_bodies(agent):
    more = "weight = 3; O.bodies[0].state = JCFpmState(nbBrokenBonds=2)"
    how = {"direction": "z", "color_by": "-weight * b.state.pos[0]"}
    data, image = scene(agent, ROW, more, **how)
    assert data["color_range"] == [-27, 0]
    red = image[..., 0] * coloured(image)
    assert red[:, :200].max() > 230 and red[:, 650:].mean() < red[:, :200].mean() / 2
    data, fixed = view(agent, **how, color_range=[-1000, -100])
    assert data["color_range"] == [-1000, -100]
    assert (fixed[..., 0] * coloured(fixed))[:, 650:740].max() > 230
    data, _ = view(agent, color_by="b.state.nbBrokenBonds")
    assert (data["color_range"], data["without_value"]) == ([2, 2], 9)
    assert view(agent, color_by="b.state.pos")[0]["color_range"] == [0, 9]
    assert "color_range" not in view(agent, color_by="'ab'[b.id % 2]")[0]
    for text, word in ("b.sate", "sate"), ("b.(", "use 'b.('"), ("i.id1", "uses i"):
        error = agent.error("yade_view", color_by=text)
        assert error["code"] == "invalid_expression" and word in error["message"]
    assert "minimum" in agent.error("yade_view", color_range=[1, 1])["message"]


def test_an_endless_expression_is_stopped(agent):
    scene(agent, ROW, "def endless(b):\n while True: pass")
    module = "import sys; sys.modules['yade_mcp_bridge.scene.expression']"
    agent.value(f"{module}._SECONDS = 0.1")
    error = agent.error("yade_view", color_by="endless(b)")
    agent.value(f"{module}._SECONDS = 10")
    assert "no value within" in error["message"]


def test_contacts_are_chosen_and_coloured(agent):
    touch = TWO_BODIES.split("O.engines")[1].replace("-9.81", "0")
    row = ROW.replace("0.5", "0.501")
    how = {"direction": "z", "contacts": "min(i.id1, i.id2) < 3"}
    data, image = scene(agent, row, f"O.engines{touch}O.step()", **how)
    assert (data["contacts"], data["contacts_drawn"]) == (9, 3)
    dark = np.flatnonzero((image[340:360, 110:730].sum(axis=2) < 90).any(axis=0))
    assert np.ptp(dark) == pytest.approx(0.3 * 614, abs=10)
    data, _ = view(agent, color_contacts_by="i.id1 + i.id2")
    assert (data["contacts_drawn"], data["contact_range"]) == (9, [1, 17])
    assert view(agent, contacts="i.id1 < 0")[0]["contacts_drawn"] == 0
    error = agent.error("yade_view", contacts="i.phys.isCohesive")
    assert "isCohesive" in error["message"]


def test_strays_are_counted_and_a_box_fixes_the_frame(agent):
    far = "sphere((0, 0, -900), 0.5), sphere((400, 0, 0), 0.5)"
    data, _ = scene(agent, f"{ROW}, {far}", "O.bodies[10].state.vel = (0, 0, -90)")
    assert data["bounds"] == [[-0.5, -0.5, -0.5], [9.5, 0.5, 0.5]]
    assert (data["stray_grains"], data["color_range"]) == (2, [0, 0])
    box = [[-0.5, -1, -1], [1.5, 1, 1]]
    floor = "facet([(-900, -900, -0.5), (900, -900, -0.5), (0, 900, -0.5)])"
    data, image = scene(agent, f"{ROW}, {floor}", box=box, direction="z")
    assert (data["bounds"], data["outside_box"]) == (box, 8)
    assert outline(coloured(image))[0] == pytest.approx(2, abs=0.15)
    assert "xmin" in agent.error("yade_view", box=[0, 1])["message"]
    assert "numbers" in agent.error("yade_view", box=[0, "a"])["message"]


def test_pictures_are_saved(agent, shared_yade):
    agent.value("import os; os.chdir('/')")
    data, _ = scene(agent, "sphere((0, 0, 0), 1)")
    assert shared_yade.history in Path(data["file"]).parents
    data, image = view(agent, save_as="out/é.png")
    assert data["file"] == str(shared_yade.directory / "out/é.png")
    assert (view(agent, what="file", path="out/é.png")[1] == image).all()
    mine = shared_yade.directory / "out/mine.png"
    mine.write_text("mine")
    assert agent.error("yade_view", save_as=str(mine))["code"] == "file_exists"
    agent.value("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9000, -1))")
    full = agent.error("yade_view", save_as=str(mine), overwrite=True)
    agent.value("r.setrlimit(r.RLIMIT_FSIZE, (-1, -1))")
    assert (full["code"], mine.read_text()) == ("save_failed", "mine")
    view(agent, save_as=str(mine), overwrite=True)
    assert mine.read_bytes() == mine.with_name("é.png").read_bytes()
    assert len(list(mine.parent.iterdir())) == 2
    assert agent.error("yade_view", save_as="run.py")["code"] == "invalid_field"
    assert '"plot"' in agent.error("yade_view", y=["force"])["message"]
    assert agent.error("yade_view", save_as="out/é.png/a.png")["code"] == "save_failed"


def test_plots(agent):
    agent.value("from yade import plot; plot.reset()")
    assert agent.error("yade_view", what="plot")["code"] == "no_plot_data"
    agent.value(
        "for i in range(9): plot.addData(t=i, up=i); plot.addData(t=i, down=-i)"
    )
    assert "down" in agent.error("yade_view", what="plot")["message"]
    for column, sign in (("up", -1), ("down", 1)):
        rows, columns = np.nonzero(
            coloured(view(agent, what="plot", x="t", y=[column])[1])
        )
        assert np.corrcoef(rows, columns)[0, 1] == pytest.approx(sign, abs=0.01)
    agent.value("plot.plots = {'t': (('up', 'r-'), None, 'down'), 't ': 'up'}")
    data, image = view(agent, what="plot")
    assert data["drawn"] == [{"x": "t", "y": ["up", "down"]}, {"x": "t", "y": ["up"]}]
    assert (image == (255, 0, 0)).all(axis=2).any()
    assert agent.error("yade_view", what="plot", y=["u"])["code"] == "unknown_column"


def test_drawing_leaves_matplotlib_alone(yade):
    with Agent("--no-autostart", cwd=yade.directory) as agent:
        assert not agent.value("import sys; 'matplotlib.figure' in sys.modules")
        before = "import matplotlib; rc = [*dict.items(matplotlib.rcParams)]"
        scene(agent, "sphere((0, 0, 0), 1)", before)
        assert not agent.value("'matplotlib.pyplot' in sys.modules")
        assert agent.value("rc == [*dict.items(matplotlib.rcParams)]")


def test_a_snippets_figures_come_back_once(agent):
    def figures(code):
        return call(agent, "yade_execute_code", code=code, timeout=20)[1]

    (red,) = figures("import matplotlib.pyplot as plt; plt.bar([0], [1], color='r')")
    assert tuple(red[240, 320]) == (255, 0, 0)
    assert figures("1") == []
    (blue,) = figures("plt.bar([0], [1], color='b'); 1 / 0")
    assert tuple(blue[240, 320]) == (0, 0, 255)
    noise = "plt.figure(figsize=(9, 9)); plt.imshow(numpy.random.rand(600, 600, 3))"
    assert len(figures(f"import numpy\nfor _ in range(5): {noise}")) == 4
    agent.value("plt.close('all')")


def test_files(agent, tmp_path):
    noise = np.random.default_rng(1).integers(0, 256, (900, 1800, 3), np.uint8)
    Image.fromarray(noise).save(large := str(tmp_path / "large.png"))
    Image.new("RGB", (9000, 9)).save(wide := str(tmp_path / "wide.jpg"))
    Image.new("RGB", (30, 20), "red").save(small := str(tmp_path / "small.jpg"))
    data, image = view(agent, what="file", path=large)
    assert "1800x900" in data["note"]
    assert image.shape[1] / image.shape[0] == pytest.approx(2, abs=0.01)
    with Agent("--no-autostart", cwd=tmp_path) as alone:
        assert view(alone, what="file", path=small)[1].shape == (20, 30, 3)
        for path in (large, wide):
            assert (
                alone.error("yade_view", what="file", path=path)["code"]
                == "image_too_large"
            )
        for client in (agent, alone):
            for path, code in (
                (__file__, "not_an_image"),
                (small + "x", "file_not_found"),
            ):
                assert client.error("yade_view", what="file", path=path)["code"] == code

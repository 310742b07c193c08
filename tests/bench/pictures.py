"""How long yade_view takes."""

from support.live import Agent
from support.yade import Yade

from bench.rows import median_time, timed, under

LATTICE = """
import itertools, random
random.seed(1)
O.reset()
for place in itertools.islice(itertools.product(range({side}), repeat=3), {count}):
    O.bodies.append(sphere(place, random.uniform(0.4, 0.55)))
"""


def scene_time(directory):
    with Yade(directory), Agent("--no-autostart", cwd=directory) as client:

        def build(count, side):
            script = LATTICE.format(count=count, side=side)
            client.finish(client.submit(directory / "lattice.py", script))

        def view():
            client.data("yade_view")

        build(1000, 10)
        yield under("First picture, 1,000 spheres", timed(view), 1.5)
        build(100_000, 47)
        yield under("Picture, 100,000 spheres", median_time(view, 3), 10)

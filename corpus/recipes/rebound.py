"""Rebound of two spheres with a Hertz contact and a coefficient of restitution.

Two equal spheres meet head-on. There is no gravity, and no numerical damping, which
would lower the rebound.

What it should give: the spheres part with the restitution that you asked for, within
0.02. With restitution=1, the largest overlap and the time of contact are those of
Hertz's theory, within 0.5 %. The time then falls with the fifth root of the speed.
YADE 2021 damps too little, and gives 0.63 for restitution=0.6.
"""

import json

from yade import plot

O.reset()
plot.reset()
readParamsFromTable(
    restitution=0.8,  # The speed after the impact over the speed before it.
    speed=1.0,  # The speed at which the spheres approach each other, in m/s.
    young=70e9,  # Young's modulus, in Pa.
    poisson=0.25,  # Poisson's ratio.
    diameter=0.01,  # The diameter of the spheres, in m.
    density=2500.0,  # Their density, in kg/m3.
    seed=1,  # Nothing is random here, so it has no effect.
)
from yade.params import table

if not 0 < table.restitution <= 1:
    raise ValueError("restitution must be above 0, and at most 1.")

O.materials.append(
    FrictMat(young=table.young, poisson=table.poisson, density=table.density)
)
radius = table.diameter / 2
O.bodies.append([sphere((0, 0, 0), radius), sphere((0, 0, 2 * radius), radius)])
lower, upper = O.bodies[0].state, O.bodies[1].state
lower.vel, upper.vel = (0, 0, table.speed / 2), (0, 0, -table.speed / 2)

# Hertz's theory uses the reduced modulus, mass and radius of the pair.
stiffness = 4 / 3 * table.young / (2 * (1 - table.poisson**2)) * sqrt(radius / 2)
hertz_overlap = (5 / 4 * lower.mass / 2 * table.speed**2 / stiffness) ** 0.4
hertz_time = 2.9433 * hertz_overlap / table.speed


def record() -> None:
    plot.addData(
        time=O.time,
        overlap=2 * radius - (upper.pos[2] - lower.pos[2]),
        force=O.forces.f(1)[2],
    )


O.engines = [
    ForceResetter(),
    InsertionSortCollider([Bo1_Sphere_Aabb()]),
    InteractionLoop(
        [Ig2_Sphere_Sphere_ScGeom()],
        [Ip2_FrictMat_FrictMat_MindlinPhys(en=table.restitution, es=table.restitution)],
        [Law2_ScGeom_MindlinPhys_Mindlin()],
    ),
    PyRunner(command="record()", iterPeriod=2, initRun=True),
    NewtonIntegrator(damping=0),
]
O.dt = hertz_time / 1000
O.run(3000, True)

plot.plots = {"time": ("force", None, "overlap")}
data = plot.data
contact_time = max(t for t, force in zip(data["time"], data["force"]) if force > 0)
result = {
    "restitution": (upper.vel[2] - lower.vel[2]) / table.speed,  # As measured.
    "overlap": max(data["overlap"]),  # The largest overlap, in m.
    "contact_time": contact_time,  # How long the spheres push each other, in s.
    "peak_force": max(data["force"]),  # The largest force, in N.
    "hertz_overlap": hertz_overlap,  # The overlap of an elastic impact, in m.
    "hertz_time": hertz_time,  # Its time of contact, in s.
}
print("RESULT", json.dumps(result))

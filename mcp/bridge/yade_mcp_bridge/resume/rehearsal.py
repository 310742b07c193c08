"""Brings back the private members of engines and contacts, which Python cannot set.

An engine fills them in when it acts. So it acts once here, with inputs that lead to
the old values, and all else that it has changed is then undone. The forces are left
to the caller.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import math
import sys
from typing import Any, Callable, Container, Iterator, NamedTuple

from .attached import engines, set_only

_WALLS = ("left", "right", "bottom", "top", "back", "front")
_SIZES = ("width", "height", "depth")
_SPHERE = 1.3333333 * math.pi  # as TriaxialStressController rounds it
_FAR = 1e100
_NEVER = 2**32 - 1
# The engines that build on TriaxialStressController do nothing more with these.
_ONLY_CONTROL = {
    "internalCompaction": False,
    "stressMask": 7,
    "updatePorosity": False,
    "isAxisymetric": False,
    "updateFrictionAngle": False,
    "currentState": 3,  # loading, which it never leaves
    "previousState": 3,
    "epsilonMax": 0,
    **{f"stressControl_{axis}": True for axis in (1, 2, 3)},
}
_Concrete = collections.namedtuple(
    "_Concrete",
    "epsN epsNPl kappaD epsT epsTPl sigmaT Fs "
    "dmgTau plTau isCohesive normalForce shearForce",
)
_CPM_VECTORS, _CPM_SAVED = _Concrete._fields[3:7], _Concrete._fields[7:]
_OF_BRIDGE = "normalForce shearForce liqBridgeCreated liqBridgeActive sCrit Fn Fv"


def _yade() -> Any:
    return sys.modules["yade.wrapper"]


@contextlib.contextmanager
def _undone(*parts: Any) -> Iterator[None]:
    before = [part.dict() for part in parts]
    yield
    for part, old in zip(parts, before):
        now = part.dict()
        part.updateAttrs({n: v for n, v in old.items() if now[n] != v})


def _act(engine: Any, **settings: Any) -> None:
    """Settings that this class of engine lacks are left out."""
    engine.updateAttrs({n: v for n, v in settings.items() if hasattr(engine, n)})
    engine()


def _states(omega: Any, numbers: list[int]) -> list[Any]:
    """Nothing if one of the bodies is gone."""
    size = len(omega.bodies)
    bodies: list[Any] = [omega.bodies[n] if 0 <= n < size else None for n in numbers]
    return [body.state for body in bodies] if all(bodies) else []


def _walls(omega: Any, engine: Any) -> tuple[list[int], list[Any], list[float]]:
    """Their ids and states, and the box's sizes. No states if it has yet to act."""
    numbers = [getattr(engine, f"wall_{wall}_id") for wall in _WALLS]
    sizes = [getattr(engine, name) for name in _SIZES]
    return numbers, _states(omega, numbers) if all(sizes) else [], sizes


def _push(
    engine: Any, walls: list[Any], moved: Container[int], goal: float, **settings: Any
) -> list[float]:
    """Lets it control the stress once. Gives the walls' speeds inwards."""
    with _undone(engine, *walls):
        for axis, name in enumerate(_SIZES):  # as before the last step moved them
            place = walls[2 * axis + 1].pos
            place[axis] = walls[2 * axis].pos[axis] + engine.thickness
            place[axis] += getattr(engine, name)
            walls[2 * axis + 1].pos = place
        _act(
            engine,
            **{**_ONLY_CONTROL, **settings},
            **{f"goal{axis}": goal for axis in (1, 2, 3)},
            **{f"wall_{n}_activated": i in moved for i, n in enumerate(_WALLS)},
        )
        return [wall.vel[i // 2] * (-1) ** i for i, wall in enumerate(walls)]


def _read_triaxial(omega: Any, engine: Any) -> Any:
    """A wall moves by its lack of force over its stiffness, and 0.8 of the last."""
    _, walls, sizes = _walls(omega, engine)
    if not walls:
        return None
    stresses, strain = [engine.stress(i) for i in range(6)], tuple(engine.strain)
    solid = engine.particlesVolume
    ask = functools.partial(_push, engine, walls, range(6), max_vel=_FAR**2)
    moves = ask(0, stiffnessUpdateInterval=_NEVER, stressDamping=1)
    speeds = ask(-_FAR, stiffnessUpdateInterval=_NEVER, stressDamping=0)
    stiffnesses = [
        _FAR * math.prod(sizes) / sizes[i // 2] / (speed * omega.dt)
        for i, speed in enumerate(speeds)
    ]
    return stresses, strain, solid, [move / 0.8 for move in moves], stiffnesses


def _triaxial(omega: Any, engine: Any, old: Any) -> None:
    """It lacks its stresses, strains and stiffnesses, and each wall's last move."""
    if old is None:
        return
    stresses, strain, solid, speeds, stiffnesses = old
    numbers, walls, sizes = _walls(omega, engine)
    for i, number in enumerate(numbers):
        area = math.prod(sizes) / sizes[i // 2]
        now = omega.forces.f(number, sync=True)
        omega.forces.addF(number, stresses[i] * area * (-1) ** i - now)
    origin: dict[str, Any] = {
        f"{name}0": size * math.exp(-part)
        for name, size, part in zip(_SIZES, sizes, strain)
    }
    push: Callable[..., object] = functools.partial(
        _push,
        engine,
        walls,
        stiffnessUpdateInterval=1,
        computeStressStrainInterval=1,
        **origin,
    )
    push([], 0, stressDamping=1)  # for what an engine does only the first time
    spheres = (b.shape for b in omega.bodies if b.dynamic and b.isStandalone)
    if shape := next((s for s in spheres if isinstance(s, _yade().Sphere)), None):
        with _undone(shape):  # it does not notice what a script adds or erases
            cube = shape.radius**3 + (solid - engine.particlesVolume) / _SPHERE
            shape.radius = math.copysign(abs(cube) ** (1 / 3), cube)
            push([], 0, updatePorosity=True)
    for i, speed in enumerate(speeds):  # a far goal moves a wall at its limit
        limit = abs(speed) * sum(sizes) / (3 * sizes[i // 2])
        push([i], -math.copysign(_FAR, speed), stressDamping=0, max_vel=limit)
    with contextlib.ExitStack() as stack:
        for number, stiffness in zip(numbers, stiffnesses):
            found = [c.phys for c in omega.bodies[number].intrs() if c.isReal]
            found = [phys for phys in found if phys.normalForce.norm()]
            stack.enter_context(_undone(*found))
            for phys in found:  # it takes their sum
                phys.kn = stiffness / len(found) * (stiffness > _FAR**-0.5)
        push([], 0)


def _uniaxial(omega: Any, engine: Any, old: None) -> None:
    """It would take the present length for the original one."""
    ends = _states(omega, engine.posIds + engine.negIds)
    if ends and not math.isnan(engine.originalLength):
        with _undone(engine, *ends):
            ramp = 0 if engine.setSpeeds else engine.initAccelTime
            _act(engine, setSpeeds=False, initAccelTime=ramp, stopStrain=math.nan)


def _compressor(omega: Any, engine: Any, unbalanced: float) -> None:
    """It would take the packing for stable, until it has measured that again."""
    if engine.maxSpan <= 0 or not omega.periodic:
        return
    for _ in range(2 if unbalanced >= 0 else 1):
        with _undone(engine, omega.cell):
            _act(
                engine,
                stresses=[min(engine.sigma.mean(), -1 / _FAR)],
                state=0,
                maxSpan=1 / _FAR,
                keepProportions=True,
                globalUpdateInt=1,
                maxUnbalanced=-math.inf,
            )


def _stepper(omega: Any, engine: Any, old: None) -> None:
    """It would choose a new step at once, or its default if nothing touches."""
    if engine.active and not engine.dead and engine.previousDt < sys.float_info.max:
        step = omega.dt
        with _undone(engine):
            _act(engine, densityScaling=False, previousDt=0)
            is_set = omega.dt == 0
            omega.dt = step
        if not is_set:
            engine.defaultDt = step


def _steppers(omega: Any) -> list[Any]:
    kind = _yade().GlobalStiffnessTimeStepper
    return [engine for engine in omega.engines if isinstance(engine, kind)]


def _read_scaling(omega: Any, engine: Any) -> bool:
    """Reading it may log a warning, so first see whether it could matter."""
    usual = _yade().State().densityScaling
    matters = any(stepper.densityScaling for stepper in _steppers(omega)) or any(
        body.state.densityScaling != usual for body in omega.bodies
    )
    return matters and engine.densityScaling


def _scaling(omega: Any, engine: Any, is_on: bool) -> None:
    if is_on:
        with _undone(*_steppers(omega)):
            engine.densityScaling = True


def _factory(omega: Any, engine: Any, old: None) -> None:
    """It asks the collider for a free place, maybe before that has seen any body."""
    for collider in omega.engines if engine.numParticles else []:
        if isinstance(collider, _yade().Collider) and not collider.dead:
            collider()


def _tester(omega: Any, engine: Any, axes: Any) -> None:
    engine.updateAttrs({"trsf": axes, "axZ": axes.row(2)})


def _concrete(omega: Any, contacts: list[tuple[Any, Any]]) -> None:
    """The damage and the plastic strains: the law goes through the extremes again."""

    def strain(to: Callable[[Any], float], cohesive: bool, **settings: Any) -> None:
        for contact, old in contacts:
            phys = contact.phys
            own = phys.isoPrestress / phys.E  # which the law adds
            depth = phys.refPD - (to(old) - own) * phys.refLength
            contact.geom.updateAttrs({"penetrationDepth": depth})
            phys.updateAttrs({"dmgTau": -1, "plTau": -1})
            phys.isCohesive = cohesive or old.isCohesive
        law = _yade().Law2_ScGeom_CpmPhys_Cpm(omegaThreshold=2, **settings)
        _yade().LawDispatcher([law])()

    contacts = [(contact, _Concrete(*old)) for contact, old in contacts]
    if any(old.epsNPl for _, old in contacts):
        strain(lambda old: old.epsNPl, True, epsSoft=-1 / _FAR, relKnSoft=0)
    strain(lambda old: old.epsNPl + old.kappaD, True, epsSoft=1)
    strain(lambda old: old.epsN, False, epsSoft=1)
    for contact, old in contacts:
        contact.phys.updateAttrs({name: getattr(old, name) for name in _CPM_SAVED})
        for name in _CPM_VECTORS:
            for axis in range(3):
                getattr(contact.phys, name)[axis] = getattr(old, name)[axis]


def _read_concrete(omega: Any, phys: Any) -> Any:
    if math.isnan(phys.refLength):  # the law has yet to see it
        return None
    values = (getattr(phys, name) for name in _Concrete._fields)
    return [tuple(one) if hasattr(one, "norm") else one for one in values]


def _liquid(omega: Any, contacts: list[tuple[Any, Any]]) -> None:
    """The radius of each bridge, and the law's sums: the bridges form once more."""
    kind = _yade().Law2_ScGeom_ViscElCapPhys_Basic
    laws = [one for one in engines(omega.engines) if isinstance(one, kind)]
    for is_stretched in (False, True):
        for contact, old in contacts:
            gap = 1 / _FAR if is_stretched and old["liqBridgeActive"] else 0
            contact.geom.updateAttrs({"penetrationDepth": -gap})
            contact.phys.updateAttrs(
                {"liqBridgeCreated": is_stretched, "liqBridgeActive": False}
            )
        _yade().LawDispatcher(laws)()
    for contact, old in contacts:
        contact.phys.updateAttrs(old)


class Repair(NamedTuple):
    read: Callable[[Any, Any], Any]  # from the original
    make: Callable[..., None]  # gets what was read


def _nothing(omega: Any, engine: Any) -> None:
    return None


OF_ENGINES = {
    "TriaxialStressController": Repair(_read_triaxial, _triaxial),
    "UniaxialStrainer": Repair(_nothing, _uniaxial),
    "PeriIsoCompressor": Repair(lambda _, e: e.currUnbalanced, _compressor),
    "GlobalStiffnessTimeStepper": Repair(_nothing, _stepper),
    "NewtonIntegrator": Repair(_read_scaling, _scaling),
    "LawTester": Repair(lambda _, e: e.trsf, _tester),
    "SpheresFactory": Repair(_nothing, _factory),
}
OF_CONTACTS = {
    "CpmPhys": Repair(_read_concrete, _concrete),
    "ViscElCapPhys": Repair(
        lambda _, phys: {n: getattr(phys, n) for n in _OF_BRIDGE.split()}, _liquid
    ),
}


def introduce(omega: Any) -> None:
    """Tells engines and laws of their scene, or law.elasticEnergy() would crash.

    What contains them does that when it acts, even if it then has no use for them.
    """
    yade, parts = _yade(), list(engines(omega.engines))
    members = [one for one in parts if isinstance(one, yade.Engine)]
    living = [one for one in members if not one.dead]
    for one in living:
        one.dead = True
    yade.ParallelEngine([members])()
    for one in living:
        one.dead = False
    laws = [one for one in parts if isinstance(one, yade.LawFunctor)]
    idle = yade.Law2_ScGeom_BubblePhys_Bubble()
    if not any(type(law) is type(idle) for law in laws):
        dispatcher = yade.LawDispatcher([idle])  # its table must not be empty
        set_only(dispatcher, "functors", laws)
        dispatcher()

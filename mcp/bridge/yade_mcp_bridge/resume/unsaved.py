"""What O.save() leaves out of a scene, and putting that back."""

from __future__ import annotations

import builtins
import contextlib
import ctypes
import functools
import pickle
import re
import sys
from typing import Any

from ..engine.library import users_modules
from . import attached, pickling, rehearsal

# What these hold is out of Python's reach.
_LOST = {
    "FlowEngineT": "pore pressures",
    "FlowEngine_PeriodicInfo": "pore pressures",
    "TwoPhaseFlowEngineT": "pore pressures",
    "PartialSatClayEngineT": "pore pressures",
    "ThermalEngine": "link to the pores",
    "HydrodynamicsLawLBM": "fluid",
    "FoamCoupling": "fluid",
    "Law2_ScGeom_BubblePhys_Bubble": "coefficients",
}
_NO_SAVE = 1  # among the flags of an attribute


def _kinds(part: Any) -> list[str]:
    return [kind.__name__ for kind in type(part).__mro__]


def _is_unused(engine: Any) -> bool:
    """Scripts often make a flow engine at the start, and revive it much later."""
    if not getattr(engine, "dead", False) or not getattr(engine, "first", False):
        return False
    earlier: int = engine.imposePressure((0, 0, 0), 0)
    return earlier == 0


def obstacle(omega: Any) -> str | None:
    """Why a loaded copy would not go on as this scene does, if that is so.

    It completes "The script cannot go on, because ...". It is for the forked child.
    """
    for engine in attached.engines(omega.engines):
        for kind in _kinds(engine):
            if kind in _LOST and not _is_unused(engine):
                return (
                    f"YADE does not save the {_LOST[kind]} of {type(engine).__name__}"
                )
        if getattr(engine, "calcEnergy", False) and hasattr(engine, "shearEnergy"):
            return f"YADE does not save the sums of {type(engine).__name__}.calcEnergy"
    for part, name in _attributes(omega)[1]:
        return f"the attribute {name} of a {type(part).__name__} cannot be kept"
    return None


def _attributes(omega: Any) -> tuple[list[Any], list[tuple[Any, str]]]:
    """The script's own that can be kept, and those that cannot. O comes last."""
    found, lost = attached.gather(omega), []
    found.append((omega, dict(vars(vars(builtins)["O"]))))
    if given := [values for _, values in found if values]:
        context = pickling.Context({"__main__", *users_modules()}, {})
        if not pickling.can_keep(given, context):
            for part, values in found:
                for name in list(values):
                    if not pickling.can_keep(values[name], context):
                        lost.append((part, name))
                        del values[name]
    return found, lost


@functools.lru_cache(maxsize=None)
def _not_saved(kind: type) -> list[str]:
    """The attributes that say so in their docstrings."""
    return [
        name
        for name in dir(kind)
        if isinstance(member := getattr(kind, name), property)
        and (flags := re.search(r"yattrflags:`(\d+)", member.__doc__ or ""))
        and int(flags[1]) & _NO_SAVE
    ]


def _read(part: Any) -> bytes:
    """Packed at once, as a scene may have millions. Tuples are the quickest."""
    kind: Any = type(part)
    values = {name: getattr(part, name) for name in _not_saved(kind)}
    for name, value in values.items():
        if type(value).__name__ == "Vector3":
            values[name] = tuple(value)
    return pickle.dumps(values)


def _of_engine(omega: Any, engine: Any) -> dict[str, Any]:
    kinds = _kinds(engine)
    found: dict[str, Any] = {
        "repairs": {
            kind: repair.read(omega, engine)
            for kind, repair in rehearsal.OF_ENGINES.items()
            if kind in kinds
        }
    }
    if hasattr(engine, "initPlasticDissipation"):
        found["dissipated"] = engine.plasticDissipation()
    return found


def _sync(omega: Any, numbers: list[int]) -> None:
    """If bodies have been erased, YADE takes it that it has room for each force."""
    for last in numbers[-1:]:
        omega.forces.addF(last, (0, 0, 0))
        omega.forces.f(last, sync=True)


def _forces(omega: Any) -> dict[str, Any]:
    forces, numbers = omega.forces, [body.id for body in omega.bodies]
    _sync(omega, numbers)

    def read(force: Any, torque: Any) -> list[Any]:
        found = ((n, tuple(force(n)), tuple(torque(n))) for n in numbers)
        return [one for one in found if any(one[1] + one[2])]

    is_used = forces.getPermForceUsed()
    lasting = read(forces.permF, forces.permT) if is_used else []
    return {"forces": read(forces.f, forces.t), "lasting": lasting}


def gather(omega: Any) -> dict[str, Any]:
    """For the forked child, after it has saved the scene. It changes the engines."""
    with contextlib.suppress(AttributeError):  # OpenMP's threads were not forked
        ctypes.CDLL(sys.modules["yade.wrapper"].__file__).omp_set_num_threads(1)
    geometry = []
    physics: dict[str, list[Any]] = {}
    for contact in omega.interactions:
        pair, phys = (contact.id1, contact.id2), contact.phys
        geometry.append((pair, _read(contact.geom)))
        repair = rehearsal.OF_CONTACTS.get(type(phys).__name__)
        if repair and (old := repair.read(omega, phys)):
            physics.setdefault(type(phys).__name__, []).append((pair, old))
    return {
        **_forces(omega),
        "attributes": _attributes(omega)[0],
        "engines": [_of_engine(omega, one) for one in attached.engines(omega.engines)],
        "bounds": [(b.id, _read(b.bound)) for b in omega.bodies if b.bound],
        "geometry": geometry,
        "physics": physics,
    }


def _put_forces(omega: Any, totals: list[Any], lasting: list[Any]) -> None:
    forces, numbers = omega.forces, [body.id for body in omega.bodies]
    _sync(omega, numbers)
    forces.reset(False)
    for number, force, torque in totals:
        forces.addF(number, force)
        forces.addT(number, torque)
    for number, force, torque in lasting:
        forces.setPermF(number, force)
        forces.setPermT(number, torque)
        forces.addF(number, [-part for part in force])  # the total has them
        forces.addT(number, [-part for part in torque])
    _sync(omega, numbers)


def put_back(omega: Any, unsaved: dict[str, Any]) -> None:
    """For the scene that has just been loaded."""
    *parts, (_, of_omega) = unsaved.get("attributes", [(omega, {})])
    vars(vars(builtins)["O"]).update(of_omega)
    attached.put_back(omega, parts)
    for kind, found in unsaved.get("physics", {}).items():
        contacts = [(omega.interactions[pair], old) for pair, old in found]
        rehearsal.OF_CONTACTS[kind].make(omega, contacts)
    for pair, values in unsaved.get("geometry", []):
        omega.interactions[pair].geom.updateAttrs(pickle.loads(values))
    for number, values in unsaved.get("bounds", []):
        omega.bodies[number].bound.updateAttrs(pickle.loads(values))
    _put_forces(omega, unsaved.get("forces", []), [])
    for engine, old in zip(attached.engines(omega.engines), unsaved.get("engines", [])):
        for kind, value in old["repairs"].items():
            rehearsal.OF_ENGINES[kind].make(omega, engine, value)
        if "dissipated" in old:
            engine.initPlasticDissipation(old["dissipated"])
    rehearsal.introduce(omega)
    _put_forces(omega, unsaved.get("forces", []), unsaved.get("lasting", []))

"""What O.save() leaves out of a scene, and putting that back."""

from __future__ import annotations

from typing import Any


def obstacle(omega: Any) -> str | None:
    """Why a loaded copy would not go on as this scene does, if that is so.

    It completes "The script cannot go on, because ...".
    """
    return None


def gather(omega: Any) -> dict[str, Any]:
    """For the forked child, after it has saved the scene."""
    forces = omega.forces
    if not forces.getPermForceUsed():
        return {}
    forces.f(0, sync=True)  # a PyRunner may have added some since the last step
    found = [(b.id, forces.permF(b.id), forces.permT(b.id)) for b in omega.bodies]
    return {"lasting": [one for one in found if one[1].norm() or one[2].norm()]}


def put_back(omega: Any, unsaved: dict[str, Any]) -> None:
    """For the scene that has just been loaded."""
    for number, force, torque in unsaved.get("lasting", []):
        omega.forces.setPermF(number, force)
        omega.forces.setPermT(number, torque)

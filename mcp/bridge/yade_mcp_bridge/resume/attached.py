"""The Python attributes that a script gives to parts of the scene: `b.age = 0`.

They live in the Python object, and a scene holds on to that only if Python gave it
the part. So each part of a loaded scene is given to it once more.
"""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterator

_OF_BODY = ("state", "shape", "material")
_LISTS = ("slaves", "comb", "functors")
_DISPATCHERS = ("boundDispatcher", "geomDispatcher", "physDispatcher", "lawDispatcher")


def engines(among: list[Any]) -> Iterator[Any]:
    """With the engines and functors inside them."""
    for one in among:
        if isinstance(one, list):
            yield from engines(one)
        else:
            yield one
            names = [name for name in _LISTS + _DISPATCHERS if hasattr(type(one), name)]
            yield from engines([getattr(one, name) for name in names])


def set_only(part: Any, name: str, value: Any) -> None:
    """Without YADE's hook for a changed part, which an update that fails skips."""
    with contextlib.suppress(AttributeError):
        part.updateAttrs({name: value, "no such attribute": None})


def gather(omega: Any) -> list[tuple[Any, dict[str, Any]]]:
    """Each part that has attributes or that a script may refer to, with them."""
    yade = sys.modules["yade.wrapper"]
    probe = yade.Body(state=yade.State())
    alone = sys.getrefcount(probe.state)  # for a part that only the scene holds
    found = [*omega.materials, *engines(omega.engines)]
    bodies = omega.bodies
    for number in [body.id for body in bodies]:
        if sys.getrefcount(bodies[number]) > alone or vars(bodies[number]):
            found.append(bodies[number])
        body = bodies[number]
        for name in _OF_BODY:
            is_held = sys.getrefcount(getattr(body, name)) > alone
            if getattr(body, name) and (is_held or vars(getattr(body, name))):
                found.append(getattr(body, name))
    return [(part, dict(vars(part))) for part in {id(p): p for p in found}.values()]


def put_back(omega: Any, found: list[tuple[Any, dict[str, Any]]]) -> None:
    """The parts are those of the loaded scene, as unpickling gives them."""
    address = sys.modules["yade.wrapper"].Serializable.__repr__
    ours = {address(part): part for part, _ in found}
    for part, attributes in found:
        vars(part).update(attributes)

    def given(value: Any) -> Any:
        if isinstance(value, list):
            return [given(item) for item in value]
        return value and ours.get(address(value), value)

    for engine in list(engines(omega.engines)):
        for name in _LISTS:
            if hasattr(type(engine), name):
                setattr(engine, name, given(getattr(engine, name)))
    waiting = "_nextEngines" if omega._nextEngines else "engines"
    set_only(omega._sceneObj, waiting, given(omega.engines))
    set_only(omega._sceneObj, "materials", given(list(omega.materials)))
    bodies = given(list(omega.bodies))
    for body in bodies:
        for name in _OF_BODY:
            setattr(body, name, given(getattr(body, name)))
    _insert_again(omega.bodies, bodies)


def _insert_again(container: Any, bodies: list[Any]) -> None:
    """Their contacts stay, which erasing them would end."""
    size = len(container)
    container.clear()
    for body in bodies:
        old = {name: getattr(body, name) for name in ("id", "iterBorn", "timeBorn")}
        if len(bodies) < size:
            container.insertAtId(body, body.id)
        else:  # the other way would change how YADE loops over them
            body.updateAttrs({"id": -1})
            container.append(body)
        body.updateAttrs(old)
    if len(container) < size:  # so that the next body gets the same id
        container.insertAtId(sys.modules["yade.wrapper"].Body(), size - 1)
        container.erase(size - 1)

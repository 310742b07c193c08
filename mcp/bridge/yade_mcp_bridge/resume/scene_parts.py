"""Finds the way from O to one of YADE's objects, which holds in a loaded scene too."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterator, Tuple

Path = Tuple[Any, ...]  # a text is an attribute, and all else is a key

_CONTAINERS = ("bodies", "interactions", "forces", "materials", "tags", "energy")
_OF_BODY = ("state", "shape", "bound", "material")


def follow(omega: Any, path: Path) -> Any:
    found = omega
    for step in path:
        found = getattr(found, step) if isinstance(step, str) else found[step]
    return found


def _address(part: Any) -> str:
    """Python may have several objects for one of C++, but they print alike."""
    return str(sys.modules["yade.wrapper"].Serializable.__repr__(part))


class Parts:
    """It looks no further through the scene than it must."""

    def __init__(self, omega: Any) -> None:
        self._omega = omega
        self._kinds = sys.modules["yade.wrapper"]
        self._containers: dict[type, Path] = {type(omega): ()}
        self._containers.update({type(getattr(omega, n)): (n,) for n in _CONTAINERS})
        self._paths: dict[str, Path] = {}
        self._unseen = self._all()

    def path(self, part: Any) -> Path | None:
        """None for what is not in the scene."""
        if not isinstance(part, self._kinds.Serializable):
            return self._containers.get(type(part))
        address = _address(part)
        while address not in self._paths:
            path, one = next(self._unseen, ((), None))
            if one is None:
                return None
            self._paths.setdefault(_address(one), path)
        return self._paths[address]

    def _within(self, path: Path, value: Any) -> Iterator[tuple[Path, Any]]:
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._within((*path, index), item)
        elif isinstance(value, self._kinds.Serializable) and len(path) < 8:
            yield path, value
            names = ["slaves", "functors"]
            with contextlib.suppress(TypeError):  # as for any engine that has slaves
                names += value.dict()
            for name in names:
                with contextlib.suppress(AttributeError, TypeError):
                    yield from self._within((*path, name), getattr(value, name))

    def _all(self) -> Iterator[tuple[Path, Any]]:
        omega = self._omega
        for index, material in enumerate(omega.materials):
            yield ("materials", index), material
        yield from self._within(("engines",), omega.engines)
        if omega.cell is not None:
            yield ("cell",), omega.cell
        for body in omega.bodies:
            yield ("bodies", body.id), body
            for name in _OF_BODY:
                if (part := getattr(body, name)) is not None:
                    yield ("bodies", body.id, name), part
        for contact in omega.interactions:
            path = "interactions", (contact.id1, contact.id2)
            yield path, contact
            yield (*path, "geom"), contact.geom
            yield (*path, "phys"), contact.phys

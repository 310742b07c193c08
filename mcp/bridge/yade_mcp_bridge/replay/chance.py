"""Seeds that nobody chose follow from one number, so that a run can be repeated.

YADE makes a cloud with a new seed if it is given none, and before 2025 it seeds
Python's generator anew for the colour of each body.
"""

from __future__ import annotations

import functools
import importlib
import os
import random
import re
from typing import Any

draws = {"colours": 0, "clouds": 0, "numpy": 0}
_streams = {name: random.Random() for name in draws}
_installed: list[bool] = []


def _draw(stream: str, bits: int) -> int:
    draws[stream] += 1
    return _streams[stream].getrandbits(bits)


def _seed_cloud(cls: type, name: str) -> None:
    native = getattr(cls, name, None)
    signature = (getattr(native, "__doc__", None) or "").strip().partition("\n")[0]
    if native is None or "seed=-1" not in signature:
        return
    place = re.findall(r"\(\w+\)(\w+)", signature).index("seed")

    @functools.wraps(native)
    def make(*args: Any, **options: Any) -> Any:
        given = args[place] if len(args) > place else options.get("seed", -1)
        if isinstance(given, int) and given < 0 and len(args) > place:
            args = (*args[:place], _draw("clouds", 31), *args[place + 1 :])
        elif isinstance(given, int) and given < 0:
            options["seed"] = _draw("clouds", 31)
        return native(*args, **options)

    setattr(cls, name, make)


def _count_colours(utils: Any) -> None:
    """YADE 2025 takes them from the generator with no new seed."""
    native = utils.randomColor

    @functools.wraps(native)
    def colour(*args: Any, **options: Any) -> Any:
        before = draws["colours"]
        made = native(*args, **options)
        draws["colours"] = before + 1
        return made

    utils.randomColor = colour


def _install() -> None:
    native = random.seed

    def seed(a: Any = None, version: int = 2) -> None:
        native(_draw("colours", 64) if a is None else a, version)

    seed.__module__, seed.__qualname__, seed.__doc__ = "random", "seed", native.__doc__
    vars(random)["seed"] = seed
    _count_colours(importlib.import_module("yade.utils"))
    seeder = importlib.import_module("numpy.random").SeedSequence.__module__
    vars(importlib.import_module(seeder))["randbits"] = lambda n: _draw("numpy", n)
    for name in ("makeCloud", "makeClumpCloud"):
        _seed_cloud(importlib.import_module("yade.pack").SpherePack, name)
    for stream in _streams.values():  # else all workers would draw the same
        os.register_at_fork(after_in_child=stream.seed)


def pin(number: int, states: Any = None) -> None:
    """`states` are those of the generators of Python and numpy, if they are known."""
    if not _installed:
        _installed.append(True)
        _install()
    for name, stream in _streams.items():
        stream.seed(f"{number} {name}")
    numpy = importlib.import_module("numpy.random")
    random.seed()
    numpy.seed(_draw("numpy", 32))  # with none, its place in the old sequence stays
    if states is not None:
        version, words, spare = states[0]
        random.setstate((version, tuple(words), spare))
        numpy.set_state(tuple(states[1]))


def skip(colours: int, clouds: int) -> None:
    """Draws what some code drew that has been left out."""
    for _ in range(colours):
        importlib.import_module("yade.utils").randomColor()
    for _ in range(clouds):
        _draw("clouds", 31)

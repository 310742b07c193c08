"""What a checkpoint keeps beside the scene, and bringing that back.

Gathering takes only what a forked child could not see, since the run waits for it.
The child does the rest.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import importlib.util
import io
import linecache
import os
import random
import re
import sys
import types
import weakref
from typing import Any, Callable, Iterable, NamedTuple

from ..base import files
from ..engine import memory, tracebacks
from ..engine import omega as wrapped
from ..engine.library import CURVES, is_library, users_modules
from . import continuation, libraries, marks, open_files, pickling, unsaved
from .open_files import Stream
from .stack import Frame, Stack

PYTHON = importlib.util.MAGIC_NUMBER.hex()  # functions are stored as bytecode

_OF_PYTHON = re.compile(r"__\w+__")
_OF_CONSOLE = re.compile(r"__+|_i+|_i?\d+|_[diho]h|In|Out|get_ipython|exit|quit|open")
_OF_BUILTINS = ("_", "open", "input", "exit", "quit")  # the console's, or ours
_OF_IMPORTS = ("__builtins__", "__spec__", "__loader__", "__cached__")


class Script(NamedTuple):
    """What a running script adds to a checkpoint."""

    stack: Stack | None
    running: bool
    more: dict[str, Any]  # for the one who resumes it


def _is_users(module: str, name: str) -> bool:
    names = vars(sys.modules[module])
    if _OF_PYTHON.fullmatch(name) or (module == "builtins" and name in _OF_BUILTINS):
        return False
    return not ("get_ipython" in names and _OF_CONSOLE.fullmatch(name))


def _is_ours(value: Any) -> bool:
    code = getattr(value, "__code__", None)
    return isinstance(code, types.CodeType) and tracebacks.is_ours(code.co_filename)


def _scenes_in_memory(omega: Any) -> dict[str, bytes]:
    found = {}
    for mark in omega.lsTmp():
        with open(memory.new_file("scene"), "rb") as file:
            # In this order, although the names of its parameters say otherwise.
            omega.tmpToFile(mark, f"/proc/self/fd/{file.fileno()}")
            found[mark] = file.read()
    return found


def _cells(frame: Frame, kept: dict[str, Any], roots: Iterable[Any]) -> dict[str, Any]:
    """A variable that an inner function shares must stay shared."""
    cells = {name: types.CellType(value) for name, value in kept.items()}
    for function in roots:
        if isinstance(function, types.FunctionType) and function.__closure__:
            same_file = function.__code__.co_filename == frame.code.co_filename
            for name, cell in zip(function.__code__.co_freevars, function.__closure__):
                with contextlib.suppress(ValueError):
                    if same_file and name in kept and cell.cell_contents is kept[name]:
                        cells[name] = cell
    return cells


class Interpreter:
    """Make it before the user's code runs: it keeps only what differs from then."""

    def __init__(self, omega: Any) -> None:
        # The files that scripts opened, with their argument `newline`.
        self.streams: Any = weakref.WeakKeyDictionary()
        self._omega = omega
        self._first = {n: dict(vars(sys.modules[n])) for n in ("__main__", "builtins")}

    def _scopes(self) -> dict[str, dict[str, Any]]:
        """The variables, by module."""
        scopes = {
            module: {
                name: value
                for name, value in list(vars(sys.modules[module]).items())
                if first.get(name, first) is not value and _is_users(module, name)
            }
            for module, first in self._first.items()
        }
        parameters = [
            name for name in list(sys.modules) if name.startswith("yade.params.")
        ]
        for module in users_modules() + parameters:
            members = list(vars(sys.modules[module]).items())
            scopes[module] = {n: v for n, v in members if n not in _OF_IMPORTS}
        return scopes

    def gather(
        self, script: Script | None = None
    ) -> tuple[dict[int, Stream], Callable[[], tuple[dict[str, Any], bytes]]]:
        """The open files, and what the child calls for the record's fields and data."""
        scopes = self._scopes()
        frames = script.stack.frames if script and script.stack else []
        everywhere = [*scopes.values(), *(frame.variables or {} for frame in frames)]
        things = [value for scope in everywhere for value in scope.values()]
        things += self.streams
        streams = open_files.describe(things, self.streams)
        numpy = sys.modules.get("numpy.random")
        chance = random.getstate(), numpy.get_state() if numpy else None

        def dump() -> tuple[dict[str, Any], bytes]:
            open_files.count_unused(things, streams)
            return self._dump(scopes, streams, chance, script)

        return streams, dump

    def _dump(
        self,
        scopes: dict[str, dict[str, Any]],
        streams: dict[int, Stream],
        chance: Any,
        script: Script | None,
    ) -> tuple[dict[str, Any], bytes]:
        context = pickling.Context(set(scopes) - {"builtins"}, streams)
        lost: list[str] = []

        def keepable(scope: dict[str, Any]) -> dict[str, Any]:
            kept = {n: v for n, v in scope.items() if pickling.can_keep(v, context)}
            lost.extend(
                n for n, v in scope.items() if n not in kept and not _is_ours(v)
            )
            return kept

        frames = script.stack.frames if script and script.stack else []
        names = _sources(scopes) | {frame.code.co_filename for frame in frames}
        lines = {name: "".join(linecache.getlines(name)) for name in names}
        source = "".join(lines.values())
        settings = keepable(libraries.gather(source)) if script else {}
        state: dict[str, Any] = {
            "first": settings,  # so that figures are loaded in their order
            "scopes": {module: keepable(scope) for module, scope in scopes.items()},
            "chance": chance,
            "unsaved": unsaved.gather(self._omega),
        }
        if "yade.plot" in sys.modules:
            plot = vars(sys.modules["yade.plot"])
            curves = keepable({f"plot.{n}": plot[n] for n in CURVES if n in plot})
            state["scopes"]["yade.plot"] = {n[5:]: v for n, v in curves.items()}
        fields: dict[str, Any] = {"python": PYTHON}
        if script is not None:
            try:
                if why_not := unsaved.obstacle(self._omega):
                    raise continuation.Unresumable(why_not)
                state["script"] = self._place(
                    script, context, keepable, state["scopes"]
                )
                state["script"]["libraries"] = settings
                fields["continues"] = True
            except continuation.Unresumable as why:
                fields["why_not"] = str(why)
        used = script and ("loadTmp" in source or "reload" in source)
        head = {
            "modules": [name for name in scopes if name not in self._first],
            "path": [os.path.abspath(p) for p in sys.path if not is_library(p)],
            "lines": lines,
            "in_memory": _scenes_in_memory(self._omega) if used else {},
        }
        data = io.BytesIO()
        for part in (head, state):
            pickling.Pickler(data, context).dump(part)
        return {**fields, "not_kept": sorted(set(lost))}, data.getvalue()

    @staticmethod
    def _place(
        script: Script,
        context: pickling.Context,
        keepable: Callable[[dict[str, Any]], dict[str, Any]],
        scopes: dict[str, dict[str, Any]],
    ) -> dict[str, Any]:
        if script.stack is None:
            raise continuation.Unresumable("it was busy, and not waiting for its run")
        frames = script.stack.frames
        places, iterators = continuation.locate(frames)
        for (file, line, _), iterator in iterators.items():
            if not pickling.can_keep(iterator, context):
                where = f"line {line} of {os.path.basename(file)}"
                raise continuation.Unresumable(f"the loop at {where} cannot be kept")
        variables = [keepable(frame.variables or {}) for frame in frames]
        roots = [v for scope in [*scopes.values(), *variables] for v in scope.values()]
        return {
            "places": [tuple(place) for place in places],
            "cells": [_cells(*pair, roots) for pair in zip(frames, variables)],
            "iterators": iterators,
            "pending": script.stack.pending,
            "running": script.running,
            **keepable(script.more),
        }

    def restore(self, scene: str, data: str | None) -> dict[str, Any]:
        """Loads the scene and the variables. Returns the script's part, if any."""
        omega, main = self._omega, vars(sys.modules["__main__"])

        def load(path: str) -> None:
            wrapped.call_with(main, functools.partial(omega.load, path, quiet=True))

        if data is None:
            load(scene)
            return {}
        stream = io.BytesIO(files.read(data))
        head = pickling.Unpickler(stream).load()
        for mark, archive in head["in_memory"].items():
            with open(memory.new_file("scene"), "wb", 0) as file:
                file.write(archive)
                load(f"/proc/self/fd/{file.fileno()}")
            omega.saveTmp(mark, quiet=True)
        load(scene)
        sys.path += [entry for entry in head["path"] if entry not in sys.path]
        for filename, text in head["lines"].items():
            tracebacks.remember_lines(text, filename)
        for name in head["modules"]:  # an import would run them again
            sys.modules[name] = types.ModuleType(name)
            vars(sys.modules[name])["__builtins__"] = vars(builtins)  # for Python 3.9
        marks.install()
        state = pickling.Unpickler(stream).load()
        for name, scope in state["scopes"].items():
            vars(importlib.import_module(name)).update(scope)
            if name.startswith("yade.params."):
                params, mark = importlib.import_module("yade.params"), name[12:]
                setattr(params, mark, sys.modules[name])
                vars(params)["__all__"] += [mark] * (mark not in params.__all__)
        unsaved.put_back(omega, state["unsaved"])
        random.setstate(state["chance"][0])
        if state["chance"][1] is not None:
            importlib.import_module("numpy.random").set_state(state["chance"][1])
        script: dict[str, Any] = state.get("script", {})
        return script


def _sources(scopes: dict[str, dict[str, Any]]) -> set[str]:
    """The files that tracebacks and later checkpoints will need as they are now."""
    values = (value for scope in scopes.values() for value in scope.values())
    functions = (one for one in values if isinstance(one, types.FunctionType))
    names = {function.__code__.co_filename for function in functions}
    return {name for name in names if not is_library(name) and name[:1] != "<"}

"""What a script has set in libraries, where none of its variables may lead.

Each part has the name by which the user is told that it could not be kept.
"""

from __future__ import annotations

import importlib
import logging
import os
import sys
from typing import Any

from ..engine import output
from ..engine.library import is_users_code

_FIGURES, _STYLE, _PROCESS = "pyplot's figures", "rcParams", "the process's settings"
_LOGGER = "the logger "


def _loggers() -> dict[str, Any]:
    """Those with a level, or with a handler that writes to a file or to the log."""
    found = {}
    for name, logger in [("", logging.root), *logging.root.manager.loggerDict.items()]:
        if isinstance(logger, logging.Logger) and name != "yade_mcp_bridge":
            handlers = [
                one
                for one in logger.handlers
                if isinstance(one, logging.FileHandler)
                or output.standard_name(getattr(one, "stream", None))
            ]
            if handlers or logger.level:
                found[_LOGGER + name] = logger.level, logger.propagate, handlers
    return found


def gather(source: str) -> dict[str, Any]:
    """For the forked child. `source` is all the user's code."""
    found: dict[str, Any] = {}
    pyplot = sys.modules.get("matplotlib.pyplot")
    # The figures of yade.plot are drawn anew each time, from plot.data.
    if pyplot and ("matplotlib" in source or "pylab" in source):
        if numbers := pyplot.get_fignums():
            current = pyplot.gcf()
            found[_FIGURES] = [*map(pyplot.figure, numbers), current]
        style = dict.items(pyplot.rcParams)  # reading by key would pick a backend
        found[_STYLE] = {name: one for name, one in style if name != "backend"}
    numpy = importlib.import_module("numpy")
    found[_PROCESS] = numpy.get_printoptions(), os.umask(0), sys.getrecursionlimit()
    for name, module in list(sys.modules.items()):
        if name.startswith("yade.") and not name.startswith("yade.params"):
            members = getattr(module, "__dict__", {}).items()
            found.update((f"{name}.{n}", v) for n, v in members if is_users_code(v))
    for name in ("stdout", "stderr"):
        if not output.standard_name(getattr(sys, name)):
            found["sys." + name] = getattr(sys, name)
    return {**found, **_loggers()}


def put_back(kept: dict[str, Any]) -> None:
    for name, value in kept.items():
        if name == _FIGURES:  # loading has handed them to pyplot
            importlib.import_module("matplotlib.pyplot").figure(value[-1].number)
        elif name == _STYLE:
            dict.update(importlib.import_module("matplotlib").rcParams, value)
        elif name == _PROCESS:
            importlib.import_module("numpy").set_printoptions(**value[0])
            os.umask(value[1])
            sys.setrecursionlimit(value[2])
        elif name.startswith(_LOGGER):
            logger = logging.getLogger(name[len(_LOGGER) :])
            level, logger.propagate, handlers = value
            logger.setLevel(level)
            logger.handlers = handlers or logger.handlers
        else:
            module, _, member = name.rpartition(".")
            setattr(importlib.import_module(module), member, value)

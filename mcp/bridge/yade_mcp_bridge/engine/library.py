"""Tells the files of Python, YADE and the bridge from the user's own."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
import types

# The variables of yade.plot that are the user's.
CURVES = ("data", "imgData", "plots", "labels", "xylabels")
_PACKAGES = ("/site-packages/", "/dist-packages/", "/yade_mcp_bridge/")
# Asked now, as it imports a module, and so must not be asked during an import.
_STANDARD = sysconfig.get_path("stdlib")


@functools.lru_cache(maxsize=None)
def _roots() -> tuple[str, ...]:
    yade = os.path.dirname(os.path.dirname(str(sys.modules["yade"].__file__)))
    roots = (_STANDARD, os.path.dirname(os.__file__), yade)
    return ("<frozen ", *(root + os.sep for root in roots))


def is_library(path: str) -> bool:
    path += os.sep
    return path.startswith(_roots()) or any(part in path for part in _PACKAGES)


def is_users_code(value: object) -> bool:
    """Whether it is a function of the user's."""
    if not isinstance(value, types.FunctionType):
        return False
    return not is_library(value.__code__.co_filename)


def users_modules() -> list[str]:
    """Those that can be loaded again, which an extension cannot."""
    found = {}
    for name, module in list(sys.modules.items()):
        members = getattr(module, "__dict__", {})
        try:  # a package needs no __init__.py
            path = str(members.get("__file__") or next(iter(members["__path__"])))
        except Exception:
            continue
        if not is_library(path):
            found[name] = path
    stay = {name.partition(".")[0] for name in found if found[name].endswith(".so")}
    stay |= {"__main__", "__mp_main__", "yade"}
    return [name for name in found if name.partition(".")[0] not in stay]

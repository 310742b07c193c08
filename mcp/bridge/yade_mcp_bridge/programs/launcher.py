"""Loads YADE into this process as its launcher would, without console or ports."""

from __future__ import annotations

import contextlib
import os
import sys
import tokenize
from typing import Any

_folders: dict[int, str] = {}  # YADE's temporary one, by the process that loaded it


def load(path: str, threads: int = 1) -> dict[str, Any]:
    """Returns the names of __main__, now those that a script of `yade -n -x` has.

    Call it before anything imports yade. It empties sys.argv. A second call does
    nothing.
    """
    if "yade" in sys.modules:
        return vars(sys.modules["__main__"])
    # Else matplotlib and VTK would open windows, whatever YADE is told.
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    os.environ.pop("PYTHONINSPECT", None)  # see INSIDE_NO_EXIT in launch/inside.h
    # `path` names a wrapper if common/wrapper.py has set these.
    path = os.environ.pop("YADE_MCP_INNER_LAUNCHER", path)
    os.environ.pop("YADE_MCP_INNER_MODULES", None)
    sys.argv = [path, "-n", "-x", f"-j{threads}"]
    # Under any name but __main__ it stops short of its servers and its console.
    names: dict[str, Any] = {"__name__": "yade_launcher", "__file__": path}
    with tokenize.open(path) as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(code, names)
    main = vars(sys.modules["__main__"])
    main.update(item for item in names.items() if not item[0].startswith("__"))
    main["__file__"] = path
    # Last, so that a file of the user's cannot hide a module of YADE's or ours.
    sys.path.append("")
    _folders[os.getpid()] = os.path.dirname(main["O"].tmpFilename())
    return main


def remove_folder() -> None:
    """For an end by os._exit(), which would leave one behind at each start."""
    with contextlib.suppress(KeyError, OSError):
        os.rmdir(_folders[os.getpid()])

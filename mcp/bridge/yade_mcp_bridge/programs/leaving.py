"""What the user's code may expect of an exit, for a YADE that ends by os._exit().

Python's own exit would await the user's threads, or crash under them.
"""

from __future__ import annotations

import atexit
import gc
import types
from typing import Any

from ..engine import streams


def end_script(names: dict[str, Any]) -> None:
    """As tidy(), for a script that is over: its objects go too."""
    tidy()
    # One at a time and newest first, as a __del__ may need the older names.
    for name in reversed(list(names)):
        if not name.startswith("__") and not isinstance(names[name], types.ModuleType):
            names[name] = None
    gc.collect()
    streams.write_out()


def tidy() -> None:
    """Runs the exit handlers, and writes out the files that are still open."""
    streams.write_out(streams.packers())  # first too, as a handler may never return
    atexit._run_exitfuncs()
    streams.write_out()

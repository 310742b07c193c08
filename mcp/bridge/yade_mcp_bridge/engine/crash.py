"""Leaves the Python stacks in a file when YADE dies, by a signal or by exit().

Nothing here needs the GIL at that moment: the dying thread seldom has it.
"""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import signal

# Ignored by default, so raising it is harmless once its handler has gone.
_AT_EXIT = signal.SIGURG
# When exit() began, or 0. In C's memory, as it is written after Python has gone.
_calloc = ctypes.CDLL(None).calloc
_calloc.restype = ctypes.c_void_p
_exit_time = ctypes.c_int64.from_address(_calloc(1, 8))


def arm(path: str, terminal: int | None) -> None:
    """The stacks are also shown on `terminal`, a descriptor. Raises OSError."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    # All threads: the run's has no Python, and the script waits on another.
    faulthandler.enable(descriptor, all_threads=True)
    faulthandler.register(_AT_EXIT, descriptor, all_threads=True)
    libc = ctypes.CDLL(None)
    libc["__cxa_atexit"](libc["raise"], ctypes.c_void_p(int(_AT_EXIT)), None)
    libc["__cxa_atexit"](libc["time"], ctypes.byref(_exit_time), None)
    os.register_at_fork(after_in_child=_disown)
    if terminal is not None:
        with contextlib.suppress(OSError):
            _show_after_death(descriptor, terminal)


def halt_if_dying() -> None:
    """Never returns once an engine has called exit().

    While C++ takes itself apart, calls into YADE fail with errors that would be
    reported in place of the crash.
    """
    while _exit_time.value:
        signal.pause()


def disarm() -> None:
    """The exit that follows is an orderly one."""
    faulthandler.unregister(_AT_EXIT)


def _disown() -> None:
    """The death of a forked child is not YADE's."""
    disarm()
    faulthandler.disable()


def _show_after_death(stacks: int, terminal: int) -> None:
    """faulthandler writes to one file only, so a waiting cat(1) copies that.

    It first reads a pipe, which ends when this process does.
    """
    theirs, ours = os.pipe()
    moves = [(theirs, 0), (terminal, 1), (stacks, 3)]
    try:
        os.posix_spawnp(
            "cat",
            ["cat", "-", "/dev/fd/3"],
            {},
            file_actions=[
                *((os.POSIX_SPAWN_DUP2, *move) for move in moves),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ],
            setpgroup=0,  # out of reach of Ctrl-C
        )
    finally:
        os.close(theirs)
    # No file object: before 3.10, Python crashes on one that outlives its modules.
    lifeline = [ours]

    def let_go() -> None:
        if lifeline:
            os.close(lifeline.pop())

    os.register_at_fork(after_in_child=let_go)

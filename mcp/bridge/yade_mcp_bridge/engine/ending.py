"""Sees a script to its end, as `yade -x` would: its run, and then its threads."""

from __future__ import annotations

import contextlib
import sys
import threading
import traceback
from typing import Callable

from . import job
from .guards import is_clean_exit, unlog_clean_exit
from .hold import Hold, after, poll
from .library import is_library

_IDLE_SECONDS = 10
_BUSY_TICKS = 10  # in that time; a tick is 10 ms
_SETTLE_SECONDS = 0.2  # for a new thread to reach the user's code
_LEFT = (
    "The script's thread {} had not ended, and did nothing for {} seconds. It was "
    "not waited for."
)


def _ticks(thread: threading.Thread) -> int:
    path = f"/proc/self/task/{thread.native_id}/stat"
    with contextlib.suppress(OSError), open(path, "rb") as status:
        return sum(map(int, status.read().rpartition(b")")[2].split()[11:13]))
    return 0


def is_users(thread: threading.Thread) -> bool:
    """Whether it has the user's work to do. Those of a pool wait in the library."""
    if isinstance(thread, threading._DummyThread):  # that of a run
        return False
    stack = traceback.walk_stack(sys._current_frames().get(thread.ident or 0))
    names = (frame.f_code.co_filename for frame, _ in stack)
    return isinstance(thread, threading.Timer) or not all(map(is_library, names))


class Ending:
    """Make it on the script's thread, before the script."""

    def __init__(self, hold: Hold) -> None:
        self.notes: list[str] = []
        self._hold = hold
        self._earlier = threading.enumerate()
        # New threads inherit this. It comes too late to hold up YADE's exit.
        vars(threading.current_thread())["_daemonic"] = False

    def run(self, script: Callable[[], None]) -> None:
        """Raises what the script or its run raised, unless that means success."""
        try:
            self._through(script)
            self._through(self._await_threads)
        except BaseException:
            for thread in filter(is_users, self._threads()):
                job.abort_thread(thread.ident or 0)
            raise

    def _through(self, step: Callable[[], None]) -> None:
        try:
            step()
            self._hold.wait()
        except BaseException as error:
            self._hold.cancel_run()  # as on leaving YADE
            if not is_clean_exit(error):
                raise
            self._hold.wait()
            unlog_clean_exit(error)

    def _threads(self) -> list[threading.Thread]:
        threads = threading.enumerate()
        return [one for one in threads if not (one.daemon or one in self._earlier)]

    def _await_threads(self) -> None:
        settled = after(_SETTLE_SECONDS)

        def are_done() -> bool:
            nonlocal settled
            threads = self._threads()
            if any(map(is_users, threads)):
                settled = after(_SETTLE_SECONDS)
            return not threads or settled()

        while True:
            iteration = self._hold.omega.iter
            ticks = {thread: _ticks(thread) for thread in self._threads()}
            if poll(are_done, after(_IDLE_SECONDS)):
                return
            threads = self._threads()
            used = sum(_ticks(one) - ticks.get(one, 0) for one in threads)
            moves = self._hold.running() or self._hold.omega.iter != iteration
            if threads and used < _BUSY_TICKS and not moves:
                self.notes.append(_LEFT.format(threads[0].name, _IDLE_SECONDS))
                return

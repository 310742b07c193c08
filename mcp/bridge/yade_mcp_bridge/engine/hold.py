"""Holds the simulation between two iterations, without adding an engine.

To hold is to pause the run natively and wait until its thread has gone; to
release is to start it again if it is still wanted. omega.py routes O.run(),
O.wait() and the like through here, so that to other threads a held run still
looks as if it were going, and they block rather than advance or replace the scene.

`mutex` guards all state and is never kept while waiting. Waits poll, with the GIL
free: PyRunners can finish, and an asynchronous exception gets through. Whoever
sends one takes `mutex` first, so that it cannot land in the midst of a change.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from types import FrameType
from typing import Any, Callable, Protocol

from . import crash, engine_threads, tracebacks
from .alarm import Alarm
from .pausers import Pausers

# A run that we did not start has no known thread. It counts as stopped once it has
# been at a boundary for the first time, or inside one iteration for the second.
_QUIET_SECONDS = 0.02
_ABANDONED_SECONDS = 30.0


def poll(done: Callable[[], bool], give_up: Callable[[], bool] = bool) -> bool:
    """Waits for done(), late by at most a tenth of the wait, or 5 ms."""
    start = time.monotonic()
    while not done():
        if give_up():
            return False
        time.sleep(min(max((time.monotonic() - start) / 10, 5e-5), 5e-3))
    return True


def after(seconds: float) -> Callable[[], bool]:
    """A test that turns true so many seconds from now."""
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline


class Observer(Protocol):
    """Is told of runs by the thread that asks for them, and may raise there."""

    def wants_steps(self) -> bool: ...
    def before_run(self, steps: int) -> None: ...
    def lead_in(self, steps: int, run: Callable[[int], None]) -> int: ...
    def after_run(self) -> None: ...
    def before_change(self, name: str, caller: FrameType) -> None: ...


class Hold:
    def __init__(self, omega: Any) -> None:
        self.omega = omega
        self.native: dict[str, Any] = dict(vars(type(omega)))
        self.mutex = threading.RLock()
        self.held = False
        self.owner: int | None = None  # the thread that may act during the hold
        self.task_thread: int | None = None  # the thread of the task in progress
        self.waiting: set[int] = set()  # threads blocked in wait() or at the gate
        self.failure: RuntimeError | None = None  # of the last run, until raised
        self.owner_ran = False  # the owner started the present run
        self.interrupted_run = False  # this hold found a run going
        self.gate_steps: Callable[[bool], None] = lambda shut: None
        self.steps_gated = False
        # Given the calling frame and the count, before O.run() and O.step().
        self.before_run: Callable[[FrameType, int], None] | None = None
        # The same as the next for a snippet, while the scene may still be running.
        self.before_discard: Callable[[FrameType], None] | None = None
        # Given the calling frame, before O.reset(), O.load() and the like.
        self.before_replace: Callable[[FrameType], None] | None = None
        self.replacements = 0  # how often those were called
        # Given the line of an O.run() that does not wait, or None by a caller that
        # has seen the run end.
        self.on_background: Callable[[int | None], None] = lambda line: None
        # Told whether it waits, before each O.run() that is not a PyRunner's.
        self.on_run: list[Callable[[bool], None]] = []
        # After O.wait(), or an O.pause() that ended a run and is not a PyRunner's.
        self.on_rest: Callable[[bool, bool], None] = lambda paused, was_running: None
        self.on_load: Callable[[object], None] = lambda name: None
        self.in_parts = False  # a run is being made in parts, and a pause ends all
        self.pauses = 0  # how often pause() was called
        self.observer: Observer | None = None
        # The iteration at which a snippet or the console paused a task's run.
        self.paused_at: int | None = None
        # Called with the mutex where the scene stands and may move on. It gives the
        # simulated time at which to call it again. The run goes on by itself then
        # only if someone waits for it or calls go_on().
        self.on_standstill: Callable[[], float | None] | None = None
        self.alarm = Alarm(omega, self.native)
        self._turn = threading.Lock()
        self._wanted = False  # the run is going, as far as its user knows
        self._suspended = False  # it is natively paused on our account
        self._live = False  # its thread may still exist
        self._thread: str | None = None
        self._targets: dict[str, Any] = {}
        self._pausers: Pausers | None = None  # of a run that we started
        self._launched_at = (0, -1)  # iteration and substep
        self._last_error: object = None  # sys.last_value before the run
        self._seen = ((0, 0), 0.0)  # for an unknown thread: where it was, since when

    def acquire(self, give_up: Callable[[], bool]) -> bool:
        """Takes the hold, one caller at a time. Any thread may release it."""
        while not self._turn.acquire(timeout=0.02):
            if give_up():
                return False
        with self.mutex:
            self.held = True
            self.owner_ran = False
            self.gate_steps(True)
            self.interrupted_run = self.running()
        if self.park(give_up):
            return True
        self.release()
        return False

    def release(self) -> None:
        with self.mutex:
            self.held = False
            self.owner = None
            self.gate_steps(False)
            resumed = self._try_resume()
        self._turn.release()
        if not resumed:
            threading.Thread(target=poll, args=(self._try_resume,), daemon=True).start()

    def park(self, give_up: Callable[[], bool] = bool) -> bool:
        """Brings the scene to a boundary. The caller has the hold."""
        return poll(self._try_park, give_up)

    def running(self) -> bool:
        with self.mutex:
            self._reap()
            if self._natively_running():
                return True
            return self._wanted and (self._suspended or self.alarm.has_rung())

    def go_on(self) -> None:
        """Starts a run again that has stopped for on_standstill."""
        if self.on_standstill is not None:
            self._try_resume()

    def tell_of_standstill(self) -> None:
        with self.mutex:
            if self.on_standstill is not None and not self._live:
                self.on_standstill()

    def stopped(self) -> bool:
        """Whether no run is wanted and the last one's thread has gone."""
        with self.mutex:
            self._reap()
            return not (self._live or self._wanted)

    def pause(self) -> None:
        with self.mutex:
            self._reap()
            self.pauses += 1
            self._wanted = False
            self.native["pause"](self.omega)

    def cancel_run(self) -> None:
        """Pauses, and drops the targets, at which a later run would stop."""
        with self.mutex:
            if self.running():
                self.pause()
                for name in ("stopAtIter", "stopAtTime"):
                    if getattr(self.omega, name) > 0:
                        self.set_target(name, 0)

    def set_target(self, name: str, value: Any) -> None:
        with self.mutex:
            self._reap()
            self.alarm.set_target(name, value)
            self._targets[name] = value

    def start(self, steps: int) -> None:
        """O.run(steps), for a caller that has passed the gate."""
        with self.mutex:
            self._reap()
            if steps > 0:
                self.set_target("stopAtIter", self.omega.iter + steps)
            self.failure = None
            self._wanted = True
            if not self._live:
                self._launch()
            elif not self._natively_running():
                # A pause has yet to take effect; two threads must not overlap.
                self._suspended = True
                threading.Thread(
                    target=poll, args=(self._try_resume,), daemon=True
                ).start()

    def keep_running(self) -> None:
        """Takes back a pause(): the run goes on when the hold ends."""
        with self.mutex:
            self._wanted = self._suspended = True
            self.paused_at = None

    def is_open(self) -> bool:
        """Whether the calling thread may advance or replace the scene now."""
        return not self.held or self.owner == threading.get_ident()

    def block_until(self, done: Callable[[], bool]) -> None:
        thread = threading.get_ident()
        try:
            self.waiting.add(thread)
            poll(done)
        finally:
            self.waiting.discard(thread)

    def wait(self) -> None:
        """O.wait(), which also raises an error that came before the call."""
        self.block_until(self._wait_is_over)
        self.raise_failure()
        self.tell_of_standstill()
        if observer := self.observer:
            observer.after_run()

    def raise_failure(self) -> None:
        with self.mutex:
            self._reap()
            failure, self.failure = self.failure, None
        if failure is not None:
            raise failure

    def _wait_is_over(self) -> bool:
        with self.mutex:
            if not self.is_open():
                return False
            self._reap()
            if self._wanted and not self._live:
                self._launch()
            return not self._live

    def _natively_running(self) -> bool:
        try:
            return bool(self.native["running"].fget(self.omega))
        finally:
            crash.halt_if_dying()

    def _position(self) -> tuple[int, int]:
        return self.omega.iter, self.omega.subStep

    def _try_park(self) -> bool:
        with self.mutex:
            self._reap()
            if self._natively_running():
                self._suspended = True
                # An engine may have set it. Read once, as the run may clear it.
                if (target := self.omega.stopAtIter) > 0:
                    self._targets["stopAtIter"] = target
                self.native["pause"](self.omega)
            if self._live:
                return False
        # O.step() keeps the GIL except in a PyRunner.
        return self.omega.subStep == -1 or not engine_threads.pyrunner_threads()

    def _try_resume(self) -> bool:
        """False while the paused thread has yet to go."""
        with self.mutex:
            self._reap()
            if not (self._wanted and self._suspended):
                return True
            if self._live:
                return False
            if not self.held or (self.owner is not None and self.owner_ran):
                self._launch()
            return True

    def _track(self) -> None:
        self._live = self._wanted = True
        self._suspended = False
        self._thread = self._pausers = None
        self._launched_at = self._position()
        self._seen = (self._launched_at, time.monotonic())
        self._last_error = getattr(sys, "last_value", None)
        self._targets = {
            name: getattr(self.omega, name) for name in ("stopAtIter", "stopAtTime")
        }

    def _launch(self) -> None:
        time = self.on_standstill and self.on_standstill()
        self._track()
        self._pausers = Pausers(self.omega)
        if time is not None:
            self.alarm.arm(time)
        try:
            self._thread = engine_threads.start_and_identify(
                lambda: self.native["run"](self.omega), self._natively_running
            )
        finally:
            crash.halt_if_dying()

    def _thread_is_gone(self) -> bool:
        if self._thread is not None:
            return not os.path.exists(self._thread)
        position, now = self._position(), time.monotonic()
        if position != self._seen[0]:
            self._seen = (position, now)
        mid_iteration = position[1] != -1
        if mid_iteration and engine_threads.pyrunner_threads():
            return False
        slow = mid_iteration and (self._suspended or not self._wanted)
        return now - self._seen[1] > (_ABANDONED_SECONDS if slow else _QUIET_SECONDS)

    def _reap(self) -> None:
        """Brings our picture of the run up to date."""
        # In this order, or a run that ends between the two would look like a new one.
        gone = not self._live or (self._thread and self._thread_is_gone())
        if self._natively_running():
            if gone:
                self._track()  # started from C++, or before the bridge
            return
        if not self._live and self._suspended and self._has_arrived():
            self._wanted = False
        if not self._live or not self._thread_is_gone():
            return
        self._live = False
        self._suspended |= self.alarm.has_rung()
        self.alarm.disarm()
        position = self._position()
        # A run that was paused before it began leaves an earlier error's substep.
        unbegun = position == self._launched_at and (
            self._suspended or not self._wanted
        )
        failed = position[1] != -1 and not unbegun
        if failed:
            self.failure = tracebacks.engine_failure(position[0], self._last_error)
        ended = failed or self._has_arrived() or not self._suspended
        if ended or (self._pausers is not None and self._pausers.have_paused()):
            self._wanted = False

    def _has_arrived(self) -> bool:
        """YADE clears a target that it reaches: to resume would be to run for ever."""
        return any(
            target > 0 and getattr(self.omega, name) <= 0
            for name, target in self._targets.items()
        )

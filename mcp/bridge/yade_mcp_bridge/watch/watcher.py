"""Samples every run between two iterations, and stops a task that is broken.

One thread takes all samples and talks to the judge. At the start and the end of
a run, the script's thread asks it for one and waits. So an exception that is sent
to a script cannot land in the middle of a sample, or while we have the hold.
"""

from __future__ import annotations

import collections
import logging
import os
import threading
import time
from types import FrameType
from typing import Any, Callable

from ..engine import engine_threads, job
from ..engine.hold import Hold, after
from ..scene import scene_watch, vitals
from . import judge, place
from .pace import Pace

UNWATCHED: dict[str, Any] = {"health": "unwatched"}
_RECORDED = ("health", "findings", "sound_until")
_LONG_RUN = 100  # steps; its ends are worth a sample whenever we can afford it
_LEAD_IN = 20_000  # bodies times steps
_PULSE = 1.0  # seconds between two words to the judge, when there is no sample
_LONGEST_NAP, _IDLE_NAP = 0.05, 0.25

log = logging.getLogger("yade_mcp_bridge")


class Case:
    """A task or a row of a sweep, while it is watched. Any thread may read it."""

    def __init__(self, script: job.Job, log_path: str, on_broken: str | None) -> None:
        self.on_verdict: Callable[[], object] = bool  # called on the watch's thread
        self.job = script
        self.log_path = log_path
        self.stops = on_broken != "continue"
        self.verdict = UNWATCHED

    def error(self) -> str | None:
        """Why it fails, if it does."""
        return self.verdict.get("error") if self.stops else None

    def health(self) -> str | None:
        return None if self.verdict is UNWATCHED else self.verdict.get("health")

    def findings(self) -> object:
        return self.verdict.get("findings")

    def broken_after(self) -> int | None:
        """The last iteration at which a broken run was sound, or -1."""
        return (
            self.verdict.get("sound_until", -1) if self.health() == "broken" else None
        )

    def fields(self) -> dict[str, Any]:
        """Those of its record."""
        verdict = self.verdict
        return {name: verdict.get(name) for name in _RECORDED}

    def amend(self, progress: dict[str, Any]) -> dict[str, Any]:
        """Adds the vital signs, and takes out a time that is not the task's."""
        if "seconds_left" in progress and not place.is_last_run(self.job.thread):
            del progress["seconds_left"]
        verdict = self.verdict
        shown = ("vitals", "sound_until")
        return {
            **progress,
            **{name: verdict[name] for name in shown if name in verdict},
        }


class Watcher:
    def __init__(self, hold: Hold) -> None:
        self.program: str | None = None  # yade-mcp, as a client has named it
        self._hold = hold
        self._omega = hold.omega
        self._judge: judge.Judge | None = None
        self._tried: object = self  # the program that last failed to start
        self._case: Case | None = None
        self._meter: vitals.Meter | None = None
        self._pace = Pace()
        self._scenes = self._runs = 0
        self._sampled = -1  # the iteration of the last sample
        self._unstepped = False  # no sample has seen this scene move
        self._foreign = False  # a helper of YADE's has switched to its own scene
        self._ran = False  # since the scene was replaced
        self._steps = 0  # of the last run
        self._judging = 0.0  # the processor time of the last verdict
        self._woken = 0.0  # our thread's, when it began its present turn
        self._pulse_due = after(0)
        self._errands: collections.deque[Callable[[], None]] = collections.deque()
        self._wake = threading.Event()
        self._busy = threading.RLock()  # a forked child must not inherit our hold
        self._forking = False
        hold.observer = self
        os.register_at_fork(
            before=self._before_fork,
            after_in_parent=self._after_fork,
            after_in_child=self._in_child,
        )
        threading.Thread(target=self._serve, name="mcp-watch", daemon=True).start()

    # What other threads call.

    def begin(self, case: Case, fresh: bool) -> None:
        def errand() -> None:
            self._case, self._tried = case, self
            self._pace.renew()
            if fresh:
                self._meter, self._foreign, self._ran = None, False, False
            self._sampled, self._unstepped = self._omega.iter, True
            self._tell({"event": "begin", "log": case.log_path})

        self._delegate(errand)
        self._regate()

    def inherit(self, checkpoint: dict[str, Any]) -> None:
        """The case goes on from that record, so what was found until then stands."""
        if self._case is not None:
            begin: dict[str, Any] = {"event": "begin", "log": self._case.log_path}
            begin["findings"] = checkpoint.get("findings") or []
            self._delegate(lambda: self._tell(begin))

    def end(self, finished: bool) -> None:
        """Gives the case its last verdict. `finished`: its script ran to its end."""

        def errand() -> None:
            self._tell({"event": "end", "finished": finished})
            self._case = None

        if self._has_moved():
            self._insist_on_sample(bool if finished else after(_PULSE))
        self._delegate(errand)
        self._regate()

    def look(self) -> dict[str, Any]:
        """The verdict on the scene as it is, for a caller that has the hold.

        With no judge here, the result is a sample for the client to judge.
        """
        found: dict[str, Any] = {}

        def errand() -> None:
            if self._foreign or not self._has_judge():
                sample = {"event": "sample", **vitals.Meter(self._omega).sample()}
                found["sample"] = judge.encode(sample).decode()
            else:
                self._sample()
                found.update(self._ask({"event": "look"}))

        self._delegate(errand)
        return found

    def wants_steps(self) -> bool:
        """Whether O.step() must tell of the next step."""
        return bool(self._case and self._judge and not (self._meter or self._ran))

    def before_run(self, steps: int) -> None:
        self._runs += 1
        self._steps = steps if steps > 0 else _LONG_RUN
        if self._meter is None or self._is_worth_a_sample():
            self._sample_for_caller()
        self._ran = True
        self._halt_if_broken()

    def lead_in(self, steps: int, run: Callable[[int], None]) -> int:
        """Makes a task's first steps in parts, and returns how many are left.

        A small scene can explode and scatter before our thread has woken.
        """
        hold, omega, case = self._hold, self._omega, self._case
        if not (case and self._unstepped and self._meter and job.current() is case.job):
            return steps
        if self._foreign or hold.running() or not place.can_split_run(omega):
            return steps
        first, pauses, part = omega.iter, hold.pauses, 1
        while part < steps - (omega.iter - first):
            goal = omega.iter + part
            try:
                run(part)
            finally:
                if stopped := omega.iter != goal or hold.pauses != pauses:
                    hold.set_target(
                        "stopAtIter", 0 if case.job.aborted else first + steps
                    )
            if stopped:
                return 0
            if self._has_moved():
                self._sample_for_caller()
                self._halt_if_broken()
            part = 3 * (goal - first)
            if part * len(omega.bodies) > _LEAD_IN or not self._pace.can_afford():
                break
        return steps - (omega.iter - first) if hold.pauses == pauses else 0

    def after_run(self) -> None:
        if self._is_worth_a_sample() and self._has_moved():
            self._sample_for_caller()
        self._halt_if_broken()

    def before_change(self, name: str, caller: FrameType) -> None:
        """The scene is about to be replaced, or set aside."""
        if self._has_moved() and not self._hold.running():
            self._sample_for_caller()
        self._halt_if_broken()
        if name == "switchScene" and scene_watch.in_library(caller):
            self._foreign = not self._foreign
        elif not (self._foreign and scene_watch.in_library(caller)):
            self._meter, self._foreign, self._ran = None, False, False
            self._regate()

    def _regate(self) -> None:
        with self._hold.mutex:
            self._hold.gate_steps(self._hold.steps_gated)

    def _is_worth_a_sample(self) -> bool:
        pace = self._pace
        return (self._steps >= _LONG_RUN or pace.gap_left() < 0) and pace.can_afford()

    def _sample_for_caller(self) -> None:
        if self._foreign or (self._judge is None and self._tried == self.program):
            return
        hold = self._hold
        if (
            engine_threads.in_pyrunner(threading.get_ident())
            and self._omega.subStep >= 0
        ):
            return
        if hold.held and hold.owner == threading.get_ident():
            if not hold.running():
                self._delegate(self._sample)
        else:
            self._insist_on_sample(after(_PULSE))

    def _insist_on_sample(self, give_up: Callable[[], bool]) -> None:
        """Our thread makes way for a fork, as for a checkpoint, so we ask again."""
        made_way = True

        def errand() -> None:
            nonlocal made_way
            made_way = not (self._sample_in_hold(give_up) or give_up())

        while made_way:
            made_way = False
            self._delegate(errand)

    def _halt_if_broken(self) -> None:
        case = self._case
        if case is not None and job.current() is case.job and case.error():
            case.job.aborted = True
            raise job.Aborted

    def _delegate(self, errand: Callable[[], None]) -> None:
        done = threading.Lock()
        done.acquire()

        def run() -> None:
            try:
                errand()
            finally:
                done.release()

        if self._hold.observer is None:  # a forked child has no such thread
            return
        self._errands.append(run)
        self._wake.set()
        done.acquire()

    def _before_fork(self) -> None:
        self._forking = True
        self._busy.acquire()

    def _after_fork(self) -> None:
        self._forking = False
        self._busy.release()

    def _in_child(self) -> None:
        self._after_fork()
        self._hold.observer = None

    # Our own thread.

    def _serve(self) -> None:
        while True:
            self._wake.clear()
            self._woken = time.thread_time()
            try:
                with self._busy:
                    nap = self._errands.popleft()() if self._errands else self._turn()
            except Exception:
                log.exception("The watch failed")
                nap = _PULSE
            if not self._errands:
                self._wake.wait(_LONGEST_NAP / 100 if nap is None else nap)

    def _turn(self) -> float:
        """Takes a sample if one is due. Returns the seconds until the next turn."""
        pace = self._pace
        if self._judge is None or not (self._case or self._hold.running()):
            return _IDLE_NAP
        if (gap := pace.gap_left()) > 0:
            return gap
        moved = self._has_moved() and not self._hold.held
        if moved and (self._unstepped or pace.can_afford()):
            self._sample_in_hold(lambda: bool(self._errands))
            return 0
        if self._case is not None and self._pulse_due():
            self._tell({"event": "pulse", "iteration": self._omega.iter})
        return min(max(-gap / 2, 1e-3), _IDLE_NAP if moved else _LONGEST_NAP)

    def _has_moved(self) -> bool:
        if self._foreign:
            return False
        return self._ran if self._meter is None else self._omega.iter != self._sampled

    def _sample_in_hold(self, give_up: Callable[[], bool]) -> bool:
        hold = self._hold
        if not hold.acquire(lambda: self._forking or give_up()):
            return False
        try:
            self._sample()
            self._stop_if_broken()
        finally:
            hold.release()
        return True

    def _stop_if_broken(self) -> None:
        """The caller has the hold."""
        case = self._case
        if case is not None and case.error() and not case.job.aborted:
            with self._hold.mutex:
                case.job.abort()
                self._hold.cancel_run()

    def _sample(self) -> None:
        if self._foreign or not self._has_judge():
            return
        meter = self._meter
        opening = meter is None or not meter.fits()
        if meter is None or opening:
            meter = self._meter = vitals.Meter(self._omega)
            self._scenes += 1
            self._regate()
        before, self._sampled = self._sampled, self._omega.iter
        self._unstepped = opening or (self._unstepped and before == self._sampled)
        try:
            sample = meter.sample()
            self._tell(
                {"event": "sample", "scene": self._scenes, "runs": self._runs, **sample}
            )
        except Exception:  # the script may be changing the scene meanwhile
            log.exception("Cannot take a sample of the scene")
        small = len(self._omega.bodies) <= vitals.SMALL
        self._pace.spend(time.thread_time() - self._woken + self._judging, small)
        if self._unstepped:
            self._pace.hasten()

    def _has_judge(self) -> bool:
        if self._judge is None and self._tried != self.program:
            self._tried = self.program
            self._judge, self._meter = judge.start(self.program), None
            if self._judge is not None:
                self._tried = self
        return self._judge is not None

    def _ask(self, message: dict[str, Any]) -> dict[str, Any]:
        for _ in range(2):
            if self._judge is None:
                break
            try:
                verdict = self._judge.ask(message)
                self._judging = verdict.pop("seconds")
                return verdict
            except (OSError, ValueError) as error:
                log.error("The judge of the watch has gone: %s", error)
                self._judge.close()
                self._judge = None
            if self._has_judge() and self._case is not None:
                self._ask_new_judge(self._case)
            if message["event"] == "sample":  # which builds on the earlier ones
                message = {"event": "pulse"}
        return UNWATCHED

    def _ask_new_judge(self, case: Case) -> None:
        """It takes over what the last one has found."""
        begin = {"event": "begin", "log": case.log_path, **case.fields()}
        try:
            if self._judge is not None:
                self._judge.ask(begin)
        except (OSError, ValueError):
            self._judge, self._tried = None, self.program

    def _tell(self, message: dict[str, Any]) -> None:
        case, omega = self._case, self._omega
        if not self._has_judge():
            return
        self._pulse_due = after(_PULSE)
        if case is not None and case.job.thread is not None:
            message["script"] = place.describe(omega, case.job.thread)
        message.update(
            clock=time.monotonic(),
            running=self._hold.running(),
            bounded=omega.stopAtIter > omega.iter or omega.stopAtTime > omega.time,
        )
        verdict = self._ask(message)
        if case is None:
            return
        if verdict is not UNWATCHED or not case.verdict.get("findings"):
            case.verdict = verdict
        case.on_verdict()
        if message["event"] == "pulse" and case.error() and not case.job.aborted:
            self._sample_in_hold(lambda: bool(self._errands))

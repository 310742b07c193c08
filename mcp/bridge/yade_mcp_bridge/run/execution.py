"""Runs one task.

A supervisor thread starts the script on a thread of its own, reports progress,
carries out interrupts and writes the record. It runs no user code, so nothing
that a script does can stop the queue. A task begins and ends inside the hold, so
a snippet sees it either running throughout or not at all.
"""

from __future__ import annotations

import contextlib
import threading
from typing import Any, Iterator

from ..base.replies import Refusal
from ..engine import engine_threads, job, output, tracebacks
from ..engine.ending import Ending
from ..engine.guards import Guards, is_clean_exit
from ..engine.hold import Hold, after
from ..engine.parameters import Parameters
from ..engine.stand_ins import StandIns
from ..engine.unwaited import Unwaited
from ..record.history import Task
from ..scene import curves, result, scene_watch
from ..scene.progress import Progress
from ..watch.watcher import Case, Watcher
from . import resuming
from .filming import Film
from .journal import Entry, Journal, text_of
from .program import Program
from .provenance import Provenance
from .script import FRESH, Script
from .script_context import ScriptContext
from .snippets import MID_ITERATION
from .stage import Stage

_REPORT_EVERY = 0.5  # seconds, as are the following
_PYRUNNER_GRACE = 5.0  # for a PyRunner to return, before it is aborted too
_CLEANUP_GRACE = 5.0  # for an interrupted script's handlers
_FAILURE_GRACE = 2.0  # for a script to notice that its run has died
REPLY_WAIT = 0.5  # for an interrupt to take effect before it is acknowledged
PENDING = (
    "The interrupt has yet to take effect: the task is inside one long call or "
    "iteration, and stops when that returns."
)
_PAUSED = (
    "A snippet or the console paused its run at iteration {}, and the script went "
    "on from there as if the run had ended."
)
_EARLY = (
    "O.run() at line {} does not wait, so the result is from before the end of the "
    "run. Write O.run(steps, True), or call O.wait() before the result is taken."
)
_UNNAMED = (
    "The script's readParamsFromTable() does not name {}, which may therefore have "
    "had no effect."
)


def _refused(why: Refusal) -> dict[str, Any]:
    error = f"{why} {why.details['action']}"
    return {"status": "failed", "error": error, "error_code": why.code}


class Execution:
    def __init__(
        self,
        task: Task,
        script: Script,
        hold: Hold,
        guards: Guards,
        context: ScriptContext,
        stage: Stage,
        watcher: Watcher,
        journal: Journal,
    ) -> None:
        self._journal = journal
        self._provenance = Provenance(hold, task.paths.opened)
        self.task = task
        self.script = script
        self.interrupt_wanted = False
        self.ended = threading.Event()
        self.notes: list[str] = []
        self.job = job.Job()
        self._hold = hold
        self._context = context
        self._stage = stage
        self._guards = guards
        self._watcher = watcher
        self._case = Case(self.job, task.paths.log, task.get("on_broken"))
        self._log: output.Capture  # opened by run(), where a failure is the task's
        self._progress = Progress(hold)
        self._report_due = after(0)
        self._returned = threading.Event()
        self._error: BaseException | None = None
        self._failure: BaseException | None = None  # of a run that nothing awaited
        self._result: dict[str, Any] = {}  # the record's fields for it
        row = script.options.row
        self._parameters = Parameters(row, task.paths.table) if row else None
        self._course = stage.course(task)
        self._course.health = self._case.health
        self._course.findings = self._case.findings
        self._course.on_news = self._tell_of_checkpoints
        self._film = Film(task, hold, self._course.say)
        self._course.frames = self._film.taken

    def run(self) -> dict[str, Any]:
        """Returns the final fields of the record."""
        hold = self._hold
        self._log = output.Capture(self.task.paths.log)
        if not hold.acquire(lambda: self.interrupt_wanted):
            return {"status": "canceled", "error": "Interrupted before it started"}
        thread = threading.Thread(target=self._main, name="mcp-task", daemon=True)
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(output.capture_process(self._log))
                start = stack.enter_context(
                    self._stage.taken(self.task, self.script, self._course, self.notes)
                )
                if hold.running():
                    hold.cancel_run()
                    self.notes.append("A run that was going was paused for this task.")
                elif start != FRESH and self._mid_iteration():
                    self.notes.append("It began on an iteration left half done.")
                hold.failure = hold.paused_at = None
                self._journal.add("mark")
                stack.enter_context(
                    self._context.entered(self.script, start == FRESH, self.notes)
                )
                if self._parameters is not None:
                    stack.enter_context(
                        self._parameters.offered(self._context.namespace)
                    )
                stack.enter_context(self._provenance.followed(self.script))
                stack.enter_context(self._recorded(start == FRESH))
                self._film.start()
                stack.callback(self._film.end)
                self._watcher.begin(self._case, start == FRESH)
                self.task.update(
                    status="running",
                    health=self._case.verdict["health"],
                    start=start,
                    bodies_at_start=len(hold.omega.bodies),
                    **self._journal.setting(),
                )
                self._report()
                with hold.mutex:
                    thread.start()
                    hold.task_thread = thread.ident
            except Refusal as why:
                stack.close()
                return _refused(why)
            finally:
                hold.release()
            self._supervise()
            self._watcher.end(self._error is None or is_clean_exit(self._error))
            self._report()
            self._finish(stack)
        self._report_progress()
        outcome = self._outcome()
        self._course.finish(outcome["status"] == "completed", self._case.broken_after())
        self.notes += self._course.notes
        return {**outcome, **self._case.fields()}

    @contextlib.contextmanager
    def _recorded(self, fresh: bool) -> Iterator[None]:
        script, journal = self.script, self._journal

        def table() -> str | None:
            return self._parameters.table() if self._parameters else None

        entry = journal.begin(
            "task",
            Entry(text_of(script.source), script.path),
            id=self.task.id,
            path=script.path,
            description=self.task.get("description"),
            arguments=script.options.arguments,
            table=table(),
            fresh=fresh,
            seed=journal.pin() if fresh else None,
            resets=not script.begins_with_load,
            forgets=not script.loads,
            hidden=self._context.leftovers.hidden(),
            resumed=script.options.resume is not None,
        )
        try:
            yield
        finally:
            entry.error = self._error or self._failure
            entry.facts["table"] = table()
            journal.end(entry)

    def _main(self) -> None:
        try:
            with self._hold.mutex:  # until task_thread is set
                pass
            self._guards.renew()
            capturing = output.capture_thread(self._log)
            watch = scene_watch.Watch(self._hold, self.task.paths.scene_facts)
            with output.restoring_streams(), capturing, watch.armed():
                with self._course.following(self.script.path, self.script.source):
                    self._error = self.job.run(self._script)
                lost = self._context.write_out()
                if lost and self._error is None:
                    self._error = OSError(f"A file could not be written: {lost[0]}")
        finally:
            self._returned.set()

    def _script(self) -> None:
        resume = self.script.options.resume
        program = Program(self.script.source, self.script.path, self._context.namespace)
        unwaited = Unwaited(self._hold, self._context.namespace)
        self._hold.on_background = unwaited.told
        stand_ins = StandIns(self._context.namespace, self.script.source)
        ending = Ending(self._hold)

        def script() -> None:
            if resume is None:
                program.run(evaluate_last=False)
            else:
                self._resume(resume)
            self._course.returned = True
            unwaited.script_ended()

        try:
            with stand_ins.installed():
                ending.run(script)
        except BaseException:
            self.notes += stand_ins.notes(wants_steps=False)
            raise
        finally:
            self._hold.on_background = lambda line: None
            self._course.end()
            self._course.exits.run()
        self.notes += ending.notes + stand_ins.notes(wants_steps=True)
        if self._parameters is not None and resume is None:
            self._judge_parameters(self._parameters)
        if line := unwaited.line():
            self.notes.append(_EARLY.format(line))
        self._result = result.keep(program.result(), self.task.paths.directory)
        self.notes += filter(None, [self._result.pop("note", None)])

    def _resume(self, resume: resuming.Resume) -> None:
        checkpoint = resume.open(self._course.store)
        self.task.update(resumed_from=resume.origin(checkpoint))
        self._watcher.inherit(checkpoint.record)
        self._film.follow(checkpoint, resume.earlier)
        before = Program(resume.before, "<before>", self._context.namespace, True)
        self._course.resume(
            checkpoint, resume.journals, None, lambda: before.run(False)
        )

    def _tell_of_checkpoints(self) -> None:
        latest = self._course.latest
        point = latest and {
            "id": latest.id,
            "iteration": latest.record["iteration"],
            "resumable": bool(latest.record.get("continues")),
        }
        self.task.update(checkpoint=point)
        if not self._returned.is_set():
            self.task.update(note=" ".join(self.notes + self._course.notes) or None)

    def _judge_parameters(self, parameters: Parameters) -> None:
        if error := parameters.unread():
            raise error
        facts = parameters.facts()
        if read := facts.get("parameters"):
            self.task.update(parameters={**self.task.get("parameters"), **read})
        if unknown := facts.get("unknown_parameters"):
            self.notes.append(_UNNAMED.format(", ".join(unknown)))

    def _report(self) -> None:
        if self._report_due():
            self._report_due = after(_REPORT_EVERY)
            self._report_progress()
            self._provenance.look_if_due()
            verdict = self._case.verdict
            news = {name: verdict.get(name) for name in ("health", "findings")}
            if any(self.task.get(name) != news[name] for name in news):
                self.task.update(**news)

    def _report_progress(self) -> None:
        self.task.report(self._case.amend(self._progress.measure()))

    def _supervise(self) -> None:
        noticed = None
        while not self._returned.wait(0.02):
            self._hold.go_on()
            self._report()
            failure = self._hold.failure
            if failure is None:
                noticed = None
            elif noticed is None:
                noticed = after(_FAILURE_GRACE)
            elif noticed() and self._hold.task_thread not in self._hold.waiting:
                self._failure = failure
            if self.interrupt_wanted or self._failure is not None:
                self._stop_script()

    def _stop_script(self) -> None:
        """Aborts the script at a boundary, then waits a while for it to end."""
        hold = self._hold
        if self._failure is None and not self.job.aborted:
            self._course.before_interrupt()
        self._course.end()  # a run that we cancel must not be saved as one that ended
        self._take_hold()
        try:
            with hold.mutex:
                self.job.abort(force=self.job.aborted)
                hold.cancel_run()
        finally:
            hold.release()
        if not self._returned.wait(REPLY_WAIT) and self.interrupt_wanted:
            self.task.update(note=PENDING)
        over = after(_CLEANUP_GRACE)
        while not self._returned.wait(0.1) and not over():
            self._report()

    def _take_hold(self) -> None:
        """Takes the hold to stop the task, aborting a PyRunner that never returns."""
        hold = self._hold
        overdue = after(_PYRUNNER_GRACE)

        def keep_waiting() -> bool:
            nonlocal overdue
            self._report()
            if overdue() and hold.owner is None:
                overdue = after(_PYRUNNER_GRACE)
                with hold.mutex:
                    for thread in engine_threads.pyrunner_threads():
                        if thread == self.job.thread:
                            self.job.abort(force=True)
                        elif thread != threading.main_thread().ident:
                            job.abort_thread(thread)
            return False

        hold.acquire(keep_waiting)

    def _finish(self, stack: contextlib.ExitStack) -> None:
        self._take_hold()
        try:
            self._hold.cancel_run()  # one that an error or interrupt left going
            self._hold.failure = None
            self._hold.task_thread = None
            if self._hold.paused_at is not None:
                self.notes.append(_PAUSED.format(self._hold.paused_at))
            if self._mid_iteration():
                self.notes.append(MID_ITERATION)
            self.notes += filter(None, [curves.keep(self.task.paths.directory)])
            stack.close()
        finally:
            self._hold.release()

    def _mid_iteration(self) -> bool:
        omega = self._hold.omega
        return bool(omega.subStep != -1 and not omega.subStepping)

    def _outcome(self) -> dict[str, Any]:
        error = self._failure or self._error
        if self._log.error is not None:
            self.notes.append(f"The log is incomplete: {self._log.error}.")
        if broken := self._case.error():
            if error is not None and not isinstance(error, job.Aborted):
                self._log.write(tracebacks.text(error).encode(errors="replace"))
            return {"status": "failed", "error": broken}
        misplaced = self._context.misplaced_inputs(self.script, error)
        if error is None or is_clean_exit(error):
            self.notes += filter(None, [misplaced])
            return {"status": "completed", **self._result}
        if self.interrupt_wanted and self._failure is None:
            reason = f"Interrupted at iteration {self._hold.omega.iter}"
            return {"status": "interrupted", "error": reason}
        if isinstance(error, Refusal):
            return _refused(error)
        self._log.write(tracebacks.text(error).encode("utf-8", "backslashreplace"))
        self._report_progress()
        return {
            "status": "failed",
            "error": f"{tracebacks.summary(error)}\n{misplaced}".rstrip(),
            "error_details": {
                **tracebacks.details(error),
                "log_file": self.task.paths.log,
            },
        }

"""Runs one row of a sweep: its script, then its run, to their ends.

The row is the file `table.json` in the directory of the reports.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import ctypes
import os
import signal
import sys
from typing import Any, NoReturn

from ..base import files
from ..base.replies import Refusal
from ..engine import guards, job, omega, tracebacks
from ..engine.ending import Ending
from ..engine.hold import Hold, after
from ..engine.parameters import Parameters
from ..engine.stand_ins import StandIns
from ..engine.unwaited import Unwaited
from ..record.checkpoints import Checkpoints
from ..record.layout import Layout, TaskFiles
from ..resume import marks, taking_back
from ..resume.course import Course
from ..resume.state import Interpreter
from ..scene import curves, result
from ..scene.progress import Progress
from ..watch.watcher import Case, Watcher
from . import leaving, oneshot

_PR_SET_PDEATHSIG = 1
_REPORT_EVERY = 0.5  # seconds


def _arguments() -> argparse.Namespace:
    parser = oneshot.parser(__name__)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--judge", required=True)
    parser.add_argument("--on-broken", required=True)
    parser.add_argument("--history", required=True)
    parser.add_argument("--run", required=True)
    parser.add_argument("--resume", default="")
    parser.add_argument("--checkpoint-seconds", type=float, required=True)
    # For a lone run, whose files are not private.
    parser.add_argument("--source", help="the script as it was submitted")
    parser.add_argument("--argument", action="append", default=[])
    parser.add_argument("--before", default="")
    return parser.parse_args()


class _Reporter:
    """Keeps progress.json up to date, so that even a crash leaves the verdict."""

    def __init__(self, directory: str, hold: Hold, case: Case) -> None:
        self._path = os.path.join(directory, "progress.json")
        self._progress = Progress(hold)
        self._case = case
        self._due = after(0)
        self._health = None
        case.on_verdict = self._report

    def _report(self) -> None:
        if self._due() or self._case.fields()["health"] != self._health:
            self.write()

    def write(self) -> None:
        fields = self._case.fields()
        self._due, self._health = after(_REPORT_EVERY), fields["health"]
        fields["progress"] = self._case.amend(self._progress.measure())
        with contextlib.suppress(OSError):
            files.replace(self._path, files.to_json(fields))


def _course(options: argparse.Namespace, hold: Hold) -> Course:
    sweep = os.path.basename(os.path.dirname(os.path.dirname(options.reports)))
    return Course(
        hold,
        Interpreter(hold.omega),
        Checkpoints(Layout(os.path.dirname(options.history))),
        TaskFiles(options.reports),
        None if options.checkpoint_seconds < 0 else options.checkpoint_seconds,
        run=options.run,
        task_id=sweep,
        row=int(os.path.basename(options.reports)),
    )


def _resume(
    options: argparse.Namespace, names: dict[str, Any], course: Course, watcher: Watcher
) -> None:
    checkpoint = course.store.open(options.resume)
    watcher.inherit(checkpoint.record)
    journals = [TaskFiles(options.reports).opened]
    own = options.reports + "/" if options.overlay else None
    before = compile(options.before, "<before>", "exec", dont_inherit=True)
    course.resume(checkpoint, journals, own, lambda: exec(before, names))


def main() -> NoReturn:
    options = _arguments()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    shot = oneshot.Oneshot(options, options.threads)
    names = shot.names
    stream: Any = sys.stdout
    stream.reconfigure(line_buffering=True)
    table = os.path.join(options.reports, "table")
    parameters = Parameters(files.read_json(table + ".json"), table)
    # Unlike YADE's own, this wait sees a last PyRunner out, and keeps its error.
    hold = Hold(names["O"])
    omega.install(hold)
    guards.Guards(hold)
    unwaited = Unwaited(hold, names)
    unwaited.watch_printing(stream)
    hold.on_background = unwaited.told
    watcher = Watcher(hold)
    watcher.program = options.judge
    case = Case(job.Job(), os.path.join(options.reports, "log"), options.on_broken)
    reporter = _Reporter(options.reports, hold, case)
    watcher.begin(case, True)
    course = _course(options, hold)
    course.health = case.health
    course.findings = case.findings
    source = files.read(options.source or options.script)
    stand_ins, ending = StandIns(names, source), Ending(hold)

    def script() -> None:
        if options.resume:
            _resume(options, names, course, watcher)
        else:
            if options.overlay:
                course.notes += taking_back.repeated(options.reports)
            exec(marks.compile_marked(source, options.script), names)
        course.returned = True
        unwaited.script_ended()

    def run() -> None:
        shot.prepare(options.script)
        sys.argv += options.argument
        tracebacks.remember_lines(source, options.script)
        with course.following(options.script, source):
            ending.run(script)

    with parameters.offered(names), stand_ins.installed():
        error = case.job.run(run)
        hold.pause()
        hold.park()
    if case.error():
        error = None
    elif error is not None:
        sys.stderr.write(tracebacks.text(error))
    watcher.end(error is None and not case.error())
    reporter.write()
    error = error or (None if options.resume else parameters.unread())
    course.finish(error is None and not case.error(), case.broken_after())
    report = result.keep(None if case.error() else names.get("result"), options.reports)
    left_out = stand_ins.notes(error is None and names.get("result") is None)
    notes = [report.get("note"), curves.keep(options.reports), *left_out]
    notes += ending.notes + course.notes
    note = " ".join(filter(None, notes)) or None
    report.update(parameters.facts(), note=note, **case.fields())
    report["yade_version"] = sys.modules["yade.config"].version
    if case.error():
        report.update(error=case.error(), broken=True)
    elif isinstance(error, Refusal):
        report.update(error=f"{error} {error.details['action']}")
    elif error is not None:
        report.pop("unknown_parameters", None)
        report.update(error=tracebacks.summary(error), place=tracebacks.place(error))
    else:
        report["unwaited_run"] = unwaited.line()
    for function, args, more in course.exits.handlers:
        atexit.register(function, *args, **more)
    leaving.end_script(names)
    shot.finish(report, "error" in report)

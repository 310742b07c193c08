"""A throw-away YADE that runs one script; launch/oneshot.c is the other half.

It leaves DIR/report.json, where DIR is the argument of --reports. Without a
report, DIR/crash has Python's stacks.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from typing import Any, NoReturn

from ..base import files
from ..engine import crash
from . import launcher, private


def parser(program: str) -> argparse.ArgumentParser:
    """The arguments that all such programs take."""
    result = argparse.ArgumentParser(prog=program)
    result.add_argument("--launcher", required=True)
    result.add_argument("--reports", required=True, type=os.path.abspath)
    result.add_argument("--overlay")
    result.add_argument("--library")
    result.add_argument("script")
    return result


def leave_report(options: argparse.Namespace, report: dict[str, Any]) -> None:
    files.replace(os.path.join(options.reports, "report.json"), files.to_json(report))


class Oneshot:
    """Loads YADE into this process, which is first started anew if need be."""

    def __init__(self, options: argparse.Namespace, threads: int = 1) -> None:
        if options.overlay:
            private.preload(options.library)
            private.enter(options.overlay)
        self.names = launcher.load(options.launcher, threads)
        self.crash_file = os.path.join(options.reports, "crash")
        self._options = options
        self._pid = os.getpid()
        crash.arm(self.crash_file, None)

    def execute(self, script: str, source: bytes) -> None:
        self.prepare(script)
        exec(compile(source, script, "exec", dont_inherit=True), self.names)

    def prepare(self, script: str) -> None:
        """`script` is relative, as a person would name it to YADE."""
        sys.argv[:] = [script]  # in place, since YADE has other names for the list
        sys.modules["yade.runtime"].opts.script = script
        self.names["__file__"] = path = os.path.abspath(script)
        # The user's files hide no library, but their params.py comes before YADE's.
        yades = os.path.dirname(os.path.realpath(str(sys.modules["yade"].__file__)))
        sys.path[:] = [entry for entry in sys.path if entry != yades]
        sys.path += [os.path.dirname(path), yades]
        sys.dont_write_bytecode = True

    def leave(self, report: dict[str, Any]) -> None:
        if os.getpid() == self._pid:  # and not a child that the script forked
            leave_report(self._options, report)

    def finish(self, report: dict[str, Any], status: int = 0) -> NoReturn:
        self.leave(report)
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        launcher.remove_folder()
        os._exit(status)

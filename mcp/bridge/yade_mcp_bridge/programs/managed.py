"""A headless YADE that yade-mcp starts, and that ends on request or when idle.

The main thread only watches for that; all work is on the bridge's threads.
"""

from __future__ import annotations

import argparse
import contextlib
import logging
import os
import secrets
import signal
import sys
import threading
import time
from typing import NoReturn

from .. import __version__
from ..base.replies import Refusal
from ..engine import signals
from ..engine.hold import after
from ..session import Managed, Session
from . import launcher, leaving

_LOOK_EVERY = 0.1  # seconds, as are the following
_RETRY_EVERY = 60  # at most, for a save that failed
_REPLY_WAIT = 1.0
_TIDY_WAIT = 0.5
_TASK_WAIT = 120  # for the one task of a command that may have been killed


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=__name__)
    parser.add_argument("--launcher", required=True)
    parser.add_argument("--session", required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--idle", type=int, default=0)
    parser.add_argument("--for-one-task", action="store_true")
    return parser.parse_args()


def _serve(session: Session, idle: int, received: list[int]) -> None:
    """Returns once the scene is saved and work is shut out."""
    farewell, retry = session.farewell, 0.0
    while farewell.facts is None:
        time.sleep(_LOOK_EVERY)
        session.runtime.keeper.has_bodies()
        if received and session.outlasts(received[0]):
            received.clear()
        due = 0 < idle <= session.activity.idle_seconds()
        if due and farewell.facts is None and time.monotonic() >= retry:
            try:
                farewell.when_idle(idle)
            except Refusal as refusal:
                logging.getLogger("yade_mcp_bridge").error("idle: %s", refusal)
                retry = time.monotonic() + min(idle, _RETRY_EVERY)
    # Who asked for the stop sends a signal once the reply is there.
    replied = time.monotonic() + _REPLY_WAIT
    while "stopped" in farewell.facts and not received and time.monotonic() < replied:
        time.sleep(_LOOK_EVERY / 10)


def _serve_one_task(session: Session, received: list[int]) -> None:
    """Only the scene of a task that did not complete is saved, if it can be."""
    patience = after(_TASK_WAIT)
    while session.farewell.facts is None and not received:
        time.sleep(_LOOK_EVERY / 2)
        session.runtime.keeper.has_bodies()
        if (session.tasks or patience()) and session.activity.retire(_LOOK_EVERY):
            break
    with contextlib.suppress(Refusal):
        if received and session.runtime.has_tasks():
            session.farewell.on_signal(received[0])
        elif any(task.get("status") != "completed" for task in session.tasks.values()):
            session.farewell.after_task()


def _leave(session: Session) -> NoReturn:
    session.close()
    thread = threading.Thread(target=leaving.tidy, daemon=True)
    thread.start()
    thread.join(_TIDY_WAIT)
    launcher.remove_folder()
    if name := (session.farewell.facts or {}).get("signal"):
        signals.die(signal.Signals[name])
    os._exit(0)


def main() -> NoReturn:
    options = _arguments()
    launcher.load(options.launcher, options.threads)
    received: list[int] = []
    endings = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
    for number in endings:
        signal.signal(number, signal.SIG_DFL)
    signals.catch(endings, received.append)
    managed = Managed(
        options.session, options.launcher, options.threads, options.for_one_task
    )
    try:
        token = secrets.token_hex(32)
        session = Session("localhost", 0, "console", token, __version__, managed)
    except RuntimeError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # For start(), should a script call it.
    vars(sys.modules["yade_mcp_bridge"])["_session"] = session
    if options.for_one_task:
        _serve_one_task(session, received)
    else:
        _serve(session, options.idle, received)
    _leave(session)

"""The queue of tasks, which run one at a time and in order."""

from __future__ import annotations

import logging
import threading
import time
from typing import Any, Callable

from ..engine import tracebacks
from ..engine.guards import Guards
from ..engine.hold import Hold
from ..record.history import Task
from ..watch.watcher import Watcher
from .execution import PENDING, REPLY_WAIT, Execution
from .journal import Journal
from .script import Script
from .script_context import ScriptContext
from .stage import Stage


def _end(task: Task, **fields: Any) -> None:
    task.update(end_time=time.time(), **fields)


def _failure(task: Task, error: Exception) -> dict[str, Any]:
    logging.getLogger("yade_mcp_bridge").exception("Task %s", task.id)
    return {"status": "failed", "error": tracebacks.summary(error)}


class Tasks:
    def __init__(
        self,
        hold: Hold,
        guards: Guards,
        context: ScriptContext,
        stage: Stage,
        watcher: Watcher,
        journal: Journal,
    ) -> None:
        self._hold = hold
        self._stage = stage
        self._execution: Callable[[Task, Script], Execution] = lambda task, script: (
            Execution(task, script, hold, guards, context, stage, watcher, journal)
        )
        self._changed = threading.Condition()  # guards the next three
        self._queue: dict[Task, Script] = {}
        self._current: Execution | None = None
        self._closed = False
        threading.Thread(target=self._serve, name="mcp-tasks", daemon=True).start()

    def submit(self, script: Script, create: Callable[[str], Task]) -> dict[str, Any]:
        """Queues what `create` makes, given how it will start. Raises Refusal."""
        with self._changed:
            ahead = [self._current.script] if self._current else []
            scene = self._stage.after([*ahead, *self._queue.values()])
            task = create(scene.start_of(script))
            record = task.record()
            if self._closed:
                _end(task, status="canceled", error="Bridge shutdown")
            else:
                self._queue[task] = script
                self._changed.notify()
        return record

    def busy(self) -> bool:
        with self._changed:
            return self._current is not None or bool(self._queue)

    def interrupt(self, task: Task) -> dict[str, Any]:
        with self._changed:
            if task in self._queue:
                del self._queue[task]
                _end(task, status="canceled", error="Interrupted before it started")
                return {"method": "canceled_while_queued"}
            execution = self._current
            if execution is None or execution.task is not task:
                return {"method": "flag_only", "note": "The task had just ended."}
            execution.interrupt_wanted = True
        ended = execution.ended.wait(REPLY_WAIT)
        reply = {
            "method": "flag_and_async_exc" if execution.job.aborted else "flag_only"
        }
        with self._changed:
            if not ended and self._current is execution:
                task.update(note=PENDING)
                reply["note"] = PENDING
        return reply

    def shutdown(self) -> None:
        with self._changed:
            self._closed = True
            for task in self._queue:
                _end(task, status="canceled", error="Bridge shutdown")
            self._queue.clear()
            execution = self._current
            if execution is None:
                return
            execution.interrupt_wanted = True
        execution.ended.wait(2)
        with self._changed:
            if self._current is execution:
                self._current = None
                _end(
                    execution.task,
                    status="interrupted",
                    error="Bridge shutdown",
                    note=None,
                )

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                task = next(iter(self._queue))
                script = self._queue.pop(task)
                try:
                    execution = self._current = self._execution(task, script)
                except Exception as error:
                    self._conclude(task, _failure(task, error), [])
                    continue
            try:
                fields = execution.run()
            except Exception as error:
                self._hold.task_thread = None
                fields = _failure(task, error)
            with self._changed:
                if self._current is execution:
                    self._current = None
                    self._conclude(task, fields, execution.notes)
            execution.ended.set()
            del execution, script

    def _conclude(self, ended: Task, fields: dict[str, Any], notes: list[str]) -> None:
        if self._closed and fields["status"] in ("interrupted", "canceled"):
            fields["error"] = "Bridge shutdown"
        if fields["status"] == "failed":
            # First, so that whoever sees the failure finds the queue settled.
            reason = f"Task {ended.id} failed before it: {fields['error']}"
            for task in list(self._queue):
                if not task.get("even_after_failure"):
                    del self._queue[task]
                    _end(task, status="canceled", error=reason)
        _end(ended, note=" ".join(notes) or None, **fields)

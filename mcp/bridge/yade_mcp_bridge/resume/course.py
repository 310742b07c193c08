"""One run of a script, as a task or a row: its rolling checkpoints, and resuming.

A thread of its own takes each checkpoint. It holds the scene only until the child
that saves it has been forked.
"""

from __future__ import annotations

import ast
import contextlib
import contextvars
import glob
import logging
import math
import os
import sys
import threading
import time
from typing import Any, Callable, Iterator

from ..base.replies import Refusal
from ..engine import ending, engine_threads, omega
from ..engine.exits import Exits
from ..engine.hold import Hold, after, poll
from ..record.checkpoints import Checkpoint, Checkpoints
from ..record.layout import TaskFiles
from . import continuation, libraries, room, stack, state, writing, written
from .marks import MARKS
from .taking_back import TakingBack

_USUAL = 60.0  # seconds before the first, and at least between two
_SHARE = 0.02  # of the time, in which a child is saving
_PATIENCE = 0.3  # seconds for a script to come to its next run
_TRIES = 10  # before a checkpoint does without the script's place
_LAST_WAIT = 3.0  # seconds, for one that is being written when the script ends
_BYTES_PER_BODY = 1000

log = logging.getLogger("yade_mcp_bridge")


def _named_files(source: bytes) -> list[str]:
    """What the script gives as `file`, maybe to a recorder that it has yet to make."""
    with contextlib.suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(source))
        given = [
            n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == "file"
        ]
        return [
            n.value
            for n in given
            if isinstance(n, ast.Constant) and type(n.value) is str
        ]
    return []


def _recorders(scene: Any) -> list[Any]:
    recorder = sys.modules["yade.wrapper"].Recorder
    return [engine for engine in scene.engines if isinstance(engine, recorder)]


class Course:
    """`fields` go into each record; `run` names the chain of a task and its resumes."""

    def __init__(
        self,
        hold: Hold,
        interpreter: state.Interpreter,
        store: Checkpoints,
        paths: TaskFiles,
        seconds: float | None,
        **fields: Any,
    ) -> None:
        self.exits = Exits()
        self.returned = False  # the script has, and only its run is left
        self.notes: list[str] = []
        self.latest: Checkpoint | None = None
        self.health: Callable[[], str | None] = lambda: None
        self.findings: Callable[[], object] = list
        self.frames: Callable[[], int] = int  # how many have been taken
        self.on_news: Callable[[], object] = bool  # of `latest` or `notes`
        self._hold = hold
        self._interpreter = interpreter
        self.store = store
        self._paths = paths
        self._seconds = seconds
        self._fields = fields
        self._thread = 0
        self._script = ("", b"")
        self._environment: dict[str, str] = {}
        self._files = written.Files(paths.opened, self._in_script, interpreter.streams)
        self._earlier_threads: list[threading.Thread] = []
        self._context = contextvars.Context()
        self._number = 0
        self._iteration = -1  # of the last checkpoint
        self._first_due = self._due = time.monotonic() + (seconds or _USUAL)
        self._over = threading.Event()
        self._writing = threading.Lock()

    def _in_script(self) -> bool:
        return threading.get_ident() == self._thread or engine_threads.on_run_thread()

    @contextlib.contextmanager
    def following(self, filename: str, source: bytes) -> Iterator[None]:
        """Surrounds the script, on its thread."""
        self._thread, self._script = threading.get_ident(), (filename, source)
        self._environment = dict(os.environ)
        self._earlier_threads = threading.enumerate()
        MARKS.iterators.clear()
        if self._seconds != 0:
            threading.Thread(target=self._roll, name="mcp-saves", daemon=True).start()
        self._hold.on_run.append(self._copy_context)
        try:
            with self._files.followed(), self.exits.collected():
                yield
        finally:
            self._hold.on_run.remove(self._copy_context)
            self.end()

    def _copy_context(self, _: bool) -> None:
        """numpy 2 has its settings there, where no other thread can read them."""
        self._context = contextvars.copy_context()

    def end(self) -> None:
        """No more checkpoints are taken."""
        self._over.set()

    def finish(self, completed: bool, sound_until: int | None) -> None:
        """`sound_until` is given for a run that broke."""
        if self._writing.acquire(timeout=_LAST_WAIT if sound_until is None else -1):
            self._writing.release()
        run, task_id = self._fields["run"], self._fields["task_id"]
        if completed and "row" in self._fields:
            self.store.remove_row(task_id, self._fields["row"])
        if self.latest is None:
            return
        for one in self.store.of_run(run):
            if completed:
                self.store.amend(one, finished=True)
            elif sound_until is not None and one.record["task_id"] == task_id:
                # Code may have spoiled that very iteration after its sample.
                later = one.record["iteration"] >= sound_until
                if later and one.record.get("scene_number") == self._hold.replacements:
                    self.store.amend(one, health="broken")
        if self.latest.record["task_id"] == task_id and sound_until is not None:
            self.latest = next(iter(self.store.to_resume(run, task_id)), None)
            self.on_news()

    # Saving.

    def prepare(self, anywhere: bool = True) -> writing.Order | None:
        """Needs the hold. None if the script stands where it could not go on."""
        poll(
            lambda: self._stack() is not None,
            after(0.02 if self._hold.running() else _PATIENCE),
        )
        place = self._stack()
        if self._over.is_set() or (place is None and not anywhere):
            return None
        scene = self._hold.omega
        changed = os.environ.items() - self._environment.items()
        more: dict[str, Any] = {
            "atexit": self.exits.handlers,
            "environment": dict(changed),
        }
        for thread in threading.enumerate():  # so that they are named as not kept
            if thread not in self._earlier_threads and ending.is_users(thread):
                more[f"the thread {thread.name}"] = thread
        more["recording"] = written.held_open(one.file for one in _recorders(scene))
        with contextlib.suppress(OSError):
            more["directory"] = os.getcwd()
        script = state.Script(place, self._hold.running(), more)
        streams, dump = self._interpreter.gather(script)
        engines = [one.file for one in _recorders(scene) if one.file]
        engines += [*glob.glob("cracks_*.txt"), *glob.glob("moments_*.txt")]
        engines += filter(None, _named_files(self._script[1]))
        fields = {
            **self._fields,
            "health": self.health(),
            "frames": self.frames() or None,
            "scene_number": self._hold.replacements,
            "findings": self.findings(),
            "files": self._files.state(streams.values(), engines),
        }
        iteration = scene.iter

        def is_still() -> bool:
            now = self._stack() if place else None
            same = place is None or (now and now.signature() == place.signature())
            return bool(same) and scene.iter == iteration

        return writing.Order(fields, lambda: self._context.run(dump), is_still)

    def _stack(self) -> stack.Stack | None:
        if self.returned:
            return stack.Stack([], ())
        return stack.read(self._thread, self._script[0])

    def before_interrupt(self) -> None:
        """Takes one more, so that nothing is lost. Returns once the scene is copied."""
        if self._seconds != 0 and time.monotonic() >= self._first_due:
            copied = threading.Event()
            threading.Thread(
                target=self._try, args=(False, copied), daemon=True
            ).start()
            copied.wait(_LAST_WAIT)

    def _roll(self) -> None:
        tries = 0
        while not self._over.wait(min(max(self._due - time.monotonic(), 0.02), 1)):
            start = time.monotonic()
            asked = self._due < math.inf and os.path.exists(self._paths.save_now)
            if (
                asked or start >= self._due
            ) and self._hold.omega.iter != self._iteration:
                if self._try(tries >= _TRIES, threading.Event()):
                    took = time.monotonic() - start
                    tries, pause = 0, self._seconds or max(_USUAL, took / _SHARE)
                else:
                    tries, pause = tries + 1, _PATIENCE
                self._due = time.monotonic() + pause
            if asked and tries == 0:
                with contextlib.suppress(OSError):
                    os.remove(self._paths.save_now)

    def _try(self, anywhere: bool, copied: threading.Event) -> bool:
        """False if it should be tried again soon."""
        try:
            with self._writing:
                return self._take(anywhere, copied)
        except Exception as error:
            if not isinstance(error, OSError):
                log.exception("A checkpoint failed")
            self.say(f"A checkpoint was skipped: {getattr(error, 'strerror', error)}.")
            return True
        finally:
            copied.set()

    def _take(self, anywhere: bool, copied: threading.Event) -> bool:
        hold = self._hold
        size = len(hold.omega.bodies) * _BYTES_PER_BODY
        size = self.latest.record["bytes"] if self.latest else size
        if short := room.shortage(self.store.place(), size):
            self.say(f"A checkpoint was skipped, because {short}.")
            return True
        if not hold.acquire(self._over.is_set):
            return False
        with contextlib.ExitStack() as held:
            held.callback(copied.set)
            held.callback(hold.release)
            is_whole = hold.omega.subStep == -1 and hold.failure is None
            if not is_whole or stack.in_helper(self._thread):
                return False
            if self.health() == "broken" or not len(hold.omega.bodies):
                return True
            order = self.prepare(anywhere)
            if order is None:
                return False
            order.fields.update(
                reason="while it ran", automatic=True, number=self._number
            )
            checkpoint = writing.write(self.store, hold.omega, order, held.close)
        if checkpoint is None:
            return False
        self._number, self._iteration = self._number + 1, checkpoint.record["iteration"]
        self.store.prune(checkpoint.id)
        self.saved(checkpoint)
        return True

    def saved(self, checkpoint: Checkpoint) -> None:
        """Tells of a checkpoint that was made from prepare()."""
        was_better = self.latest and self.latest.record.get("continues")
        if checkpoint.record.get("continues") or not was_better:
            self.latest = checkpoint
        for sentence in writing.losses(checkpoint):
            self.say(sentence)
        if why := checkpoint.record.get("why_not"):
            self.say(f"From one checkpoint the script could not go on, because {why}.")
        self.on_news()

    def say(self, sentence: str) -> None:
        """Only the latest of each kind stays."""
        others = [note for note in self.notes if note[:20] != sentence[:20]]
        self.notes = [*others, sentence]
        self.on_news()

    # Resuming.

    def _take_back(self, files: TakingBack, within: str | None) -> None:
        if within is None:
            shared = files.written_by_others(self.store.layout.tasks)
        else:
            paths = {*files.extents, *files.made_since}
            shared = {path for path in paths if not path.startswith(within)}
        self.notes += files.carry_out(shared)
        self._files.written.update(files.extents.keys() - files.made_since)

    def resume(
        self,
        checkpoint: Checkpoint,
        journals: list[str],
        within: str | None,
        before: Callable[[], object],
    ) -> None:
        """Runs the rest of the script, inside following(). Raises Refusal.

        A row of a sweep has only the files below `within` to itself.
        """
        record, scene = checkpoint.record, self._hold.omega
        self._due = math.inf  # none while it loads
        sources = writing.files_of(checkpoint)
        if record.get("continues"):
            self._take_back(TakingBack(record["files"], journals, self._paths), within)
            self._files.folders.update(record["files"]["folders"])
        script = self._interpreter.restore(*sources)
        self.latest, self._number = checkpoint, record.get("number", 0) + 1
        self.notes += writing.losses(checkpoint)
        self.on_news()
        if not script:
            raise Refusal(
                "cannot_continue",
                f"The scene and the variables of iteration {record['iteration']} were "
                "restored, but the script cannot go on, because "
                f"{record.get('why_not')}.",
                "None of it ran again. Go on with snippets or a script of your own.",
            )
        os.chdir(script.get("directory", "."))
        libraries.put_back(script["libraries"])
        os.environ.update(script.get("environment", {}))
        self.exits.handlers += script.get("atexit", [])
        MARKS.iterators.update(script["iterators"])
        for recorder in _recorders(scene):
            if recorder.file in script.get("recording", []):
                recorder.truncate = False  # it must open its file again
        before()

        def pending() -> None:
            # At once, so that a later resume need not repeat `before`.
            self._due = self._first_due = time.monotonic()
            name, *arguments = script["pending"] or ["running"]
            if script["running"] and name != "run":
                scene.run()
            if name == "step":
                omega.call_with(vars(sys.modules["__main__"]), scene.step)
            elif name != "running":
                getattr(scene, name)(*arguments)

        places = [continuation.Place(*place) for place in script["places"]]
        continuation.go_on(places, script["cells"], sys.modules, pending)

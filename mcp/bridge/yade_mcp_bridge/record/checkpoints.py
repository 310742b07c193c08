"""Writes and prunes the checkpoints of a history, in the format of docs/bridge.md.

A checkpoint is a folder that is filled under another name and then renamed. If the
settings name another place, the folder lies there and the history links to it.
Several processes may share a history: each draft is locked by its writer.
"""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import os
import re
import shutil
import time
import zlib
from typing import Any, Iterable, Iterator, NamedTuple

from ..base import files
from ..base.replies import Refusal
from .layout import CheckpointFiles, Layout

FORMAT = 1
BUDGET = 2_000_000_000  # bytes, for all automatic checkpoints of a history
KEPT = 20  # of the rolling checkpoints, and as many of the other automatic ones
_DRAFT = ".draft"
_ID = re.compile("[0-9a-f]{8}")
_BLOCK = 1 << 20
_UNCLAIMED_SECONDS = 60  # within which a new draft gets its lock


class Checkpoint(NamedTuple):
    id: str
    paths: CheckpointFiles
    record: dict[str, Any]


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(directory: str) -> None:
    """Renames first, so that nobody finds half a checkpoint."""
    real = os.path.realpath(directory)
    with contextlib.suppress(OSError):
        if os.path.islink(directory):
            os.unlink(directory)
        os.rename(real, real + _DRAFT)
    shutil.rmtree(real + _DRAFT, ignore_errors=True)


class Draft:
    """A checkpoint in the making. Further files may go in `paths.directory`."""

    def __init__(self, layout: Layout, place: str) -> None:
        self.id = os.urandom(4).hex()
        self._final = layout.checkpoint(self.id)
        self._target = os.path.join(place, self.id)
        self.paths = CheckpointFiles(self._target + _DRAFT)

    def write_scene(self, blocks: Iterable[bytes]) -> str:
        """Compresses YADE's archive, and returns its digest."""
        digest = hashlib.sha256()
        with open(self.paths.scene, "wb", opener=files.private) as file:  # noqa: SIM117
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1) as packer:
                for block in blocks:
                    digest.update(block)
                    packer.write(block)
        return digest.hexdigest()

    def commit(self, **fields: Any) -> Checkpoint:
        os.unlink(self.paths.lock)
        parts = list(os.scandir(self.paths.directory))
        size = sum(part.stat().st_size for part in parts)
        record = {"format": FORMAT, "id": self.id, "created": time.time(), **fields}
        record["bytes"] = size
        files.write(self.paths.record, files.to_json(record))
        for path in [*(part.path for part in parts), self.paths.record]:
            _sync(path)
        os.rename(self.paths.directory, self._target)
        if self._target != self._final.directory:
            try:
                os.symlink(self._target, self._final.directory)
            except OSError:
                _remove(self._target)
                raise
        return Checkpoint(self.id, self._final, record)


class Checkpoints:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def _setting(self, name: str, default: Any) -> Any:
        settings = files.read_json(self.layout.settings)
        value = settings.get(name) if isinstance(settings, dict) else None
        return value if isinstance(value, type(default)) else default

    def place(self) -> str:
        return str(self._setting("checkpoint_directory", self.layout.checkpoints))

    @contextlib.contextmanager
    def draft(self) -> Iterator[Draft]:
        """What is not committed is removed. Raises OSError."""
        place = self.place()
        for directory in (self.layout.root, self.layout.checkpoints, place):
            files.make_directory(directory)
        self._remove_abandoned(place)
        draft = Draft(self.layout, place)
        os.mkdir(draft.paths.directory, 0o700)
        try:
            with contextlib.closing(files.Lock(draft.paths.lock)):
                yield draft
        finally:
            shutil.rmtree(draft.paths.directory, ignore_errors=True)

    def _remove_abandoned(self, place: str) -> None:
        for entry in os.scandir(place):
            name, ending = os.path.splitext(entry.name)
            # The place may hold the user's own files too.
            if ending != _DRAFT or not _ID.fullmatch(name):
                continue
            with contextlib.suppress(OSError):
                old = time.time() - entry.stat().st_mtime > _UNCLAIMED_SECONDS
                if old and not files.is_locked(CheckpointFiles(entry.path).lock):
                    shutil.rmtree(entry.path)

    def open(self, checkpoint_id: str) -> Checkpoint:
        """One whose scene is whole: YADE may crash on another. Raises Refusal."""
        paths = self.layout.checkpoint(checkpoint_id)
        action = "Take another from the action list."
        if not _ID.fullmatch(checkpoint_id) or not os.path.isdir(paths.directory):
            message = f"There is no such checkpoint in {self.layout.checkpoints}."
            raise Refusal("not_found", message, action)
        record = files.read_json(paths.record)
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            message = f"{paths.record} is damaged, or from a newer yade-mcp."
            raise Refusal("checkpoint_unreadable", message, action)
        digest = hashlib.sha256()
        with contextlib.suppress(OSError, EOFError, zlib.error):  # noqa: SIM117
            with gzip.open(paths.scene) as file:
                while block := file.read(_BLOCK):
                    digest.update(block)
                state = record.get("state_digest") and files.read(paths.state)
                found = digest.hexdigest(), state and hashlib.sha256(state).hexdigest()
                if found == (record.get("digest"), record.get("state_digest")):
                    return Checkpoint(checkpoint_id, paths, record)
        message = f"A file in {paths.directory} is missing or damaged."
        raise Refusal("checkpoint_unreadable", message, action)

    def _all(self) -> list[Checkpoint]:
        """Newest first. What we cannot read is not ours to remove."""
        found = []
        with contextlib.suppress(OSError):
            for name in os.listdir(self.layout.checkpoints):
                paths = self.layout.checkpoint(name)
                record = files.read_json(paths.record)
                if (
                    isinstance(record, dict)
                    and (record.get("format"), record.get("id")) == (FORMAT, name)
                    and isinstance(record.get("created"), float)
                    and isinstance(record.get("bytes"), int)
                ):
                    found.append(Checkpoint(name, paths, record))
        return sorted(found, key=lambda one: -one.record["created"])

    def of_run(self, run: str) -> list[Checkpoint]:
        """Those of a task or row, and of its resumes."""
        return [one for one in self._all() if one.record.get("run") == run]

    def to_resume(self, run: str, task_id: str) -> list[Checkpoint]:
        """The sound ones of a task, the best first."""
        own = [one for one in self.of_run(run) if one.record["task_id"] == task_id]
        return _best_first(own)

    def amend(self, checkpoint: Checkpoint, **fields: Any) -> None:
        checkpoint.record.update(fields)
        with contextlib.suppress(OSError):
            files.replace(checkpoint.paths.record, files.to_json(checkpoint.record))

    def remove_row(self, task_id: str, row: int) -> None:
        for one in self._all():
            if (one.record.get("task_id"), one.record.get("row")) == (task_id, row):
                _remove(one.paths.directory)

    def prune(self, *spared: str) -> None:
        """Keeps the newest that the counts and the budget allow, and those spared."""
        found = [one for one in self._all() if one.record.get("automatic") is True]
        runs: dict[str, list[Checkpoint]] = {}
        for one in found:
            if one.record.get("run"):
                runs.setdefault(one.record["run"], []).append(one)
        needed = set(spared)
        surplus: set[str] = set()
        for ones in runs.values():
            if not ones[0].record.get("finished"):
                needed.update(one.id for one in _best_first(ones)[:1])
            surplus.update(_thinned_out(ones))
        room = self._setting("checkpoint_bytes", BUDGET)
        places = {True: KEPT, False: KEPT}
        for one in sorted(found, key=lambda one: one.id not in needed):
            size, rolls = one.record["bytes"], "number" in one.record
            fits = places[rolls] > 0 and size <= room and one.id not in surplus
            if fits or one.id in needed:
                room -= size
                places[rolls] -= not (rolls and one.id in needed)
            else:
                _remove(one.paths.directory)


def _best_first(checkpoints: list[Checkpoint]) -> list[Checkpoint]:
    sound = [one for one in checkpoints if one.record.get("health") != "broken"]
    return sorted(sound, key=lambda one: not one.record.get("continues"))


def _thinned_out(checkpoints: list[Checkpoint]) -> Iterator[str]:
    """Of a run's rolling ones, those stay that lie about 1, 2, 4, 8... back."""
    rolling = [one for one in checkpoints if "number" in one.record]
    for one in rolling:
        age = rolling[0].record["number"] - one.record["number"]
        if age > 0 and one.record["number"] % (1 << (age.bit_length() - 1)):
            yield one.id

"""Takes a script's files back to a checkpoint, sparing what others have written."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import shutil
from typing import Any

from ..base import files
from ..base.replies import Refusal
from ..record.layout import TaskFiles
from .written import extent_of

_SLACK = 5.0  # seconds for which a task may have outlived its last report


def _entries(journal: str) -> list[dict[str, Any]]:
    """All but those of the files that were only read."""
    found = []
    with contextlib.suppress(OSError):
        for line in files.read(journal).splitlines():
            with contextlib.suppress(ValueError, KeyError):
                entry = json.loads(line)
                if "folder" in entry:
                    entry = {"path": entry["folder"], "written": True, "new": True}
                found += [entry] * entry["written"]
    return found


def _modified(path: str) -> float:
    with contextlib.suppress(OSError):
        return os.path.getmtime(path)
    return 0


def _below(directory: str, *patterns: str) -> list[str]:
    top = glob.escape(directory)
    return [name for one in patterns for name in glob.glob(os.path.join(top, one))]


def _last_seen(journal: str, but: str = "") -> float:
    """When the task or row of that journal last ran."""
    patterns = "progress.json", "attempts/*/progress.json"
    reports = _below(os.path.dirname(journal), *patterns)
    return max((_modified(one) for one in reports if one != but), default=0)


def _some(paths: list[str]) -> str:
    names = ", ".join(map(os.path.basename, paths[:3]))
    return names + f" and {len(paths) - 3} more" * (len(paths) > 3)


def _place_aside(path: str, aside: str) -> str:
    files.make_directory(aside)
    kept = os.path.join(aside, os.path.basename(path))
    while os.path.exists(kept):
        kept += "~"
    return kept


def _cut(path: str, size: int, aside: str) -> None:
    kept = _place_aside(path, aside)
    with open(path, "r+b") as file, open(kept, "xb", opener=files.private) as copy:
        file.seek(size)
        shutil.copyfileobj(file, copy)
        copy.flush()
        os.fsync(copy.fileno())
        file.truncate(size)


def repeated(directory: str) -> list[str]:
    """A note for a row that begins again, if it had appended to a shared file."""
    entries = (e for j in _below(directory, "attempts/*/opened") for e in _entries(j))
    paths = {entry["path"] for entry in entries if "extent" in entry}
    shared = sorted(path for path in paths if not path.startswith(directory + "/"))
    text = "An earlier attempt had added to {}, which may repeat lines."
    return [text.format(_some(shared))] if shared else []


class TakingBack:
    """`journals` are those of the run so far, and `paths` of the task that goes on."""

    def __init__(self, state: dict[str, Any], journals: list[str], paths: TaskFiles):
        self._state = state
        self._paths = paths
        self._journals = {journal: _entries(journal) for journal in journals}
        self._appended = {
            entry["path"]: entry["extent"]
            for entries in reversed(list(self._journals.values()))
            for entry in reversed(entries)
            if "extent" in entry
        }
        entries = [one for each in self._journals.values() for one in each]
        known = {*state["extents"], *state["folders"]}
        self.made_since = {one["path"] for one in entries if one.get("new")} - known
        self.extents = {**self._appended, **state["extents"]}

    def written_by_others(self, tasks: str) -> set[str]:
        """By another task since the checkpoint, or by anything since the run ended."""
        found = {
            entry["path"]
            for journal in _below(tasks, "*/opened", "*/rows/*/opened")
            if journal not in (*self._journals, self._paths.opened)
            and _last_seen(journal) > self._state["time"]
            for entry in _entries(journal)
        }
        seen = {one: _last_seen(one, self._paths.progress) for one in self._journals}
        ended: dict[str, float] = {}
        for journal in sorted(seen, key=seen.__getitem__):
            ended.update((e["path"], seen[journal]) for e in self._journals[journal])
        for path in {*self.extents, *self.made_since}:
            end = ended.get(path, max(seen.values(), default=0))
            if end and _modified(path) > end + _SLACK:
                found.add(path)
        return found

    def carry_out(self, shared: set[str]) -> list[str]:
        """Returns notes. It raises Refusal before it has changed anything."""
        growing = {*self._appended, *self._state["open"]}
        grown: list[str] = []
        left: list[str] = []
        rewritten, gone = [], []
        for path, extent in self.extents.items():
            if path in self.made_since and path not in shared:
                continue
            if not os.path.exists(path):
                gone += [path] * (extent[0] > 0 and path in growing)
            elif extent_of(path, extent[0]) != extent:
                rewritten.append(path)
            elif os.path.getsize(path) > extent[0]:
                (left if path in shared else grown).append(path)
        if mixed := [path for path in rewritten if path in shared & growing]:
            raise Refusal(
                "file_rewritten",
                f"Something else has rewritten {_some(mixed)}, to which this run "
                "would add. No file was changed.",
                "Move that away, or put this run's own copy back, and resume again.",
            )
        for path in grown:
            _cut(path, self.extents[path][0], self._paths.set_aside)
        moved = []
        for path in sorted(self.made_since):  # a folder comes before what is in it
            is_shared = any(f"{one}/".startswith(path + "/") for one in shared)
            if os.path.exists(path) and not is_shared:
                shutil.move(path, _place_aside(path, self._paths.set_aside))
                moved.append(path)
        unfollowed = self._state["unfollowed"]
        changed = [path for path in unfollowed if _modified(path) > unfollowed[path]]
        sentences = (
            (grown, "What was added to {} after the checkpoint is now in {}."),
            (moved, "What was made after the checkpoint ({}) is now in {}."),
            (
                rewritten,
                "What was rewritten after the checkpoint ({}) is not restored.",
            ),
            (gone, "The lines of {} from before the checkpoint are gone."),
            (left, "Others may have added to {}, so it is left, and may repeat lines."),
            (
                changed,
                "A library or another program changed {} after the checkpoint. That "
                "is not taken back, so it may repeat entries.",
            ),
        )
        aside = self._paths.set_aside
        return [text.format(_some(paths), aside) for paths, text in sentences if paths]

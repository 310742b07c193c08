"""Follows the files that a script opens, so that they can be taken back.

The journal has a line of JSON for each file, from its first opening: `path`,
`written`, whether it was `new`, and the `extent` that it had then. A folder that the
script makes has a line with only `folder`. An extent is a size, with a digest of
the bytes before it, by which a file that has only grown is told from a rewritten one.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import hashlib
import io
import itertools
import json
import os
import pathlib
import re
import sys
import time
from typing import Any, Callable, Iterable, Iterator, MutableMapping

from ..base import files
from ..engine import tracebacks
from .open_files import Stream, real_path

_DIGESTED = 4096  # bytes
_MOST_LISTED, _MOST_UNFOLLOWED = 2000, 50  # files of the working directory
# Before Python 3.11, pathlib would bind our wrappers if it were imported later.
_NAMES = (str, bytes, pathlib.PurePath)
_HIDDEN = re.compile(
    r"(^|/)(\.(cache|config|yade-mcp)|__pycache__)(/|$)"
)  # not its results
_SYSTEM = ("/usr/", "/etc/", "/proc/", "/sys/", "/dev/", "/lib", "/var/lib/")


def _named(name: str) -> str:
    with contextlib.suppress(OSError), open(name, "rb") as file:
        return real_path(file.fileno()) or name
    return os.path.abspath(name)


def extent_of(path: str, size: int | None = None) -> list[Any]:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size if size is None else size
            file.seek(max(size - _DIGESTED, 0))
            return [size, hashlib.sha256(file.read(min(size, _DIGESTED))).hexdigest()]
    except OSError:
        return [0, hashlib.sha256().hexdigest()]


def held_open(names: Iterable[str]) -> list[str]:
    """Those of the files that this process has open, from C++ too."""
    found = []
    for name in filter(os.path.exists, names):
        for descriptor in os.listdir("/proc/self/fd"):
            with contextlib.suppress(OSError):
                if os.path.samestat(os.fstat(int(descriptor)), os.stat(name)):
                    found.append(name)
    return found


def _identity(path: Any) -> object:
    with contextlib.suppress(OSError):
        return os.stat(path)[1:3]
    return None


class Files:
    """`streams` gets each file that the script opens, with its argument `newline`."""

    def __init__(
        self,
        journal: str,
        in_script: Callable[[], bool],
        streams: MutableMapping[Any, str | None],
    ) -> None:
        self._streams = streams
        self._journal = journal
        self._in_script = in_script
        self._seen: set[tuple[str, bool]] = set()
        self._began = time.time()
        self.written: set[str] = set()
        self.folders: set[str] = set()  # that the script has made

    @contextlib.contextmanager
    def followed(self) -> Iterator[None]:
        native, mkdir = builtins.open, os.mkdir

        def is_scripts() -> bool:
            caller = sys._getframe(2).f_code
            ours = tracebacks.is_ours(caller.co_filename) and caller.co_name != "reopen"
            return not ours and self._in_script()

        @functools.wraps(native)
        def open_file(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
            if not is_scripts():
                return native(file, mode, *args, **options)
            is_new = (
                "r" not in mode and isinstance(file, _NAMES) and not _identity(file)
            )
            stream = native(file, mode, *args, **options)
            with contextlib.suppress(OSError):
                newline = args[3] if len(args) > 3 else options.get("newline")
                self._note(stream, is_new, newline)
            return stream

        @functools.wraps(mkdir)
        def make_folder(path: Any, *args: Any, **options: Any) -> None:
            mkdir(path, *args, **options)
            if is_scripts() and not options.get("dir_fd"):
                with contextlib.suppress(OSError):
                    self._note_folder(path)

        vars(builtins)["open"] = vars(io)["open"] = open_file
        vars(os)["mkdir"] = make_folder
        try:
            yield
        finally:
            vars(builtins)["open"] = vars(io)["open"] = native
            vars(os)["mkdir"] = mkdir

    def _note(self, stream: Any, is_new: bool, newline: str | None) -> None:
        path, written = real_path(stream.fileno()), stream.writable()
        if path is None or (not written and path.startswith(_SYSTEM)):
            return
        self._streams[stream] = newline
        if (path, written) not in self._seen:
            self._seen.add((path, written))
            entry: dict[str, Any] = {"path": path, "written": written}
            # What is opened with "w" loses its old lines anyway, and so repeats none.
            if written and "a" in stream.mode:
                entry["extent"] = extent_of(path)
            if is_new and not _HIDDEN.search(path.rpartition("/overlay/")[2]):
                entry["new"] = True
            self.written.update([path] * written)
            files.append_line(self._journal, json.dumps(entry).encode())

    def _note_folder(self, name: Any) -> None:
        descriptor = os.open(name, os.O_PATH)
        try:
            path = os.readlink(f"/proc/self/fd/{descriptor}")
        finally:
            os.close(descriptor)
        if not _HIDDEN.search(os.fsdecode(name)):
            self.folders.add(path)
            files.append_line(self._journal, json.dumps({"folder": path}).encode())

    def state(self, streams: Iterable[Stream], engines: list[str]) -> dict[str, Any]:
        """What taking_back.py needs. `engines` are the files of YADE's engines."""
        growing = {one.path for one in streams if one.position is None}
        growing.update(map(_named, engines))
        extents = {path: extent_of(path) for path in growing | self.written}
        changed = {}
        with contextlib.suppress(OSError), os.scandir() as entries:
            for entry in itertools.islice(entries, _MOST_LISTED):
                if entry.is_file() and entry.stat().st_mtime >= self._began:
                    changed[entry.name] = entry.stat().st_mtime
        newest = sorted(changed, key=changed.__getitem__)[-_MOST_UNFOLLOWED:]
        followed = set(map(_identity, extents))
        # They are not opened, for a row would then take them for its inputs.
        others = [name for name in newest if _identity(name) not in followed]
        return {
            "time": time.time(),
            "extents": extents,
            "open": sorted(growing),
            "unfollowed": {os.path.abspath(name): changed[name] for name in others},
            "folders": sorted(self.folders),
        }

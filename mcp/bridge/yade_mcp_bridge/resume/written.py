"""Follows the files that a script opens, so that they can be taken back.

The journal has a line of JSON for each file, from its first opening: `path`,
`written`, and the `extent` that it had then. An extent is a size, with a digest of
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
import stat
import sys
import time
import weakref
from typing import IO, Any, Callable, Iterable, Iterator, NamedTuple

from ..base import files
from ..engine import tracebacks

_DIGESTED = 4096  # bytes
_MOST_LISTED, _MOST_UNFOLLOWED = 2000, 50  # files of the working directory
_SYSTEM = ("/usr/", "/etc/", "/proc/", "/sys/", "/dev/", "/lib", "/var/lib/")
_FILES = (io.TextIOWrapper, io.BufferedIOBase, io.FileIO)


class Stream(NamedTuple):
    """An open file."""

    path: str
    mode: str
    encoding: str | None
    buffering: int
    position: int | None  # None at the end of one that is only written

    def reopen(self) -> IO[Any]:
        mode = "a" if self.position is None else "r+" if "+" in self.mode else "r"
        if self.position is not None and mode == "r" and "r" not in self.mode:
            mode = "r+"
        mode += "b" * ("b" in self.mode)
        file = open(self.path, mode, self.buffering, self.encoding)  # noqa: SIM115
        if self.position is not None:
            file.seek(self.position)
        return file


def _real_path(descriptor: int) -> str | None:
    """For a row, whose files are private, the name that it gave would not do."""
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_nlink > 0:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    return None


def _named(name: str) -> str:
    with contextlib.suppress(OSError), open(name, "rb") as file:
        return _real_path(file.fileno()) or name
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


def describe(things: Iterable[Any]) -> dict[int, Stream]:
    """Those that are open files, by id. It writes out their buffers."""
    found = {}
    for one in things:
        if issubclass(type(one), _FILES) and type(one).__module__ == "_io":
            with contextlib.suppress(OSError, ValueError, AttributeError):
                path = _real_path(one.fileno())
                below = getattr(one, "buffer", one)
                if path is None or one.fileno() <= 2 or type(below).__module__ != "_io":
                    continue
                one.flush()
                position: int | None = one.tell()
                at_end = position == os.fstat(one.fileno()).st_size
                if not one.readable() and (at_end or "a" in one.mode):
                    position = None
                buffering = 1 if getattr(one, "line_buffering", False) else -1
                encoding = getattr(one, "encoding", None)
                found[id(one)] = Stream(path, one.mode, encoding, buffering, position)
    return found


class Files:
    def __init__(
        self, journal: str, in_script: Callable[[], bool], streams: weakref.WeakSet[Any]
    ) -> None:
        self._streams = streams
        self._journal = journal
        self._in_script = in_script
        self._seen: set[tuple[str, bool]] = set()
        self._began = time.time()
        self.written: set[str] = set()

    @contextlib.contextmanager
    def followed(self) -> Iterator[None]:
        native = builtins.open

        @functools.wraps(native)
        def open_file(*args: Any, **options: Any) -> Any:
            stream = native(*args, **options)
            caller = sys._getframe(1).f_code
            ours = tracebacks.is_ours(caller.co_filename) and caller.co_name != "reopen"
            if not ours and self._in_script():
                with contextlib.suppress(OSError):
                    self._note(stream)
            return stream

        vars(builtins)["open"] = vars(io)["open"] = open_file
        try:
            yield
        finally:
            vars(builtins)["open"] = vars(io)["open"] = native

    def _note(self, stream: Any) -> None:
        path, written = _real_path(stream.fileno()), stream.writable()
        if path is None or (not written and path.startswith(_SYSTEM)):
            return
        self._streams.add(stream)
        if (path, written) not in self._seen:
            self._seen.add((path, written))
            entry: dict[str, Any] = {"path": path, "written": written}
            # What is opened with "w" loses its old lines anyway, and so repeats none.
            if written and "a" in stream.mode:
                entry["extent"] = extent_of(path)
            self.written.update([path] * written)
            files.append_line(self._journal, json.dumps(entry).encode())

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
        others = {_named(name): changed[name] for name in newest}
        return {
            "time": time.time(),
            "extents": extents,
            "open": sorted(growing),
            "unfollowed": {p: others[p] for p in others if p not in extents},
        }

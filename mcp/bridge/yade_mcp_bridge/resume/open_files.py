"""The files that a script holds open, and opening them again where they stood."""

from __future__ import annotations

import contextlib
import io
import os
import stat
from typing import IO, Any, Iterable, Mapping, NamedTuple

_FILES = (io.TextIOWrapper, io.BufferedIOBase, io.FileIO)


class Stream(NamedTuple):
    path: str
    mode: str
    options: dict[str, Any]  # further arguments of open()
    position: int | None  # None at the end of one that is only written
    # A text that is read in a loop cannot tell its position. That is then the end of
    # what Python has read ahead, and this counts the characters that were not used.
    unused: int | None = None

    def reopen(self) -> IO[Any]:
        mode = "a" if self.position is None else "r+" if "+" in self.mode else "r"
        if self.position is not None and mode == "r" and "r" not in self.mode:
            mode = "r+"
        mode += "b" * ("b" in self.mode)
        file: Any = open(self.path, mode, **self.options)  # noqa: SIM115
        if self.position is not None and self.unused is not None:
            options = {**self.options}
            del options["buffering"]
            ahead = io.BytesIO(file.buffer.read(self.position))
            used = len(io.TextIOWrapper(ahead, **options).read()) - self.unused
            file.seek(0)
            file.read(used)
        elif self.position is not None:
            file.seek(self.position)
        return file  # type: ignore[no-any-return]


def real_path(descriptor: int) -> str | None:
    """For a row, whose files are private, the name that it gave would not do."""
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_nlink > 0:
        return os.readlink(f"/proc/self/fd/{descriptor}")
    return None


def _describe(file: Any, path: str, newline: str | None) -> Stream:
    options = {"buffering": 1 if getattr(file, "line_buffering", False) else -1}
    if isinstance(file, io.TextIOWrapper):
        text: Any = {"encoding": file.encoding, "errors": file.errors}
        options.update(text, newline=newline)  # type: ignore[call-overload]
    try:
        position: int | None = file.tell()  # first, or it would give a wrong one
    except OSError:
        ahead = os.lseek(file.fileno(), 0, os.SEEK_CUR)
        return Stream(path, file.mode, options, ahead, 0)
    file.flush()
    at_end = position == os.fstat(file.fileno()).st_size
    if not file.readable() and (at_end or "a" in file.mode):
        position = None
    return Stream(path, file.mode, options, position)


def describe(things: Iterable[Any], newlines: Mapping[Any, Any]) -> dict[int, Stream]:
    """Those that are open files, by id. It writes out their buffers."""
    found = {}
    for one in things:
        if issubclass(type(one), _FILES) and type(one).__module__ == "_io":
            with contextlib.suppress(OSError, ValueError, AttributeError):
                path = real_path(one.fileno())
                below = getattr(one, "buffer", one)
                if path and one.fileno() > 2 and type(below).__module__ == "_io":
                    found[id(one)] = _describe(one, path, newlines.get(one))
    return found


def count_unused(things: Iterable[Any], streams: dict[int, Stream]) -> None:
    """For the forked child. A file for which that fails is taken out of `streams`."""
    for key, file in {id(one): one for one in things}.items():
        if key in streams and streams[key].unused is not None:
            stream = streams.pop(key)
            with open(os.devnull) as empty, contextlib.suppress(ValueError):
                os.dup2(empty.fileno(), file.fileno())  # the parent shares its place
                streams[key] = stream._replace(unused=len(file.read()))

"""Sends what is printed to the task, snippet or terminal that it belongs to.

Python's output is routed by thread. That of C++ and of child processes has no
thread, so descriptors 1 and 2 point at the file of whoever has the scene. They
are files, opened to append and written unbuffered: a pipe would need a reader
with the GIL, and would lose its contents in a crash.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
import threading
import time
import weakref
from typing import Any, Callable, Iterable, Iterator

from . import log_cap, memory

_CAP_EVERY = 0.2  # seconds
_RECENT_BYTES = 1 << 20
_IONBF = 2


class Capture:
    """A private file of output. It closes when the last writer lets go of it."""

    def __init__(self, path: str) -> None:
        self.path: str | None = path
        self.error: OSError | None = None  # why output is missing from path
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND
        try:
            descriptor = os.open(path, flags, 0o600)
        except OSError as error:
            self.path, self.error = None, error
            descriptor = memory.new_file("output")
        self._file = open(descriptor, "ab", buffering=0)  # noqa: SIM115
        # Not in __del__, during which the thread that caps logs can still find it.
        weakref.finalize(self, self._file.close).atexit = False
        self.descriptor = descriptor
        self._cutter: int | None = None  # the process that is cutting the file
        with _capping:
            _captures.add(self)

    def write(self, data: bytes) -> None:
        """A full disk costs output, not the simulation."""
        # No lock, which an abort or a fork could leave taken.
        while self._cutter is not None and self._cutter == os.getpid():
            time.sleep(0.001)
        try:
            while data:
                data = data[os.write(self.descriptor, data) :]
        except OSError as error:
            self.error = error

    def cap(self) -> None:
        """Keeps the file within the limit. Not for a thread that may be aborted."""
        if self.size() > log_cap.LIMIT:
            with _capping, contextlib.suppress(OSError):
                self._cutter = os.getpid()
                try:
                    log_cap.cut(self.descriptor)
                finally:
                    self._cutter = None

    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def read(self, offset: int, length: int) -> str:
        return os.pread(self.descriptor, length, offset).decode("utf-8", "replace")


class _Thread(threading.local):
    capture: Capture | None = None
    tee: Callable[[str], None] | None = None


_thread = _Thread()
_redirections: list[Capture] = []  # the last one has descriptors 1 and 2
_lock = threading.Lock()
_captures: weakref.WeakSet[Capture] = weakref.WeakSet()
_capping = threading.Lock()  # guards that set, and each cut


def _cap_all() -> None:
    with _capping:
        captures = list(_captures)
    for capture in captures:
        capture.cap()


def cap_logs() -> None:
    """Watches the size of all captures from now on."""

    def watch() -> None:
        while True:
            time.sleep(_CAP_EVERY)
            _cap_all()

    threading.Thread(target=watch, name="mcp-logs", daemon=True).start()


def _destination() -> Capture | None:
    """Where the calling thread's output goes; None is the terminal."""
    if _thread.capture is not None:
        return _thread.capture
    if threading.get_ident() == threading.main_thread().ident:
        return None
    last = _redirections[-1:]
    return last[0] if last else None


class _Bytes:
    """sys.stdout.buffer, for a thread that is captured."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture

    def write(self, data: bytes) -> int:
        data = bytes(data)
        self._capture.write(data)
        return len(data)

    def __getattr__(self, name: str) -> Any:
        if name == "close":
            return lambda: None
        return getattr(self._capture._file, name)


class _Router:
    def __init__(self, stream: Any, destination: Callable[[], Capture | None]) -> None:
        self._stream = stream
        self._destination = destination

    def write(self, text: str) -> int:
        capture = self._destination()
        if capture is not None:
            capture.write(str.encode(text, "utf-8", "backslashreplace"))
            return len(text)
        # Routers may be stacked, and only the top one copies.
        copy, _thread.tee = _thread.tee, None
        try:
            self._stream.write(text)
        finally:
            _thread.tee = copy
        if copy is not None:
            copy(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        if self._destination() is None:
            self._stream.flush()

    def close(self) -> None:
        """Others still need the stream."""

    def isatty(self) -> bool:
        return self._destination() is None and bool(self._stream.isatty())

    def fileno(self) -> int:
        capture = self._destination()
        return int(self._stream.fileno()) if capture is None else capture.descriptor

    @property
    def buffer(self) -> Any:
        capture = self._destination()
        return self._stream.buffer if capture is None else _Bytes(capture)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def standard_name(stream: Any) -> str | None:
    """Its name in sys, if it is an output that the user's code was given."""
    for name in ("__stdout__", "__stderr__"):
        if stream is getattr(sys, name):
            return name
    if isinstance(stream, _Router):
        return "stderr" if getattr(stream, "name", "") == "<stderr>" else "stdout"
    return None


@functools.lru_cache(maxsize=None)
def _terminal() -> tuple[int, int]:
    """Moves Python's own streams to copies of descriptors 1 and 2, once."""
    libc = ctypes.CDLL(None)
    libc.fflush(None)
    libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, _IONBF, 0)
    copies = os.dup(1), os.dup(2)
    streams: tuple[Any, Any] = sys.__stdout__, sys.__stderr__
    for stream, copy in zip(streams, copies):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()
            raw = getattr(stream.buffer, "raw", stream.buffer)
            raw.__init__(copy, "w", closefd=False)
    return copies


def _cover(destination: Callable[[], Capture | None]) -> Callable[[], None]:
    added = {}
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if not (isinstance(stream, _Router) and stream._destination is _destination):
            added[name] = _Router(stream, destination)
            setattr(sys, name, added[name])

    def undo() -> None:
        for name, router in added.items():
            if getattr(sys, name) is router:
                setattr(sys, name, router._stream)

    return undo


def install() -> Callable[[], None]:
    """Puts the router on top of sys.stdout and sys.stderr; returns the undoing."""
    _terminal()
    return _cover(_destination)


@contextlib.contextmanager
def tee(write: Callable[[str], None]) -> Iterator[None]:
    """Copies what the calling thread prints to the terminal."""
    previous, _thread.tee = _thread.tee, write
    try:
        yield
    finally:
        _thread.tee = previous


@contextlib.contextmanager
def capture_thread(capture: Capture) -> Iterator[None]:
    """Captures the calling thread's prints, even if other code took sys.stdout."""
    previous, _thread.capture = _thread.capture, capture
    undo = _cover(lambda: _thread.capture if _thread.capture is capture else None)
    try:
        yield
    finally:
        undo()
        _thread.capture = previous


@contextlib.contextmanager
def restoring_streams() -> Iterator[None]:
    """Takes sys.stdout and sys.stderr back from a script that keeps them."""
    saved = {name: getattr(sys, name) for name in ("stdout", "stderr")}
    try:
        yield
    finally:
        for name, stream in saved.items():
            if not isinstance(getattr(sys, name), _Router):
                setattr(sys, name, stream)


def _point_descriptors() -> None:
    last = _redirections[-1:]
    for number, terminal in enumerate(_terminal(), 1):
        os.dup2(last[0].descriptor if last else terminal, number)


@contextlib.contextmanager
def capture_process(capture: Capture) -> Iterator[None]:
    """Captures C++, child processes, and threads with no capture of their own."""
    with _lock:
        _redirections.append(capture)
        _point_descriptors()
    try:
        yield
    finally:
        with _lock:
            _redirections.remove(capture)
            _point_descriptors()
        capture.cap()


def terminal_errors() -> int:
    """A descriptor for standard error as it was before any capture."""
    return _terminal()[1]


def recent() -> str:
    """The end of what has gone to descriptors 1 and 2, if they are captured."""
    for capture in _redirections[-1:]:
        return capture.read(max(capture.size() - _RECENT_BYTES, 0), _RECENT_BYTES)
    return ""

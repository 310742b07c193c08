"""Loads YADE once, and forks a child for each row; see launch/nursery.c.

Standard input is a socket. A request on it is words that each end in a zero byte:
the working directory, the log, and the arguments of sweep_row.py. It brings its
own socket, which gets two C integers: the child's id, and then its status. When
the other side of that socket closes, the child is killed. There is one thread.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import functools
import gc
import itertools
import os
import selectors
import signal
import socket
import struct
import sys
import tempfile
import time
from typing import Any, NoReturn

from . import launcher, private, sweep_row

_PR_SET_PDEATHSIG = 1
_LONGEST_REQUEST = 1 << 16


class _Nursery:
    def __init__(self) -> None:
        self._requests = socket.socket(fileno=os.dup(0))
        self._woken, self._waker = socket.socketpair()
        self._children: dict[int, socket.socket] = {}
        self._selector = selectors.PollSelector()
        self._selector.register(self._requests, selectors.EVENT_READ)
        self._selector.register(self._woken, selectors.EVENT_READ)
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> list[str]:
        """Returns only in a child, with its request."""
        while True:
            for key, _ in self._selector.select():
                if key.fileobj is self._requests:
                    if request := self._fork():
                        return request
                elif key.fileobj is self._woken:
                    self._woken.recv(4096)
                else:
                    self._selector.unregister(key.fileobj)
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(key.data, signal.SIGKILL)  # it may have no group yet
                        os.killpg(key.data, signal.SIGKILL)
            self._collect()

    def _fork(self) -> list[str]:
        words, control, _, _ = self._requests.recvmsg(
            _LONGEST_REQUEST, socket.CMSG_SPACE(4)
        )
        if not words:
            launcher.remove_folder()
            os._exit(0)
        asker = socket.socket(fileno=struct.unpack("i", control[0][2])[0])
        try:
            pid = os.fork()
        except OSError:
            asker.close()
            return []
        self._children[pid] = asker
        if pid == 0:
            self._leave()
            return [os.fsdecode(word) for word in words.split(b"\0")[:-1]]
        self._selector.register(asker, selectors.EVENT_READ, pid)
        self._tell(asker, pid)
        return []

    def _collect(self) -> None:
        for pid in list(self._children):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with self._children.pop(pid) as asker:
                    with contextlib.suppress(KeyError):
                        self._selector.unregister(asker)
                    self._tell(asker, status)

    @staticmethod
    def _tell(asker: socket.socket, number: int) -> None:
        with contextlib.suppress(OSError):
            asker.send(struct.pack("i", number))

    def _leave(self) -> None:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        for one in (self._requests, self._woken, self._waker, *self._children.values()):
            one.close()


def _redirect(log: str) -> None:
    for path, flags, targets in (
        (os.devnull, os.O_RDWR, [0]),
        (log, os.O_WRONLY | os.O_APPEND, [1, 2]),
    ):
        descriptor = os.open(path, flags)
        for target in targets:
            os.dup2(descriptor, target)
        os.close(descriptor)


def _renew(omega: Any) -> None:
    """What a YADE chooses as it starts. Python reseeds its own `random`."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    omega.resetTime()
    now = time.strftime("%Y%m%dT%H%M%S")
    omega.tags["isoTime"] = now
    for key in ("id", "d.id", "id.d"):
        omega.tags[key] = f"{now}p{os.getpid()}"
    folder = functools.lru_cache(None)(lambda: tempfile.mkdtemp(prefix="yade-"))
    numbers = itertools.count()
    type(omega).tmpFilename = lambda _: f"{folder()}/tmp-{next(numbers)}"
    # Python made these absolute as it started, in another directory.
    for entry in os.environ.get("PYTHONPATH", "/").split(os.pathsep):
        if not os.path.isabs(entry) and os.path.abspath(entry) not in sys.path:
            sys.path.insert(1, os.path.abspath(entry))


def main() -> NoReturn:
    parser = argparse.ArgumentParser(prog=__name__)
    parser.add_argument("--launcher", required=True)
    parser.add_argument("--library", required=True)
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    private.preload(options.library)
    names = launcher.load(options.launcher)
    gc.freeze()  # so that a child's collections copy none of its pages
    directory, log, *arguments = _Nursery().serve()
    _redirect(log)
    os.chdir(directory)
    _renew(names["O"])
    sys.argv[:] = ["", "--launcher", options.launcher, *arguments]
    sweep_row.main()

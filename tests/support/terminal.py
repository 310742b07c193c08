"""Running a program on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios


@contextlib.contextmanager
def on_terminal(*argv, columns=80, **variables):
    """Gives the process, and an iterator over the bytes that it prints."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {k: v for k, v in os.environ.items() if k != "COLUMNS"}
    process = subprocess.Popen(
        [str(word) for word in argv],
        stdin=subprocess.DEVNULL,
        stdout=slave,
        stderr=slave,
        env={**env, "TERM": "xterm", **variables},
    )
    os.close(slave)

    def chunks():
        # Reading fails once no process holds the other side.
        while True:
            assert select.select([master], [], [], 120)[0], "the program hangs"
            try:
                yield os.read(master, 65536)
            except OSError:
                return

    try:
        yield process, chunks()
    finally:
        process.kill()
        process.wait()
        os.close(master)


def terminal_output(*argv, **options):
    """What a program that must succeed prints on a terminal."""
    with on_terminal(*argv, **options) as (process, chunks):
        text = b"".join(chunks).decode().replace("\r\n", "\n")
        assert process.wait() == 0, text
    return text

"""The rows of the benchmark's table, and measuring."""

import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    ours: str
    against: str
    ratio: str
    target: str
    met: bool

    def __str__(self):
        missed = "" if self.met else " (missed)"
        return "| " + " | ".join(self[:5]) + missed + " |"


def seconds(value):
    if value >= 1:
        return f"{value:.2f} s"
    return f"{value * 1000:.0f} ms" if value >= 0.1 else f"{value * 1000:#.3g} ms"


def megabytes(value):
    return f"{value / 1e6:.1f} MB"


def better(name, ours, theirs, times, unit=seconds, word="faster"):
    """A row for a figure that must be so many times below the Python package's."""
    ratio = theirs / ours
    against = f"{unit(theirs)}, Python package"
    shown = f"{ratio:.{0 if ratio >= 20 else 1}f}× {word}"
    if times is None:
        return Row(name, unit(ours), against, shown, "", True)
    return Row(name, unit(ours), against, shown, f"{times}×", ratio >= times)


def within(name, ours, base, what, times, unit=seconds):
    """A row for a figure that may be at most so many times another."""
    ratio = ours / base
    against = f"{unit(base)}, {what}"
    return Row(
        name, unit(ours), against, f"{ratio:.2f}×", f"≤ {times}×", ratio <= times
    )


def under(name, ours, limit):
    return Row(name, seconds(ours), "", "", f"≤ {limit * 1000:g} ms", ours <= limit)


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_time(action, count):
    action()
    return statistics.median(timed(action) for _ in range(count))


def peak_memory(client):
    status = Path(f"/proc/{client.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

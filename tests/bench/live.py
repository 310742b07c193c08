"""The cost of the bridge and of the task tools."""

import statistics

from support.live import TWO_BODIES, Agent, result_line, store_task
from support.peer import peer_bridge, peer_server
from support.programs import run
from support.yade import Yade, launcher

from bench.rows import better, median_time, megabytes, peak_memory, under, within

TIMED_RUN = f"""{TWO_BODIES}
import time
start = time.perf_counter()
O.run(600000, True)
print("RESULT", time.perf_counter() - start)
"""


def round_trip(directory):
    with peer_bridge(directory) as url, peer_server("--bridge-url", url) as client:
        theirs = median_time(lambda: client.value("1 + 1"), 50)
        their_memory = peak_memory(client)
    with Yade(directory), Agent(cwd=directory) as client:
        ours = median_time(lambda: client.value("1 + 1"), 500)
        our_memory = peak_memory(client)
    yield better("Snippet round trip", ours, theirs, 10)
    yield better(
        "Peak memory after snippets",
        our_memory,
        their_memory,
        None,
        megabytes,
        "smaller",
    )


def overhead(directory):
    """The two take turns, each in a new process, so that noise hits both."""
    script = directory / "two_bodies.py"
    script.write_text(TIMED_RUN)
    plain, bridged = [], []
    for _ in range(9):
        plain.append(result_line(run(launcher(), "-n", "-x", script).stdout))
        with Yade(directory), Agent(cwd=directory) as client:
            bridged.append(result_line(client.finish(client.submit(script))["output"]))
    ours, base = statistics.median(bridged), statistics.median(plain)
    yield within("Two-body run as a task", ours, base, "plain YADE", 1.1)


def log_tail(directory):
    block = (b"x" * 63 + b"\n") * 16384
    store_task(directory / ".yade-mcp", "small", block)
    with open(store_task(directory / ".yade-mcp", "large") / "log", "wb") as log:
        for _ in range(1024):
            log.write(block)
    with Agent(cwd=directory) as client:
        large = median_time(lambda: client.status("large"), 200)
        small = median_time(lambda: client.status("small"), 200)
    yield within("Status with a 1 GB log", large, small, "1 MB log", 2)


def scene_facts(directory):
    with Yade(directory) as yade:
        yade.value(TWO_BODIES)
        yade.value("O.bodies.append([sphere((i, 9, 0), 0.1) for i in range(9998)]); 0")
        ours = median_time(lambda: yade.post("scene_facts"), 20)
    yield under("Facts of a scene of 10,000 bodies", ours, 0.1)

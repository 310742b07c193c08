"""The cost of sweeps."""

import json
import shutil
import statistics

from support.live import Agent
from support.programs import SERVER, run
from support.sweeps import SCRIPT, TABLE, sweep

from bench.rows import median_time, timed, under, within


def against_batch(directory):
    names = [shutil.copy(path, directory) for path in (TABLE, SCRIPT)]

    def seconds(*command):
        return timed(lambda: run(*command, "-j2", *names, cwd=directory, check=True))

    pairs = [(seconds(SERVER, "sweep"), seconds("yade-batch")) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*pairs))
    yield within("Sweep of 4 rows, 2 jobs", ours, theirs, "yade-batch", 1)


def large_status(directory):
    """One row really runs, and its record is copied to the others."""
    with Agent(cwd=directory) as client:
        values = {"en": [0.5] * 100, "speed": [1.0] * 100}
        task = sweep(client, SCRIPT, parameters=values, jobs=1)
        client.until(task, lambda status: status["counts"]["completed"])
        client.data("yade_interrupt_task", task_id=task)
        client.finish(task)
        place = directory / ".yade-mcp/tasks" / task
        record = json.loads((place / "rows/1/row.json").read_text())
        for number in range(1, 10001):
            (place / f"rows/{number}").mkdir(exist_ok=True)
            (place / f"rows/{number}/row.json").write_text(json.dumps(record))
        (place / "states").write_text("c" * 10000)
        took = median_time(lambda: client.status(task, skip_newest=9000), 50)
    yield under("Status of a sweep of 10,000 rows", took, 0.1)

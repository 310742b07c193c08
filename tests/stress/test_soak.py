"""Memory and descriptors over a long life."""

import os
import random
from pathlib import Path

from support.live import Agent
from support.mixed import mixed_call

CALLS = 100_000
REMEMBERED = 4096  # the replies that the bridge keeps, so that no request runs twice


def usage(pid):
    """Resident KiB and open descriptors."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]), len(os.listdir(f"/proc/{pid}/fd"))


def test_the_server_and_its_yade_stay_flat(tmp_path, record_property):
    chance = random.Random(1)
    with Agent(cwd=tmp_path) as agent:
        task = agent.submit(tmp_path / "a.py", "print('done')")
        agent.finish(task)
        pids = {"server": agent.pid, "YADE": agent.value("import os; os.getpid()")}
        for _ in range(REMEMBERED):
            agent.value("1")
        for count in range(CALLS):
            if count == CALLS // 5:
                warm = {name: usage(pid) for name, pid in pids.items()}
            tool, arguments, ok = mixed_call(chance, task)
            reply = agent.call(tool, **arguments)
            assert reply["ok"] == ok, reply
        last = {name: usage(pid) for name, pid in pids.items()}
    record_property("soak", f"(KiB, descriptors) warm: {warm}, at the end: {last}")
    for name in pids:
        assert last[name][0] <= warm[name][0] + 2048, name
        assert last[name][1] <= warm[name][1] + 4, name

"""Many calls at once, some of them cancelled. `make tsan` runs this too."""

import random

from support.live import Agent
from support.mixed import mixed_call


def test_every_call_that_is_not_cancelled_is_answered(tmp_path):
    chance = random.Random(1)
    with Agent(cwd=tmp_path, timeout=120) as agent:
        task = agent.submit(tmp_path / "a.py", "print('done')")
        agent.finish(task)
        for _ in range(25):
            expected = {}
            for _ in range(24):
                tool, arguments, ok = mixed_call(chance, task)
                expected[agent.start_call(tool, **arguments)] = ok
                if chance.random() < 0.3:
                    agent.cancel(id := chance.choice(list(expected)))
                    del expected[id]
            for id, ok in expected.items():
                reply = agent.result(id)
                assert reply["ok"] == ok, reply
        assert agent.value("6 * 7") == 42

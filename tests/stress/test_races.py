"""Many calls at once, some of them cancelled. `make tsan` runs this too."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from support.live import Agent, store_task
from support.mixed import mixed_call
from support.web import Web, modern, request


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


def test_http_clients_that_call_cancel_and_hang_up(tmp_path):
    """Each pair of threads shares a legacy session; the rest are modern."""
    store_task(tmp_path / ".yade-mcp", "stored")

    def converse(number):
        chance = random.Random(number)
        session = {"Mcp-Session-Id": f"session-{number // 2}"}
        for turn in range(60):
            tool, arguments, ok = mixed_call(chance, "stored")
            params, id = {"name": tool, "arguments": arguments}, f"{number}-{turn}"
            call = request("tools/call", id, **params), session
            if number >= 4:
                call = modern("tools/call", **params)
            if chance.random() < 0.3:
                connection = web.send(*call)
                note = request("notifications/cancelled", requestId=id)
                del note["id"]
                assert web.post(note, session)[0] == 202
                connection.close()
            else:
                reply = web.post(*call)[1]["result"]["content"][0]["text"]
                assert json.loads(reply)["ok"] == ok, reply
            page = request("resources/read", f"{id}-page", uri="yade://api/Sphere")
            assert (
                "Sphere" in web.post(page, session)[1]["result"]["contents"][0]["text"]
            )

    with Web(cwd=tmp_path) as web, ThreadPoolExecutor(8) as pool:
        list(pool.map(converse, range(8)))

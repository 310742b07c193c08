"""What must hold for any input, tried on seeded random ones."""

import random

import pytest
from support.api import bounded_call, entries
from support.live import Agent, store_task

ODD = [*"\"'\\.*()[]%_:-^\0\x1b\n é球😀\ud83d\u2028", " OR ", "NEAR(", "yade.", "O."]


@pytest.fixture
def agent(tmp_path):
    with Agent("--no-autostart", cwd=tmp_path) as client:
        yield client


@pytest.fixture(scope="module")
def paths():
    return sorted(entry["path"] for entry in entries().values())


def damage(chance, text):
    for _ in range(chance.randrange(4)):
        at = chance.randrange(len(text) + 1)
        piece = chance.choice(ODD) * chance.choice([0, 1, 1, 1, 2, 300, 4000])
        text = text[:at] + piece + text[at + chance.randrange(3) :]
    return text


def test_any_query_or_path_gets_a_valid_reply_within_the_budget(agent, paths):
    chance, outcomes = random.Random(1), set()
    for _ in range(150):
        path = damage(chance, chance.choice(paths))
        words = damage(chance, chance.choice(paths).replace(".", " "))
        for reply in (
            bounded_call(agent, "yade_browse_api", path=path),
            bounded_call(agent, "yade_query_api", query=words, limit=20),
        ):
            outcomes.add("ok" if reply["ok"] else reply["error"]["code"])
            assert reply["ok"] or reply["error"]["message"]
    assert {"ok", "invalid_path"} <= outcomes
    assert outcomes <= {"ok", "invalid_path", "invalid_arguments"}


def test_pages_of_hits_of_any_size_make_one_list(agent, paths):
    def read(text, sizes):
        ids = []
        while len(ids) < 60:
            page = agent.data(
                "yade_query_api", query=text, limit=sizes(), offset=len(ids)
            )["entries"]
            if not page:
                break
            ids += [hit["id"] for hit in page]
        return ids[:60]

    chance, lengths = random.Random(2), []
    for path in chance.sample(paths, 25):
        text = " ".join(path.split(".")[-2:])
        ids = read(text, lambda: 20)
        assert len(set(ids)) == len(ids), text
        assert read(text, lambda: chance.randint(1, 20)) == ids, text
        lengths.append(len(ids))
    assert max(lengths) == 60


def test_pages_of_tasks_of_any_size_make_one_list(agent, tmp_path):
    chance = random.Random(3)
    stored = [f"{n:08x}" for n in range(150)]
    for id in stored:
        store_task(tmp_path / ".yade-mcp", id, description=damage(chance, "a run"))
    listed = []
    while page := bounded_call(
        agent, "yade_list_tasks", skip_newest=len(listed), limit=chance.randint(1, 32)
    )["data"]["tasks"]:
        listed += [task["task_id"] for task in page]
    assert listed == stored[::-1]

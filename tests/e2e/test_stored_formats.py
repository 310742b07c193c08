"""What users stored with release 1.0.0 opens whole."""

import csv
import json
import shutil
import socket
import sqlite3
from contextlib import closing

import pytest
from support.api import meta
from support.live import Agent
from support.programs import ROOT, SEARCH, run
from support.sweeps import column

STORED = ROOT / "tests/fixtures/release-1.0.0"
STATE = ".local/state/yade-mcp"
MADE_IN = "/tmp/study/work"
IDLE_SESSION = "e02aadf9"
# By description, oldest first: the id, the status and how the log begins.
TASKS = {
    "completed": ("029c43b5", "completed", "step 1\nstep 2\nstep 3"),
    "failed": ("d6bedd74", "failed", "before the fault\nTraceback"),
    "canceled": ("1dd02494", "canceled", None),
    "interrupted": ("e6496ce8", "interrupted", "waiting"),
    "crashed": ("d1be6bdf", "failed", "before the crash"),
    "sweep": ("df5c4afd", "failed", None),
}
SWEEP = TASKS["sweep"][0]


def choice_name(directory):
    """The FNV-1a hash of the directory, as release 1.0.0 named the file."""
    value = 0xCBF29CE484222325
    for byte in f"{directory}/".encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}.json"


def moved(path, directory):
    return path.read_bytes().replace(f'"{MADE_IN}'.encode(), f'"{directory}'.encode())


@pytest.fixture
def study(tmp_path, home):
    """The stored files, as if they had been made in tmp_path on this host."""
    history = shutil.copytree(STORED / "history", tmp_path / ".yade-mcp")
    for path in [*history.rglob("*.json"), *history.rglob("crash")]:
        path.write_bytes(moved(path, tmp_path))
    (home / STATE / "choices").mkdir(parents=True)
    (home / STATE / "histories").write_bytes(
        moved(STORED / "state/histories", tmp_path)
    )
    choice = json.loads(
        moved(STORED / "state/choices" / choice_name(MADE_IN), tmp_path)
    )
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        choice["url"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        choice["hostname"] = socket.gethostname()
        (home / STATE / "choices" / choice_name(tmp_path)).write_text(
            json.dumps(choice)
        )
        yield tmp_path


def check_tasks(agent):
    listed = agent.data("yade_list_tasks")["tasks"]
    assert [(t["description"], t["task_id"], t["status"]) for t in listed] == [
        (name, id, status) for name, (id, status, _) in reversed(TASKS.items())
    ]
    seen = {name: agent.status(id) for name, (id, _, _) in TASKS.items()}
    for name, (_, status, log) in TASKS.items():
        assert seen[name]["task_status"] == status
        assert log is None or seen[name]["output"].startswith(log)
    assert seen["completed"]["result"] == {"porosity": 0.375, "sample": "grès"}
    assert seen["failed"]["error"] == "ZeroDivisionError: division by zero"
    assert "strain = 1 / 0" in seen["failed"]["error_details"]["traceback"]
    assert "d6bedd74 failed before it" in seen["canceled"]["error"]
    assert seen["interrupted"]["error"] == "Interrupted at iteration 0"
    assert "SIGSEGV" in seen["crashed"]["error"]
    assert "line 2" in seen["crashed"]["error"]
    assert agent.status(TASKS["completed"][0], filter="2")["output"].strip() == "step 2"
    rows = seen["sweep"]
    assert column(rows, "status") == ["completed", "failed", "completed"]
    assert column(rows, "parameters") == [{"x": 1}, {"x": 2}, {"x": 5}]
    assert column(rows, "result") == [{"share": -6}, None, {"share": 2}]
    assert "ZeroDivisionError" in column(rows, "error")[1]


def test_the_tasks_and_the_scene(study):
    scene = study / ".yade-mcp/sessions" / IDLE_SESSION / "scene.yade.gz"
    with Agent(cwd=study) as agent:
        check_tasks(agent)
        reply = agent.call(
            "yade_execute_code",
            code=f"O.load({str(scene)!r})\n"
            "[[*b.state.pos, b.shape.radius] for b in O.bodies]",
        )
        # YADE opens only the scenes of its own release.
        if meta()["yade_version"] == "2023.02a":
            assert reply["data"]["result"] == [[0, 0, 0, 0.5], [1, 2, 3, 0.25]]
        else:
            assert reply["error"]["message"], reply
        # Only the record of the choice leads to the session that saved it.
        assert str(scene) in reply["session"]["note"]
        check_tasks(agent)
        new = agent.submit(study / "new.py", "result = 7")
        assert agent.finish(new)["result"] == 7
        listed = agent.data("yade_list_tasks")["tasks"]
    assert [task["task_id"] for task in listed[:2]] == [new, SWEEP]


def test_a_task_is_found_from_another_directory(study, tmp_path_factory):
    with Agent(cwd=tmp_path_factory.mktemp("elsewhere")) as agent:
        assert agent.status(TASKS["completed"][0])["result"]["porosity"] == 0.375


def test_the_sweep_resumes(study):
    directory = study / ".yade-mcp/tasks" / SWEEP
    script = (directory / "script.py").read_text()
    (study / "rows.py").write_text(script.replace("table.x - 2", "table.x"))
    with Agent(cwd=study) as agent:
        assert agent.data("yade_sweep", resume=SWEEP)["task_id"] == SWEEP
        status = agent.finish(SWEEP)
    assert status["task_status"] == "completed"
    # The mended script would give other results for the first and last rows.
    assert [result["share"] for result in column(status, "result")] == [-6, 3, 2]
    with open(directory / "results.csv", newline="") as table:
        assert [float(r["result.share"]) for r in csv.DictReader(table)] == [-6, 3, 2]


def test_the_discovery_record_leads_to_a_session(yade, home, tmp_path):
    (path,) = (home / STATE / "bridges").glob("*.json")
    real = json.loads(path.read_text())
    old = json.loads(moved(STORED / f"state/bridges/{IDLE_SESSION}.json", tmp_path))
    for key in "session", "url", "token", "pid", "hostname":
        old[key] = real[key]
    old["managed"] = False
    path.write_text(json.dumps(old))  # in place, so that the bridge keeps its lock
    with Agent(cwd=tmp_path) as agent:
        assert agent.value("import os; os.getpid()") == yade.pid


@pytest.fixture
def index(tmp_path):
    with closing(sqlite3.connect(tmp_path / "api.db")) as db:
        db.executescript((STORED / "index.sql").read_text())
    return tmp_path / "api.db"


@pytest.mark.parametrize(
    "query, wanted",
    [
        ("Pebble", "Pebble"),
        ("coarse surface", "Pebble.roughness"),
        ("boulder", "Cobble"),  # a keyword
        ("large rock", "Cobble"),  # a synonym
        ("Shingle", "Pebble"),  # a former name
        ("roughnes", "Pebble.roughness"),  # a typo
        ("dig a pit", "quarry.dig"),
    ],
)
def test_the_index_is_searched(index, query, wanted):
    reply = json.loads(run(SEARCH, "--db", index, "--json", query).stdout)
    assert reply["data"]["entries"][0]["id"] == wanted
    with Agent("--db", index) as agent:
        assert agent.call("yade_query_api", query=query) == reply


def test_the_index_is_browsed(index):
    with Agent("--db", index) as agent:

        def entries(path):
            return agent.data("yade_browse_api", path=path)["entries"]

        assert [entry["name"] for entry in entries("")] == [
            "shape",
            "modules",
            "recipes",
        ]
        assert [entry["name"] for entry in entries("shape")] == ["Pebble"]
        (attribute,) = entries("Cobble")[0]["doc"]["attributes"]
    assert (attribute["name"], attribute["inherited_from"]) == ("roughness", "Pebble")
    assert attribute["default"] == "0.25"
    page = run(SEARCH, "--db", index, "--browse", "quarry.dig").stdout
    assert "dig(depth=1.0)" in page and "Digs a pit." in page

"""mathematica-mcp: discovery and faults, on a scripted kernel."""

import json
import os
import select

import pytest
from support.mcp import Client
from support.programs import BUILD

SERVER = BUILD / "bin/mathematica-mcp"
EVALUATE, STATUS = "mathematica_evaluate", "mathematica_kernel_status"
FAKE = r"""#!/usr/bin/python3
import re, signal, subprocess, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
if "unlicensed" in sys.argv[0]:
    print("No valid password found.", flush=True)
    signal.pause()
for line in sys.stdin:
    if call := re.match(r'\w+`run\["(\w+)", "(.*?)"', line):
        mark, code = call.groups()
        value = subprocess.Popen(["/bin/sleep", "60"]).pid if code == "fork" else 42
        if code == "die":
            sys.exit(7)
        if code == "hang":
            signal.pause()
        while code == "flood":
            print("x" * 65536)
        print(f"{mark}O{mark}Sok{mark}Knumber{mark}F{value}{mark}E", flush=True)
"""


def fake(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(FAKE)
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def server(home):
    with Client([SERVER, "--kernel", fake(home / "kernel")], timeout=60) as client:
        assert client.call(EVALUATE, code="x")["result"] == 42
        yield client


def test_discovery_order(home):
    config = {"kernelPath": fake(home / "unlicensed2")}
    (home / ".mathematica-mcp.json").write_text(json.dumps(config))
    fake(home / "Wolfram/Mathematica/99.1/Executables/WolframKernel")
    newest = fake(home / "Wolfram/Engine/100.0/Executables/WolframKernel")
    env = {"HOME": str(home), "PATH": str(home), "MATHEMATICA_EXE": "missing"}
    env["MATHEMATICA_KERNEL"] = fake(home / "unlicensed")
    with Client([SERVER], env=env) as client:
        assert not client.call(STATUS)["resolution_attempted"]
        assert client.call(EVALUATE, code="x")["ok"]
        status = client.call(STATUS)
    assert status["kernel_path"] == newest
    sources = ["MATHEMATICA_EXE", "MATHEMATICA_KERNEL", "config", "install"]
    assert [tried["source"] for tried in status["tried"]] == sources
    assert "licence" in status["tried"][1]["reason"]


def test_mathics_on_the_path_is_the_last_resort(home):
    env = {"HOME": str(home), "PATH": str(home)}
    for name in "mathics", "WolframKernel":
        kernel = fake(home / name)
        with Client([SERVER], env=env) as client:
            assert client.call(EVALUATE, code="x")["ok"]
            assert client.call(STATUS)["kernel_path"] == kernel


def test_named_kernel_has_no_fallback(home, monkeypatch):
    monkeypatch.setenv("MATHEMATICA_EXE", fake(home / "good"))
    with Client([SERVER, "--kernel", home / "typo"]) as client:
        reply = client.call(EVALUATE, code="x")
    assert reply["error"] == "kernel_not_found" and "typo" in reply["message"]


@pytest.mark.parametrize(
    ("code", "seconds", "error"),
    [
        ("die", 60, "kernel_exited"),
        ("flood", 60, "protocol_overflow"),
        ("hang", 0, "kernel_timeout"),
    ],
)
def test_a_faulty_kernel_is_replaced(server, code, seconds, error):
    assert server.call(EVALUATE, code=code, timeout_seconds=seconds)["error"] == error
    assert server.call(EVALUATE, code="x")["result"] == 42


def test_interrupt_replaces_a_deaf_kernel(server):
    id = server.start_call(EVALUATE, code="hang")
    while not server.call(STATUS)["kernel"]["pending_call"]:
        pass
    assert server.call(STATUS, action="interrupt")["restarted"]
    assert server.result(id)["error"] == "kernel_stopped"


@pytest.mark.parametrize("ending", ["kill", "close"])
def test_nothing_outlives_the_server(server, ending):
    child = server.call(EVALUATE, code="fork")["result"]
    handles = [os.pidfd_open(p) for p in (child, server.call(STATUS)["kernel"]["pid"])]
    server.start_call(EVALUATE, code="hang")
    getattr(server, ending)()
    for handle in handles:
        assert select.select([handle], [], [], 10)[0]
        os.close(handle)

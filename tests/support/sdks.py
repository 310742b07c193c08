"""Running a server under the official SDKs, which `make interop` installs.

A driver reads the job {era, command, calls: [{name, arguments}]} from standard
input, makes the calls in order, and prints the report {version, tools, results}.
The server gets the driver's environment.
"""

import json
import os

from support.programs import ROOT, run

DRIVERS = {
    "typescript": ["node", ROOT / "tests/interop/drive.cjs"],
    "python": [ROOT / "build/venv/sdk/bin/python", ROOT / "tests/interop/drive.py"],
}
CLIENTS = [(sdk, era) for sdk in DRIVERS for era in ("legacy", "modern")]


def drive(sdk, era, command, calls, **options):
    """Makes the (tool, arguments) calls and returns the driver's report."""
    job = {
        "era": era,
        "command": [str(word) for word in command],
        "calls": [{"name": name, "arguments": arguments} for name, arguments in calls],
    }
    env = {**os.environ, "NODE_PATH": str(ROOT / "build/node/node_modules")}
    done = run(*DRIVERS[sdk], input=json.dumps(job), env=env, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def envelope(result):
    """The JSON object of a tool's result, checked against the rest of it."""
    value = json.loads(result["content"][0]["text"])
    assert result.get("structuredContent", value) == value
    assert result["isError"] == (not value["ok"])
    return value

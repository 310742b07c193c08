"""The Python package that yade-mcp replaces, run as a black box."""

import contextlib
import select
import socket
import subprocess

from support.live import Agent
from support.programs import ROOT
from support.yade import PATIENCE, environment, launcher

VENV = ROOT / "build/venv/peer"

_SERVE = """
import os, sys
sys.path.append({site!r})
import yade_mcp_bridge
yade_mcp_bridge.start(host="127.0.0.1", port={port})
print("\\nready", flush=True)
os.read(0, 1)
"""


def peer_server(*options, **more):
    return Agent(
        *options,
        program=VENV / "bin/yade-mcp",
        variables={"FASTMCP_CHECK_FOR_UPDATES": "off"},
        stderr=subprocess.DEVNULL,
        **more,
    )


@contextlib.contextmanager
def peer_bridge(directory):
    """A real YADE with that package's bridge; gives its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (site,) = VENV.glob("lib/*/site-packages")
    (directory / "serve.py").write_text(_SERVE.format(site=str(site), port=port))
    process = subprocess.Popen(
        [launcher(), "-n", "-x", "serve.py"],
        cwd=directory,
        env=environment(PYTHONPATH=""),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
    )
    with process:
        try:
            line = None
            while line != b"ready\n":
                assert select.select([process.stdout], [], [], PATIENCE)[0]
                line = process.stdout.readline()
                assert line, "the Python package's bridge did not start"
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()

"""Where the built programs are, and running them."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("YADE_MCP_BUILD", ROOT / "build"))
INDEXER = BUILD / "bin/yade-api-index"
SEARCH = BUILD / "bin/yade-api-search"
SERVER = BUILD / "bin/yade-mcp"
INDEX = BUILD / "share/yade-mcp/api.db"


def run(*argv, timeout=120, **options):
    """Run a program to its end and capture what it prints."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(
        [a if isinstance(a, bytes) else str(a) for a in argv],
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )


def make(*targets, env=None, **variables):
    """Run make on the build under test.

    The variables of a make that runs the tests arrive through MAKEFLAGS.
    """
    settings = [f"{k}={v}" for k, v in {"BUILD": BUILD, **variables}.items()]
    return run("make", "-C", ROOT, *targets, *settings, env=env, timeout=600)

"""libcurl and libmicrohttpd, which are loaded only when they are needed."""

import os
from pathlib import Path

import pytest
from support.live import Agent
from support.programs import SERVER, run


@pytest.fixture
def broken(tmp_path):
    """An environment in which neither can be loaded."""
    for name in "libcurl.so.4", "libcurl-gnutls.so.4", "libmicrohttpd.so.12":
        (tmp_path / name).touch()
    return {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}


def test_searching_loads_neither(yade, tmp_path):
    with Agent(cwd=tmp_path) as agent:
        maps = Path(f"/proc/{agent.pid}/maps")
        agent.data("yade_query_api", query="sphere")
        assert "libcurl" not in maps.read_text()
        assert agent.value("6 * 7") == 42
        assert "libcurl" in maps.read_text()
        assert "libmicrohttpd" not in maps.read_text()


def test_a_missing_one_is_named(broken, yade, tmp_path):
    with Agent(cwd=tmp_path, variables=broken) as agent:
        assert agent.data("yade_query_api", query="sphere")["entries"]
        message = agent.error("yade_execute_code", code="1")["message"]
        assert "cannot load libcurl" in message and "install" in message
    done = run(SERVER, "--transport", "http", "--port", "0", env=broken)
    assert done.returncode == 2 and "cannot load libmicrohttpd" in done.stderr
    assert "--port" not in done.stderr

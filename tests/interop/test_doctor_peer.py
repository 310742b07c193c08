"""yade-mcp doctor beside the Python package's bridge."""

from support.peer import peer_bridge
from support.programs import SERVER, run


def test_that_bridge_is_noticed_and_can_be_tried(tmp_path, monkeypatch):
    with peer_bridge(tmp_path) as url:
        monkeypatch.setenv("YADE_MCP_PROBE_PORT", url.rsplit(":", 1)[1])
        noticed = run(SERVER, "doctor")
        tried = run(SERVER, "doctor", "--bridge-url", url)
    assert noticed.returncode == 0 and "Python package's bridge is at" in noticed.stdout
    assert tried.returncode == 0 and f"{url} ran a snippet in YADE 20" in tried.stdout

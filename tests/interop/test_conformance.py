"""The protocol's official conformance suite, and the official clients, over HTTP."""

import json

import pytest
from support.programs import ROOT, run
from support.sdks import drive, envelope
from support.web import Web

NODE = ROOT / "build/node22/node"
SUITE = ROOT / "build/node/node_modules/@modelcontextprotocol/conformance/dist/index.js"
# The other scenarios need tools, prompts or resources that were made for the suite.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "server-stateless",
]
NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario, tmp_path):
    with Web("--no-autostart", cwd=tmp_path) as web:
        done = run(
            NODE,
            SUITE,
            "server",
            "--url",
            web.url,
            "--scenario",
            scenario,
            "-o",
            tmp_path,
        )
    reports = list(tmp_path.rglob("checks.json"))
    assert reports, done.stdout + done.stderr
    checks = json.loads(reports[0].read_text())
    failed = {
        c["id"]: c.get("errorMessage") for c in checks if c["status"] == "FAILURE"
    }
    assert {id: why for id, why in failed.items() if id not in NEED_FIXTURES} == {}
    assert any(check["status"] == "SUCCESS" for check in checks)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_official_client(era):
    with Web() as web:
        report = drive(
            "typescript", era, [web.url], [("yade_query_api", {"query": "FrictMat"})]
        )
    assert (report["version"] == "2026-07-28") == (era == "modern")
    assert envelope(report["results"][0])["data"]["entries"][0]["id"] == "FrictMat"

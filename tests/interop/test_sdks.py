"""The official SDKs, in both eras of the protocol, against our servers."""

import pytest
from support.mcp import LEGACY, MODERN
from support.programs import BUILD, SERVER
from support.sdks import CLIENTS, drive, envelope

pytestmark = pytest.mark.parametrize("sdk, era", CLIENTS)


def test_documentation_tools(sdk, era):
    calls = [
        ("yade_query_api", {"query": "FrictMat", "limit": 3}),
        ("yade_browse_api", {"path": "NewtonIntegrator"}),
        ("yade_browse_api", {"path": "NoSuchThing"}),
        ("yade_query_api", {"query": "FrictMat", "limit": "many"}),
    ]
    report = drive(sdk, era, [SERVER], calls)
    assert report["version"] == (MODERN if era == "modern" else LEGACY[-1])
    assert {name for name, _ in calls} <= {tool["name"] for tool in report["tools"]}

    found, page, miss, refused = map(envelope, report["results"])
    assert found["data"]["entries"][0]["id"] == "FrictMat"
    entry = page["data"]["entries"][0]
    assert entry["entry_type"] == "class_doc"
    assert entry["doc"]["name"] == "NewtonIntegrator"
    assert miss["error"]["code"] == "invalid_path"
    assert refused["error"]["code"] == "invalid_arguments"


def test_every_form_of_reply(sdk, era):
    calls = [
        ("echo", {"text": "é"}),
        ("echo", {"text": "x", "mode": "fail"}),
        ("image", {"contents": ["abc"]}),
    ]
    report = drive(sdk, era, [BUILD / "tests/toolbox"], calls)
    assert report["version"] == (MODERN if era == "modern" else LEGACY[-1])

    echoed, failed, pictured = report["results"]
    assert echoed["structuredContent"]["data"]["text"] == "é"
    assert envelope(failed)["error"]["code"] == "asked"
    assert pictured["content"][1]["data"] == "YWJj"

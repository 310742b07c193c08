"""The manual and the examples: found by a search, and read through browse."""

import json
import re
from pathlib import Path

import pytest
from support.api import pages, rows
from support.live import Agent
from support.programs import SEARCH, run

INSTALLED = Path("/usr/share/doc/yade")


@pytest.fixture
def agent():
    with Agent() as client:
        yield client


def text_of(agent, path):
    return "".join(p["entries"][0]["doc"]["description"] for p in pages(agent, path))


def test_a_question_leads_to_the_formulation_chapter(agent):
    question = "How does GlobalStiffnessTimeStepper pick the timestep"
    data = agent.data("yade_query_api", query=question)
    assert data["entries"][0]["id"] == "GlobalStiffnessTimeStepper"
    assert {e["kind"] for e in data["entries"]}.isdisjoint({"section", "example"})
    assert {e["kind"] for e in data["related"]} == {"section", "example"}
    assert data["related"][0]["browse_path"].startswith("manual/formulation#")


@pytest.mark.parametrize(
    "scope, kind, query, wanted",
    [
        ("manual", "section", "critical timestep", "formulation#critical-timestep"),
        ("manual", "section", "clumping particles", "manual/user#clump"),
        ("examples", "example", "brazilian test", "brazilian.py"),
        ("examples", "example", "ServoPIDController", "PIDController.py"),
    ],
)
def test_one_scope_alone(agent, scope, kind, query, wanted):
    data = agent.data("yade_query_api", query=query, scope=scope)
    assert {entry["kind"] for entry in data["entries"]} == {kind}
    assert wanted in data["entries"][0]["id"]
    assert (
        json.loads(run(SEARCH, "--json", "--scope", scope, query).stdout)["data"]
        == data
    )


def test_sections_keep_formulas_and_code(agent):
    assert "$dt_cr=2/omega_max$" in text_of(
        agent, "manual/formulation.html#critical-timestep"
    )
    assert re.search(
        r"(?m)^    .*appendClumped\(",
        text_of(agent, "manual/user#clumping-particles-together"),
    )
    sections = rows("SELECT id, doc FROM entry WHERE kind = 8")
    assert len({s["id"] for s in sections}) == len(sections) > 450
    assert [
        s["id"] for s in sections if re.search(r"¶|</(span|div|p)>", s["doc"])
    ] == []


def test_an_example_is_read_whole_in_pages(agent):
    name = "examples/triax-tutorial/script-session1.py"
    assert len(list(pages(agent, name))) > 1
    assert text_of(agent, name) == (INSTALLED / name).read_text()
    assert run(SEARCH, "--browse", name).stdout == (INSTALLED / name).read_text()


@pytest.mark.parametrize(
    "path", ["NewtonIntegrator", "O.bodies.erase", "State.blockedDOFs"]
)
def test_a_page_names_sections_and_shows_real_lines(agent, path):
    doc = agent.data("yade_browse_api", path=path)["entries"][0]["doc"]
    assert doc["manual"] and len(doc["examples"]) >= 2
    for section in doc["manual"]:
        assert agent.call("yade_browse_api", path=section["path"])["ok"]
    for example in doc["examples"]:
        shown, name, number = re.fullmatch(r"(.*)  # (.+):(\d+)", example).groups()
        line = (INSTALLED / name).read_text().split("\n")[int(number) - 1]
        assert doc["name"] in line
        assert " ".join(line.split()).startswith(shown.rstrip("."))

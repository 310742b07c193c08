"""Finding, reading and copying recipes. `make recipes` tests what they give."""

import csv
import json
import re

import pytest
from support.live import Agent
from support.programs import ROOT, SEARCH, SERVER, run
from support.sweeps import REBOUNDS_TOO_HIGH

SCRIPTS = {p.stem: p.read_text() for p in (ROOT / "corpus/recipes").glob("*.py")}


@pytest.fixture(scope="module")
def agent():
    with Agent() as agent:
        yield agent


def recipes(agent, query, **more):
    return agent.data("yade_query_api", query=query, **more).get("recipes", [])


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("triaxial", "How do I run a drained triaxial test on sand?"),
        ("triaxial", "how can I get the friction angle of my sand"),
        ("triaxial", "how do I do a triaxal test"),
        ("undrained", "How do I do an undrained triaxial test?"),
        ("undrained", "how to shear a periodic sample at constant volume"),
        ("oedometer", "Hi all, how can I measure K0 of a soil? Thanks!"),
        ("oedometer", "how do I compress a sample with no lateral strain"),
        ("direct_shear", "shear box"),
        ("repose", "how do I measure the angle of repose"),
        ("hopper", "How do I empty a silo from my hopper.stl?"),
        ("drum", "how do I get the dynamic angle of repose in a drum"),
        ("uniaxial", "I need the UCS of a bonded rock"),
        ("brazilian", "how do I find the tensile strength of a rock disc"),
        ("clumps", "how do I make non-spherical particles"),
        ("packing", "how to generate a sample with a given PSD and porosity"),
        ("uniaxial", "how do I squeeze granite until it fails"),
        ("rebound", "how do I check the coefficient of restitution"),
    ],
)
def test_a_question_finds_its_recipe(agent, name, query):
    first = recipes(agent, query)[0]
    assert (first["name"], first["kind"]) == (name, "recipe")
    assert first["browse_path"] == f"recipes/{name}"
    assert first["copy"] == f"yade-mcp recipe {name}"
    assert SCRIPTS[name].startswith('"""' + first["description"] + "\n")


@pytest.mark.parametrize(
    "query",
    [
        "how do I save a simulation",
        "how do I compute the porosity",
        "how do I apply a force to a sphere",
        "how do I erase a clump",
        "how do I use TriaxialStressController.stressMask",
        "how do I call O.bodies.clump",
        "how do I do a simple shear test",
        "how do I get the shear stress in my test",
        "how do I compute the shear force on a box",
        "restitution",
        "File \"hopper.py\", line 3\nNameError: name 'silo' is not defined",
    ],
)
def test_other_questions_find_none(agent, query):
    assert recipes(agent, query) == []


def test_a_kind_or_a_later_page_has_none(agent):
    assert recipes(agent, "oedometer", scope="examples")
    assert not recipes(agent, "oedometer", kind="class")
    assert not recipes(agent, "oedometer", offset=3)


def test_every_recipe_has_phrases_and_is_documented():
    phrases = (ROOT / "corpus/recipes.txt").read_text()
    assert set(re.findall(r"^\w+$", phrases, re.M)) == {"asking", *SCRIPTS}
    fields = set(re.findall(r"^  (\w+):", phrases, re.M))
    assert fields == {"same", "names", "words", "unless"}
    for name, script in SCRIPTS.items():
        assert "What it should give:" in script and "\n    seed=1," in script
        assert f"| `{name}` |" in (ROOT / "docs/recipes.md").read_text()
        assert f".It Cm {name}\n" in (ROOT / "man/yade-recipes.7").read_text()


def test_browsing_gives_each_script_whole(agent):
    listed = agent.data("yade_browse_api", path="recipes")["entries"]
    assert [entry["name"] for entry in listed] == sorted(SCRIPTS)
    for entry in listed:
        text, offset = "", 0
        while offset is not None:
            data = agent.data("yade_browse_api", path=entry["path"], offset=offset)
            text += data["entries"][0]["doc"]["description"]
            offset = data["summary"].get("next_offset")
        assert text == SCRIPTS[entry["name"]]
    error = agent.call("yade_browse_api", path="recipes/silo")["error"]
    assert error["code"] == "invalid_path" and "hopper" in error["message"]


def test_the_command_line_finds_and_shows_them():
    assert "yade-mcp recipe drum" in run(SEARCH, "how do I model a drum").stdout
    assert run(SEARCH, "--browse", "recipes/drum").stdout == SCRIPTS["drum"]
    assert run(SEARCH, "--complete", "recipes/dr").stdout == "recipes/drum\n"
    assert all(f"\n  {name} " in run(SERVER, "recipe").stdout for name in SCRIPTS)


@pytest.mark.parametrize("name", sorted(SCRIPTS))
def test_the_manual_has_every_parameter_and_result(name):
    page = run(SEARCH, "--man", f"recipes/{name}").stdout
    text = re.sub(".\b", "", run("mandoc", "-Tascii", input=page).stdout)
    script = SCRIPTS[name]
    table = script.split("readParamsFromTable(\n")[1].split("\n)")[0]
    keys = re.findall(r'^    "(\w+)"', script.split("\nresult = {")[1], re.M)
    for tag in [line.split(",  #")[0].strip() for line in table.splitlines()] + keys:
        assert re.search(rf"^ +{re.escape(tag)}( |$)", text, re.M), tag


@pytest.mark.parametrize(
    ("arguments", "path"),
    [
        (["direct_shear"], "direct_shear.py"),
        (["Direct-Shear.py", "my test.py"], "my test.py"),
        (["recipes/direct_shear", "."], "direct_shear.py"),
    ],
)
def test_a_copy_never_replaces_a_file(tmp_path, arguments, path):
    assert run(SERVER, "recipe", *arguments, cwd=tmp_path).returncode == 0
    assert (tmp_path / path).read_text() == SCRIPTS["direct_shear"]
    (tmp_path / path).write_text("mine")
    done = run(SERVER, "recipe", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and "exists" in done.stderr
    assert (tmp_path / path).read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["silo"], "choose one of brazilian"),
        (["drum", "missing/"], "cannot write missing/drum.py"),
        (["drum", "link"], "exists"),
        (["drum", "a", "b"], "one name"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, words):
    (tmp_path / "link").symlink_to("nowhere")
    done = run(SERVER, "recipe", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["link"]


def test_the_source_rules_find_nothing(tmp_path):
    scripts = sorted((ROOT / "corpus/recipes").glob("*.py"))
    done = run(SERVER, "check", "--no-run", *scripts, cwd=tmp_path)
    assert done.returncode == 0 and not re.search(r"\[[a-z-]+\]", done.stdout), done


def test_a_printed_recipe_can_be_swept(tmp_path):
    (tmp_path / "r.py").write_text(run(SERVER, "recipe", "rebound", "-").stdout)
    done = run(SERVER, "sweep", "r.py", "restitution=0.6", cwd=tmp_path)
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert row["health"] == "ok"
    expected = 0.63 if REBOUNDS_TOO_HIGH else 0.6
    assert json.loads(row["result.restitution"]) == pytest.approx(expected, abs=0.02)

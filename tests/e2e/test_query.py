"""yade_query_api on the index of the installed YADE."""

import pytest
from support.api import bounded_call, entries, has, is_reference, lacks
from support.mcp import Client
from support.programs import SERVER
from support.relevance import (
    JUDGED,
    answer,
    dressed,
    hit_ids,
    judge,
    read_queries,
    table,
)

TUNING = read_queries(JUDGED / "tuning.tsv")
FIELDS = {
    "id",
    "kind",
    "name",
    "category",
    "description",
    "score",
    "parent",
    "path",
    "browse_path",
}


@pytest.fixture
def client():
    with Client([SERVER]) as client:
        yield client


def query(client, text, **arguments):
    reply = bounded_call(client, "yade_query_api", query=text, **arguments)
    assert reply["ok"], reply
    return reply["data"]


def test_relevance(client, record_property):
    """The held-out queries gate nothing, or they would be held out no longer."""
    queries = [q for path in JUDGED.glob("tuning*.tsv") for q in read_queries(path)]
    # They were judged for Debian 12's YADE. Another is asked only what it has.
    ids = {entry["id"] for entry in entries().values()}
    queries = [q for q in queries if ids >= set(q.relevant) and not lacks(q.text)]
    slack = 0 if is_reference() else 0.05
    queries += list(dressed(queries))
    figures, doubts = judge(queries, [answer(client, q.text) for q in queries])
    record_property("figures", f"tuning queries\n{table(figures, doubts)}")
    assert (
        figures["forum"].hit1 >= 0.75 - slack and figures["forum"].mrr >= 0.83 - slack
    )
    assert figures["+greeting"].mrr >= figures["forum"].mrr - 0.03
    assert min(figures[kind].mrr for kind in ("error", "+traceback")) >= 0.85 - slack
    assert min(figures[kind].mrr for kind in ("name", "typo")) >= 0.98 - slack
    assert min(figures[kind].mrr for kind in ("keywords", "attribute")) >= 0.92 - slack
    assert figures["question"].mrr >= 0.8 - slack
    assert doubts["unanswerable"] >= 0.75 - slack and doubts["language"] >= 0.9 - slack
    assert doubts["all"] <= 0.01 + slack


def test_envelope(client):
    data = query(client, "  hertz mindlin ")
    assert (data["source"], data["action"]) == ("python_api", "query")
    assert data["summary"]["query"] == "hertz mindlin"
    assert data["summary"]["count"] == len(data["entries"]) == 10


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "FrictMat",
            {
                "kind": "class",
                "parent": "ElastMat",
                "category": "materials",
                "path": "material/FrictMat.json",
                "browse_path": "material.ElastMat.FrictMat",
            },
        ),
        (
            "FrictMat.young",
            {
                "id": "ElastMat.young",
                "kind": "attribute",
                "type": "float",
                "default": "1e9",
            },
        ),
        (
            "O.run",
            {
                "id": "Omega.run",
                "kind": "method",
                "signature": "run(nSteps: int = -1, wait: bool = False) -> None",
            },
        ),
        ("yade.utils.sphere", {"id": "utils.sphere", "kind": "function"}),
        ("O.bodies[0].state.vel", {"id": "State.vel"}),
        ("makeCloud()", {"id": "pack.SpherePack.makeCloud"}),
        ("NewtonIntegartor", {"id": "NewtonIntegrator"}),
        ("insertion sort collider", {"id": "InsertionSortCollider"}),
        ("capillary bridge", {"id": "Law2_ScGeom_CapillaryPhys_Capillarity"}),
        ("rotate facets about axis", {"id": "RotationEngine"}),
    ],
)
def test_first_hit(client, text, fields):
    hit = query(client, text)["entries"][0]
    assert {key: hit.get(key) for key in fields} == fields


def test_twenty_hits_are_whole_ordered_and_within_the_budget(client):
    for text in [q.text for q in TUNING] + ["flow engine", "vector matrix", "pack"]:
        data = query(client, text, limit=20)
        hits = data["entries"]
        assert "next_offset" not in data["summary"], text
        assert len({hit["id"] for hit in hits}) == len(hits)
        scores = [hit["score"] for hit in hits]
        assert scores == sorted((round(s, 3) for s in scores), reverse=True), text
        for hit in hits:
            assert set(hit) >= FIELDS and len(hit["description"]) <= 150


@pytest.mark.parametrize(
    "text",
    [
        '"sphere',
        "sphere*",
        "^sphere",
        "-sphere",
        "name:sphere",
        "{name}: sphere",
        "NEAR(sphere, 3)",
        "sphere AND",
        "NOT sphere",
        "sphere OR OR",
        "((sphere",
        "sphere'; DROP TABLE entry; --",
        "sphere %s%n",
        "sphere\\",
        "sphere\n\t\x1b[2J",
        "球 sphere 🙂",
        "sphère",
        "sphere " * 2000,
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_syntax_is_plain_text(client, text):
    assert any("sphere" in hit["id"].lower() for hit in query(client, text)["entries"])


@pytest.mark.parametrize(
    "text",
    ['"', "*", "%", "_", "...", "[", "球", "zqxjkvw", "\x01" * 299, "q" * 16384],
    ids=lambda text: ascii(text[:8]),
)
def test_nothing_matches(client, text):
    data = query(client, text)
    assert (data["entries"], data["summary"]["count"]) == ([], 0)
    assert data["summary"]["hint"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "query"),
        ({"query": " "}, "query"),
        ({"query": ["sphere"]}, "query"),
        ({"query": "q" * 16385}, "16384"),
        ({"query": "sphere", "limit": 0}, "limit"),
        ({"query": "sphere", "limit": 21}, "limit"),
        ({"query": "sphere", "kind": "engine"}, "attribute"),
        ({"query": "sphere", "offset": -1}, "offset"),
        ({"query": "sphere", "offset": 2**31}, "offset"),
    ],
)
def test_bad_arguments(client, arguments, cause):
    error = client.call("yade_query_api", **arguments)["error"]
    assert error["code"] == "invalid_arguments" and cause in error["message"]
    assert hit_ids(client, "FrictMat")[0] == "FrictMat"


def test_near_identical_members_are_one_hit(client):
    found = query(client, "meshUpdateInterval")
    if not has("FlowEngine"):
        assert "built without PFV" in found["summary"]["doubt"]
        return
    hits = found["entries"]
    alike = [hit for hit in hits if hit["name"] == "meshUpdateInterval"]
    assert len(alike) == 1 and len(alike[0]["also_in"]) >= 2
    for owner in alike[0]["also_in"]:
        id = f"{owner}.meshUpdateInterval"
        assert hit_ids(client, id)[0] == id


@pytest.mark.parametrize(
    "kind", ["class", "attribute", "method", "function", "module", "constant"]
)
def test_kind(client, kind):
    hits = query(client, "plot sphere data", kind=kind)["entries"]
    assert {hit["kind"] for hit in hits} == {kind}


def test_offset_continues_the_same_list(client):
    for text in ("friction angle", "flow pressure", "sphere"):
        parts = [hit_ids(client, text, limit=5, offset=n) for n in range(0, 20, 5)]
        assert [id for part in parts for id in part] == hit_ids(client, text, limit=20)


def test_offset_past_the_end(client):
    data = query(client, "hertz", offset=900)
    assert (data["entries"], data["summary"]["count"]) == ([], 0)
    assert "offset" in data["summary"]["hint"]


@pytest.mark.parametrize("word", ["silt", "wheat", "flour", "grinding", "shale"])
def test_a_word_of_the_trade_is_not_a_typo(client, word):
    data = query(client, word)
    assert "read_as" not in data["summary"]
    assert data["entries"][0]["id"] not in ("math.floor", "geom.facetBunker")

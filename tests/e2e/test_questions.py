"""Searching with what people paste, and for what YADE does not have."""

import re

import pytest
from support.api import has, is_reference, lacks, rows
from support.live import Agent
from support.programs import ROOT, SEARCH, SERVER, run

CORPUS = ROOT / "corpus"
FRAMES = (
    "Traceback (most recent call last):\n"
    '  File "/usr/bin/yade", line 343, in runScript\n'
    "    execfile(script,globals())\n"
    '  File "/home/me/clump/triax.py", line 12, in <module>\n'
)


@pytest.fixture(scope="module")
def ask():
    with Agent() as agent:
        yield lambda text, **more: agent.data("yade_query_api", query=text, **more)


def ids(data):
    return [hit["id"] for hit in data["entries"]]


def listed(name, field, separator):
    lines = re.findall(rf"^  {field}: (.*)", (CORPUS / name).read_text(), re.M)
    return [item for line in lines for item in line.split(separator)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", " ", "\\n"])
@pytest.mark.parametrize(
    ("end", "name", "first"),
    [
        (
            "b.state.velocity\nAttributeError: 'State' object has no attribute "
            "'velocity'",
            "State.velocity",
            "State.vel",
        ),
        (
            "FrictMat(density=f(1), youngModulus=2)\n"
            "AttributeError: No such attribute: youngModulus.",
            "FrictMat.youngModulus",
            "ElastMat.young",
        ),
        (
            "f()\n\x1b[0;31mNameError\x1b[0m: name \u2018Dem3DofGeom\u2019 "
            "is not defined",
            "Dem3DofGeom",
            "ScGeom",
        ),
    ],
)
def test_a_traceback_is_read_as_a_name(ask, newline, end, name, first):
    data = ask((FRAMES + end).replace("\n", newline))
    assert (data["summary"]["read_as"], ids(data)[0]) == (name, first)


def test_frames_and_signatures_of_an_unknown_message_do_not_count(ask):
    bare = ids(ask("capillary pressure too high"))
    assert (
        ids(ask(FRAMES + "    x\nValueError: capillary pressure too high"))[0]
        == bare[0]
    )
    logged = "<ERROR> Foo:12 void yade::Foo::clump(int): capillary pressure too high"
    assert ids(ask(logged))[0] == bare[0]


def test_a_script_under_a_question_does_not_drown_it(ask):
    script = "\n".join(
        f"O.engines += [{name}()]"
        for name in ("ForceResetter", "NewtonIntegrator", "PyRunner", "VTKRecorder")
    )
    question = "how do I get the coordination number"
    assert ids(ask(f"{question}\n{script}")) == ids(ask(question))


def test_each_pattern_reaches_its_own_record(ask):
    """An earlier, more general pattern would hide it."""
    text = (CORPUS / "messages.txt").read_text()
    for record in re.findall(r"^[^\s#].*\n((?:  .*\n)+)", text, re.M):
        cure = re.search(r"cure: (.*)", record)
        for pattern in re.findall(r"says: (.*)", record):
            summary = ask(pattern.replace("{}", "Abc").replace("*", "x"))["summary"]
            if cure:
                assert summary["cure"] == cure[1].replace("$1", "Abc"), pattern
            else:
                assert "Abc" in summary["read_as"] and "cure" not in summary, pattern


@pytest.mark.parametrize(
    ("script", "first"),
    [
        ("O.cell.hSize = Matrix3.Identity", "Omega.periodic"),
        (
            "O.bodies.append([sphere((0, 0, z), 1) for z in (0, 1)])\n"
            "O.engines[2].lawDispatcher.functors = []\n"
            "O.run(1, True)",
            "Law2_ScGeom_FrictPhys_CundallStrack",
        ),
    ],
    ids=["exception", "abort"],
)
def test_a_failed_task_and_a_search_say_the_same(ask, tmp_path, script, first):
    with Agent(home=tmp_path, cwd=tmp_path) as agent:
        agent.data("yade_session", action="start")
        try:
            status = agent.finish(agent.submit(tmp_path / "a.py", script))
        finally:
            agent.call("yade_session", action="stop")
    details = status["error_details"]
    data = ask(details.get("traceback") or details["last_words"])
    assert ids(data)[0] == first
    for field in ("cause", "cure"):
        assert details[field] == data["summary"][field]


def test_a_doubt_names_the_unknown_words_and_comes_first(ask):
    doubt = ask("gear with an involute profile")["summary"]["doubt"]
    assert '"involute"' in doubt and "profile" not in doubt
    printed = run(SEARCH, "gear with an involute profile").stdout
    assert " ".join(printed.split()).startswith(f"Doubt: {doubt}")


@pytest.mark.parametrize(
    "text", ["删除墙体", "как удалить стену", "supprimer le mur dans une boîte"]
)
def test_another_language_is_asked_for_english(ask, text):
    assert "ask in English" in ask(text)["summary"]["doubt"]


@pytest.mark.parametrize(
    "text", ["Lourenço mortar law", "stress σ and strain ε", "frictoin angle"]
)
def test_accents_symbols_and_typos_raise_no_doubt(ask, text):
    assert "doubt" not in ask(text)["summary"]


def test_each_absent_topic_is_absent(ask):
    topics = listed("absent.txt", "words", "; ")
    assert len(topics) > 150
    assert [t for t in topics if "doubt" not in ask(f"sphere {t}")["summary"]] == []


def test_each_former_name_leads_to_its_successor(ask):
    pairs = re.findall(
        r"^(\S+)\n  was: (.*)", (CORPUS / "former.txt").read_text(), re.M
    )
    wanted = {old: new for new, olds in pairs for old in olds.split(", ")}
    if not is_reference():
        wanted = {
            old: new for old, new in wanted.items() if has(new) and not lacks(old)
        }
    assert len(wanted) > 100
    assert {old: ids(ask(old))[0] for old in wanted} == wanted


def test_the_checker_gives_the_same_successor(tmp_path):
    (tmp_path / "old.py").write_text(
        "a = Ig2_Sphere_Sphere_Dem3DofGeom()\n"
        "b = Law2_Dem3DofGeom_FrictPhys_CundallStrack()\n"
        "c = TranslationEngine(subscribedBodies=[0])\n"
    )
    said = " ".join(run(SERVER, "check", tmp_path / "old.py").stdout.split())
    assert "Write Ig2_Sphere_Sphere_ScGeom." in said
    assert "Write Law2_ScGeom_FrictPhys_CundallStrack." in said
    assert "Write ids " in said


def test_a_section_can_be_the_first_hit_unless_the_scope_is_api(ask):
    assert ids(ask("how do I cite YADE"))[0] == "manual/citing"
    assert not any("/" in id for id in ids(ask("how do I cite YADE", scope="api")))


@pytest.mark.parametrize(
    "text", ["test", "triaxial test", "starting yade", "look inside", "sediment"]
)
def test_related_has_no_twins_and_no_galleries(ask, text):
    names = [hit["name"] for hit in ask(text)["related"]]
    assert len(set(names)) == len(names) == 5 and "Test" not in names


def test_the_manual_has_no_tex():
    """These three show code that has backslashes."""
    sections = rows("SELECT id, doc FROM entry WHERE kind = 8")
    assert {s["id"] for s in sections if re.search(r"\\[a-zA-Z]{3}", s["doc"])} == {
        "manual/user#controlling-text-labels",
        "manual/prog#yade-class-base-doc-macro-family",
        "manual/prog#renaming-class",
    }

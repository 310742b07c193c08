"""mathematica-mcp on a real kernel: Mathics3, or that of `make check-wolfram`."""

import base64
import csv
import json
import os
import struct
import time
from xml.etree import ElementTree

import pytest
from support.mcp import Client
from support.programs import BUILD, ROOT
from support.sdks import drive, envelope

OWN = os.environ.get("WOLFRAM_TEST_KERNEL")
KERNEL = OWN or ROOT / "build/venv/mathics/bin/mathics"
COMMAND = [BUILD / "bin/mathematica-mcp", "--kernel", KERNEL]
EVALUATE, EXPORT = "mathematica_evaluate", "mathematica_export"
PLOT = "Plot[Sin[t], {t, 0, 6}]"
# Wolfram's licence is found through the user's HOME.
LICENCE = {"HOME": os.environ["HOME"]} if OWN else {}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("home"))
    env = {**os.environ, "HOME": home, "TMPDIR": home, **LICENCE}
    with Client(COMMAND, env=env, timeout=120) as client:
        assert client.call(EVALUATE, code="kept = 17")["result"] == 17
        yield client


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("2^70", str(2**70)),
        ("1.5*^-20", 1.5e-20),
        ('u = "é α"\nu <> "😀\\n\\""', 'é α😀\n"'),
        ("Return[3]", 3),
        ("(* nothing *)", "Null"),
    ],
)
def test_values(server, code, result):
    assert server.call(EVALUATE, code=code)["result"] == result


def test_percent_is_the_last_result(server):
    results = [
        server.call(EVALUATE, code=code)["result"] for code in ("3", "% + 1", "2 %")
    ]
    assert results == [3, 4, 8]


def test_output_is_apart_from_messages(server):
    reply = server.call(EVALUATE, code='Print["é\\ninterrupt> ", 1]; 1/0')
    assert reply["output"] == "é\ninterrupt> 1"
    assert reply["messages_inputform"] == "{Power::infy}"


@pytest.mark.parametrize(
    ("code", "seconds", "error"),
    [
        ("f[1", 60, "evaluation_failed"),
        ("Abort[]", 60, "aborted"),
        ("While[True]", -1, "timeout"),
    ],
)
def test_failures_keep_the_state(server, code, seconds, error):
    assert server.call(EVALUATE, code=code, timeout_seconds=seconds)["error"] == error
    assert server.call(EVALUATE, code="kept")["result"] == 17


@pytest.mark.parametrize("cancel", [False, True])
def test_interrupt_keeps_the_state(server, tmp_path, cancel):
    flag = tmp_path / "running"
    id = server.start_call(EVALUATE, code=f'Put[1, "{flag}"]; While[True]')
    deadline = time.monotonic() + 30
    while not (flag.exists() and flag.stat().st_size):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    if cancel:
        server.cancel(id)
    else:
        reply = server.call("mathematica_kernel_status", action="interrupt")
        assert not reply["restarted"]
        assert server.result(id)["error"] == "interrupted"
    assert server.call(EVALUATE, code="kept")["result"] == 17


def test_information(server):
    reply = server.call("mathematica_information", symbols=["Sin", "kept", "nope"])
    for word in "Listable", "sine", "kept = 17", "Global`", "UnknownSymbol":
        assert word in reply["result"]
    assert "messages" not in reply


def export(server, directory, format, code, **options):
    path = directory / "new" / f"é.{format}"
    reply = server.call(
        EXPORT, code=code, format=format, file_path=str(path), **options
    )
    assert reply["ok"], reply
    assert reply["bytes"] == path.stat().st_size
    return path.read_bytes()


def test_pictures(server, tmp_path):
    png = export(server, tmp_path, "png", PLOT, width=320, height=200)
    assert struct.unpack(">II", png[16:24]) == (320, 200)
    svg = ElementTree.fromstring(export(server, tmp_path, "svg", PLOT, width=500))
    assert svg.get("width").startswith("500")
    pdf = export(server, tmp_path, "pdf", PLOT)
    assert pdf.startswith(b"%PDF") and b"%%EOF" in pdf[-10:]


def test_grey_image(server, tmp_path):
    png = export(server, tmp_path, "png", "Image[{{0, 1}, {1, 0}}]", width=40)
    assert struct.unpack(">II", png[16:24]) == (40, 40)


def test_texts(server, tmp_path):
    table = export(server, tmp_path, "csv", '{{1, "a,\\"b"}, {2.5, "é"}}').decode()
    assert list(csv.reader(table.splitlines())) == [["1", 'a,"b'], ["2.5", "é"]]
    table = export(server, tmp_path, "csv", '{{-1, "=A1"}}').decode()
    assert table.split() == ['-1,"=A1"' if OWN else '-1,"\'=A1"']
    value = export(server, tmp_path, "json", '<|"k" -> {1, 0.5, "é", True, {}}|>')
    assert json.loads(value) == {"k": [1, 0.5, "é", True, []]}
    assert export(server, tmp_path, "txt", '"é\\nb"').decode() == "é\nb"
    assert rb"\frac{y^2}{2}" in export(server, tmp_path, "tex", "y^2/2")


def test_empty_lists(server, tmp_path):
    assert json.loads(export(server, tmp_path, "json", "{}")) == []
    assert json.loads(export(server, tmp_path, "json", "{{}, {1}}")) == [[], [1]]
    assert server.call(EVALUATE, code="{}")["result"] == "{}"


def test_failed_export_leaves_the_file(server, tmp_path):
    path = tmp_path / "old.svg"
    path.write_text("old")
    for code in ["$Failed"] if OWN else ["$Failed", "Graphics3D[Sphere[]]"]:
        assert not server.call(EXPORT, code=code, format="svg", file_path=str(path))[
            "ok"
        ]
        assert path.read_text() == "old"


def test_restart_forgets_the_state(server):
    assert server.call("mathematica_kernel_status", action="restart")["restarted"]
    assert server.call(EVALUATE, code="kept")["result"] == "kept"
    assert server.call(EVALUATE, code="kept = 17")["result"] == 17


def test_official_client(tmp_path, monkeypatch):
    for name, value in LICENCE.items():
        monkeypatch.setenv(name, value)
    calls = [(EVALUATE, {"code": c}) for c in ("a = 17", "a + 1", "Integrate[2 x, x]")]
    path = tmp_path / "plot.png"
    calls.append((EXPORT, {"code": PLOT, "format": "png", "file_path": str(path)}))
    *values, plot = drive("python", "modern", COMMAND, calls)["results"]
    assert [envelope(value)["result"] for value in values] == [17, 18, "x^2"]
    assert base64.b64decode(plot["content"][1]["data"]) == path.read_bytes()

"""Scripts as people write them: for a screen, in parts, or in Python 2."""

import csv
import json
from pathlib import Path

import pytest
from support.live import TWO_BODIES, Agent
from support.programs import SERVER, run

FOR_A_SCREEN = (
    "from yade import qt\n"
    "view = qt.View(); view.sceneRadius *= 2; qt.Controller()\n"
    + TWO_BODIES
    + "\nO.engines += [qt.SnapshotEngine(fileBase='a', iterPeriod=5, label='film')]\n"
    "O.run(3000)\n"
    "input('Done? ')\n"
    "result = O.iter\n"
    "makeVideo(film.snapshots, 'a.avi')\n"
    "answer = input('Press Enter to leave')\n"
)
WITH_A_FALLBACK = (
    "try:\n from yade import qt\n qt.View()\nexcept ImportError:\n result = 'no qt'\n"
)
LEAVING = (
    "import sys\n"
    + TWO_BODIES
    + "\nO.engines += [PyRunner(command='print(77); sys.exit(0)', iterPeriod=5)]\n"
    "O.run(100, True)\n"
)
PYTHON_2 = (
    "# print 'not this one'\n"
    "print 'a'\n"
    "for i in xrange(3): print i\n"
    "text = '''\nprint 'nor this'\n'''\n"
    "try: print('b', 1.007e-05)\n"
    "except ValueError, e: pass\n"
)
PLACES = ("Python 2", "print x on lines 2, 3;", "e on line 8", "xrange on line 3")


@pytest.fixture(scope="module")
def finish(tmp_path_factory):
    directory = tmp_path_factory.mktemp("real")
    with Agent(cwd=directory) as agent:
        yield lambda text: agent.finish(agent.submit(directory / "a.py", text))


def check(path, *options):
    return json.loads(run(SERVER, "check", "--json", *options, path).stdout)["data"]


def test_a_task_runs_without_its_windows_and_says_so(finish):
    status = finish(FOR_A_SCREEN)
    assert (status["task_status"], status["result"]) == ("completed", 3000)
    for words in "qt.View()", "qt.Controller()", "Snapshot", "Enter", "yade_view":
        assert words in status["note"]
    assert finish(WITH_A_FALLBACK)["result"] == "no qt"
    assert "no keyboard" in finish("size = input('Size? ')")["error"]


def test_a_task_that_only_builds_a_scene_says_so(finish):
    assert "No step ran" in finish(TWO_BODIES)["note"]
    rewound = TWO_BODIES + "\nO.saveTmp(); O.run(5, True); O.loadTmp()"
    assert "No step ran" not in finish(rewound).get("note", "")


def test_an_exit_in_a_pyrunner_leaves_a_clean_log(finish):
    status = finish(LEAVING)
    assert (status["task_status"], status["output"].strip()) == ("completed", "77")


def test_rows_share_the_stand_ins(tmp_path):
    (tmp_path / "a.py").write_text(
        "readParamsFromTable(n=0); from yade.params import table\n"
        "exec(open(f'{table.n}.txt').read())\n"
        "# bodies.append SnapshotEngine\n"
    )
    for number, text in enumerate([FOR_A_SCREEN, TWO_BODIES, LEAVING]):
        (tmp_path / f"{number}.txt").write_text(text)
    (tmp_path / "t.txt").write_text("n\n0\n1\n2\n")
    done = run(SERVER, "sweep", "a.py", "t.txt", cwd=tmp_path)
    assert done.returncode == 0, done
    (table,) = tmp_path.rglob("results.csv")
    rows = list(csv.DictReader(table.open(encoding="utf-8-sig")))
    assert rows[0]["result"] == "3000" and "qt.View()" in rows[0]["note"]
    assert "No step ran" in rows[1]["note"]
    assert Path(rows[2]["log"]).read_text().splitlines()[-1] == "77"


def test_python_2_is_named_with_every_place(finish, tmp_path):
    (tmp_path / "a.py").write_text(PYTHON_2)
    (found,) = check(tmp_path / "a.py")["findings"]
    for text in found["message"], finish(PYTHON_2)["error"]:
        assert all(words in text for words in PLACES), text
    assert "range for xrange" in finish("xrange(3)")["error"]
    told = run(SERVER, "sweep", "a.py", "x=1", cwd=tmp_path).stderr
    assert all(words in told for words in PLACES), told


def test_files_that_share_names(tmp_path):
    (tmp_path / "main.py").write_text(
        "def Report(): pass\nexecfile('part.py')\nBuild(size)\nO.run(1, True)\n"
    )
    (tmp_path / "part.py").write_text(
        "Report()\nsize = 1\ndef Build(r): O.bodies.append(sphere((0, 0, 0), r))\n"
    )
    assert check(tmp_path / "main.py", "--no-run")["findings"] == []
    assert check(tmp_path / "part.py")["findings"] == []


def test_a_script_that_raises_lacks_nothing(tmp_path):
    (tmp_path / "a.py").write_text("raise ValueError('TO DO')")
    (found,) = check(tmp_path / "a.py")["findings"]
    assert "raises this itself" in found["fix"]

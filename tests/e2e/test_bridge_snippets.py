"""Snippets in a real YADE: values, output, timeouts and guards."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.running import SCENE, execute, runner, until


@pytest.fixture
def yade(shared_yade):
    shared_yade.value("O.reset()")
    return shared_yade


@pytest.mark.parametrize(
    "code, value",
    [
        ("x = 2\nx + 1", 3),
        ("result = 7\nprint(1)", 7),
        ("result = 7\n0", 0),
        ("pass", None),
        (
            "[float(x) for x in ('nan', 'inf', '-inf')]",
            ["NaN", "Infinity", "-Infinity"],
        ),
        ("Vector3(1, 2, float('nan'))", [1, 2, "NaN"]),
        ("Matrix3(1, 2, 3, 4, 5, 6, 7, 8, 9)", [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        ("Quaternion.Identity", [0, 0, 0, 1]),
        ("AlignedBox3((0, 0, 0), (1, 2, 3))", [[0, 0, 0], [1, 2, 3]]),
        ("import numpy; numpy.eye(2), numpy.int8(3)", [[[1, 0], [0, 1]], 3]),
        ("import numpy; numpy.matrix([1, 2]), numpy.bool_(1)", [[[1, 2]], True]),
        ("import mpmath; mpmath.mpf(0.5)", 0.5),
        ("{1: {3, 2}, (1, 2): b'x'}", {"1": [2, 3], "(1, 2)": "b'x'"}),
        ("a = [1]; a.append(a); a", [1, "<cycle>"]),
        ("'\\ud800'", "\\ud800"),
        ("10**400", str(10**400)),
        (
            "class Odd:\n def __repr__(self): raise ValueError('no')\nOdd()",
            "<Odd: repr raised ValueError: no>",
        ),
    ],
)
def test_value(yade, code, value):
    assert yade.value(code) == value


def test_result_counts_only_for_the_snippet_that_set_it(yade):
    assert yade.value("result = 7") == 7
    assert yade.value("result = 7") == 7
    assert yade.value("def f():\n global result\n result = 7\nf()") == 7
    assert yade.value("result = 7; print(result); quit()") == 7
    assert yade.value("if not O: result = 1") is None
    assert yade.value("y = result") is None
    assert yade.value("if y == 0: result = 1") is None


@pytest.mark.parametrize(
    "code", ["range(10**12)", "'x' * 10**7", "[[0] * 999] * 10**5"]
)
def test_huge_value_is_cut(yade, code):
    data = execute(yade, code)["data"]
    assert "cut short" in data["note"]
    assert "in all)" in str(data["result"])
    assert len(str(data)) < 500_000


def test_output_of_every_kind_in_order(yade):
    code = """
import ctypes, os, sys
print('a'); print('b', file=sys.stderr); sys.stdout.buffer.write(b'c\\n')
os.system('echo d'); ctypes.CDLL(None).puts(b'e')
"""
    data = execute(yade, code)["data"]
    assert data["output"] == "a\nb\nc\nd\ne\n"
    assert "output_file" not in data


def test_long_output_is_kept_whole(yade):
    data = execute(yade, "print('first'); print('x' * 10**6); print('last')")["data"]
    assert data["output"].startswith("first") and data["output"].endswith("last\n")
    assert len(data["output"]) < 270_000
    file = Path(data["output_file"]).stat()
    assert (file.st_size, file.st_mode & 0o77) == (10**6 + 12, 0)


def test_traceback_has_only_the_users_lines(yade):
    yade.value("def half(x):\n    return x / 0")
    reply = execute(yade, "print('before')\nhalf(1)")
    assert reply["data"]["output"] == "before\n"
    assert reply["error"]["code"] == "execution_error"
    assert reply["error"]["details"]["exception_type"] == "ZeroDivisionError"
    assert "return x / 0" in reply["error"]["message"]
    assert "yade_mcp_bridge" not in reply["error"]["message"]


STUBBORN = """
while True:
    try:
        while True:
            try:
                while True: pass
            except BaseException as error: kept.append(error)
    except: pass
"""


@pytest.mark.parametrize(
    "code, error, method",
    [
        ("while True: pass", "terminated", "async_exc"),
        ("kept = []" + STUBBORN, "terminated", "async_exc"),
        ("O.run(10**9, True)", "interrupted", "cycle_interrupt"),
        (
            runner("sum(range(9999))", 1) + "while 1: O.step()",
            "terminated",
            "async_exc",
        ),
    ],
)
def test_timeout(yade, code, error, method):
    reply = execute(yade, SCENE + "print('so far')\n" + code, 400)
    assert (reply["error"]["code"], reply["error"]["details"]["method"]) == (
        error,
        method,
    )
    assert reply["data"]["output"] == "so far\n"
    state = "O.running, O.subStep, O.stopAtIter > 0, len(O.bodies)"
    assert yade.value(state) == [False, -1, False, 2]


def test_stuck_snippet_is_left_behind(yade):
    yade.value("import os; r, w = os.pipe(); went_on = False")
    reply = execute(yade, "os.read(r, 1); went_on = True", 200)
    assert reply["error"]["details"]["method"] == "stuck_in_c"
    assert "blocking call" in execute(yade, "os.write(w, b'!')")["data"]["note"]
    until(lambda: "note" not in execute(yade, "1")["data"])
    assert yade.value("went_on") is False


def test_expired_snippet_never_runs(yade, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(yade.value, f"open({str(fifo)!r}).read()")
        with open(fifo, "w"):
            reply = execute(yade, "too_late = 1", 100)
        first.result()
    assert reply["error"]["details"]["method"] == "not_started"
    assert yade.value("'too_late' in globals()") is False


def test_run_started_by_a_snippet_goes_on(yade):
    yade.value(SCENE + "O.run()")
    seen = yade.value("O.iter")
    until(lambda: yade.value("O.iter") > seen)
    assert yade.value("a = O.iter; O.run(50, True); O.iter - a, O.running") == [50, 0]


def test_step_shows_pyrunners_the_users_names_only(yade):
    yade.value(SCENE + runner("ticks.append(1)", 1) + "ticks = []; names = None")
    code = "names = set(globals()); O.step(); O.step(); O.saveTmp(); O.loadTmp()\n"
    new = yade.value(code + "set(globals()) - names")
    assert not {"self", "caller", "hold", "call"} & set(new)
    assert yade.value("ticks")


@pytest.mark.parametrize(
    "code, error",
    [
        ("import sys; sys.exit()", None),
        ("quit()", None),
        ("O.exitNoBacktrace()", None),
        ("exit(3)", "SystemExit: 3"),
        ("input()", "no keyboard"),
        # Python fails to print this one.
        ("raise SyntaxError('odd', ('a.py', 1, 'column', 'text'))", "SyntaxError: odd"),
        (runner("O.reset()") + "O.run(99, True)", "in a PyRunner would"),
        (runner("O.reset()", 1) + "O.step(); O.step()", "in a PyRunner would"),
        (runner("O.wait()") + "O.run(99, True)", "cannot wait"),
        (runner("input()") + "O.run(99, True)", "no keyboard"),
        (runner("quit(2)") + "O.run(99, True)", "sys.exit(2)"),
        (runner("quit(2)", 1) + "O.step(); O.step()", "sys.exit(2)"),
        (
            runner("1", 1) + "O.saveTmp()\nfor _ in range(30): O.run(); O.loadTmp()",
            None,
        ),
    ],
)
def test_nothing_ends_or_hangs_the_bridge(yade, code, error):
    reply = execute(yade, SCENE + code)
    assert error in reply["error"]["message"] if error else reply["ok"], reply
    assert yade.value("import sys; sys.stdin.closed") is False


def test_a_failed_snippet_frees_its_file_at_once(shared_yade):
    count = "import gc, os; gc.disable(); len(os.listdir('/proc/self/fd'))"
    before = shared_yade.value(count)
    for _ in range(20):
        assert not execute(shared_yade, "1 / 0")["ok"]
    after = shared_yade.value(count)
    shared_yade.value("gc.enable()")
    assert after - before < 10

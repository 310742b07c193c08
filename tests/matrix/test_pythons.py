"""The bridge on the oldest and the newest Python, which come from conda-forge.

No YADE is built for them here, so a mock takes its place.
"""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support import conda
from support.api import entries
from support.programs import BUILD, INDEXER, ROOT, run
from support.yade import BRIDGE, environment

# These need YADE's physics, its threads, or its classes.
LEFT_OUT = [
    "pyrunner",
    "Vector3",
    "Matrix3",
    "Quaternion",
    "AlignedBox3",
    "mpmath",
    "see_boundaries",
    "run_from_before",
    "Triaxial",
    "a_run_that_dies",
    "code12",
    "exit_during",
    "engines_pause",
    "a_listing",
    "arrives_while",
]
FACTS = """
import json, sys
from yade_mcp_bridge.source.source_facts import facts
for path in sys.argv[1:]:
    found = facts(open(path, "rb").read())
    print(json.dumps([path, found.get("nodes")]))
"""


@pytest.fixture(scope="module", params=["3.8", "3.14"])
def python(request):
    version = request.param
    return conda.programs(f"python{version}", f"python={version}", "numpy") / "python"


def test_every_module_compiles_without_a_warning(python):
    code = "from pathlib import Path; import sys\n"
    code += "for p in sys.argv[1:]: compile(Path(p).read_bytes(), p, 'exec')"
    files = [*BRIDGE.rglob("*.py"), ROOT / "common/wrapper.py"]
    done = run(python, "-Werror", "-c", code, *files)
    assert (done.returncode, done.stderr) == (0, "")


def test_scripts_are_read_as_by_the_systems_python(python):
    scripts = sorted(Path("/usr/share/doc/yade/examples").rglob("*.py"))
    ours, theirs = (
        run(
            one, "-Wignore", "-c", FACTS, *scripts, env=environment(), timeout=600
        ).stdout.splitlines()
        for one in (sys.executable, python)
    )
    assert len(ours) == len(theirs) == len(scripts) > 100
    assert [a.split(",")[0] for a, b in zip(ours, theirs) if a != b] == []


def test_the_indexer_reads_through_it(python, tmp_path):
    package = shutil.copytree(ROOT / "tests/fixtures/mock_yade/yade", tmp_path / "yade")
    (package / "geom.py").write_text("def shift(a, by=(1, 2), *rest, **more): pass\n")
    launcher = tmp_path / "start"
    launcher.write_text(f"#!{python}\nsys.path.insert(1,'{tmp_path}')\n")
    launcher.chmod(0o755)
    done = run(INDEXER, "--yade", launcher, "--output", tmp_path / "api.db")
    assert done.returncode == 0, done.stderr
    found = {e["id"]: e["signature"] for e in entries(tmp_path / "api.db").values()}
    assert found["geom.shift"] == "shift(a, by=(1, 2), *rest, **more)"


def test_the_bridges_own_tests(python, tmp_path):
    mock = shutil.copytree(ROOT / "tests/fixtures/mock_yade", tmp_path / "mock")
    launcher = mock / "start"
    launcher.write_text(f"#!{python}\n{(mock / 'launcher').read_text()}")
    launcher.chmod(0o755)
    (tmp_path / "yade").symlink_to(launcher)
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    files = [
        f"tests/e2e/test_bridge_{n}.py"
        for n in ["http", "history", "snippets", "tasks"]
    ]
    done = run(
        *(sys.executable, "-m", "pytest", "-q", "--tb=short", "--maxfail=3", *files),
        *("-k", f"not ({' or '.join(LEFT_OUT)})"),
        cwd=ROOT,
        env={**env, "YADE_MCP_BUILD": str(BUILD)},
        timeout=1800,
    )
    assert done.returncode == 0, done.stdout

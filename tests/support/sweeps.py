"""What the tests of both back ends of a sweep share."""

import pytest

from support.api import meta
from support.programs import ROOT

SCRIPT = ROOT / "tests/scenarios/sweep_restitution.py"
TABLE = SCRIPT.with_suffix(".table")
REBOUNDS_TOO_HIGH = meta()["yade_version"] < "2022"
RESTITUTIONS = pytest.approx(
    [0.549288, 0.717419, 0.901701, 0.715822]
    if REBOUNDS_TOO_HIGH
    else [0.499978, 0.699761, 0.899920, 0.699748],
    abs=1e-6,
)
PRELUDE = "readParamsFromTable(x=0)\nfrom yade.params import table\nx = table.x\n"


def sweep(agent, script, text=None, **arguments):
    if text is not None:
        script.write_text(PRELUDE + text)
    arguments = {"script_path": str(script), "description": "test", **arguments}
    return agent.data("yade_sweep", **arguments)["task_id"]


def column(status, key):
    return [row.get(key) for row in status["rows"]]


def gated(directory):
    """A script whose rows above 1 go on only once the file `gate` is there."""
    gate = str(directory / "gate")
    return (
        "import os, time\nprint('waiting', flush=True)\n"
        f"while x > 1 and not os.path.exists({gate!r}): time.sleep(0.02)\nresult = x\n"
    )

"""Programs that Debian 12 lacks, from conda-forge, kept beside the matrix's roots."""

import os
from pathlib import Path

from support.programs import run


def programs(name, *packages):
    """The directory of the packages' programs."""
    prefix = Path(os.environ["MATRIX_ROOTS"], name)
    if not prefix.exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", prefix]
        done = run(*create, *packages, timeout=900)
        assert done.returncode == 0, done.stderr
    return prefix / "bin"

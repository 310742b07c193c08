"""Tells whether a C++ engine has paused the run in its last step.

YADE has one flag for all pauses, so an engine's is lost when we stop the run in the
same step. These are the engines that would not pause again, or only a step later.
"""

from __future__ import annotations

import os
from typing import Any

_LIMBO = 5  # of TriaxialCompressionEngine.currentState
# A shear box saves the scene as it pauses, and shows it in no other way.
_LAST_SAVES = {"KinemCNLEngine": "endShear", "KinemCNSEngine": "finCis"}


def _has_retired(engine: Any) -> bool:
    if type(engine).__name__ != "Peri3dController":
        return False
    strain = max(abs(engine.strain[i]) for i in range(6))
    is_done = engine.progress >= 1 or strain > engine.maxStrain
    return bool(engine.dead and is_done and not engine.doneHook)


def _paused_in(step: int, engine: Any) -> bool:
    kind = type(engine).__name__
    if kind == "TriaxialCompressionEngine":
        return bool(engine.autoStopSimulation and engine.currentState == _LIMBO)
    return (
        kind in _LAST_SAVES
        and engine.gamma > engine.gammalim
        and os.path.exists(f"{engine.Key}{_LAST_SAVES[kind]}{step}.xml")
    )


class Pausers:
    """Make it while the scene stands, just before a run."""

    def __init__(self, omega: Any) -> None:
        self._omega = omega
        self._first = omega.iter
        self._retired = sum(map(_has_retired, omega.engines))

    def have_paused(self) -> bool:
        step, engines = self._omega.iter - 1, self._omega.engines
        return step >= self._first and (
            sum(map(_has_retired, engines)) > self._retired
            or any(_paused_in(step, one) and not one.dead for one in engines)
        )

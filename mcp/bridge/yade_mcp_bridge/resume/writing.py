"""Writes the scene and the variables as one checkpoint."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from typing import Any, Callable, NamedTuple

from ..base import files
from ..base.replies import Refusal
from ..engine import saving
from ..record.checkpoints import Checkpoint, Checkpoints
from . import state

_NAMED = 12  # of the variables that are not kept


class Order(NamedTuple):
    fields: dict[str, Any]  # of the record
    dump: Callable[[], tuple[dict[str, Any], bytes]]  # for the child
    is_still: Callable[[], bool]  # whether nothing has moved since it was made


def _yade_version() -> str:
    return str(getattr(sys.modules.get("yade.config"), "version", ""))


def _without_variables(cause: str) -> dict[str, Any]:
    why_not = f"saving its variables ended with {cause[:200]}"
    return {"not_kept": ["any variable"], "why_not": why_not}


def write(
    store: Checkpoints,
    omega: Any,
    order: Order,
    release: Callable[[], object] = bool,
    earlier: Checkpoint | None = None,
) -> Checkpoint | None:
    """Needs the scene at rest until it calls `release`. Raises OSError.

    It gives `earlier` if nothing differs from that, and None if the script has moved.
    """

    def dump() -> bytes:
        try:
            fields, data = order.dump()
        except Exception as error:
            fields, data = _without_variables(repr(error)), b""
        return files.to_json(fields) + b"\n" + data

    fields = {
        "health": None,
        **order.fields,
        "iteration": omega.iter,
        "sim_time": omega.time,
        "bodies": len(omega.bodies),
        "yade_version": _yade_version(),
    }
    with saving.snapshot(omega, dump) as (blocks, rest):
        if not order.is_still():
            return None
        release()
        with store.draft() as draft:
            fields["digest"] = draft.write_scene(blocks)
            head, _, data = rest().partition(b"\n")
            fields.update(json.loads(head) if head else _without_variables("a crash"))
            if data:
                files.write(draft.paths.state, data)
                fields["state_digest"] = hashlib.sha256(data).hexdigest()
            same = ("digest", "state_digest", "run")
            if earlier and all(earlier.record.get(k) == fields.get(k) for k in same):  # noqa: SIM102
                if os.path.exists(earlier.paths.scene):
                    return earlier
            return draft.commit(**fields)


def losses(checkpoint: Checkpoint) -> list[str]:
    """A sentence, if some variables are missing from it."""
    lost = checkpoint.record.get("not_kept") or []
    names = ", ".join(lost[:_NAMED]) + " and more" * (len(lost) > _NAMED)
    return [f"The checkpoint could not keep {names}."] if lost else []


def files_of(checkpoint: Checkpoint) -> tuple[str, str | None]:
    """The scene and the variables, if this YADE can load them. Raises Refusal."""
    record, paths = checkpoint.record, checkpoint.paths
    action = "Start a session of that version, with --yade LAUNCHER."
    if record.get("yade_version") != _yade_version():
        raise Refusal(
            "other_yade_version",
            f"YADE {record.get('yade_version')} saved that checkpoint, and this is "
            f"{_yade_version()}, which may misread it. Nothing was changed.",
            action,
        )
    if record.get("python", state.PYTHON) != state.PYTHON:
        message = (
            "A YADE with another Python saved that checkpoint. Nothing was changed."
        )
        raise Refusal("other_yade_version", message, action)
    return paths.scene, paths.state if record.get("state_digest") else None

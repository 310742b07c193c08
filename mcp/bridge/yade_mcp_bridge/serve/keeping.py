"""The commands that save the scene, restore it, or note where it stands."""

from __future__ import annotations

from typing import Any

from ..base.replies import Refusal, Reply, success
from ..record.checkpoints import Checkpoint
from ..resume import writing
from ..run import keeper
from ..run.runtime import Runtime
from .commands import Request

_RESTORED = "The scene, the variables and the curves were restored."


def _view(checkpoint: Checkpoint) -> dict[str, Any]:
    return {
        **checkpoint.record,
        "files": None,
        "findings": None,
        "scene": checkpoint.paths.scene,
    }


class Keeping:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def save(self, request: Request) -> Reply:
        name, runtime = request.text("name", ""), self._runtime
        checkpoint = runtime.inspect(
            lambda: runtime.keeper.save(name, runtime.watcher.look().get("health")),
            request.deadline(),
            request.client_gone,
        )
        note = " ".join(writing.losses(checkpoint)) or None
        return success({**_view(checkpoint), "note": note})

    def update_journal(self, request: Request) -> Reply:
        runtime = self._runtime
        runtime.inspect(runtime.journal.update, request.deadline(), request.client_gone)
        return success({})

    def restore(self, request: Request) -> Reply:
        runtime, client = self._runtime, request.client()
        checkpoint_id, force = request.text("checkpoint"), request.flag("force")

        def held() -> Reply:
            if runtime.has_tasks():
                raise Refusal(
                    "task_running",
                    "A task is using the scene, so nothing was restored.",
                    "Wait for it to end or interrupt it, and try again.",
                )
            with runtime.changes.acting(client), runtime.as_task():
                restored, kept = runtime.keeper.restore(checkpoint_id, force)
            runtime.journal.add("restore", id=restored.id, path=restored.paths.scene)
            runtime.changes.add(client, what=f"restored checkpoint {restored.id}")
            notes = [_RESTORED, *writing.losses(restored)]
            data = {**_view(restored), "note": " ".join(notes)}
            if kept is not None:
                data["saved_checkpoint"] = kept.id
                data["note"] += " " + keeper.told(kept)
            return success(data)

        return runtime.inspect(held, request.deadline(), request.client_gone)

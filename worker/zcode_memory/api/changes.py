"""What a call wrote, in the contract's shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.app.trail import Trail

if TYPE_CHECKING:
    from zcode_memory.api import results


def change_of(trail: Trail) -> results.Change | None:
    rows: list[results.ChangedMemory] = [{"key": e.key, "name": e.name, "kind": e.kind} for e in trail.written]
    return {"changeId": trail.change, "memories": rows} if rows else None

"""A saved memory, in the contract's shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.memories.save import Saved

if TYPE_CHECKING:
    from zcode_memory.api import results


def saved_result(saved: Saved) -> results.Saved:
    result: results.Saved = {"key": saved.ref.key, "name": saved.ref.name, "version": saved.version}
    if saved.entry.outdated:
        result["outdatedEntry"] = {"entry": saved.entry.outdated, "description": saved.entry.description}
    return result

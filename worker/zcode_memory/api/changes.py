"""Starting a change, and giving what it wrote in the contract's shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api.request import Result, WriteRequest
from zcode_memory.api.scopes import named_scope
from zcode_memory.changes.log import kind_of
from zcode_memory.changes.schema import Record
from zcode_memory.changes.write import Change
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results
    from zcode_memory.memories.save import Saved


def begin(call: Call, given: WriteRequest[Result], conversation: str | None = None) -> tuple[Change, Scope]:
    """Start the user's change to the project that the params name."""
    call.expect_root(given.expected_root)
    return Change(call, conversation=conversation), named_scope(call, given)


def change_of(change: Change) -> results.Change | None:
    memories = changed(change.written)
    return {"changeId": change.id, "memories": memories} if memories else None


def changed(records: list[Record]) -> list[results.ChangedMemory]:
    """List the memories that were written. An index is named only where nothing else was."""
    rows: list[results.ChangedMemory] = []
    for record in [record for record in records if not record.is_index] or records:
        rows.append({"key": record.ref.key, "name": record.ref.name, "kind": kind_of(record)})
        if record.is_move:
            rows[-1]["from"] = {"key": record.old_ref.key, "name": record.old_ref.name}
    return rows


def saved_result(saved: Saved, change: Change) -> results.Saved:
    result: results.Saved = {"key": saved.ref.key, "name": saved.ref.name, "version": saved.version}
    if change.written:
        result["changeId"] = change.id
    if saved.entry.outdated:
        result["outdatedEntry"] = {"entry": saved.entry.outdated, "description": saved.entry.description}
    return result

"""The log, its figures, and undoing a change in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import orjson

from zcode_memory.api import contract, params, rows
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Via
from zcode_memory.format.names import with_suffix
from zcode_memory.store.activity import Event

if TYPE_CHECKING:
    from zcode_memory.api import results


def log(use: UseCases, given: params.LogParams) -> results.LogResult:
    events = use.accounting().log(
        None if given.key is None and given.workspace is None else scope_of(use, given),
        given.limit,
        name=with_suffix(given.name) if given.name else None,
        conversation=[given.conversation] if given.conversation else None,
        change=given.change_ids,
    )
    return {"events": list(map(_event, events))}


def stats(use: UseCases, given: params.StatsParams) -> results.StatsResult:
    context, recalled, side_calls, uses = use.accounting().account(scope_of(use, given))
    return {
        "contextCharacters": context,
        "toolCharacters": len(orjson.dumps(contract.CONTRACT["tools"])),
        "recallCharacters": sum(recalled) // max(1, len(recalled)),
        "conversations": len(recalled),
        "sideCalls": len(side_calls),
        "usage": {
            "inputTokens": sum(event.input_tokens for event in side_calls),
            "outputTokens": sum(event.output_tokens for event in side_calls),
        },
        "memories": [
            {
                "key": file.key,
                "name": file.name,
                "sizeBytes": file.size,
                "recalls": used.recalls if used else 0,
                "lastRecalledMs": used.last_ms if used else None,
            }
            for file, used in uses
        ],
    }


def undo_changes(use: UseCases, given: params.UndoChangesParams) -> results.UndoChangesResult:
    use.occasion(Via.UNDO)
    undone, left_alone = use.reverting().undo(given.change_ids)
    return {"undone": rows.refs(undone), "leftAlone": rows.refs(left_alone)}


def _event(event: Event) -> results.Event:
    row: results.Event = {"atMs": event.at_ms, "key": event.key, "kind": event.kind, "via": event.via}
    if event.name:
        row["name"] = event.name
    else:
        row["usage"] = {"inputTokens": event.input_tokens, "outputTokens": event.output_tokens}
    if event.conversation:
        row["conversation"] = event.conversation
    if event.change:
        row["changeId"], row["undone"] = event.change, event.undone
    if event.characters:
        row["characters"] = event.characters
    return row

"""The log, its figures, and undoing the changes in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import orjson

from zcode_memory.agent.usage import log_of, usage_report
from zcode_memory.api import contract, params, rows
from zcode_memory.api.changes import changed
from zcode_memory.api.scopes import named_scope, named_scope_if_any
from zcode_memory.changes.log import Event, Filter
from zcode_memory.changes.schema import ChangeState
from zcode_memory.changes.undo import undo, undoable
from zcode_memory.enums import ErrorCode, EventKind, Via
from zcode_memory.format.names import with_suffix
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def log(call: Call, given: params.LogParams) -> results.LogResult:
    wanted = Filter(conversations=[given.conversation] if given.conversation else None, changes=given.change_ids)
    name = with_suffix(given.name) if given.name else None
    return {"events": list(map(_event, log_of(call, named_scope_if_any(call, given), given.limit, name, wanted)))}


def stats(call: Call, given: params.StatsParams) -> results.StatsResult:
    context, recalled, side_calls, uses = usage_report(call, named_scope(call, given))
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


def list_changes(call: Call, given: params.ListChangesParams) -> results.ListChangesResult:
    scope = named_scope_if_any(call, given)
    listed: list[results.ListedChange] = []
    for row, file_count, first in undoable(call, [place.key for place in scope.places] if scope else None, given.limit):
        finished = row.state == ChangeState.FINISHED
        listed.append(
            {
                "changeId": row.id,
                "atMs": row.at_ms,
                "via": row.via or Via.USER,
                "finished": finished,
                "fileCount": file_count,
                "memories": changed(first),
            }
        )
        if row.kind:
            listed[-1]["kind"], listed[-1]["sourceRoot"] = row.kind, str(call.settings.home / row.details["source"])
    return {"changes": listed}


def undo_changes(call: Call, given: params.UndoChangesParams) -> results.UndoChangesResult:
    undone = undo(call, given.change_ids, ErrorCode.CHANGE_NOT_FOUND)
    result: results.UndoChangesResult = {
        "undone": rows.refs(undone.reverted),
        "leftAlone": rows.refs(undone.left_alone),
    }
    if undone.moved_back:
        result["movedBack"] = rows.refs(undone.moved_back.values())
    if undone.root:
        result["memoryRoot"] = undone.root
    if undone.errors:
        result["errors"] = undone.errors
    return result


def _event(event: Event) -> results.Event:
    row: results.Event = {"atMs": event.at_ms, "key": event.ref.key, "kind": event.kind, "via": event.via}
    if event.ref.name:
        row["name"] = event.ref.name
    if event.kind == EventKind.ASKED:
        row["usage"] = {"inputTokens": event.input_tokens, "outputTokens": event.output_tokens}
    if event.conversation:
        row["conversation"] = event.conversation
    if event.change:
        row["changeId"], row["undone"] = event.change, event.undone
    if event.characters:
        row["characters"] = event.characters
    if event.moved_from:
        row["from"] = rows.refs([event.moved_from])[0]
    if event.origin:
        row["origin"] = event.origin
    if event.file_count:
        row["fileCount"] = event.file_count
    return row

"""What the bridge asks in every turn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.changes import change_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Via

if TYPE_CHECKING:
    from zcode_memory.api import results


def context(use: UseCases, given: params.ContextParams) -> results.ContextResult:
    scope = use.scope_of(given.workspace)
    linking = use.linking()
    linking.note_remote(scope)
    opening = use.conversation().open(scope.with_global(), linking.same_remote(scope))
    return {"key": scope.saves_to.key, "memoryDir": str(opening.folder), "text": opening.text, "shown": opening.shown}


def prepare_write(use: UseCases, given: params.PrepareWriteParams) -> results.PrepareWriteResult:
    from zcode_memory.agent.file_tools import Replacement  # Deferred: opening a conversation needs no writer.

    replacement = Replacement(given.content or given.new_string or "", given.old_string)
    return {"allowedDir": use.file_tools().prepare(use.locating().scope_of(given.workspace), given.path, replacement)}


def review_write(use: UseCases, given: params.ReviewWriteParams) -> results.ReviewWriteResult:
    use.occasion(Via.AGENT, given.conversation)
    text = use.file_tools().review(use.scope_of(given.workspace), given.path, given.created)
    change = change_of(use.trail)
    return {"text": text, "change": change} if change else {"text": text}

"""The context that opens a conversation. It is apart, so that the worker starts with no more than this needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.agent.opening import opening_context
from zcode_memory.api import params
from zcode_memory.projects.link import ProjectLinks
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def context(call: Call, given: params.ContextParams) -> results.ContextResult:
    scope = scope_of(call, given.workspace)
    links = ProjectLinks(call)
    links.note_remote(scope)
    opening = opening_context(call, scope.with_global(), links.same_remote(scope))
    return {"key": scope.saves_to.key, "memoryDir": str(opening.folder), "text": opening.text, "shown": opening.shown}

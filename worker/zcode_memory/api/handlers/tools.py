"""The agent's tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import contract, params
from zcode_memory.api.changes import change_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Tool, Via
from zcode_memory.memories.save import Draft, Edit

if TYPE_CHECKING:
    from zcode_memory.api import results


def run_tool(use: UseCases, given: params.RunToolParams) -> results.RunToolResult:
    use.occasion(Via.AGENT, given.conversation)
    result = _run(use, given)
    if change := change_of(use.trail):
        result["change"] = change
    return result


def _run(use: UseCases, given: params.RunToolParams) -> results.RunToolResult:
    scope = use.scope_of(given.workspace).with_global()
    match given.tool:
        case Tool.MEMORY_SEARCH:
            search = contract.tool_arguments(given.tool, given.arguments, params.MemorySearchArguments)
            return {"text": use.tools().search(scope, search.query or "", search.limit, search.type)}
        case Tool.MEMORY_SAVE:
            save = contract.tool_arguments(given.tool, given.arguments, params.MemorySaveArguments)
            draft = Draft(save.description, save.type, save.body, save.keywords or None)
            everywhere = save.scope == params.MemorySaveArgumentsScope.global_
            reply = use.tools().save(scope, save.name, draft, save.expected_version, given.read_only, everywhere)
            use.linking().note_remote(scope)
            result: results.RunToolResult = {"text": reply.text}
            if offer := reply.offer:
                ref, version = offer.ref, offer.version
                result["offer"] = {
                    "key": ref.key,
                    "name": ref.name,
                    "version": version,
                    "description": draft.description,
                }
            return result
        case Tool.MEMORY_EDIT:
            edit = contract.tool_arguments(given.tool, given.arguments, params.MemoryEditArguments)
            change = Edit(edit.old_text or "", edit.new_text or "", (edit.description or "").strip() or None)
            return {"text": use.tools().edit(scope, edit.name, change, edit.new_name, given.read_only)}
        case Tool.MEMORY_FORGET:
            forget = contract.tool_arguments(given.tool, given.arguments, params.MemoryForgetArguments)
            return {"text": use.tools().forget(scope, forget.name, forget.expected_version, given.read_only)}

"""The agent's tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.agent.tools import Tools
from zcode_memory.api import contract, params
from zcode_memory.api.changes import change_of
from zcode_memory.changes.write import Change
from zcode_memory.enums import Tool, Via
from zcode_memory.memories.save import Draft, Edit
from zcode_memory.projects.link import ProjectLinks
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def run_tool(call: Call, given: params.RunToolParams) -> results.RunToolResult:
    change = Change(call, Via.AGENT, given.conversation)
    result = _run(call, Tools(change), given)
    if written := change_of(change):
        result["change"] = written
    return result


def _run(call: Call, tools: Tools, given: params.RunToolParams) -> results.RunToolResult:
    scope = scope_of(call, given.workspace).with_global()
    match given.tool:
        case Tool.MEMORY_SEARCH:
            search = contract.tool_arguments(given.tool, given.arguments, params.MemorySearchArguments)
            return {"text": tools.search(scope, search.query or "", search.limit, search.type)}
        case Tool.MEMORY_SAVE:
            save = contract.tool_arguments(given.tool, given.arguments, params.MemorySaveArguments)
            draft = Draft(save.description, save.type, save.body, save.keywords or None)
            everywhere = save.scope == params.MemorySaveArgumentsScope.global_
            reply = tools.save(scope, save.name, draft, save.expected_version, given.read_only, everywhere)
            ProjectLinks(call).note_remote(scope)
            result: results.RunToolResult = {"text": reply.text}
            if offer := reply.offer:
                key, name = offer.ref
                result["offer"] = {"key": key, "name": name, "version": offer.version, "description": draft.description}
            return result
        case Tool.MEMORY_EDIT:
            edit = contract.tool_arguments(given.tool, given.arguments, params.MemoryEditArguments)
            change = Edit(edit.old_text or "", edit.new_text or "", (edit.description or "").strip() or None)
            return {"text": tools.edit(scope, edit.name, change, edit.new_name, given.read_only)}
        case Tool.MEMORY_FORGET:
            forget = contract.tool_arguments(given.tool, given.arguments, params.MemoryForgetArguments)
            return {"text": tools.forget(scope, forget.name, forget.expected_version, given.read_only)}

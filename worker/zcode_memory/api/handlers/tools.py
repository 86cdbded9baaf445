"""The agent's tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import contract, params
from zcode_memory.app.editing import Draft
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Tool

if TYPE_CHECKING:
    from zcode_memory.api import results


def run_tool(use: UseCases, given: params.RunToolParams) -> results.RunToolResult:
    scope = use.scope_of(given.workspace)
    match given.tool:
        case Tool.MEMORY_SEARCH:
            search = contract.tool_arguments(given.tool, given.arguments, params.MemorySearchArguments)
            return {"text": use.tools().search(scope, search.query, search.limit)}
        case Tool.MEMORY_SAVE:
            save = contract.tool_arguments(given.tool, given.arguments, params.MemorySaveArguments)
            draft = Draft(save.description, save.type, save.body, save.keywords or None)
            return {"text": use.tools().save(scope, save.name, draft, save.expected_version, given.read_only)}
        case Tool.MEMORY_FORGET:
            forget = contract.tool_arguments(given.tool, given.arguments, params.MemoryForgetArguments)
            return {"text": use.tools().forget(scope, forget.name, forget.expected_version, given.read_only)}

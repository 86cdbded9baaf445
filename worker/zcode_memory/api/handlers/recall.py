"""Ranked recall, for people and for prompts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Via
from zcode_memory.format.text import one_line
from zcode_memory.recall.prompt import Prompt
from zcode_memory.recall.ranking import Question

if TYPE_CHECKING:
    from zcode_memory.api import results

_EXCERPT_CHARACTERS = 400


def recall(use: UseCases, given: params.RecallParams) -> results.RecallResult:
    question = Question(given.query, given.limit, given.auto, given.previous, given.wait)
    scope = scope_of(use, given)
    found = use.recall().for_question(scope if given.workspace is None else scope.with_global(), question)
    return {
        "memories": [
            {
                "key": memory.file.key,
                "name": memory.file.name,
                "description": memory.description,
                "score": round(memory.match.chance if memory.match else 0, 3),
                "excerpt": memory.excerpt(_EXCERPT_CHARACTERS),
            }
            for memory in found.memories
        ],
        "hints": [
            {"key": hint.file.key, "name": hint.file.name, "description": hint.description} for hint in found.hints
        ],
        "semantic": found.semantic,
    }


def recall_for_prompt(use: UseCases, given: params.RecallForPromptParams) -> results.RecallForPromptResult:
    if not use.options.auto_recall:
        return {"text": "", "shown": []}
    use.occasion(Via.PROMPT, given.conversation)
    prompt = Prompt(given.prompt, given.previous, given.visible or [], has_index=not given.subagent)
    added = use.prompting().added_to(use.scope_of(given.workspace).with_global(), prompt)
    result: results.RecallForPromptResult = {"text": added.text, "shown": added.shown}
    if added.full or added.hints:
        result["memories"] = [
            {"key": each.file.key, "name": each.file.name, "description": one_line(each.description, 200), "hint": hint}
            for hint, group in ((False, added.full), (True, added.hints))
            for each in group
        ]
    return result


def warm_up(use: UseCases, given: params.WarmUpParams) -> results.WarmUpResult:
    use.recall().prepare(None if given.workspace is None else use.scope_of(given.workspace).with_global())
    return {}


def run_command(use: UseCases, given: params.RunCommandParams) -> results.RunCommandResult:
    return {"text": use.recall().for_command(use.scope_of(given.workspace).with_global(), given.input)}

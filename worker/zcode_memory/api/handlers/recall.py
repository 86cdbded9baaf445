"""Ranked recall, for people and for prompts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.scopes import named_scope
from zcode_memory.format.text import one_line
from zcode_memory.projects.locate import scope_of
from zcode_memory.recall.find import Recall
from zcode_memory.recall.prompt import Prompt, addition_for
from zcode_memory.recall.ranking import Question
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results

_EXCERPT_CHARACTERS = 400


def recall(call: Call, given: params.RecallParams) -> results.RecallResult:
    question = Question(given.query, given.limit, given.auto, given.previous, given.wait)
    scope = named_scope(call, given)
    found = Recall(call).for_question(scope if given.workspace is None else scope.with_global(), question)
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


def recall_for_prompt(call: Call, given: params.RecallForPromptParams) -> results.RecallForPromptResult:
    if not call.options.auto_recall:
        return {"text": "", "shown": []}
    prompt = Prompt(given.prompt, given.previous, given.visible or [], has_index=not given.subagent)
    added = addition_for(call, scope_of(call, given.workspace).with_global(), prompt, given.conversation)
    result: results.RecallForPromptResult = {"text": added.text, "shown": added.shown}
    if added.full or added.hints:
        result["memories"] = [
            {"key": each.file.key, "name": each.file.name, "description": one_line(each.description, 200), "hint": hint}
            for hint, group in ((False, added.full), (True, added.hints))
            for each in group
        ]
    return result


def warm_up(call: Call, given: params.WarmUpParams) -> results.WarmUpResult:
    Recall(call).warm_up(None if given.workspace is None else scope_of(call, given.workspace).with_global())
    return {}


def run_command(call: Call, given: params.RunCommandParams) -> results.RunCommandResult:
    return {"text": Recall(call).for_command(scope_of(call, given.workspace).with_global(), given.input)}

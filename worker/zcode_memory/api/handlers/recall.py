"""Ranked recall, for people and for prompts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases

if TYPE_CHECKING:
    from zcode_memory.api import results

_EXCERPT_CHARACTERS = 400


def recall(use: UseCases, given: params.RecallParams) -> results.RecallResult:
    return {
        "memories": [
            {
                "key": memory.ref.key,
                "name": memory.ref.name,
                "description": memory.header.description or "",
                "score": round(memory.score, 3),
                "excerpt": memory.excerpt(_EXCERPT_CHARACTERS),
            }
            for memory in use.recall().for_question(scope_of(use, given), given.query, given.limit, given.auto)
        ]
    }


def recall_for_prompt(use: UseCases, given: params.RecallForPromptParams) -> results.RecallForPromptResult:
    recalled = use.recall().for_prompt(use.scope_of(given.workspace), given.prompt, given.visible or [])
    return {"text": recalled.text, "shown": recalled.shown}


def run_command(use: UseCases, given: params.RunCommandParams) -> results.RunCommandResult:
    return {"text": use.recall().for_command(use.scope_of(given.workspace), given.input)}

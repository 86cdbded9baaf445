"""Learning after a turn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.changes import change_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Role, Via
from zcode_memory.learning.request import MAX_TOKENS, SYSTEM, Said
from zcode_memory.learning.turn import Turn

if TYPE_CHECKING:
    from zcode_memory.api import results


def learning_status(use: UseCases, given: params.LearningStatusParams) -> results.LearningStatus:
    return _status(use)


def set_learning(use: UseCases, given: params.SetLearningParams) -> results.LearningStatus:
    use.learning_switch().set(given.enabled)
    return _status(use)


def prepare_learning(use: UseCases, given: params.PrepareLearningParams) -> results.PrepareLearningResult:
    use.occasion(Via.LEARNING, given.conversation)
    said = [Said(message.seq, message.role == Role.USER, message.text) for message in given.messages]
    allowed = not given.read_only and use.learning_switch().is_on(given.interactive)
    asked = use.learning().prepare(
        use.scope_of(given.workspace), Turn(given.conversation, said, given.since, given.running), allowed
    )
    if asked is None:
        return {"request": None}
    return {"request": {"system": SYSTEM, "prompt": asked.prompt, "maxTokens": MAX_TOKENS, "ticket": asked.ticket}}


def apply_learning(use: UseCases, given: params.ApplyLearningParams) -> results.ApplyLearningResult:
    use.occasion(Via.LEARNING, given.conversation)
    scope = use.scope_of(given.workspace)
    if given.usage:
        use.trail.asked(scope.saves_to.key, given.usage.input_tokens, given.usage.output_tokens)
    allowed = use.learning_switch().is_on(interactive=True)
    refused = use.learning().apply(scope, given.ticket, given.reply if allowed else None)
    return {"change": change_of(use.trail), "refused": [{"name": name, "reason": why} for name, why in refused]}


def _status(use: UseCases) -> results.LearningStatus:
    switch = use.learning_switch()
    return {"enabled": switch.is_on(interactive=True), "pinned": switch.pinned is not None}

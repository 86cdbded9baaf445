"""Learning after a turn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.changes import change_of
from zcode_memory.changes.log import Recorder
from zcode_memory.changes.write import Change
from zcode_memory.enums import Role, Via
from zcode_memory.learning.request import MAX_TOKENS, SYSTEM, Said
from zcode_memory.learning.switch import LearningSwitch
from zcode_memory.learning.turn import Learning, Turn
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def learning_status(call: Call, given: params.LearningStatusParams) -> results.LearningStatus:
    return _status(call)


def set_learning(call: Call, given: params.SetLearningParams) -> results.LearningStatus:
    LearningSwitch(call).set(given.enabled)
    return _status(call)


def prepare_learning(call: Call, given: params.PrepareLearningParams) -> results.PrepareLearningResult:
    said = [Said(message.seq, message.role == Role.USER, message.text) for message in given.messages]
    allowed = not given.read_only and LearningSwitch(call).is_on(given.interactive)
    asked = Learning(Change(call)).prepare(
        scope_of(call, given.workspace), Turn(given.conversation, said, given.since, given.running), allowed
    )
    if asked is None:
        return {"request": None}
    return {"request": {"system": SYSTEM, "prompt": asked.prompt, "maxTokens": MAX_TOKENS, "ticket": asked.ticket}}


def apply_learning(call: Call, given: params.ApplyLearningParams) -> results.ApplyLearningResult:
    change = Change(call, Via.LEARNING, given.conversation)
    scope = scope_of(call, given.workspace)
    if given.usage:
        Recorder(call, Via.LEARNING, given.conversation).asked(
            scope.saves_to.key, given.usage.input_tokens, given.usage.output_tokens
        )
    allowed = LearningSwitch(call).is_on(interactive=True)
    refused = Learning(change).apply(scope, given.ticket, given.reply if allowed else None)
    return {"change": change_of(change), "refused": [{"name": name, "reason": why} for name, why in refused]}


def _status(call: Call) -> results.LearningStatus:
    switch = LearningSwitch(call)
    return {"enabled": switch.is_on(interactive=True), "pinned": switch.pinned is not None}

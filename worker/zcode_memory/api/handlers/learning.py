"""Learning after a turn."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.api.changes import change_of
from zcode_memory.changes.log import Recorder
from zcode_memory.changes.write import Change
from zcode_memory.enums import Role, Via
from zcode_memory.learning import switch
from zcode_memory.learning.request import MAX_TOKENS, SYSTEM, Message
from zcode_memory.learning.turn import Turn, apply_reply, request_for
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def learning_status(call: Call, given: params.LearningStatusParams) -> results.LearningStatus:
    return _status(call)


def set_learning(call: Call, given: params.SetLearningParams) -> results.LearningStatus:
    switch.set_enabled(call, given.enabled)
    return _status(call)


def prepare_learning(call: Call, given: params.PrepareLearningParams) -> results.PrepareLearningResult:
    messages = [Message(message.seq, message.role == Role.USER, message.text) for message in given.messages]
    allowed = not given.read_only and switch.is_on(call, given.interactive)
    turn = Turn(given.conversation, messages, given.since, given.running)
    request = request_for(call, scope_of(call, given.workspace), turn, allowed)
    if request is None:
        return {"request": None}
    return {"request": {"system": SYSTEM, "prompt": request.prompt, "maxTokens": MAX_TOKENS, "ticket": request.ticket}}


def apply_learning(call: Call, given: params.ApplyLearningParams) -> results.ApplyLearningResult:
    change = Change(call, Via.LEARNING, given.conversation)
    scope = scope_of(call, given.workspace)
    if given.usage:
        Recorder(call, Via.LEARNING, given.conversation).asked(
            scope.saves_to.key, given.usage.input_tokens, given.usage.output_tokens
        )
    allowed = switch.is_on(call, interactive=True)
    refused = apply_reply(change, scope, given.ticket, given.reply if allowed else None)
    return {"change": change_of(change), "refused": [{"name": name, "reason": why} for name, why in refused]}


def _status(call: Call) -> results.LearningStatus:
    return {"enabled": switch.is_on(call, interactive=True), "pinned": switch.pinned_value(call) is not None}

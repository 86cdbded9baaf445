"""Learning after a turn: which of the user's words to ask the model about, and keeping track of that."""

import math
import os
import time
from collections.abc import MutableMapping
from datetime import date
from typing import NamedTuple

from cachetools import LRUCache

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.write import Change
from zcode_memory.enums import Refusal, Via
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import well_formed
from zcode_memory.learning.cursors import Cursor
from zcode_memory.learning.rejections import rejections_to_show
from zcode_memory.learning.request import Message, excerpt_of, prompt_for, proposals_in
from zcode_memory.learning.validate import LearningRequest, save_valid
from zcode_memory.projects.scope import Scope
from zcode_memory.recall.find import Recall
from zcode_memory.recall.query import parse_query
from zcode_memory.recall.ranking import Question
from zcode_memory.runtime import Call, Runtime

_RELATED = 8
# By the number of words, the weight below which they say nothing: "ok thanks" against "use pnpm", and "yes, do it"
# against "keep it short".
_LEAST_WEIGHT = {0: math.inf, 1: math.inf, 2: 1.0, 3: 0.36, 4: 0.36}
# After as many, the same words are given up, so that they do not hold back later ones.
_JUNK_REPLIES = 3
_REQUESTS_KEPT = 64


class Turn(NamedTuple):
    conversation: str
    messages: list[Message]
    since: int
    """This is the first message that the caller saw being typed."""
    running: bool = False


def request_for(call: Call, scope: Scope, turn: Turn, allowed: bool) -> LearningRequest | None:
    """Return the request for the model, if one is due. What is said while learning is not allowed is never learnt."""
    if turn.running and allowed:
        return None
    cursor = _advanced(call, turn, allowed)
    if not (cursor.save(call.settings.state, turn.conversation) and cursor.pending):
        return None
    excerpt = excerpt_of(_exchanges(turn.messages, cursor))
    words = "\n".join(message.text for message in excerpt.messages)
    found = Recall(call).ranked(scope.with_global(), Question(words, _RELATED)).memories
    related = [memory for memory in found if not memory.document.in_index]
    # Only a model can tell the same fact in other words.
    rejected = [(name, _masked(about)) for name, (about, _), _ in rejections_to_show(Ledger.of(call), scope, words)]
    prompt, whole = prompt_for(excerpt, related, rejected, date.today())
    shown = {memory.file.ref: memory.version for memory in whole}
    ticket = os.urandom(8).hex()
    request = LearningRequest(ticket, turn.conversation, scope.saves_to.key, prompt, excerpt.messages, shown)
    call.kept(_waiting)[ticket] = request
    return request


def apply_reply(change: Change, scope: Scope, ticket: str, reply: str | None) -> list[tuple[str, Refusal]]:
    """Save the model's valid proposals, and return the refused ones. `reply` is None if the model call failed."""
    state = change.call.settings.state
    request = change.call.kept(_waiting).pop(ticket, None)
    cursor = request and Cursor.of(state, request.conversation)
    if reply is None or not (request and cursor) or request.key != scope.saves_to.key:
        return []
    answered = {message.seq for message in request.messages}
    if answered.isdisjoint(cursor.pending):
        return []
    proposals = proposals_in(reply)
    if proposals is None and cursor.junk_replies + 1 < _JUNK_REPLIES:
        cursor._replace(junk_replies=cursor.junk_replies + 1).save(state, request.conversation)
        return []
    refused = save_valid(change, scope, request, proposals or [])
    pending = [seq for seq in cursor.pending if seq not in answered]
    cursor._replace(pending=pending, junk_replies=0).save(state, request.conversation)
    return refused


def _advanced(call: Call, turn: Turn, allowed: bool) -> Cursor:
    state = call.settings.state
    cursor = Cursor.of(state, turn.conversation) or Cursor(turn.since - 1, 0, [], private_until=turn.since - 1)
    typed = {message.seq: message.text for message in turn.messages if message.by_user}
    new = [seq for seq in typed if seq > cursor.seen]
    # Nobody knows whether learning was on for a message from before the caller started.
    private = [seq for seq in new if seq < turn.since or not allowed]
    private_until = max([cursor.private_until, *private])
    pending = [seq for seq in cursor.pending if seq in typed and allowed]
    by_agent = "conversation = ? AND via = ? AND at_ms > ?"
    if not Ledger.of(call).records(by_agent, turn.conversation, Via.AGENT, cursor.at_ms, limit=1):
        pending += [seq for seq in new if seq > private_until and not _is_trivial(typed[seq])]
    now_ms = time.time_ns() // 1_000_000
    return Cursor(max([cursor.seen, *typed]), now_ms, pending, cursor.junk_replies, private_until)


def _waiting(_: Runtime) -> MutableMapping[str, LearningRequest]:
    """Hold the requests by ticket. If the worker ends first, their words stay pending and are asked about again."""
    return LRUCache(_REQUESTS_KEPT)


def _masked(text: str) -> str:
    return SecretGuard(enabled=True).masked(well_formed(text))


def _is_trivial(text: str) -> bool:
    words = parse_query(text).words
    return sum(words) < _LEAST_WEIGHT.get(len(words), 0)


def _exchanges(messages: list[Message], cursor: Cursor) -> list[tuple[Message | None, Message]]:
    """Pair each pending message with the reply before it, unless that answers a private message."""
    exchanges: list[tuple[Message | None, Message]] = []
    reply: Message | None = None
    answered: int | None = None
    for message in messages:
        if message.by_user:
            if message.seq in cursor.pending:
                shown = reply and reply._replace(text=_masked(reply.text))
                exchanges.append((shown, message._replace(text=_masked(message.text))))
            reply, answered = None, message.seq
        elif (message.seq if answered is None else answered) > cursor.private_until:
            reply = message
    return exchanges

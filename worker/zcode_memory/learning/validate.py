"""Checking what the model proposes to learn, and saving what passes. The model's word is taken for nothing."""

from typing import NamedTuple

from zcode_memory.changes.write import Change
from zcode_memory.enums import ErrorCode, Refusal
from zcode_memory.errors import CodedError
from zcode_memory.format import memory_file
from zcode_memory.format.names import agent_may_write, is_index
from zcode_memory.format.secrets.scan import MASK, find_secrets
from zcode_memory.format.text import decode
from zcode_memory.learning.claims import Statement, corrects, has_another_subject
from zcode_memory.learning.rejections import Rejected, rejections
from zcode_memory.learning.request import Message, Proposal, is_quote_of
from zcode_memory.memories.likeness import resembles
from zcode_memory.memories.names import spelling, spelt_like
from zcode_memory.memories.save import Draft, save
from zcode_memory.memories.similar import similar_to
from zcode_memory.projects.scope import Scope
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile

_MOST_APPLIED, _MOST_READ = 3, 10
_MAX_DESCRIPTION, _MAX_BODY, _MAX_KEYWORDS = 500, 8000, 12
_REFUSALS = {
    ErrorCode.FILE_CHANGED: Refusal.VERSION,
    ErrorCode.WRITE_SECRET: Refusal.SECRET,
    ErrorCode.FILE_INVALID_NAME: Refusal.INVALID,
}


class LearningRequest(NamedTuple):
    ticket: str
    conversation: str
    key: str
    prompt: str
    messages: list[Message]
    shown: dict[MemoryRef, str]
    """The model saw these memories whole, at these versions."""


def save_valid(
    change: Change, scope: Scope, request: LearningRequest, proposals: list[Proposal | None]
) -> list[tuple[str, Refusal]]:
    refused, applied, rejected = [], 0, rejections(change.ledger, scope) if any(proposals) else []
    for proposal in proposals[:_MOST_READ]:
        reason: Refusal | None = Refusal.INVALID if applied < _MOST_APPLIED else Refusal.TOO_MANY
        try:
            if proposal and applied < _MOST_APPLIED:
                reason = _save(change, scope, request, proposal, rejected)
        except CodedError as error:
            if (reason := _REFUSALS.get(error.code)) is None:
                raise
        if reason:
            refused.append((proposal.name[:100] if proposal and reason != Refusal.SECRET else "", reason))
        else:
            applied += 1
            change.catalog.refresh()
    return refused


def _save(
    change: Change, scope: Scope, request: LearningRequest, proposal: Proposal, rejected: list[Rejected]
) -> Refusal | None:
    name, body = scope.with_suffix(proposal.name.strip()), memory_file.body_of(proposal.body)
    description, keywords = " ".join(proposal.description.split()), (proposal.keywords or [])[:_MAX_KEYWORDS]
    whole = "\n".join([name, description, body, *keywords])
    if MASK in whole or find_secrets(whole):
        return Refusal.SECRET
    bare = scope.without_label(name)
    is_sized = 0 < len(description) <= _MAX_DESCRIPTION and body.strip() and len(whole) <= _MAX_BODY
    if not is_sized or is_index(bare) or not agent_may_write(bare) or ":" in bare:
        return Refusal.INVALID
    if not is_quote_of(proposal.quote, request.messages):
        return Refusal.QUOTE
    ref, expected = scope.find(change.catalog, name), proposal.expected_version or None
    if expected and request.shown.get(ref) != expected:
        return Refusal.VERSION
    new, everywhere = Statement(description, body), scope.with_global()
    if any(_is_repeat(ref, new, proposal.quote, each) for each in rejected):
        return Refusal.UNDONE
    if not expected and (
        spelt_like(everywhere, change.catalog, bare)
        or any(_is_twin(new, proposal.quote, note, request) for note in similar_to(change.call, everywhere, *new))
    ):
        return Refusal.TWIN
    save(change, scope, name, Draft(description, proposal.type, body, keywords or None), expected)
    return None


def _is_repeat(ref: MemoryRef, new: Statement, quote: str, rejected: Rejected) -> bool:
    """Undoing "Tuesdays" must not keep out a later "Wednesdays"."""
    name, old, _ = rejected
    is_alike = spelling(name) == spelling(ref.name) or resembles(new.text, old.text)
    return is_alike and not corrects(new, quote, old)


def _is_twin(new: Statement, quote: str, note: ListedFile, request: LearningRequest) -> bool:
    """Where the model could not have updated the note, a correction is better beside it than lost."""
    old = Statement.of_note(decode(note.read() or b"").text)
    return not (has_another_subject(new, old) or (note.ref not in request.shown and corrects(new, quote, old)))

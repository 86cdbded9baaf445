"""The rule that an index entry describes the text that its file now holds."""

from enum import Enum, auto
from typing import NamedTuple

from zcode_memory.changes.summaries import Pairings
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import entry_line, restates
from zcode_memory.format.names import INDEX, is_memory, is_name
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import decode
from zcode_memory.store.layout import MemoryRef


class Described(NamedTuple):
    """What a memory's text says of itself."""

    description: str = ""
    type: str | None = None
    cited_as: str | None = None

    @classmethod
    def of(cls, data: bytes | None, guard: SecretGuard) -> "Described":
        header = frontmatter.parse(decode(data or b"").text)
        # A summary may be cut short, and a part of a secret could no longer be masked.
        return cls(guard.masked(" ".join((header.description or "").split())), header.type, header.name)


class Wording(Enum):
    """What to do with an outdated summary that is someone's own wording."""

    ASK = auto()
    REPLACE = auto()


class Followed(NamedTuple):
    """What became of the entry."""

    description: str = ""
    written: bool = False
    replaced_wording: str | None = None
    outdated: str | None = None
    """The summary that was left, although it was written for another description."""


def may_have_entry(ref: MemoryRef) -> bool:
    return ref.name != INDEX and is_name(ref.name)


def index_for(change: Change, ref: MemoryRef, described: Described) -> Index:
    """Return the index of a memory's project, knowing the name by which a [[link]] cites that memory."""
    return change.index(ref.key, {described.cited_as: ref.name} if described.cited_as else None)


def present_entry(change: Change, index: Index, ref: MemoryRef, described: Described) -> bytes | None:
    """Return a memory's entry for its history, and note which description the entry was written for.

    The note is saved before the file changes, so the entry is known as outdated even if the change is killed.
    """
    change.pairings(ref.key).seen(ref.name, index.summary_of(ref.name) or "", described.description)
    return index.excerpt(ref.name)


def put_memory(
    change: Change,
    ref: MemoryRef,
    data: bytes | None,
    action: Action,
    wording: Wording = Wording.ASK,
    add: bool = False,
) -> Followed:
    """Stage a memory's new text, or its removal, together with its entry. `add` gives it one if it has none."""
    old = change.read(ref)
    before, now = (Described.of(text, change.call.guard) for text in (old, data))
    try:
        index = index_for(change, ref, before if before.cited_as else now) if may_have_entry(ref) else None
    except (CodedError, OSError):
        if action != Action.WRITE:  # A whole text may be written even when the index cannot be.
            raise
        index = None
    if index is None:
        change.put(ref, data, action)
        return Followed()
    change.put(ref, data, action, entry=None if old is None else present_entry(change, index, ref, before))
    lines = set(index.lines)
    if data is None:
        followed = Followed(written=index.remove(ref.name))
    else:
        followed = follow(index, ref.name, before, now, change.pairings(ref.key), wording, add and is_memory(ref.name))
    # Words that no earlier text of the memory brings back are offered in the index's own history.
    change.put_index(ref.key, index, action, in_history=old in (None, data) and not lines <= set(index.lines))
    return followed


def follow(
    index: Index, name: str, before: Described, now: Described, pairings: Pairings, wording: Wording, add: bool
) -> Followed:
    description, entry = now.description, index.own_entry(name)
    if entry is None:
        if not add or any(index.entries(name)):
            return Followed(description)
        index.add([entry_line(name, description)], now.type)
        pairings.seen(name, index.summary_of(name) or "", description)
        return Followed(description, written=True)
    is_changed = before.description and description and before.description != description
    if is_changed and index.replace_words(entry, before.description, description):
        entry = index.own_entry(name) or entry
        if not restates(index.summary(entry), before.description):
            # It stood beside the description, and so says something else.
            pairings.confirm(name, index.summary(entry), description)
            return Followed(description, written=True)
    summary = index.summary(entry)
    pairing = pairings.outdated(name, summary, description)
    # Where the earlier text had no description, nothing says what the summary was written for.
    may_replace = wording is Wording.REPLACE or not (summary or before.description)
    is_new = may_replace and before.description != description and not restates(summary, description)
    if not (pairing or (description and is_new)):
        pairings.seen(name, summary, description)
        return Followed(description)
    restated = bool(pairing and pairing.restated)
    if (restated or may_replace) and index.set_summary(entry, description, sure=restated):
        if entry := index.own_entry(name):
            pairings.confirm(name, index.summary(entry), description)
        return Followed(description, written=True, replaced_wording=None if restated else summary or None)
    return Followed(description, outdated=summary or None)

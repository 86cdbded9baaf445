"""The rule that an index entry describes the text that its file now holds."""

from enum import Enum, auto
from typing import NamedTuple

from zcode_memory.changes.summaries import Pairings
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import entry_line, restates


class Described(NamedTuple):
    """What a memory's text says of itself."""

    description: str = ""
    type: str | None = None
    cited_as: str | None = None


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


def note_entry(index: Index, name: str, description: str, pairings: Pairings) -> None:
    """Before a text changes, so that its entry is known as outdated even if the change is killed."""
    if entry := index.own_entry(name):
        pairings.seen(name, index.summary(entry), description)


def follow(
    index: Index, name: str, before: Described, now: Described, pairings: Pairings, wording: Wording, add: bool
) -> Followed:
    description, entry = now.description, index.own_entry(name)
    if entry is None:
        if not add or any(index.entries(name)):
            return Followed(description)
        index.add([entry_line(name, description)], now.type)
        note_entry(index, name, description, pairings)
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
    is_new = wording is Wording.REPLACE and before.description != description and not restates(summary, description)
    if not (description and (pairing or is_new)):
        pairings.seen(name, summary, description)
        return Followed(description)
    restated = bool(pairing and pairing.restated)
    if (restated or wording is Wording.REPLACE) and index.set_summary(entry, description, sure=restated):
        if entry := index.own_entry(name):
            pairings.confirm(name, index.summary(entry), description)
        return Followed(description, written=True, replaced_wording=None if restated else summary or None)
    return Followed(description, outdated=summary or None)

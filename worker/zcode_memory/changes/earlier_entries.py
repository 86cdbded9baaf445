"""Bringing back the index entry that a memory had with an earlier text. Undo and restore both need it."""

import re
from itertools import islice

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import Record
from zcode_memory.enums import Action
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.revert import revert, with_entries
from zcode_memory.format.names import INDEX
from zcode_memory.format.note_links import NoteLink, relinked

_SNAPSHOTS_COMPARED = 20
# Ranking earlier indexes needs no parser: each link counts by its bytes up to the closing bracket.
_LINK_TARGET = re.compile(rb"(?:\]\0?\(|\[\0?\[)[^)\]\n]*")
_INDEX_BEFORE = f"""SELECT content FROM files JOIN texts ON version = before
    WHERE change = ? AND key = ? AND name = '{INDEX}' ORDER BY files.rowid LIMIT 1"""
# The latest changes that removed a memory which is back by now.
_UNDONE_REMOVALS = f"""SELECT change FROM memories JOIN files ON memory = memories.id
    WHERE memories.key = ?1 AND NOT deleted AND old_key = ?1 AND (after IS NULL OR files.key != ?1)
    ORDER BY files.rowid DESC LIMIT {_SNAPSHOTS_COMPARED}"""
# The indexes that file tools replaced earlier in the conversation of a change that they made.
_REPLACED_BY_TOOLS = f"""SELECT content FROM changes AS own, files JOIN changes ON changes.id = change
    JOIN texts ON version = before WHERE own.id = ? AND key = ? AND name = '{INDEX}' AND action = '{Action.TOOL}'
    AND before IS NOT after AND changes.position < own.position AND changes.conversation IS own.conversation
    ORDER BY changes.position DESC LIMIT {_SNAPSHOTS_COMPARED}"""


def with_entries_back(ledger: Ledger, now: Index, records: list[Record], new_name: str | None = None) -> Index:
    """Return the index with the entries that these files of one change had. A single file may have a `new_name`."""
    key, names = records[0].old_ref.key, {canonical(record.old_ref.name) for record in records}
    whole = _index_before(ledger, records[0].change, key)
    if whole:
        earlier = [_with_most_neighbours(ledger, now, now.with_bytes(whole), key, names)]
    else:
        earlier = [now.with_bytes(entry) for record in records if (entry := ledger.text(record.entry))]
    if not earlier and records[0].action == Action.TOOL:
        # File tools write one file at a time, so the index may have lost the entry before the note was replaced.
        replaced = (now.with_bytes(data) for (data,) in ledger.rows(_REPLACED_BY_TOOLS, records[0].change, key))
        earlier = list(islice((index for index in replaced if names & index.listed()), 1))
    if new_name and canonical(new_name) not in names:
        # An entry under the new name was another memory's then.
        names = {canonical(new_name)}
        earlier = [renamed(index.without(names), records[0].old_ref.name, new_name) for index in earlier]
    for index in earlier:
        now = with_entries(now, index, names)
    return now


def with_earlier_wording(ledger: Ledger, now: Index, record: Record, name: str, description: str) -> Index:
    """Return the index with the record's entry in place of one that only followed the present `description`."""
    earlier = renamed(now.with_bytes(ledger.text(record.entry) or b""), record.old_ref.name, name)
    followed = earlier.with_bytes(earlier.to_bytes())
    if entry := followed.own_entry(name):
        followed.set_summary(entry, description, sure=True)
    return revert(now, earlier, followed)


def renamed(index: Index, old: str, new: str) -> Index:
    def moved(link: NoteLink) -> str | None:
        return new if canonical(old) in (link.target, f"{link.target}.md") else None

    return index if old == new else index.with_bytes(index.file.encode(relinked(index.text, INDEX, moved)))


def _index_before(ledger: Ledger, change: str, key: str) -> bytes | None:
    return next((content for (content,) in ledger.rows(_INDEX_BEFORE, change, key)), None)


def _with_most_neighbours(ledger: Ledger, now: Index, own: Index, key: str, names: set[str]) -> Index:
    """Choose the earlier index that places the entries among the most of those that are listed now.

    Delete `b` and then `a`, and restore `b`: only the index from before both deletes says that `a` came before `b`.
    """
    present = set(_LINK_TARGET.findall(now.to_bytes()))

    def neighbours(index: bytes) -> int:
        return len(present.intersection(_LINK_TARGET.findall(index)))

    known = neighbours(own.to_bytes())
    removals = ledger.rows(_UNDONE_REMOVALS, key) if known < len(present) else []
    earlier = (_index_before(ledger, change, key) or b"" for (change,) in removals)
    for data in sorted((data for data in earlier if neighbours(data) > known), key=neighbours, reverse=True):
        other = now.with_bytes(data)
        common = (own.listed() & other.listed()) | names
        ours, theirs = (index.without(index.listed() - common) for index in (own, other))
        if all(ours.excerpt(name) == theirs.excerpt(name) for name in names):
            return other
    return own

"""A memory's earlier texts: listing, comparing and restoring them. They follow it through a rename or a move."""

import json
from typing import NamedTuple

from zcode_memory.changes.earlier_entries import with_earlier_wording, with_entries_back
from zcode_memory.changes.entries import Described, Followed, Wording, follow, index_for, may_have_entry, present_entry
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import ChangeRow, Record, among
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, Actor, ChangeKind, ErrorCode, Via
from zcode_memory.errors import CodedError
from zcode_memory.format import memory_file
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.names import is_name, with_suffix
from zcode_memory.format.text import MAX_TEXT_BYTES, Editable, decode
from zcode_memory.format.versions import version_of
from zcode_memory.memories.names import spelling
from zcode_memory.memories.save import Expected, Saved, check_version, stem_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store.layout import MemoryRef


class Revision(NamedTuple):
    record: Record
    change: ChangeRow
    ref: MemoryRef
    """Where the memory is now. For one that has left the project, it is where it was."""
    size: int

    @property
    def by(self) -> Actor | None:
        if self.change.kind:
            return Actor.REPAIR if self.change.kind == ChangeKind.REPAIR else Actor.IMPORT
        actor = Actor.AGENT if self.change.via in (Via.AGENT, Via.LEARNING) else Actor.USER
        return actor if self.change.via else None


class Comparison(NamedTuple):
    """An earlier text beside the present one."""

    name: str
    content: str
    diff: str | None
    version: str | None
    """The version of the present text."""


def revisions(ledger: Ledger, scope: Scope, name: str | None = None, only: str | None = None) -> list[Revision]:
    """Return the earlier texts of a scope, of the memories with a `name`, or `only` one revision; newest first."""
    keys = json.dumps([place.key for place in scope.places])
    here = f"({among('old_key')} OR memory IN (SELECT id FROM memories WHERE {among('key')}))"
    with ledger.transaction():
        rows = ledger.records(
            f"before IS NOT NULL AND in_history AND {here} AND revision = coalesce(?, revision)", keys, keys, only
        )
        places = {memory.id: memory.ref for memory in ledger.memories(among("key"), keys)}
        query = f"SELECT version, length(content) FROM texts WHERE {among('version')}"
        sizes = dict(ledger.rows(query, json.dumps([record.before for record, _ in rows])))
    kept = ((record, change) for record, change in rows if record.before in sizes and not _arrived(record, scope))
    found = [Revision(r, change, places.get(r.memory, r.old_ref), sizes[r.before]) for r, change in kept]
    if name is None:
        return found
    name = with_suffix(name)
    return (
        [each for each in found if each.ref.name == name]
        or [each for each in found if spelling(each.ref.name) == spelling(name)]
        or [each for each in found if spelling(each.record.old_ref.name) == spelling(name)]
    )


def _arrived(record: Record, scope: Scope) -> bool:
    """A move into a project replaces no text there."""
    return record.is_move and not scope.includes(record.old_ref)


def find(ledger: Ledger, scope: Scope, revision: str) -> tuple[Revision, bytes]:
    for found in revisions(ledger, scope, only=revision):
        return found, ledger.text(found.record.before) or b""
    raise CodedError(ErrorCode.REVISION_NOT_FOUND, f"This project's history has no revision {revision[:80]!r}.")


def compare(call: Call, scope: Scope, revision: str) -> Comparison:
    (_, _, ref, size), earlier = find(Ledger.of(call), scope, revision)
    if size > MAX_TEXT_BYTES:
        raise CodedError(ErrorCode.FILE_TOO_LARGE, "That text is over 5 MiB. Restore it to read it.")
    # Undoing an import also keeps attachments, which are not memories.
    present = call.catalog.read(ref) if is_name(ref.name) else None
    content, now = decode(earlier).text, decode(present.data).text if present else ""
    diff = unified_diff(content, now, (revision, ref.name), call.job.pause)
    return Comparison(ref.name, content, diff, present and version_of(present.data))


def restore(change: Change, scope: Scope, revision: str, expected: Expected) -> Saved:
    ledger = change.ledger
    (record, _, ref, _), data = find(ledger, scope, revision)
    if stem_of(ref) != stem_of(record.old_ref):
        file = Editable(data)
        data = file.encode(memory_file.with_name(file.decoded.raw, stem_of(ref)))
    with change.locked():
        check_version(ref, old := change.read(ref), expected)
        before, now = (Described.of(text, change.call.guard) for text in (data if old is None else old, data))
        index = index_for(change, ref, now) if may_have_entry(ref) else None
        entry = present_entry(change, index, ref, before) if index and old is not None else None
        # A memory that has gone to another project stays there, so its earlier text comes back as a new one.
        memory = record.memory if ledger.memories("id = ? AND key = ?", record.memory, ref.key) else None
        if memory and old != data and change.memory_at(ref) != memory:
            change.put(ref, None, Action.RESTORE, entry=entry)
        change.put(ref, data, Action.RESTORE, like=record.stat, memory=memory, entry=entry)
        if index is None:
            return Saved(ref, version_of(data), Followed())
        pairings, summary = change.pairings(ref.key), index.summary_of(ref.name)
        if summary is None:
            index = with_entries_back(ledger, index, [record], ref.name)
        elif not summary or ((pairing := pairings.outdated(ref.name, summary, now.description)) and pairing.restated):
            # The entry only followed a later description, and has no words of the user's.
            index = with_earlier_wording(ledger, index, record, ref.name, summary)
        followed = follow(index, ref.name, before, now, pairings, Wording.ASK, add=False)
        change.put_index(ref.key, index, Action.RESTORE)
    return Saved(ref, version_of(data), followed)

"""Returning the files of one change to what they were, as far as nobody has changed them since."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from zcode_memory.changes import settle
from zcode_memory.changes.entries import may_have_entry
from zcode_memory.changes.revert_index import reverted_index
from zcode_memory.changes.schema import ChangeRow, Record
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, Via
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any
from zcode_memory.store.layout import MemoryRef

_BATCH = 64


@dataclass(slots=True)
class Undone:
    reverted: dict[MemoryRef, bool] = field(default_factory=dict)
    """The files that were put back (True) or removed (False)."""
    left_alone: list[MemoryRef] = field(default_factory=list)
    moved_back: dict[str, MemoryRef] = field(default_factory=dict)
    """The memories that only came back from global memory, by id."""
    errors: list[str] = field(default_factory=list)
    root: str | None = None
    """The root, if it was switched back."""


class Reverter:
    def __init__(self, change: Change, row: ChangeRow, undone: Undone, at_source: set[str] | None = None) -> None:
        """`change` is the undo itself. With `at_source`, only files of those versions may be replaced or removed."""
        self._change, self._ledger = change, change.ledger
        self._row = row
        self._undone = undone
        self._at_source = at_source
        self._reverted: dict[Record, bytes | None] = {}
        """Each with the text that the undo takes away."""
        self._spared: list[Record] = []
        self._already: list[Record] = []
        """Those that need no write."""

    def run(self) -> None:
        records = [record for record, _ in self._ledger.records("change = ? AND NOT undone", self._row.id)]
        notes = [record for record in records if not record.is_index]
        projects = defaultdict[str, list[Record]](list)
        for record in records:
            for key in dict.fromkeys((record.ref.key, record.old_ref.key)):
                projects[key].append(record)
        steps = [partial(self._note, record) for record in notes]
        index_steps = [partial(self._index, key, own) for key, own in projects.items()]
        if self._row.kind:
            self._in_batches(steps)
            self._in_batches(index_steps)
            with self._change.locked():
                for record in records:
                    if record.new_folders:
                        self._change.clean_up(record.ref, record.new_folders)
        elif records:
            self._at_once(notes, steps, index_steps)
        with self._ledger.transaction(writes=True) as db:
            for record in self._already:
                settle.set_undone(db, record.revision)
        self._report(records, has_notes=bool(notes))

    def _at_once(self, notes: list[Record], steps: list[partial[None]], index_steps: list[partial[None]]) -> None:
        with self._change.locked():
            for step in steps:
                step()
            # Half of a rename or a merge would lose a note, or bring back a stale twin.
            if self._spared and (self._row.via == Via.TIDY or any(record.is_move for record in notes)):
                self._change.discard()
                self._reverted, self._already = {}, []
                return
            for step in index_steps:
                step()

    def _in_batches(self, steps: list[partial[None]]) -> None:
        job = self._change.call.job
        for start in job.paced(range(0, len(steps), _BATCH), every=1):
            with self._change.locked():
                with self._ledger.transaction():
                    for step in steps[start : start + _BATCH]:
                        self._reporting(step)
                failures = self._change.commit(independent=True)
            self._undone.errors += [f"{ref}: {describe(error)}" for ref, error in failures.items()]
            for record in [record for record in self._reverted if record.ref in failures] if failures else ():
                del self._reverted[record]
                self._spared.append(record)
            job.report(min(start + _BATCH, len(steps)), len(steps))

    def _reporting(self, step: Callable[[], None]) -> None:
        try:
            step()
        except (CodedError, OSError) as error:
            self._undone.errors.append(describe(error))

    def _note(self, record: Record) -> None:
        change, earlier = self._change, self._ledger.text(record.before)
        try:
            now = change.read(record.ref)
            may_revert = record.memory not in self._undone.moved_back and self._is_as_written(record, now)
        except (CodedError, OSError):
            self._spared.append(record)
            return
        if may_revert and (earlier is not None or record.before is None):
            action = Action.DELETE if earlier is None and not self._row.kind else Action.UNDO
            entry = (
                change.index(record.ref.key).excerpt(record.ref.name)
                if record.after and self._has_entry(record)
                else None
            )
            change.put(
                *(record.old_ref, earlier, action),
                like=record.stat,
                moved_from=record.ref,
                memory=record.memory,
                entry=entry,
                undoes=record.revision,
            )
            self._reverted[record] = now
            self._already += [record] if record.before == record.after and not record.is_move else []
        elif not record.is_move and version_if_any(now) == record.before and not self._has_later_change(record):
            self._already.append(record)
        else:
            self._spared.append(record)

    def _has_entry(self, record: Record) -> bool:
        """The undo of an import keeps the whole index instead, and a changed link leaves the entry as it is."""
        return not self._row.kind and record.action != Action.RELINK and (record.entry is not None or not record.before)

    def _is_as_written(self, record: Record, now: bytes | None) -> bool:
        change = self._change
        if version_if_any(now) != record.after:
            return False
        if now is None:
            last_seen = self._ledger.memories("id = ? AND NOT deleted", record.memory)
            return all(change.memory_at(memory.ref) != memory.id for memory in last_seen)
        is_only_copy = self._at_source is not None and record.after not in self._at_source
        has_room = not record.is_move or change.is_free(record.old_ref, after_moving=record.ref)
        return has_room and not is_only_copy and change.memory_at(record.ref) == record.memory

    def _has_later_change(self, record: Record) -> bool:
        later = "memory = ? AND position > ? AND NOT undone AND undoes IS NULL"
        return bool(self._ledger.records(later, record.memory, self._row.position, limit=1))

    def _index(self, key: str, in_project: list[Record]) -> None:
        change, ref, text = self._change, MemoryRef(key, INDEX), self._ledger.text
        spared = {canonical(place.name) for r in self._spared for place in (r.ref, r.old_ref) if place.key == key}
        records = [record for record in in_project if record.is_index]
        reverted = {r: self._reverted[r] for r in in_project if r in self._reverted and may_have_entry(r.ref)}
        if not (records or reverted):
            return
        is_exact, now = bool(records) and not spared, change.read(ref)
        for record in records:
            is_exact = is_exact and version_if_any(now) == record.after
            now = text(record.before)
        data = now if is_exact else reverted_index(change, key, records, reverted, spared)
        last = records[-1] if records and not spared else None
        if data != change.read(ref):
            like = last.stat if last and is_exact else None
            in_history = self._row.kind is not None or any(record.in_history for record in records)
            change.put(ref, data, Action.UNDO, like=like, undoes=last and last.revision, in_history=in_history)
            self._reverted |= dict.fromkeys(records[-1:])
        elif last and not (is_exact or self._reverted or self._already or self._row.kind):
            self._spared += records
            return
        self._already += [] if spared else records

    def _report(self, records: list[Record], has_notes: bool) -> None:
        undone = self._undone
        for record in records:
            if record in self._reverted and (self._row.kind or not (has_notes and record.is_index)):
                undone.reverted[record.ref] = False
                undone.reverted[record.old_ref] = record.before is not None
        spared = (record.ref for record in self._spared if record.memory not in undone.moved_back)
        undone.left_alone = list(dict.fromkeys([*undone.left_alone, *spared]))

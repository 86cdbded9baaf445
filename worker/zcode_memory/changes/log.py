"""The log: the ledger's changes, together with recalls and side calls. It shows no text of a note or a prompt."""

import contextlib
import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger, new_id, next_position
from zcode_memory.changes.schema import ChangeRow, ChangeState, Record, among, place_columns
from zcode_memory.enums import ChangeKind, EventKind, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.runtime import Call
from zcode_memory.store.layout import MemoryRef

MAX_EVENTS = 20_000
_PATIENCE_SECONDS = 0.25
_TRANSFERS = {
    ChangeKind.IMPORT: EventKind.IMPORTED,
    ChangeKind.SHARE: EventKind.SHARED,
    ChangeKind.ATTACH: EventKind.ATTACHED,
    ChangeKind.REPAIR: EventKind.REPAIRED,
}
# An index is shown only where the change wrote nothing else.
SHOWN = f"""(before IS NOT after OR old_name != name OR old_key != key) AND (name != '{INDEX}' OR NOT EXISTS (
    SELECT 1 FROM files AS note WHERE note.change = files.change AND note.name != '{INDEX}'))"""


class Event(NamedTuple):
    position: int
    at_ms: int
    ref: MemoryRef
    """The name is empty for a side call, and for a whole import, Share, attach or repair."""
    kind: EventKind
    via: Via
    conversation: str | None
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    change: str | None = None
    undone: bool = False
    moved_from: MemoryRef | None = None
    file_count: int | None = None
    origin: str | None = None


class Use(NamedTuple):
    recalls: int
    last_ms: int


class Filter(NamedTuple):
    """Each field that is set lists the values that an event may have."""

    keys: list[str] | None = None
    memories: list[str] | None = None
    conversations: list[str] | None = None
    changes: list[str] | None = None


def kind_of(record: Record) -> EventKind:
    if record.is_move:
        return EventKind.RENAMED if record.ref.key == record.old_ref.key else EventKind.MOVED
    return EventKind.FORGOTTEN if record.after is None else EventKind.CHANGED if record.before else EventKind.SAVED


def events(ledger: Ledger, wanted: Filter, limit: int) -> list[Event]:
    """Return events newest first. An import is one event for each project, unless memories are asked for."""

    def where(key: str, change: str) -> tuple[str, list[str]]:
        conditions = (key, among("memory"), among("conversation"), change)
        given = [
            (each, json.dumps(values)) for each, values in zip(conditions, wanted, strict=True) if values is not None
        ]
        return " AND ".join(["true", *(each for each, _ in given)]), [values for _, values in given]

    either_key = "EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (files.key, old_key))"
    condition, values = where(either_key, among("change"))
    one_by_one = "true" if wanted.memories else "change IN (SELECT id FROM changes WHERE kind IS NULL)"
    with ledger.transaction():
        found = [
            _of_file(*row) for row in ledger.records(f"{condition} AND {SHOWN} AND {one_by_one}", *values, limit=limit)
        ]
        condition, values = where(among("key"), among("change"))
        for row in [] if wanted.memories else ledger.changes("kind IS NOT NULL", limit=limit):
            query = f"""SELECT key, count(*), min(undone) FROM files JOIN changes ON id = change
                WHERE id = ? AND {condition} GROUP BY key"""
            found += [_of_transfer(row, *each) for each in ledger.rows(query, row.id, *values)]
        condition, values = where(among("events.key"), "? IS NULL")
        query = f"""SELECT position, at_ms, coalesce(memories.key, events.key), name, kind, via, conversation,
            characters, input_tokens, output_tokens FROM events LEFT JOIN memories ON id = memory
            WHERE {condition} ORDER BY position DESC LIMIT ?"""
        for position, at_ms, key, name, kind, via, *rest in ledger.rows(query, *values, limit):
            found.append(Event(position, at_ms, MemoryRef(key, name or ""), EventKind(kind), Via(via), *rest))
    return sorted(found, key=lambda event: -event.position)[:limit]


def uses(ledger: Ledger, key: str) -> dict[str, Use]:
    """Return how often each memory of a project was recalled, by name. Unlike events, these counts are not pruned."""
    query = "SELECT name, recalls, recalled_ms FROM memories WHERE key = ? AND recalls AND NOT deleted"
    with contextlib.suppress(CodedError, OSError):
        return ledger.remembered(lambda rows: {name: Use(*use) for name, *use in rows}, query, key)
    return {}


class Recorder:
    """Notes what one call gave to the model or asked of it. A ledger that cannot be written does not fail the call."""

    def __init__(self, call: Call, via: Via, conversation: str | None) -> None:
        self._call = call
        self._who = via, conversation

    def recalled(self, given: Iterable[tuple[MemoryRef, int]], kind: EventKind = EventKind.RECALLED) -> None:
        """Note each memory with the number of characters that the model was given of it."""
        self._insert(kind, [(ref, (characters, 0, 0)) for ref, characters in given])

    def asked(self, key: str, input_tokens: int, output_tokens: int) -> None:
        self._insert(EventKind.ASKED, [(MemoryRef(key, ""), (0, input_tokens, output_tokens))])

    def _insert(self, kind: EventKind, rows: list[tuple[MemoryRef, tuple[int, int, int]]]) -> None:
        if not rows:
            return
        with contextlib.suppress(CodedError, OSError):
            ledger, now_ms = Ledger.of(self._call, create=True), time.time_ns() // 1_000_000
            with ledger.transaction(writes=True, patience=_PATIENCE_SECONDS) as db:
                for position, (ref, figures) in enumerate(rows, next_position(db)):
                    memory = (ledger.memory_at(ref) or new_id()) if ref.name else None
                    row = (position, now_ms, ref.key, memory, kind, *self._who, *figures)
                    db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
                    if memory:
                        new = "INSERT OR IGNORE INTO memories (id, key, name) VALUES (?, ?, ?)"
                        db.execute(new, (memory, *place_columns(ref)))
                    if kind == EventKind.RECALLED:
                        again = "UPDATE memories SET recalls = recalls + 1, recalled_ms = ? WHERE id = ?"
                        db.execute(again, (now_ms, memory))
                db.execute("DELETE FROM events WHERE rowid <= (SELECT max(rowid) FROM events) - ?", (MAX_EVENTS,))


def _of_file(record: Record, row: ChangeRow) -> Event:
    event = Event(row.position, row.at_ms, record.ref, kind_of(record), row.via or Via.USER, row.conversation)
    change = None if row.state == ChangeState.FINAL else row.id
    moved_from = record.old_ref if record.is_move else None
    return event._replace(change=change, undone=record.undone, moved_from=moved_from, origin=row.details.get("origin"))


def _of_transfer(row: ChangeRow, key: str, count: int, undone: int) -> Event:
    kind = EventKind.REVERTED if row.via == Via.UNDO else _TRANSFERS[ChangeKind(str(row.kind))]
    event = Event(row.position, row.at_ms, MemoryRef(key, ""), kind, row.via or Via.USER, None)
    return event._replace(change=row.id, undone=bool(undone), file_count=count)

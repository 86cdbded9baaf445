"""What happened to each memory, when, and in which conversation. It holds no text of a prompt or a note."""

import json
import sqlite3
import sys
from collections.abc import Collection, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from zcode_memory.enums import EventKind, Via
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.records import Records
from zcode_memory.store.root_ids import root_id
from zcode_memory.store.settings import Settings

MAX_EVENTS = 20_000
WRITES = (EventKind.SAVED, EventKind.CHANGED, EventKind.FORGOTTEN)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS uses (
    key TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL, last_ms INTEGER NOT NULL,
    PRIMARY KEY (key, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, at_ms, key, name, kind, via, conversation, change, version, revision, characters,
    input_tokens, output_tokens, undone);
CREATE INDEX IF NOT EXISTS events_by_change ON events (change);
CREATE INDEX IF NOT EXISTS events_by_conversation ON events (conversation);
PRAGMA user_version = 1;
"""


class Use(NamedTuple):
    recalls: int
    last_ms: int


class Span(NamedTuple):
    since_ms: int
    until_ms: int


class Event(NamedTuple):
    at_ms: int
    key: str
    name: str
    """Empty for a side call."""
    kind: EventKind
    via: Via
    conversation: str | None = None
    change: str | None = None
    """The same for all that one call wrote."""
    version: str | None = None
    revision: str | None = None
    """What the file became, and what it was; None for no file."""
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    undone: bool = False

    @property
    def ref(self) -> MemoryRef:
        return MemoryRef(self.key, self.name)


class Activity:
    def __init__(self, settings: Settings, root: str) -> None:
        self._settings = settings
        self._root = root

    def note(self, events: Sequence[Event]) -> None:
        def insert(db: sqlite3.Connection) -> None:
            _insert(db, events)
            again = "count = count + 1, last_ms = excluded.last_ms"
            recalls = [(*event.ref, event.at_ms) for event in events if event.kind == EventKind.RECALLED]
            db.executemany(f"INSERT INTO uses VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET {again}", recalls)

        if events:
            self._records.write(insert)

    def events(self, limit: int = MAX_EVENTS, **among: Collection[str] | None) -> list[Event]:
        """Newest first. Each of `among` names a field and the values that it may have."""
        given = {field: json.dumps(list(values)) for field, values in among.items() if values is not None}
        where = "".join(f" AND {field} IN (SELECT value FROM json_each(:{field}))" for field in given)
        query = f"SELECT {', '.join(Event._fields)} FROM events WHERE true{where} ORDER BY id DESC LIMIT :most"
        rows = self._records.read(lambda db: db.execute(query, {**given, "most": limit}).fetchall())
        return [
            event._replace(kind=EventKind(event.kind), via=Via(event.via), undone=bool(event.undone))
            for event in map(Event._make, rows)
        ]

    def uses(self, key: str) -> dict[str, Use]:
        """By name. Unlike events, these counts are never dropped."""
        query = "SELECT name, count, last_ms FROM uses WHERE key = ?"
        rows = self._records.read(lambda db: db.execute(query, (key,)).fetchall())
        return {name: Use(count, last_ms) for name, count, last_ms in rows}

    def earlier_names(self, ref: MemoryRef) -> dict[MemoryRef, Span]:
        """What it was called before each rename or promotion, or the undoing of one, and when."""
        found, pending = dict[MemoryRef, Span](), [(ref, Span(0, sys.maxsize))]
        while pending:
            later, (since_ms, until_ms) = pending.pop()
            writes = self.events(key=[later.key], name=[later.name], kind=WRITES)
            own = [event for event in writes if since_ms <= event.at_ms <= until_ms]
            for name, span in (*self._moved_here(own), *self._moved_back(own)):
                if name != ref and name not in found:
                    found[name] = span
                    pending.append((name, span))
        return found

    def _moved_here(self, own: list[Event]) -> list[tuple[MemoryRef, Span]]:
        arrivals = [e for e in own if e.kind == EventKind.SAVED or (e.kind == EventKind.CHANGED and e.key == GLOBAL)]
        moves = [str(event.change) for event in arrivals if event.via != Via.UNDO]
        return [(event.ref, Span(0, event.at_ms)) for event in self.events(change=moves, kind=[EventKind.FORGOTTEN])]

    def _moved_back(self, own: list[Event]) -> list[tuple[MemoryRef, Span]]:
        """One undo may take back unrelated changes too, so the name is found by the move that it undid."""
        moves = [str(e.change) for e in own if e.kind == EventKind.FORGOTTEN and e.undone]
        undos = [str(e.change) for e in own if e.kind == EventKind.SAVED and e.via == Via.UNDO]
        since = {event.ref: event.at_ms for event in self.events(change=moves, kind=[EventKind.SAVED])}
        ends = self.events(change=undos, kind=[EventKind.FORGOTTEN])
        return [(event.ref, Span(since[event.ref], event.at_ms)) for event in ends if event.ref in since]

    def mark_undone(self, event: Event) -> None:
        query = "UPDATE events SET undone = 1 WHERE change = ? AND key = ? AND name = ?"
        self._records.write(lambda db: db.execute(query, (event.change, *event.ref)))

    def copy_use(self, old: MemoryRef, new: MemoryRef) -> None:
        query = "REPLACE INTO uses SELECT ?, ?, count, last_ms FROM uses WHERE key = ? AND name = ?"
        self._records.write(lambda db: db.execute(query, (*new, *old)))

    def inherit(self, other: "Activity") -> None:
        """After a Share. A second one brings nothing twice."""
        theirs = other.events()
        uses = other._records.read(lambda db: db.execute("SELECT * FROM uses").fetchall())
        merged = {event._replace(undone=False): event for event in (*reversed(self.events()), *reversed(theirs))}

        def insert(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM events")
            _insert(db, sorted(merged.values(), key=attrgetter("at_ms")))
            again = "count = max(count, excluded.count), last_ms = max(last_ms, excluded.last_ms)"
            db.executemany(f"INSERT INTO uses VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {again}", uses)

        if theirs or uses:
            self._records.write(insert)

    def purge(self, ref: MemoryRef, root_ids: list[str]) -> None:
        """From the logs of those roots, since a Share leaves copies."""

        def delete(db: sqlite3.Connection) -> None:
            # What is left of a rename or a merge would be undone as if it had been a plain save.
            removals = "SELECT change FROM events WHERE key = ? AND name = ? AND kind = ?"
            db.execute(f"UPDATE events SET change = NULL WHERE change IN ({removals})", (*ref, EventKind.FORGOTTEN))
            for table in ("events", "uses"):
                db.execute(f"DELETE FROM {table} WHERE key = ? AND name = ?", ref)

        for path in filter(Path.exists, map(self._file, root_ids)):
            Records(self._settings, path, _SCHEMA).write(delete)

    def _file(self, name: str) -> Path:
        return self._settings.state_dir / "activity" / f"{name}.db"

    @cached_property
    def _records(self) -> Records:
        return Records(self._settings, self._file(root_id(self._settings, self._root)), _SCHEMA)


def _insert(db: sqlite3.Connection, events: Sequence[Event]) -> None:
    db.executemany(f"INSERT INTO events VALUES (NULL{', ?' * len(Event._fields)})", events)
    db.execute("DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?", (MAX_EVENTS,))

"""The ledger's tables, and their rows as typed values. A new format is one more script in `MIGRATIONS`."""

import json
import os
from enum import StrEnum
from typing import Any, NamedTuple

from zcode_memory.enums import Action, ChangeKind, Via
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import well_formed
from zcode_memory.store.layout import MemoryRef

MIGRATIONS = [
    f"""
    -- A memory keeps its id through a rename, a move, and a delete with its restore. An index counts as a memory.
    -- `successor` is the memory that took over its facts, by the merge or the attach `succeeded_in`.
    CREATE TABLE memories (
        id TEXT PRIMARY KEY, key TEXT NOT NULL, name TEXT NOT NULL, deleted INTEGER NOT NULL DEFAULT 0, version TEXT,
        successor TEXT, succeeded_in TEXT, recalls INTEGER NOT NULL DEFAULT 0, recalled_ms INTEGER) WITHOUT ROWID;
    CREATE INDEX memories_by_place ON memories (key, name);

    CREATE TABLE changes (
        id TEXT PRIMARY KEY, position INTEGER NOT NULL, at_ms INTEGER NOT NULL, root TEXT NOT NULL, via TEXT,
        conversation TEXT, kind TEXT, state TEXT NOT NULL, details TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX changes_in_order ON changes (position);
    CREATE INDEX changes_by_conversation ON changes (conversation);

    CREATE TABLE files (
        revision TEXT NOT NULL UNIQUE, change TEXT NOT NULL, memory TEXT NOT NULL, action TEXT NOT NULL,
        old_key TEXT NOT NULL, old_name TEXT NOT NULL, before TEXT, key TEXT NOT NULL, name TEXT NOT NULL, after TEXT,
        entry TEXT, attributes TEXT, new_folders INTEGER NOT NULL, in_history INTEGER NOT NULL, undoes TEXT,
        undone INTEGER NOT NULL, pending INTEGER NOT NULL);
    CREATE INDEX files_by_change ON files (change, key);
    CREATE INDEX files_by_memory ON files (memory);
    CREATE INDEX files_pending ON files (pending) WHERE pending;
    CREATE INDEX files_by_before ON files (before) WHERE before IS NOT NULL;
    CREATE INDEX files_by_entry ON files (entry) WHERE entry IS NOT NULL;
    CREATE INDEX indexes_by_after ON files (after) WHERE name = '{INDEX}';

    CREATE TABLE texts (version TEXT PRIMARY KEY, content BLOB NOT NULL);

    -- The versions that a name has met: what the folder `source` offered in an import, and what was deleted here.
    -- These are hashes, so they outlast a purge, and the next import does not bring the note back.
    CREATE TABLE seen (
        key TEXT NOT NULL, name TEXT NOT NULL, version TEXT, kind TEXT NOT NULL, source TEXT, change TEXT,
        position INTEGER NOT NULL);
    CREATE INDEX seen_indexes ON seen (version) WHERE name = '{INDEX}';

    -- Recalls and side calls. They are pruned, so nothing that undoes or erases depends on them.
    CREATE TABLE events (
        position INTEGER NOT NULL, at_ms INTEGER NOT NULL, key TEXT NOT NULL, memory TEXT, kind TEXT NOT NULL,
        via TEXT NOT NULL, conversation TEXT, characters INTEGER NOT NULL, input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL, UNIQUE (position, at_ms));

    CREATE INDEX events_by_memory ON events (memory);

    CREATE TABLE summaries (key TEXT PRIMARY KEY, pairings BLOB NOT NULL)
    """
]


class ChangeState(StrEnum):
    RUNNING = "running"
    """It is still running, or it was stopped. Only a change with a `kind` has this state."""
    FINISHED = "finished"
    UNDONE = "undone"
    FINAL = "final"
    """A text that its undo needs was erased or pruned."""


class Seen(StrEnum):
    IMPORTED = "imported"
    DECLINED = "declined"
    DELETED = "deleted"


class Memory(NamedTuple):
    id: str
    ref: MemoryRef
    """Where it is, or last was."""
    deleted: bool


class ChangeRow(NamedTuple):
    id: str
    position: int
    """Gives the order, even when the clock was set back. It is about the time in microseconds."""
    at_ms: int
    root: str
    """The id of the root in which it was made. A Share brings another root's changes along."""
    via: Via | None
    conversation: str | None
    kind: ChangeKind | None
    """Set for an import, a Share, an attach or a repair, and for the undo of one."""
    state: ChangeState
    details: dict[str, str]
    """`source`, and for a Share `target` and `earlierRoot`, as portable paths. For an attach, the `attached` key.
    `home` is where the home was."""

    @classmethod
    def read(cls, row: tuple[Any, ...]) -> "ChangeRow":
        via, conversation, kind, state, details = row[4:]
        typed = via and Via(via), conversation, kind and ChangeKind(kind), ChangeState(state), json.loads(details)
        return cls._make((*row[:4], *typed))

    def columns(self) -> tuple[object, ...]:
        return (*self[:-1], json.dumps(self.details))


class Record(NamedTuple):
    """One file in a change."""

    revision: str
    change: str
    memory: str
    action: Action
    old_ref: MemoryRef
    before: str | None
    """The version that it had at `old_ref`, whose text is kept. None stands for no file."""
    ref: MemoryRef
    after: str | None
    """The version that it got at `ref`. Only an index's is kept as text, for the merge that undoes it."""
    entry: str | None = None
    """The text of its index entry before the change."""
    attributes: str | None = None
    """Its mode, owner and mtime before the change."""
    new_folders: int = 0
    """How many of the folders above it were made for it."""
    in_history: bool = True
    """False for an index that only followed its memories."""
    undoes: str | None = None
    undone: bool = False

    @classmethod
    def read(cls, row: tuple[Any, ...]) -> "Record":
        old_ref, ref = (MemoryRef(row[at], name_from_column(row[at + 1])) for at in (4, 7))
        return cls._make(
            (*row[:3], Action(row[3]), old_ref, row[6], ref, *row[9:13], bool(row[13]), row[14], bool(row[15]))
        )

    def columns(self) -> tuple[object, ...]:
        return (*self[:4], *place_columns(self.old_ref), self.before, *place_columns(self.ref), *self[7:])

    @property
    def is_move(self) -> bool:
        return self.old_ref != self.ref

    @property
    def is_index(self) -> bool:
        return self.ref.name == INDEX

    @property
    def stat(self) -> os.stat_result | None:
        if self.attributes is None:
            return None
        mode, user, group, mtime_ns = json.loads(self.attributes)
        return os.stat_result((mode, 0, 0, 1, user, group, 0, 0, 0, 0), {"st_mtime_ns": mtime_ns})


def attributes_of(stat: os.stat_result) -> str:
    return json.dumps([stat.st_mode, stat.st_uid, stat.st_gid, stat.st_mtime_ns])


def place_columns(ref: MemoryRef) -> tuple[str, str]:
    """An import copies names that are not UTF-8, which SQLite refuses. No real name starts with a slash."""
    is_text = ref.name.isascii() or well_formed(ref.name) == ref.name
    return ref.key, ref.name if is_text else "/" + json.dumps(ref.name)


def name_from_column(name: str) -> str:
    return str(json.loads(name[1:])) if name.startswith("/") else name


def among(column: str) -> str:
    """Return a condition that takes one value: a list as JSON, of any length."""
    return f"{column} IN (SELECT value FROM json_each(?))"

"""Earlier texts of one root's files, kept outside the root."""

import json
import math
import os
import sqlite3
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from zcode_memory.enums import Action, Actor
from zcode_memory.format.index.edit import Removal
from zcode_memory.format.index.outline import Heading
from zcode_memory.format.versions import version_of
from zcode_memory.job import Job
from zcode_memory.store.history_file import HistoryFile
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.root_ids import root_id
from zcode_memory.store.settings import Settings

REVISIONS_PER_FILE = 100
MAX_BYTES = 256 * 1024 * 1024

# What a file held last, before it was deleted by us or by anyone else, is outside the bound.
_EXPENDABLE = """action != 'delete'
    AND id < (SELECT max(id) FROM revisions AS later WHERE later.key = revisions.key AND later.name = revisions.name)"""
# In the table `known`, `origin` is '' for a deleted text, an import's id for one it brought, or this and the id.
_KEPT_OUT = "kept:"
_COLUMNS = "revision, key, name, action, at_ms, size, version, index_lines, content, actor, attributes"

Versions = dict[MemoryRef, set[str]]


class Earlier(NamedTuple):
    """A text about to be replaced or removed."""

    name: str
    content: bytes
    index_lines: list[Removal]
    stat: os.stat_result | None = None
    """Its mode, owner and mtime."""


class Revision(NamedTuple):
    id: str
    name: str
    action: Action
    by: Actor | None
    at_ms: int
    size: int
    version: str


@dataclass(slots=True)
class Known:
    """The texts that a root has seen, by their versions. For an index, `imported` holds the ids of lines."""

    imported: Versions = field(default_factory=dict)
    deleted: Versions = field(default_factory=dict)
    kept_out: Versions = field(default_factory=dict)
    """An import offered them, and the user kept what was here."""
    edited: Versions = field(default_factory=dict)


class History:
    def __init__(self, settings: Settings, root: str, job: Job, max_bytes: int = MAX_BYTES) -> None:
        self.file = HistoryFile(settings, root_id(settings, root), job)
        self._max_bytes = max_bytes

    def record(self, key: str, action: Action, by: Actor, texts: Iterable[Earlier]) -> list[str]:
        """On disk when this returns. Gives each text's revision."""
        with self.file.transaction(create=True) as db:
            revisions = [self._insert(db, key, action, by, text) for text in texts]
            self._keep_within_bytes(db)
        return revisions

    def revisions(self, key: str, name: str | None = None) -> list[Revision]:
        """Newest first."""
        where, values = ("key = ?", [key]) if name is None else ("key = ? AND name = ?", [key, name])
        query = (
            f"SELECT revision, name, action, actor, at_ms, size, version FROM revisions WHERE {where} ORDER BY id DESC"
        )
        with self.file.transaction() as db:
            rows = db.execute(query, values).fetchall()
        return [Revision(row[0], row[1], Action(row[2]), Actor(row[3]) if row[3] else None, *row[4:]) for row in rows]

    def get(self, key: str, revision: str) -> Earlier | None:
        query = "SELECT name, content, index_lines, attributes FROM revisions WHERE key = ? AND revision = ?"
        for file in self._with_relatives:
            with file.transaction() as db:
                if row := db.execute(query, (key, revision)).fetchone():
                    return Earlier(row[0], row[1], _removals(row[2]), _stat(row[3]))
        return None

    def index_lines(self, key: str) -> list[tuple[str, str, list[Removal]]]:
        """Revision, name and index lines, without loading the texts."""
        found: dict[str, tuple[str, str, list[Removal]]] = {}
        for file in self._with_relatives:
            with file.transaction() as db:
                rows = db.execute("SELECT revision, name, index_lines FROM revisions WHERE key = ?", (key,))
                for revision, name, lines in rows:
                    found.setdefault(revision, (revision, name, _removals(lines)))
        return list(found.values())

    def amend_index_lines(self, revision: str, lines: list[Removal]) -> None:
        for file in reversed(self._with_relatives):
            with file.transaction(writes=True) as db:
                db.execute("UPDATE revisions SET index_lines = ? WHERE revision = ?", (json.dumps(lines), revision))

    def amend(self, revision: str, content: bytes) -> None:
        """The version stays, since it is how an import knows the text that this was."""
        growth = "SELECT coalesce(sum(? - size), 0) FROM revisions WHERE revision = ?"
        for file in reversed(self._with_relatives):
            with file.transaction(writes=True) as db:
                db.execute(f"UPDATE usage SET bytes = bytes + ({growth})", (len(content), revision))
                query = "UPDATE revisions SET content = ?, size = ? WHERE revision = ?"
                db.execute(query, (content, len(content), revision))

    def purge(self, ref: MemoryRef, since_ms: float = 0, until_ms: float = math.inf) -> None:
        for file in reversed(self._with_relatives):
            with file.transaction(writes=True) as db:
                self._erase(db, "key = ? AND name = ? AND at_ms BETWEEN ? AND ?", (*ref, since_ms, until_ms))

    def inherit(self, other: "History") -> None:
        """Take copies of the revisions that only `other` has. From now on, what one erases goes from both."""
        other.file.note_shared_with(self.file)
        if not other.file.exists:
            return
        with other.file.transaction() as theirs, self.file.transaction(create=True) as db:
            ours = {revision for (revision,) in db.execute("SELECT revision FROM revisions")}
            offered = theirs.execute("SELECT revision FROM revisions ORDER BY id").fetchall()
            new = [row for row in offered if row[0] not in ours]
            for revision in new:
                row = theirs.execute(f"SELECT {_COLUMNS} FROM revisions WHERE revision = ?", revision).fetchone()
                db.execute(f"INSERT INTO revisions ({_COLUMNS}) VALUES ({', '.join('?' * len(row))})", row)
            db.executemany("INSERT OR IGNORE INTO inherited VALUES (?)", new)
            db.execute("UPDATE usage SET bytes = (SELECT coalesce(sum(size), 0) FROM revisions)")
            if new and ours:  # The ids tell which is newest.
                ids = [row_id for (row_id,) in db.execute("SELECT id FROM revisions ORDER BY at_ms, id")]
                db.executemany("UPDATE revisions SET id = ? WHERE id = ?", enumerate(ids, max(ids) + 1))

    def inherit_known(self, other: "History") -> None:
        """For the same root under another path: what was deleted there or kept out stays so."""
        with other.file.transaction() as theirs, self.file.transaction(create=True) as db:
            db.executemany("INSERT OR IGNORE INTO known VALUES (?, ?, ?, ?)", theirs.execute("SELECT * FROM known"))

    def root_ids(self) -> list[str]:
        """Its root's, and those of the roots that it has shared with."""
        return [file.path.stem for file in self._with_relatives]

    @cached_property
    def _with_relatives(self) -> list[HistoryFile]:
        """Ours is read first and erased last, so that what a crash leaves can be found and erased again."""
        return [self.file, *self.file.relatives()]

    def known(self) -> Known:
        known = Known()
        with self.file.transaction() as db:
            for key, name, version, origin in db.execute("SELECT key, name, version, origin FROM known"):
                kind = known.kept_out if origin.startswith(_KEPT_OUT) else known.imported if origin else known.deleted
                kind.setdefault(MemoryRef(key, name), set()).add(version)
            # An edit in another root says nothing of what this one has moved on from.
            query = """SELECT key, name, version FROM revisions
                WHERE action IN ('save', 'write', 'tool', 'fix') AND revision NOT IN inherited"""
            for key, name, version in db.execute(query):
                known.edited.setdefault(MemoryRef(key, name), set()).add(version)
        return known

    def brought_by(self, import_ids: Collection[str]) -> Versions:
        brought: Versions = {}
        with self.file.transaction() as db:
            query = "SELECT key, name, version FROM known WHERE origin IN (SELECT value FROM json_each(?))"
            for key, name, version in db.execute(query, (json.dumps(list(import_ids)),)):
                brought.setdefault(MemoryRef(key, name), set()).add(version)
        return brought

    def note_deleted(self, ref: MemoryRef) -> None:
        """Call it once the deleted text is recorded: it notes the versions of all the file's revisions."""
        with self.file.transaction(create=True) as db:
            query = (
                "INSERT OR IGNORE INTO known SELECT key, name, version, '' FROM revisions WHERE key = ? AND name = ?"
            )
            db.execute(query, ref)

    def note_import(
        self, import_id: str, brought: list[tuple[MemoryRef, str]], kept_out: list[tuple[MemoryRef, str]]
    ) -> None:
        rows = [(*ref, version, import_id) for ref, version in brought]
        rows += [(*ref, version, _KEPT_OUT + import_id) for ref, version in kept_out]
        with self.file.transaction(create=True) as db:
            db.executemany("INSERT OR IGNORE INTO known VALUES (?, ?, ?, ?)", rows)

    def forget_import(self, import_id: str) -> None:
        with self.file.transaction(writes=True) as db:
            db.execute("DELETE FROM known WHERE origin IN (?, ?)", (import_id, _KEPT_OUT + import_id))

    def _insert(self, db: sqlite3.Connection, key: str, action: Action, by: Actor, text: Earlier) -> str:
        file, version, lines = (key, text.name), version_of(text.content), json.dumps(text.index_lines)
        query = "SELECT revision, action, version, index_lines FROM revisions WHERE key = ? AND name = ?"
        latest = db.execute(f"{query} ORDER BY id DESC LIMIT 1", file).fetchone()
        # A write that dsh refuses is retried, and must not push real revisions out.
        if action == Action.TOOL and latest and latest[1:] == (action, version, lines):
            return str(latest[0])
        revision, size, now_ms = os.urandom(6).hex(), len(text.content), time.time_ns() // 1_000_000
        row = (revision, *file, action, now_ms, size, version, lines, text.content, by, _attributes(text.stat))
        db.execute("INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        db.execute("UPDATE usage SET bytes = bytes + ?", (size,))
        surplus = "SELECT id FROM revisions WHERE key = ? AND name = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._erase(db, f"id IN ({surplus}) AND action != 'delete'", (*file, REVISIONS_PER_FILE))
        return revision

    def _keep_within_bytes(self, db: sqlite3.Connection) -> None:
        if db.execute("SELECT bytes FROM usage").fetchone()[0] <= self._max_bytes:
            return
        # What can never be dropped does not count, or a few large files would push out all the rest.
        expendable = db.execute(f"SELECT id, size FROM revisions WHERE {_EXPENDABLE} ORDER BY id").fetchall()
        excess = sum(size for _, size in expendable) - self._max_bytes
        for row_id, size in expendable:
            if excess <= 0:
                break
            self._erase(db, "id = ?", (row_id,))
            excess -= size

    @staticmethod
    def _erase(db: sqlite3.Connection, where: str, values: tuple[object, ...]) -> None:
        freed = f"SELECT coalesce(sum(size), 0) FROM revisions WHERE {where}"
        db.execute(f"UPDATE usage SET bytes = bytes - ({freed})", values)
        db.execute(f"DELETE FROM revisions WHERE {where}", values)


def _removals(stored: str) -> list[Removal]:
    removals = [Removal(*line) for line in json.loads(stored)]
    return [
        removal if removal.headings is None else removal._replace(headings=tuple(map(Heading._make, removal.headings)))
        for removal in removals
    ]


def _attributes(stat: os.stat_result | None) -> str | None:
    return json.dumps([stat.st_mode, stat.st_uid, stat.st_gid, stat.st_mtime_ns]) if stat else None


def _stat(attributes: str | None) -> os.stat_result | None:
    if attributes is None:
        return None
    mode, user, group, mtime_ns = json.loads(attributes)
    return os.stat_result((mode, 0, 0, 1, user, group, 0, 0, 0, 0), {"st_mtime_ns": mtime_ns})

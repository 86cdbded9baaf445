"""Earlier texts of one root's files, in an SQLite file outside the root."""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.index_edit import Removal
from zcode_memory.format.versions import version_of
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings

REVISIONS_PER_FILE = 100
MAX_BYTES = 256 * 1024 * 1024

_FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS revisions (
    id INTEGER PRIMARY KEY, revision TEXT NOT NULL UNIQUE, key TEXT NOT NULL, name TEXT NOT NULL,
    action TEXT NOT NULL, at_ms INTEGER NOT NULL, size INTEGER NOT NULL, version TEXT NOT NULL,
    index_lines TEXT NOT NULL, content BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS revisions_by_file ON revisions (key, name, id);
-- Texts that once lived here, by hash. An import does not bring them back. `origin` is an import's id, or ''.
CREATE TABLE IF NOT EXISTS known (
    key TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, origin TEXT NOT NULL,
    PRIMARY KEY (key, name, version, origin)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS usage (bytes INTEGER NOT NULL);
INSERT INTO usage SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM usage);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
# What a file held last, before it was deleted by us or by anyone else, is outside the bound.
_EXPENDABLE = """action != 'delete'
    AND id < (SELECT max(id) FROM revisions AS later WHERE later.key = revisions.key AND later.name = revisions.name)"""


class Earlier(NamedTuple):
    """A text about to be replaced or removed."""

    name: str
    content: bytes
    index_lines: list[Removal]


class Revision(NamedTuple):
    id: str
    name: str
    action: Action
    at_ms: int
    size: int


class Known(NamedTuple):
    """The versions that an import brought here, and those of memories that we deleted."""

    imported: dict[MemoryRef, set[str]]
    deleted: dict[MemoryRef, set[str]]


class History:
    def __init__(self, settings: Settings, root: str, max_bytes: int = MAX_BYTES) -> None:
        self._settings = settings
        self._max_bytes = max_bytes
        root_id = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(root)))).hexdigest()[:16]
        self._file = settings.state_dir / "history" / f"{root_id}.sqlite"

    def record(self, key: str, action: Action, texts: Iterable[Earlier]) -> list[str]:
        """On disk when this returns. Gives each text's revision."""
        with self._open(create=True) as db:
            revisions = [self._insert(db, key, action, text) for text in texts]
            self._keep_within_bytes(db)
        return revisions

    def revisions(self, key: str, name: str | None = None) -> list[Revision]:
        """Newest first."""
        where, values = ("key = ?", [key]) if name is None else ("key = ? AND name = ?", [key, name])
        with self._open() as db:
            query = f"SELECT revision, name, action, at_ms, size FROM revisions WHERE {where} ORDER BY id DESC"
            rows = db.execute(query, values).fetchall()
        return [Revision(revision, name, Action(action), at_ms, size) for revision, name, action, at_ms, size in rows]

    def get(self, key: str, revision: str) -> Earlier | None:
        with self._open() as db:
            query = "SELECT name, content, index_lines FROM revisions WHERE key = ? AND revision = ?"
            row = db.execute(query, (key, revision)).fetchone()
        return Earlier(row[0], row[1], _removals(row[2])) if row else None

    def index_lines(self, key: str) -> list[tuple[str, str, list[Removal]]]:
        """Revision, name and index lines, without loading the texts."""
        with self._open() as db:
            rows = db.execute("SELECT revision, name, index_lines FROM revisions WHERE key = ?", (key,))
            return [(revision, name, _removals(lines)) for revision, name, lines in rows]

    def amend_index_lines(self, revision: str, lines: list[Removal]) -> None:
        with self._open() as db:
            db.execute("UPDATE revisions SET index_lines = ? WHERE revision = ?", (json.dumps(lines), revision))

    def amend(self, revision: str, content: bytes) -> None:
        with self._open() as db:
            size = len(content)
            db.execute(
                "UPDATE usage SET bytes = bytes + ? - (SELECT size FROM revisions WHERE revision = ?)", (size, revision)
            )
            query = "UPDATE revisions SET content = ?, size = ?, version = ? WHERE revision = ?"
            db.execute(query, (content, size, version_of(content), revision))

    def purge(self, ref: MemoryRef) -> None:
        with self._open() as db:
            self._erase(db, "key = ? AND name = ?", ref)

    def known(self) -> Known:
        known = Known({}, {})
        with self._open() as db:
            for key, name, version, origin in db.execute("SELECT key, name, version, origin FROM known"):
                (known.imported if origin else known.deleted).setdefault(MemoryRef(key, name), set()).add(version)
        return known

    def note_deleted(self, ref: MemoryRef) -> None:
        """Call it once the deleted text is recorded: it notes the versions of all the file's revisions."""
        with self._open(create=True) as db:
            query = (
                "INSERT OR IGNORE INTO known SELECT key, name, version, '' FROM revisions WHERE key = ? AND name = ?"
            )
            db.execute(query, ref)

    def note_imported(self, import_id: str, copied: list[tuple[MemoryRef, str]]) -> None:
        with self._open(create=True) as db:
            db.executemany(
                "INSERT OR IGNORE INTO known VALUES (?, ?, ?, ?)",
                [(*ref, version, import_id) for ref, version in copied],
            )

    def forget_import(self, import_id: str) -> None:
        with self._open() as db:
            db.execute("DELETE FROM known WHERE origin = ?", (import_id,))

    def _insert(self, db: sqlite3.Connection, key: str, action: Action, text: Earlier) -> str:
        file, version, lines = (key, text.name), version_of(text.content), json.dumps(text.index_lines)
        query = (
            "SELECT revision, action, version, index_lines FROM revisions WHERE key = ? AND name = ? ORDER BY id DESC"
        )
        latest = db.execute(f"{query} LIMIT 1", file).fetchone()
        # A write that dsh refuses is retried, and must not push real revisions out.
        if action == Action.TOOL and latest and latest[1:] == (action, version, lines):
            return str(latest[0])
        revision, size = os.urandom(6).hex(), len(text.content)
        row = (revision, *file, action, time.time_ns() // 1_000_000, size, version, lines, text.content)
        db.execute("INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        db.execute("UPDATE usage SET bytes = bytes + ?", (size,))
        surplus = "SELECT id FROM revisions WHERE key = ? AND name = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._erase(db, f"id IN ({surplus}) AND action != 'delete'", (*file, REVISIONS_PER_FILE))
        return revision

    def _keep_within_bytes(self, db: sqlite3.Connection) -> None:
        excess = db.execute("SELECT bytes FROM usage").fetchone()[0] - self._max_bytes
        if excess > 0:
            for row_id, size in db.execute(
                f"SELECT id, size FROM revisions WHERE {_EXPENDABLE} ORDER BY id"
            ).fetchall():
                self._erase(db, "id = ?", (row_id,))
                excess -= size
                if excess <= 0:
                    break

    @staticmethod
    def _erase(db: sqlite3.Connection, where: str, values: tuple[object, ...]) -> None:
        db.execute(
            f"UPDATE usage SET bytes = bytes - (SELECT coalesce(sum(size), 0) FROM revisions WHERE {where})", values
        )
        db.execute(f"DELETE FROM revisions WHERE {where}", values)

    @contextlib.contextmanager
    def _open(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. Reading a history that does not exist yet creates nothing."""
        if create:
            self._settings.make_state_dir("history")
        on_disk = create or (self._file.exists() and self._file.stat().st_size > 0)
        try:
            with contextlib.closing(sqlite3.connect(self._file if on_disk else ":memory:")) as db:
                db.execute("PRAGMA secure_delete = ON")
                found = db.execute("PRAGMA user_version").fetchone()[0]
                if found > _FORMAT:
                    raise sqlite3.DatabaseError("a newer release wrote it")
                if found == 0:
                    db.executescript(_SCHEMA)
                with db:
                    yield db
        except sqlite3.Error as error:
            reason = getattr(error, "sqlite_errorname", "unknown")
            damaged = reason in ("SQLITE_NOTADB", "SQLITE_CORRUPT")
            cure = " Move that file aside, and a new history is started." if damaged else ""
            message = f"Cannot use the history in {self._file}: {error}.{cure}"
            raise CodedError(ErrorCode.IO_FAILED, message, errno=reason) from None


def _removals(stored: str) -> list[Removal]:
    return [Removal(*line) for line in json.loads(stored)]

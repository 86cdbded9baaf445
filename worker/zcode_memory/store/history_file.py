"""The SQLite file behind one root's history: its formats, and opening it."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.job import Job
from zcode_memory.store import files, locks
from zcode_memory.store.settings import Settings

# From each format to the next.
_MIGRATIONS = (
    (
        """CREATE TABLE revisions (
            id INTEGER PRIMARY KEY, revision TEXT NOT NULL UNIQUE, key TEXT NOT NULL, name TEXT NOT NULL,
            action TEXT NOT NULL, at_ms INTEGER NOT NULL, size INTEGER NOT NULL, version TEXT NOT NULL,
            index_lines TEXT NOT NULL, content BLOB NOT NULL)""",
        "CREATE INDEX revisions_by_file ON revisions (key, name, id)",
        """CREATE TABLE known (
            key TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, origin TEXT NOT NULL,
            PRIMARY KEY (key, name, version, origin)) WITHOUT ROWID""",
        "CREATE TABLE usage (bytes INTEGER NOT NULL)",
        "INSERT INTO usage VALUES (0)",
    ),
    (
        "ALTER TABLE revisions ADD COLUMN actor TEXT",
        "ALTER TABLE revisions ADD COLUMN attributes TEXT",
        """UPDATE revisions SET actor = CASE
            WHEN action = 'tool' THEN 'agent' WHEN action = 'fix' THEN 'repair'
            WHEN action IN ('import', 'undo') THEN 'import' WHEN action IN ('write', 'restore') THEN 'user' END""",
        # A column after `content` is reached only by reading through it.
        "CREATE INDEX revisions_listed ON revisions (key, id, name, revision, action, actor, at_ms, size, version)",
    ),
    # The revisions that a Share brought from another root's history.
    ("CREATE TABLE inherited (revision TEXT PRIMARY KEY) WITHOUT ROWID",),
)
# An empty file, `<id>+<id>.shared`, tells that two histories hold copies of the same revisions.
_SHARED = ".shared"
_TRY_SECONDS = 0.01
_UNDER_LOCK_SECONDS = 2


class DamagedHistoryError(CodedError):
    pass


class HistoryFile:
    def __init__(self, settings: Settings, root_id: str, job: Job) -> None:
        self._settings = settings
        self._job = job
        self.path = settings.state_dir / "history" / f"{root_id}.sqlite"

    @property
    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    @contextlib.contextmanager
    def transaction(self, writes: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
        """Without `create`, a history that does not exist yet is empty and stays absent."""
        if create:
            self._settings.make_state_dir("history")
        try:
            with contextlib.closing(
                self._begin(self.path if create or self.exists else ":memory:", writes or create)
            ) as db:
                yield db
                db.execute("COMMIT")
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def wait_until_free(self) -> None:
        """Before the write lock is taken, under which a wait could let no other call run."""
        if self.exists:
            with contextlib.suppress(sqlite3.Error):  # Whoever needs the history is told.
                self._begin(self.path, writes=True).close()

    def note_shared_with(self, other: "HistoryFile") -> None:
        folder = self._settings.make_state_dir("history")
        files.replace(folder / f"{self.path.stem}+{other.path.stem}{_SHARED}", b"")

    def relatives(self) -> list["HistoryFile"]:
        """Those that may hold copies of its revisions, however many Shares away."""
        pairs = [set(marker.stem.split("+")) for marker in self.path.parent.glob(f"*{_SHARED}")]
        family = {self.path.stem}
        while more := {name for pair in pairs if pair & family for name in pair} - family:
            family |= more
        return [HistoryFile(self._settings, name, self._job) for name in sorted(family - {self.path.stem})]

    def set_aside(self) -> Path:
        aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns() // 1_000_000}")
        with contextlib.suppress(FileNotFoundError):
            Path(f"{self.path}-journal").rename(f"{aside}-journal")
        return self.path.rename(aside)

    def _begin(self, path: Path | str, writes: bool) -> sqlite3.Connection:
        started = time.monotonic()
        patience = locks.WRITE_WAIT_SECONDS if self._job.may_pause else _UNDER_LOCK_SECONDS
        while True:
            db = sqlite3.connect(path, timeout=_TRY_SECONDS, isolation_level=None)
            try:
                _begin_at_latest_format(db, writes)
                return db
            except sqlite3.Error as error:
                db.close()
                if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
                    raise
            waited = time.monotonic() - started
            if waited > patience:
                raise CodedError(ErrorCode.STORE_BUSY, f"Another process holds {self.path}. Try again.")
            if self._job.may_pause:
                self._job.wait(waited)

    def _failure(self, error: sqlite3.Error) -> CodedError:
        reason = getattr(error, "sqlite_errorname", "unknown")
        message = f"Cannot use the history in {self.path}: {error}."
        if reason in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            cure = "`zcode-memory doctor --fix` sets that file aside and starts a new history."
            return DamagedHistoryError(ErrorCode.IO_FAILED, f"{message} {cure}", errno=reason)
        return CodedError(ErrorCode.IO_FAILED, message, errno=reason)


def _begin_at_latest_format(db: sqlite3.Connection, writes: bool) -> None:
    db.execute("PRAGMA secure_delete = ON")
    db.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone leaves the data in the drive's cache.
    db.execute("BEGIN EXCLUSIVE" if writes else "BEGIN")
    found = db.execute("PRAGMA user_version").fetchone()[0]
    if found > len(_MIGRATIONS):
        raise sqlite3.DatabaseError("a newer release wrote it")
    if found < len(_MIGRATIONS) and not writes:
        db.execute("ROLLBACK")
        _begin_at_latest_format(db, writes=True)
    elif found < len(_MIGRATIONS):
        for migration in _MIGRATIONS[found:]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")

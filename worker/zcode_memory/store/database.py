"""A SQLite file in the home whose contents matter. Caches, which may be thrown away, are in `caches.py`."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.job import Job
from zcode_memory.store import files, locks

T = TypeVar("T")
_TRY_SECONDS = 0.01
_UNDER_LOCK_SECONDS = 2
_HEADER_BYTES = 100
_remembered: dict[Path, tuple[object, dict[Hashable, Any]]] = {}


class DamagedError(CodedError):
    pass


class Database:
    """The file is open only while it is used, so that a backup or a repair can copy or replace it."""

    def __init__(self, path: Path, migrations: Sequence[str], cure: str, job: Job) -> None:
        """Each of `migrations` is a script that leads to the next format. `cure` says what to do about damage."""
        self.path = path
        self._migrations = migrations
        self._cure = cure
        self._job = job
        self._open: sqlite3.Connection | None = None

    @contextlib.contextmanager
    def transaction(self, writes: bool = False, patience: float | None = None) -> Iterator[sqlite3.Connection]:
        """Begin a transaction, or join the open one. A file that does not exist reads as empty."""
        if self._open:
            yield self._open
            return
        if writes and not self.path.parent.is_dir():
            # It holds the text of memories.
            self.path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            path = self.path if writes or os.path.isfile(self.path) else ":memory:"
            with contextlib.closing(self._begin(path, writes, patience)) as self._open:
                yield self._open
                self._open.execute("COMMIT")
        except sqlite3.Error as error:
            reason = getattr(error, "sqlite_errorname", "unknown")
            message = f"Cannot use {self.path}: {error}."
            if reason in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise DamagedError(ErrorCode.IO_FAILED, f"{message} {self._cure}", errno=reason) from None
            raise CodedError(ErrorCode.IO_FAILED, message, errno=reason) from None
        finally:
            self._open = None

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.transaction() as db:
            return db.execute(query, values).fetchall()

    def remembered(self, make: Callable[[list[Any]], T], query: str, *values: object) -> T:
        """Return `make(rows)`, worked out anew only when the file has changed. Every turn reads through this."""
        if self._open:  # Closing another descriptor of the file would drop SQLite's locks.
            return make(self.rows(query, *values))
        stamp = self._stamp()
        if self.path not in _remembered or _remembered[self.path][0] != stamp:
            _remembered[self.path] = stamp, {}
        answers = _remembered[self.path][1]
        if (query, values) not in answers:
            with self.transaction(patience=_UNDER_LOCK_SECONDS) if stamp else contextlib.nullcontext():
                answers[query, values] = make(self.rows(query, *values) if stamp else [])
        answer: T = answers[query, values]
        return answer

    def _stamp(self) -> object:
        """SQLite counts the commits in the file's header."""
        try:
            with open(self.path, "rb", buffering=0) as file:
                return file.read(_HEADER_BYTES), os.fstat(file.fileno()).st_mtime_ns
        except OSError as error:
            if error.errno not in files.ABSENT:
                raise
            return None

    def _begin(self, path: Path | str, writes: bool, patience: float | None) -> sqlite3.Connection:
        may_wait, started = patience is None and self._job.may_pause, time.monotonic()
        patience = locks.WRITE_WAIT_SECONDS if may_wait else patience or _UNDER_LOCK_SECONDS
        while True:
            db = sqlite3.connect(path, timeout=_TRY_SECONDS, isolation_level=None)
            try:
                self._begin_at_latest_format(db, writes)
                return db
            except sqlite3.Error as error:
                db.close()
                if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
                    raise
            if (waited := time.monotonic() - started) > patience:
                raise CodedError(ErrorCode.STORE_BUSY, f"Another process holds {self.path}. Try again.")
            if may_wait:
                self._job.wait(waited)

    def _begin_at_latest_format(self, db: sqlite3.Connection, writes: bool) -> None:
        if writes:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone leaves the data in the drive's cache.
        db.execute("BEGIN EXCLUSIVE" if writes else "BEGIN")
        found = db.execute("PRAGMA user_version").fetchone()[0]
        if found > len(self._migrations):
            raise sqlite3.DatabaseError("a newer release wrote it")
        if found < len(self._migrations) and not writes:
            db.execute("ROLLBACK")
            self._begin_at_latest_format(db, writes=True)
        elif found < len(self._migrations):
            for statement in ";".join(self._migrations[found:]).split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(self._migrations)}")

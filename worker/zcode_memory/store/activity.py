"""What happened to each memory in conversations. It holds names and numbers, and no text."""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zcode_memory.store import caches
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.root_ids import root_id
from zcode_memory.store.settings import Settings

_log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS uses (
    key TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL, last_ms INTEGER NOT NULL,
    PRIMARY KEY (key, name)) WITHOUT ROWID;
PRAGMA user_version = 1;
"""


class Use(NamedTuple):
    recalls: int
    last_ms: int


class Activity:
    """Losing it loses no note, so no failure to read or write it fails a call."""

    def __init__(self, settings: Settings, root: str) -> None:
        self._settings = settings
        self._root = root

    def note_recalled(self, refs: Iterable[MemoryRef]) -> None:
        if rows := [(*ref, time.time_ns() // 1_000_000) for ref in refs]:
            with self._tolerant(), self._opened(create=True) as db:
                again = "count = count + 1, last_ms = excluded.last_ms"
                db.executemany(f"INSERT INTO uses VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET {again}", rows)

    def uses(self, key: str) -> dict[str, Use]:
        """By name."""
        with self._tolerant(), self._opened() as db:
            rows = db.execute("SELECT name, count, last_ms FROM uses WHERE key = ?", (key,))
            return {name: Use(count, last_ms) for name, count, last_ms in rows}
        return {}

    @contextlib.contextmanager
    def _opened(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        path = self._settings.state_dir / "activity" / f"{root_id(self._settings, self._root)}.sqlite"
        if create:
            self._settings.make_state_dir("activity")
        with contextlib.closing(caches.connect(path if create or path.exists() else ":memory:", _SCHEMA)) as db, db:
            yield db

    @staticmethod
    @contextlib.contextmanager
    def _tolerant() -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            _log.warning("The record of use is out of reach: %s", error)

"""A small SQLite file of names and numbers in the home. Losing it loses no note, so its failures fail no call."""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from zcode_memory.store import caches
from zcode_memory.store.settings import Settings

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Records:
    def __init__(self, settings: Settings, path: Path, schema: str) -> None:
        self._settings = settings
        self._path = path
        self._schema = schema

    def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """A file that is absent or unusable is empty."""
        if self._path.exists():
            with self._tolerant():
                return self._run(self._path, work)
        return self._run(":memory:", work)

    def write(self, work: Callable[[sqlite3.Connection], object]) -> bool:
        with self._tolerant():
            self._settings.make_state_dir(self._path.parent.name)
            self._run(self._path, work)
            return True
        return False

    def _run(self, path: Path | str, work: Callable[[sqlite3.Connection], T]) -> T:
        with contextlib.closing(caches.connect(path, self._schema)) as db, db:
            return work(db)

    @contextlib.contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            _log.warning("%s cannot be used: %s", self._path, error)
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                with contextlib.suppress(OSError):
                    caches.discard(self._path)

"""The ledger of one root: every change that we made there, with the texts that it replaced.

It is kept in the home, under the root's id. An empty file in the root holds that id in its name, so the ledger is found
when the root is moved or copied, and a sync tool never meets a conflict. Until that file exists, or after the root was
lost, the home's state says which id the path had.
"""

import contextlib
import os
import sqlite3
import time
from pathlib import Path

from zcode_memory.changes.schema import MIGRATIONS, ChangeRow, Memory, Record, name_from_column, place_columns
from zcode_memory.job import Job
from zcode_memory.runtime import Call
from zcode_memory.store.database import Database
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings, path_id
from zcode_memory.store.state import Kind

MARKER = ".dsh-zcode-memory.id."
FOLDER = "ledgers"
_CURE = "`zcode-memory doctor --fix` sets that file aside and starts a new history."


class Ledger(Database):
    def __init__(self, settings: Settings, root_id: str, job: Job) -> None:
        super().__init__(settings.state_dir / FOLDER / f"{root_id}.sqlite", MIGRATIONS, _CURE, job)
        self.id = root_id

    @classmethod
    def of(cls, call: Call, create: bool = False) -> "Ledger":
        """Open the ledger of the call's root. Whoever will write to it passes `create`."""
        return cls(call.settings, root_id(call.settings, call.catalog.root, create), call.job)

    @classmethod
    def every(cls, call: Call) -> list["Ledger"]:
        paths = sorted((call.settings.state_dir / FOLDER).glob("*.sqlite"))
        return [cls(call.settings, path.stem, call.job) for path in paths]

    def changes(self, where: str, *values: object, limit: int = -1) -> list[ChangeRow]:
        """Return the changes that meet a condition, newest first."""
        rows = self.rows(f"SELECT * FROM changes WHERE {where} ORDER BY position DESC LIMIT ?", *values, limit)
        return list(map(ChangeRow.read, rows))

    def records(self, where: str, *values: object, limit: int = -1) -> list[tuple[Record, ChangeRow]]:
        """Return the files that meet a condition, each with its change, newest first."""
        query = f"""SELECT files.*, changes.* FROM files JOIN changes ON changes.id = change WHERE {where}
            ORDER BY position DESC, files.rowid DESC LIMIT ?"""
        rows, width = self.rows(query, *values, limit), len(ChangeRow._fields)
        changes = {columns[0]: ChangeRow.read(columns) for columns in {row[-width:] for row in rows}}
        return [(Record.read(row), changes[row[-width]]) for row in rows]

    def memories(self, where: str, *values: object) -> list[Memory]:
        rows = self.rows(f"SELECT id, key, name, deleted FROM memories WHERE {where}", *values)
        return [Memory(row[0], MemoryRef(row[1], name_from_column(row[2])), bool(row[3])) for row in rows]

    def memory_at(self, ref: MemoryRef) -> str | None:
        found = self.memories("key = ? AND name = ? AND NOT deleted", *place_columns(ref))
        return found[0].id if found else None

    def text(self, version: str | None) -> bytes | None:
        rows = self.rows("SELECT content FROM texts WHERE version = ?", version) if version else []
        return rows[0][0] if rows else None

    def set_aside(self) -> None:
        """Move a damaged file out of the way."""
        aside = f"{self.path}.damaged-{time.time_ns() // 1_000_000}"
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{self.path}-journal", f"{aside}-journal")
        os.rename(self.path, aside)


def next_position(db: sqlite3.Connection) -> int:
    latest = (db.execute(f"SELECT max(position) FROM {table}").fetchone()[0] or 0 for table in ("changes", "events"))
    return max(time.time_ns() // 1000, max(latest) + 1)


def new_id() -> str:
    return os.urandom(6).hex()


def root_id(settings: Settings, root: str, create: bool = False) -> str:
    with contextlib.suppress(OSError):
        for marked in sorted(name.removeprefix(MARKER) for name in os.listdir(root) if name.startswith(MARKER)):
            # Another home that uses this root has left its own marker.
            if os.path.exists(os.path.join(settings.state_dir, FOLDER, f"{marked}.sqlite")):
                return marked
    place, state = place_of(settings, root), settings.state
    if create and place not in state.all(Kind.ROOT):
        with state.database.transaction(writes=True):
            state.put(Kind.ROOT, place, state.get(Kind.ROOT, place) or new_id())
    return str(state.all(Kind.ROOT).get(place, "unused"))


def mark_root(settings: Settings, root: str, ledger_id: str) -> None:
    """Tie a root to its id, and forget any path that it has left."""
    with contextlib.suppress(OSError):
        if not (marker := Path(root, MARKER + ledger_id)).exists():
            marker.touch()
    place, known = place_of(settings, root), settings.state.all(Kind.ROOT)
    if known.get(place) != ledger_id:
        for other in [other for other in known if known[other] == ledger_id]:
            settings.state.note(Kind.ROOT, other, None)
        settings.state.note(Kind.ROOT, place, ledger_id)


def place_of(settings: Settings, root: str) -> str:
    """Name a root's path. One inside the home has the same name in a copy of the home."""
    real, home = (os.path.normcase(os.path.realpath(path)) for path in (root, settings.home))
    inside = real.removeprefix(os.path.join(home, ""))
    return f"outside-{path_id(real)}" if inside == real else f"home-{path_id(inside.replace(os.sep, '/'))}"

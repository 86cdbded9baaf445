"""The home's small facts, such as links and which folder a key came from. It holds no text of a note or a prompt."""

import contextlib
import json
from enum import StrEnum
from pathlib import Path
from typing import Any

from zcode_memory.errors import CodedError
from zcode_memory.job import Job
from zcode_memory.store.database import Database

_MIGRATIONS = ["CREATE TABLE state (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (kind, key))"]


class Kind(StrEnum):
    LINK = "link"
    LINKED_FOLDER = "linked-folder"
    WORKSPACE = "workspace"
    ROOT = "root"
    PINNED_ROOT = "pinned-root"
    CONFIG = "config"
    LEARNING = "learning"
    HOOK = "hook"
    ANSWER = "answer"


# These have a row for each conversation.
_ROWS_KEPT = {Kind.LEARNING: 5000, Kind.HOOK: 500}


class State:
    def __init__(self, state_dir: Path) -> None:
        cure = "Delete that file, and make your links again."
        self.database = Database(state_dir / "state.sqlite", _MIGRATIONS, cure, Job())

    def all(self, kind: Kind) -> dict[str, Any]:
        """Return every value of a kind, by key. The caller must not change the result."""
        query = "SELECT key, value FROM state WHERE kind = ? ORDER BY rowid"
        return self.database.remembered(lambda rows: {key: json.loads(value) for key, value in rows}, query, kind)

    def get(self, kind: Kind, key: str) -> Any:
        """Return a value that a call can do without: None if it is absent or cannot be read."""
        with contextlib.suppress(CodedError, OSError):
            for (value,) in self.database.rows("SELECT value FROM state WHERE kind = ? AND key = ?", kind, key):
                return json.loads(value)
        return None

    def put(self, kind: Kind, key: str, value: object) -> None:
        """Store a value, or remove it if it is None."""
        with self.database.transaction(writes=True) as db:
            db.execute("DELETE FROM state WHERE kind = ? AND key = ?", (kind, key))
            if value is not None:
                db.execute("INSERT INTO state VALUES (?, ?, ?)", (kind, key, json.dumps(value)))
            if kind in _ROWS_KEPT:
                oldest = "SELECT rowid FROM state WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
                db.execute(f"DELETE FROM state WHERE rowid IN ({oldest})", (kind, _ROWS_KEPT[kind]))

    def note(self, kind: Kind, key: str, value: object) -> bool:
        """Store a value that a call can do without, and tell whether that worked."""
        with contextlib.suppress(CodedError, OSError):
            self.put(kind, key, value)
            return True
        return False

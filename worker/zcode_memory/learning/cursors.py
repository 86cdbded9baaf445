"""How far learning has read each conversation. It holds the numbers of messages, and none of their text."""

import json
import sqlite3
from typing import NamedTuple

from zcode_memory.store.records import Records
from zcode_memory.store.settings import Settings

_CONVERSATIONS = 5000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS cursors (id INTEGER PRIMARY KEY, conversation TEXT UNIQUE, cursor TEXT);
PRAGMA user_version = 1;
"""


class Cursor(NamedTuple):
    seen: int
    """The last message that has been looked at."""
    at_ms: int
    pending: list[int]
    """The user's messages that no side call has answered yet."""
    junk_replies: int = 0
    private_until: int = -1
    """The last message that may have been typed while learning was off. No reply to such a message is sent."""


class Cursors:
    def __init__(self, settings: Settings) -> None:
        self._records = Records(settings, settings.state_dir / "activity" / "learning.db", _SCHEMA)

    def get(self, conversation: str) -> Cursor | None:
        query = "SELECT cursor FROM cursors WHERE conversation = ?"
        row = self._records.read(lambda db: db.execute(query, (conversation,)).fetchone())
        return Cursor(*json.loads(row[0])) if row else None

    def put(self, conversation: str, cursor: Cursor) -> bool:
        def replace(db: sqlite3.Connection) -> None:
            db.execute("REPLACE INTO cursors VALUES (NULL, ?, ?)", (conversation, json.dumps(cursor)))
            db.execute(
                "DELETE FROM cursors WHERE id < (SELECT id FROM cursors ORDER BY id DESC LIMIT 1 OFFSET ?)",
                (_CONVERSATIONS,),
            )

        return self._records.write(replace)

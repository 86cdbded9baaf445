"""Taking records out of the ledger, and keeping it within its bounds."""

import json
import sqlite3
from collections.abc import Iterable

from zcode_memory.changes.schema import ChangeState, among
from zcode_memory.enums import Via
from zcode_memory.format.names import INDEX

REVISIONS_PER_MEMORY = 100
MAX_BYTES = 256 * 1024 * 1024

# The bounds spare a memory's newest earlier text, what a delete removed with its index, and what an import replaced.
_EXPENDABLE = """before IS NOT NULL AND (SELECT kind FROM changes WHERE id = files.change) IS NULL
    AND rowid < (SELECT max(rowid) FROM files AS later WHERE later.memory = files.memory AND later.before IS NOT NULL)
    AND after IS NOT NULL
    AND (in_history OR NOT EXISTS (SELECT 1 FROM files AS other WHERE other.change = files.change AND after IS NULL))"""


def drop(db: sqlite3.Connection, where: str, *values: object) -> None:
    """Delete the records that meet a condition, with the texts that no other needs."""
    rows = db.execute(f"SELECT change, before, after, entry FROM files WHERE {where}", values).fetchall()
    if not rows:
        return
    # What is left of a rename or a merge must not be undone by itself.
    db.execute(
        f"""UPDATE changes SET state = ? WHERE id IN (SELECT change FROM files WHERE ({where}) AND NOT pending
        AND name != '{INDEX}' AND (old_name != name OR old_key != key OR changes.via = ?)) AND kind IS NULL""",
        (ChangeState.FINAL, *values, Via.TIDY),
    )
    db.execute(f"DELETE FROM files WHERE {where}", values)
    release(db, {version for row in rows for version in row[1:]})


def release(db: sqlite3.Connection, versions: Iterable[str | None]) -> None:
    """Delete those of these texts that no record refers to."""
    db.execute(
        f"""DELETE FROM texts WHERE {among("version")}
        AND NOT EXISTS (SELECT 1 FROM files WHERE before = texts.version)
        AND NOT EXISTS (SELECT 1 FROM files WHERE entry = texts.version)
        AND NOT EXISTS (SELECT 1 FROM files WHERE after = texts.version AND name = '{INDEX}')
        AND NOT EXISTS (SELECT 1 FROM seen WHERE version = texts.version AND name = '{INDEX}')""",
        (json.dumps(list(versions)),),
    )


def prune(db: sqlite3.Connection, memories: Iterable[str]) -> None:
    """Drop the oldest revisions of these memories, and then of all, until the ledger is within its bounds."""
    for memory in memories:
        for in_history in (False, True):
            oldest = "SELECT rowid FROM files WHERE memory = ? AND in_history = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
            drop(db, f"rowid IN ({oldest}) AND {_EXPENDABLE}", memory, in_history, REVISIONS_PER_MEMORY)
    pages, free, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size"))
    if (pages - free) * size <= MAX_BYTES:
        return
    # What can never be dropped does not count, or a few large files would push out all the rest.
    length = "(SELECT length(content) FROM texts WHERE version = before)"
    expendable = db.execute(f"SELECT rowid, {length} FROM files WHERE {_EXPENDABLE} ORDER BY rowid DESC").fetchall()
    room = MAX_BYTES
    surplus = [row for row, size in expendable if (room := room - (size or 0)) < 0]
    drop(db, among("rowid"), json.dumps(surplus))

"""Bringing one root's ledger into another's, after a Share."""

from collections.abc import Mapping

from zcode_memory.changes import retention
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import Seen, place_columns
from zcode_memory.changes.summaries import Pairings
from zcode_memory.store.layout import MemoryRef


def inherit(ledger: Ledger, source: Ledger, share: str, saved_as: Mapping[MemoryRef, MemoryRef]) -> None:
    """Copy what only `source` has. Its memories keep their ids, so a purge reaches them in both ledgers.

    `share` is the change that copied the files, and `saved_as` has those that got another name in it.
    """
    if ledger.id == source.id:
        return
    with source.transaction() as theirs, ledger.transaction(writes=True) as db:
        for table in ("changes", "files", "texts", "events"):
            rows = theirs.execute(f"SELECT * FROM {table}")
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
        # The bases of its imports stay behind, and no purge would find their texts here.
        retention.release(db, (version for (version,) in theirs.execute("SELECT version FROM texts")))
        rows = theirs.execute("SELECT * FROM seen WHERE kind = ?", (Seen.DELETED,))
        db.executemany("INSERT INTO seen VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        removed = {record.ref: record.memory for record, _ in ledger.records("change = ? AND after IS NULL", share)}
        for memory, key, name, deleted, *rest in theirs.execute("SELECT * FROM memories").fetchall():
            ref = saved_as.get(MemoryRef(key, name), MemoryRef(key, name))
            same = removed.pop(ref, None) if deleted else ledger.memory_at(ref)
            if same and same != memory:
                for table in ("files", "events"):
                    db.execute(f"UPDATE {table} SET memory = ? WHERE memory = ?", (memory, same))
                db.execute("DELETE FROM memories WHERE id = ?", (same,))
            place = place_columns(ref) if same and not deleted else (key, name)
            verb = "REPLACE" if same else "INSERT OR IGNORE"
            db.execute(f"{verb} INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (memory, *place, deleted, *rest))
        for key, stored in theirs.execute("SELECT * FROM summaries").fetchall():
            pairings = Pairings.of(ledger, key)
            pairings.inherit(Pairings(key, stored))
            pairings.save(db)

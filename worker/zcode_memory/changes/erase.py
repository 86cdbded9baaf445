"""Erasing a memory, or the secrets in it, from every ledger of the home. Neither can be undone."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from zcode_memory.changes import retention
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import among, place_columns
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_of
from zcode_memory.store.layout import MemoryRef

# Where the text of an index or an entry is used: a table, its column, a condition, and the moment of that text.
# A change at position P has the moment 2P before it, and 2P + 1 after it.
_POSITION = "2 * (SELECT position FROM changes WHERE id = change)"
_INDEX_TEXTS = (
    ("files", "before", f"name = '{INDEX}' AND key = ?", _POSITION),
    ("files", "after", f"name = '{INDEX}' AND key = ?", f"{_POSITION} + 1"),
    ("files", "entry", "old_key = ?", _POSITION),
    ("seen", "version", f"name = '{INDEX}' AND key = ?", "NULL"),
)
_OFFERED_AS = f"""WITH own AS (SELECT before, after FROM files WHERE {among("memory")})
    SELECT DISTINCT key, name FROM seen WHERE version IN (SELECT before FROM own UNION SELECT after FROM own)"""
Rewrite = Callable[[bytes], bytes]


def with_predecessors(ledger: Ledger, memories: set[str]) -> set[str]:
    """Add the memories whose facts went into these by a merge or an attach that still stands."""
    query = f"{among('successor')} AND succeeded_in NOT IN (SELECT id FROM changes WHERE state = 'undone')"
    while more := {memory.id for memory in ledger.memories(query, json.dumps(list(memories)))} - memories:
        memories = memories | more
    return memories


def places(ledger: Ledger, memories: set[str]) -> set[MemoryRef]:
    """Return every place that these memories have had."""
    ids = json.dumps(list(memories))
    records = [record for record, _ in ledger.records(among("memory"), ids)]
    return {record.old_ref for record in records} | {memory.ref for memory in ledger.memories(among("id"), ids)}


def texts(ledger: Ledger, memories: set[str]) -> Iterator[bytes]:
    query = f"SELECT DISTINCT before FROM files WHERE {among('memory')}"
    return filter(None, (ledger.text(version) for (version,) in ledger.rows(query, json.dumps(list(memories)))))


def purge(ledger: Ledger, memories: set[str], refs: set[MemoryRef]) -> None:
    """Remove these memories with their texts and events, and the entries at `refs` from every earlier index."""
    ids = json.dumps(list(memories))
    with ledger.transaction(writes=True) as db:
        for ref in refs:
            if ref.name == INDEX:
                _rewrite_indexes(db, ref.key, lambda _: True, lambda _: b"")
            else:
                _rewrite_indexes(db, ref.key, _held_by(db, ref, memories), _without_entry(ref.name))
        # An import's base is the source's index, where the memory may have another name or project.
        for key, name in db.execute(_OFFERED_AS, (ids,)).fetchall():
            _rewrite_indexes(db, key, lambda moment: moment is None, _without_entry(name))
        changes = [change for (change,) in db.execute(f"SELECT change FROM files WHERE {among('memory')}", (ids,))]
        retention.drop(db, among("memory"), ids)
        # The index only followed the memory in these changes.
        only_index = f"NOT EXISTS (SELECT 1 FROM files AS note WHERE note.change = files.change AND name != '{INDEX}')"
        followed = f"{among('change')} AND change IN (SELECT id FROM changes WHERE kind IS NULL) AND {only_index}"
        retention.drop(db, followed, json.dumps(changes))
        db.execute(f"DELETE FROM events WHERE {among('memory')}", (ids,))
        db.execute(f"DELETE FROM memories WHERE {among('id')}", (ids,))


def rewrite(ledger: Ledger, memories: set[str], refs: set[MemoryRef], rewritten: Rewrite) -> None:
    """Pass the texts of these memories, and the earlier indexes beside `refs`, through `rewritten`."""
    ids = json.dumps(list(memories))
    with ledger.transaction(writes=True) as db:
        for key in {ref.key for ref in refs}:
            _rewrite_indexes(db, key, lambda _: True, rewritten)
        versions = {version_of(text): _stored(db, text, rewritten) for text in texts(ledger, memories)}
        for column in ("before", "after"):
            query = f"UPDATE files SET {column} = ? WHERE {column} = ? AND {among('memory')}"
            db.executemany(query, [(new, old, ids) for old, new in versions.items()])
        retention.release(db, versions)


def _stored(db: sqlite3.Connection, text: bytes, rewritten: Rewrite) -> str:
    text = rewritten(text)
    db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (version_of(text), text))
    return version_of(text)


def _rewrite_indexes(
    db: sqlite3.Connection, key: str, applies: Callable[[int | None], bool], rewritten: Rewrite
) -> None:
    @cache
    def new_version(version: str) -> str:
        row = db.execute("SELECT content FROM texts WHERE version = ?", (version,)).fetchone()
        return _stored(db, row[0], rewritten) if row else version

    replaced = set()
    for table, column, where, moment in _INDEX_TEXTS:
        query = f"SELECT rowid, {column}, {moment} FROM {table} WHERE {where} AND {column} IS NOT NULL"
        for row, version, when in db.execute(query, (key,)).fetchall():
            if applies(when) and new_version(version) != version:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new_version(version), row))
                replaced.add(version)
    retention.release(db, replaced)


def _held_by(db: sqlite3.Connection, ref: MemoryRef, memories: Iterable[str]) -> Callable[[int | None], bool]:
    """Return a test of whether a name meant one of these memories at a moment. Another may have had it at another."""
    query = f"""SELECT {_POSITION}, memory FROM files WHERE old_key = ?1 AND old_name = ?2 AND before IS NOT NULL
        UNION SELECT {_POSITION} + 1, memory FROM files WHERE key = ?1 AND name = ?2 AND after IS NOT NULL ORDER BY 1"""
    holders = db.execute(query, place_columns(ref)).fetchall()

    def is_held(moment: int | None) -> bool:
        if moment is None or not holders:
            return True
        # The name is known to be taken since a write, and until a replacement. Other programs act between the two.
        at = bisect_left(holders, moment, key=lambda holder: holder[0])
        around = holders[max(0, at - 1) : at + 1]
        exact = [memory for when, memory in around if when == moment]
        lasting = [memory for when, memory in around if when % 2 == (when < moment)]
        return any(memory in memories for memory in exact or lasting or [around[0][1]])

    return is_held


def _without_entry(name: str) -> Rewrite:
    def without(text: bytes) -> bytes:
        index = Index(text)
        index.remove(canonical(name))
        return index.to_bytes()

    return without

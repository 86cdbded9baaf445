"""Confirming the pending records of a change, once it is known which files were written."""

import contextlib
import json
import os
import sqlite3

from zcode_memory.changes import retention
from zcode_memory.changes.disk import Disk
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import ChangeState, Record, Seen, among, place_columns
from zcode_memory.enums import Action
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any
from zcode_memory.store.layout import MemoryRef


def after_a_kill(ledger: Ledger, disk: Disk) -> None:
    """Whoever gets the write lock and finds pending records knows that their writer is gone."""
    records = list(map(Record.read, ledger.rows("SELECT * FROM files INDEXED BY files_pending WHERE pending")))
    originals: dict[MemoryRef, str | None] = {}
    for record in records:
        originals.setdefault(record.old_ref, record.before)
        originals.setdefault(record.ref, None)
    untouched = set()
    for ref, version in originals.items():
        with contextlib.suppress(CodedError, OSError):  # In doubt, the record and its text are kept.
            if version_if_any(disk.read(ref).data) == version:
                untouched.add(ref)
    for record in {(record.ref.key, os.path.dirname(record.ref.name)): record for record in records}.values():
        disk.sweep(record.ref)
    if records:
        confirm(ledger, disk, records, [record for record in records if record.ref not in untouched])


def confirm(ledger: Ledger, disk: Disk, records: list[Record], applied: list[Record]) -> None:
    """Bring the memories up to date with the `applied` records, and forget the others."""
    failed = set(records).difference(applied)
    with ledger.transaction(writes=True) as db:
        retention.drop(db, among("revision"), json.dumps([record.revision for record in failed]))
        db.executemany("UPDATE files SET pending = 0 WHERE pending AND change = ?", {(r.change,) for r in records})
        for record in applied:
            apply(db, record)
        retention.prune(db, {record.memory for record in applied if record.before})
    for record in sorted(failed, key=lambda record: -record.ref.name.count("/")):
        disk.remove_folders(record.ref, record.new_folders)


def set_undone(db: sqlite3.Connection, revision: str | None) -> None:
    """Mark a record as undone. If it was itself an undo, what it undid stands again, and so on."""
    undone = True
    while row := db.execute("SELECT undoes, change FROM files WHERE revision = ?", (revision,)).fetchone():
        db.execute("UPDATE files SET undone = ? WHERE revision = ?", (undone, revision))
        if not undone:
            reopen = "UPDATE changes SET state = ? WHERE id = ? AND state = ?"
            db.execute(reopen, (ChangeState.FINISHED, row[1], ChangeState.UNDONE))
        revision, undone = row[0], not undone


def apply(db: sqlite3.Connection, record: Record) -> None:
    place, is_gone = place_columns(record.ref), record.after is None
    if not is_gone:
        # Whichever memory had this name was removed by another program.
        query = "UPDATE memories SET deleted = 1 WHERE key = ? AND name = ? AND id != ? AND NOT deleted"
        db.execute(query, (*place, record.memory))
    db.execute(
        """INSERT INTO memories (id, key, name, deleted, version) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT (id) DO UPDATE SET key = ?2, name = ?3, deleted = ?4, version = ?5, successor = NULL""",
        (record.memory, *place, is_gone, record.after),
    )
    if record.undoes:
        set_undone(db, record.undoes)
        # A change that was undone without this memory, which was not as it had left it, can now be undone in full.
        waiting = f"SELECT change FROM files WHERE memory = ? AND after = ? AND NOT undone AND name != '{INDEX}'"
        reopen = f"UPDATE changes SET state = ? WHERE state = ? AND id IN ({waiting})"
        db.execute(reopen, (ChangeState.FINISHED, ChangeState.UNDONE, record.memory, record.after))
    if (record.is_move or record.action == Action.DELETE) and not record.is_index:
        query = """INSERT INTO seen SELECT DISTINCT ?, ?, before, ?, NULL, ?, 0 FROM files
            WHERE memory = ? AND before IS NOT NULL"""
        db.execute(query, (*place_columns(record.old_ref), Seen.DELETED, record.change, record.memory))

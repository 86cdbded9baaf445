"""The one undo. It finds the changes, checks that they can be taken back now, and has their files reverted."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.log import SHOWN
from zcode_memory.changes.revert import Reverter, Undone
from zcode_memory.changes.schema import ChangeRow, ChangeState, Record, among
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ChangeKind, ErrorCode, RootSource, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_of
from zcode_memory.runtime import Call
from zcode_memory.store import files, layout, locks
from zcode_memory.store.settings import Root

_FILES_NAMED = 5
# A later change of the same memories that has not been undone. It takes the id and position of the earlier one.
_LATER = f"""memory IN (SELECT memory FROM files WHERE change = ? AND NOT undone AND name != '{INDEX}')
    AND position > ? AND NOT undone AND via IS NOT '{Via.UNDO}' AND state != '{ChangeState.UNDONE}'"""


class Undoable(NamedTuple):
    change: ChangeRow
    file_count: int
    first_files: list[Record]


def undoable(call: Call, keys: list[str] | None, limit: int, transfers_only: bool = False) -> list[Undoable]:
    """List the changes that stand in these projects, or in all, newest first. A Share concerns every project."""
    wrote = f"""EXISTS (SELECT 1 FROM files WHERE change = id AND NOT undone AND (kind IS NOT NULL OR {SHOWN})
        AND (? IS NULL OR {among("key")} OR {among("old_key")}))"""
    switched = f"kind = '{ChangeKind.SHARE}' OR kind = '{ChangeKind.ATTACH}' AND ? IS NULL"
    stands = f"state IN ('{ChangeState.RUNNING}', '{ChangeState.FINISHED}') AND via IS NOT '{Via.UNDO}'"
    where = f"{stands} AND ({switched} OR {wrote}) AND {'kind IS NOT NULL' if transfers_only else 'true'}"
    listed = []
    for row in _find(call, where, *[keys and json.dumps(keys)] * 4, limit=limit)[:limit]:
        ledger, own = _ledger_of(call, row), f"change = ? AND {'true' if row.kind else SHOWN}"
        first = list(map(Record.read, ledger.rows(f"SELECT * FROM files WHERE {own} LIMIT {_FILES_NAMED}", row.id)))
        listed.append(Undoable(row, ledger.rows(f"SELECT count(*) FROM files WHERE {own}", row.id)[0][0], first))
    return listed


def _find(call: Call, where: str, *values: object, limit: int = -1) -> list[ChangeRow]:
    """Return the changes that concern the present root and meet a condition, newest first."""
    ledger = Ledger.of(call)
    # An import that a Share brought along was made in the other root, and can only be undone there.
    found = ledger.changes(f"({where}) AND (kind IS NULL OR root = ?)", *values, ledger.id, limit=limit)
    # A Share that was stopped or undone has left the root here, while its record is in the other store's ledger.
    for other in Ledger.every(call):
        with contextlib.suppress(CodedError):
            shares = other.changes(f"({where}) AND kind = ? AND root = ?", *values, ChangeKind.SHARE, other.id)
            stopped = [row for row in shares if row.state != ChangeState.FINISHED and other.id != ledger.id]
            found += [row for row in stopped if row.details.get("source") == call.settings.portable(call.catalog.root)]
    return sorted(found, key=lambda row: -row.position)


def _ledger_of(call: Call, row: ChangeRow) -> Ledger:
    return Ledger(call.settings, row.root, call.job) if row.kind else Ledger.of(call)


def undo(call: Call, change_ids: list[str], not_found: ErrorCode) -> Undone:
    """Take back these changes, newest first. What has changed since is left alone."""
    rows = _find(call, f"{among('id')} AND state != ?", json.dumps(change_ids), ChangeState.FINAL)
    if not rows:
        message = f"There is no change {change_ids[0][:80]!r} that can be undone in {call.catalog.root}."
        raise CodedError(not_found, f"{message} Earlier texts can still be restored from history.")
    undone, change = Undone(), Change(call, Via.UNDO)
    for row in rows:
        if row.kind:
            _undo_transfer(call, row, undone)
        else:
            _move_back(change, row, undone)
            Reverter(change, row, undone).run()
            _note_if_undone(change.ledger, row)
    return undone


def _move_back(change: Change, row: ChangeRow, undone: Undone) -> None:
    """A memory that went to global memory since comes back first. A second undo then takes back the change itself."""
    moved = f"{_LATER} AND action = ? AND old_key != key"  # The note that a move replaced has not moved.
    for record, move in change.ledger.records(moved, row.id, row.position, Action.MOVE):
        moving = Undone()
        Reverter(change, move, moving).run()
        _note_if_undone(change.ledger, move)
        if not moving.left_alone:
            undone.moved_back[record.memory] = record.old_ref


def _note_if_undone(ledger: Ledger, row: ChangeRow) -> None:
    if not ledger.records("change = ? AND NOT undone", row.id, limit=1):
        _set_undone(ledger, row)


def _set_undone(ledger: Ledger, row: ChangeRow) -> None:
    with ledger.transaction(writes=True) as db:
        db.execute("UPDATE changes SET state = ? WHERE id = ?", (ChangeState.UNDONE, row.id))


def _undo_transfer(call: Call, row: ChangeRow, undone: Undone) -> None:
    """Undo an import, a Share, an attach or a repair."""
    settings, ledger = call.settings, _ledger_of(call, row)
    is_elsewhere = ledger.id != Ledger.of(call).id
    if is_elsewhere and row.state == ChangeState.UNDONE:
        return
    target = call.in_root(str(settings.home / row.details["target"])) if is_elsewhere else call
    is_move = row.kind in (ChangeKind.SHARE, ChangeKind.ATTACH) and row.via != Via.UNDO
    source = settings.home / row.details["source"] if is_move else None
    _check_folders(target, ledger, row, source)
    with locks.import_lock(target.catalog.root, call.job):
        for record, later in ledger.records(f"{_LATER} AND kind IS NOT NULL", row.id, row.position, limit=1):
            message = f"The {later.kind} {later.id} changed {record.ref} again. Undo that one first."
            raise CodedError(ErrorCode.IMPORT_BLOCKED, message, importId=later.id)
        change = Change(target, Via.UNDO, kind=row.kind)
        Reverter(change, row, undone, _versions_in(source, call) if source else None).run()
        change.finish()
        if undone.errors or not (is_move or undone.reverted or not undone.left_alone):
            return
        if "attached" in row.details:
            call.workspaces.set_attached(row.details["attached"], None)
        is_shared = row.state == ChangeState.FINISHED and settings.root() == Root(
            target.catalog.root, RootSource.SETTINGS
        )
        if is_shared and (earlier := row.details.get("earlierRoot")) is not None:
            settings.set_root(earlier and str(settings.home / earlier))
            undone.root = settings.root().path
        _set_undone(ledger, row)


def _check_folders(target: Call, ledger: Ledger, row: ChangeRow, source: Path | None) -> None:
    """Absent files would pass for undone ones, and the copies of a Share or an attach may be all that is left."""
    root = target.catalog.root
    keys = {key for (key,) in ledger.rows("SELECT DISTINCT key FROM files WHERE change = ? AND NOT undone", row.id)}
    linked = {key for key in keys if key.startswith(layout.LINKED)}
    is_whole = row.state == ChangeState.FINISHED and not ledger.records("change = ? AND undone", row.id, limit=1)
    if not os.path.isdir(root) or (is_whole and keys - linked and row.via != Via.UNDO and not layout.is_store(root)):
        message = f"The memories in {root} are not there just now. Bring that folder back, and undo again."
        raise CodedError(ErrorCode.ROOT_INVALID, message)
    original, home = row.details.get("home", ""), str(target.settings.home)
    if os.path.isdir(original) and not (os.path.samefile(original, home) or files.is_inside(root, home)):
        message = f"That change was made from {original}, which may still use {root}. Undo it there."
        raise CodedError(ErrorCode.IMPORT_BLOCKED, message)
    for key in sorted(linked):
        try:
            target.catalog.memory_dir(key)
        except CodedError:
            message = f"That change wrote to the folder of {key}, which is away or no longer linked."
            raise CodedError(ErrorCode.IMPORT_BLOCKED, f"{message} Link it, and undo again.") from None
    if keys and source and not (layout.is_store(source) if row.kind == ChangeKind.SHARE else source.is_dir()):
        message = f"The memories in {source} are gone, so undoing would remove their only copies. Nothing was changed."
        raise CodedError(ErrorCode.IMPORT_BLOCKED, message)


def _versions_in(source: Path, call: Call) -> set[str]:
    """After the undo of a Share or an attach the user goes on with the source, so only what it has may be removed."""
    versions = set()
    for path in call.job.paced(list(source.rglob("*"))):
        with contextlib.suppress(OSError):
            versions.add(version_of(files.read_bytes(path) or b""))
    return versions

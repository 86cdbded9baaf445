"""Migrating one home. Every step only adds, and can be repeated. The old files go once all of it is committed."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from zcode_memory.changes.ledger import Ledger, mark_root, new_id, root_id
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.keys import project_key
from zcode_memory.job import Job
from zcode_memory.migration import LINKS, OLD_NAMES, TRASH
from zcode_memory.migration.old_files import OldHome, rows_of
from zcode_memory.migration.replay import Replay
from zcode_memory.store import files, locks
from zcode_memory.store.links import Link
from zcode_memory.store.settings import Settings, read_json
from zcode_memory.store.state import Kind


def migrate(settings: Settings, pinned_root: str) -> None:
    lock, folder = FileLock(settings.state_dir / "migration.lock", timeout=locks.WRITE_WAIT_SECONDS), settings.state_dir
    try:
        lock.acquire()
    except Timeout:
        raise CodedError(ErrorCode.STORE_BUSY, f"Another process holds {lock.lock_file}. Try again.") from None
    with contextlib.ExitStack() as held:
        held.callback(lock.release)
        _empty_trash(folder)
        _move_links(settings)
        with settings.state.database.transaction(writes=True) as db:
            rows = [(kind, key, json.dumps(value)) for kind, key, value in _small_facts(folder)]
            db.executemany("INSERT OR IGNORE INTO state VALUES (?, ?, ?)", rows)
        old, memory_of = OldHome(settings, pinned_root), dict[str, str]()
        for path in old.paths.values():
            # A worker of an earlier release writes its history under this lock. It cannot write to a read-only root.
            with contextlib.suppress(OSError):
                held.enter_context(locks.write_lock(path, Job()))
        for place in old.places():
            ledger, root = Ledger(settings, _ledger_id(settings, place, old), Job()), old.read(place)
            with ledger.transaction(writes=True) as db:
                Replay(ledger, db, root, memory_of).run()
            if root.path:
                mark_root(settings, root.path, ledger.id)
        old.set_damaged_aside()
        (folder / TRASH).mkdir()
        for name in OLD_NAMES[1:]:
            with contextlib.suppress(FileNotFoundError):
                os.rename(folder / name, folder / TRASH / name)
        files.sync_folders([folder])
        _empty_trash(folder)


def _empty_trash(folder: Path) -> None:
    if (folder / TRASH).exists():
        for path in (folder / TRASH).rglob("*") if os.name == "nt" else ():
            path.chmod(0o700)  # A backup has the mode of its note, and Windows keeps a read-only file.
        shutil.rmtree(folder / TRASH)


def _ledger_id(settings: Settings, place: str, old: OldHome) -> str:
    if place in old.paths:
        return root_id(settings, old.paths[place], create=True)
    ledger_id: str = settings.state.all(Kind.ROOT).get(place) or new_id()
    settings.state.put(Kind.ROOT, place, ledger_id)
    return ledger_id


def _move_links(settings: Settings) -> None:
    if not os.path.lexists(file := settings.state_dir / LINKS):
        return
    try:
        stored = read_json(file)
        if stored.get("format", 1) != 1:
            raise ValueError("a newer release wrote it")
        rows = [(row["workspace"], row["key"], row.get("folder")) for row in stored.get("links", [])]
        links = {project_key(link.workspace): link for link in msgspec.convert(rows, list[Link])}
    except (ValueError, LookupError, TypeError, OSError, msgspec.ValidationError, CodedError) as error:
        message = f"Cannot read {file}: {describe(error)}. Mend the file, or delete it and link again."
        raise CodedError(ErrorCode.SETTINGS_INVALID, message) from None
    with settings.state.database.transaction(writes=True):
        for key, link in links.items():
            settings.state.put(Kind.LINK, key, link)
            if link.folder:
                info = os.stat(link.folder) if os.path.isdir(link.folder) else None
                settings.state.put(Kind.LINKED_FOLDER, link.key, [link.folder, info and [info.st_dev, info.st_ino]])
    file.unlink()


def _small_facts(folder: Path) -> Iterator[tuple[Kind, str, object]]:
    """Earlier releases took any of these files as empty if it was damaged."""

    def read(file: Path) -> dict[str, object]:
        with contextlib.suppress(ValueError):
            return read_json(file)
        return {}

    for key, row in read(folder / "workspaces.json").items():
        if isinstance(row, dict):
            fields = map(row.get, ("workspace", "attachedTo", "attachedVersion"))
            yield Kind.WORKSPACE, key, [each if isinstance(each, str) and "\0" not in each else None for each in fields]
    yield from ((Kind.CONFIG, file.stem, read(file)) for file in folder.glob("config/*.json"))
    yield from ((Kind.PINNED_ROOT, file.name, True) for file in folder.glob("pinned-roots/*"))
    yield from ((Kind.ANSWER, file.name, True) for file in folder.glob("model-declined"))
    for file in folder.glob("hooks/*.json"):
        yield Kind.HOOK, file.stem[:16], [read(file).get("shown", []), read(file).get("has_index", False)]
    with contextlib.suppress(ValueError):
        for row in rows_of(folder / "activity/learning.db").get("cursors", []):
            yield Kind.LEARNING, row["conversation"], json.loads(row["cursor"])

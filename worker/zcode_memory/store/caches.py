"""Where recall and search keep what they have worked out. All of it can be deleted at any time."""

import contextlib
import hashlib
import os
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from zcode_memory.format.names import INDEX
from zcode_memory.store.settings import Settings

# Raise it when terms or passages are made in another way; the files of other formats are then passed over.
_FORMAT = 1
_BUSY_SECONDS = 0.5


class CacheFiles(NamedTuple):
    words: Path
    vectors: Path


def cache_files(settings: Settings, folder: str) -> CacheFiles:
    """Return the cache files of the project with this memory folder."""
    name, cache = f"{_project(folder)}.{_FORMAT}.sqlite", settings.state_dir / "cache"
    return CacheFiles(cache / "words" / name, cache / "meaning" / name)


def folded_file(settings: Settings, folder: str) -> Path:
    return settings.state_dir.joinpath("cache", "search", _project(folder))


def prepare(settings: Settings, folder: str, file: Path) -> None:
    """Create the folders for a project's cache, and record the project's own folder for `prune`."""
    note = file.parents[1] / "folders" / file.name.partition(".")[0]
    if not (file.exists() and note.exists()):
        settings.make_state_dir("cache", file.parent.name)
        settings.make_state_dir("cache", note.parent.name)
        note.write_bytes(os.fsencode(folder))


def prune(settings: Settings, below: str = "") -> None:
    """Delete the caches of deleted projects. `below` keeps the check off other drives, which may hang."""
    cache = settings.state_dir / "cache"
    for note in cache.glob("folders/*"):
        with contextlib.suppress(OSError):
            folder = os.fsdecode(note.read_bytes())
            if folder.startswith(os.path.join(below, "")) and not os.path.isdir(folder):
                for file in set(cache.glob(f"*/{note.name}*")) - {note}:
                    file.unlink()
                note.unlink()


def _project(folder: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(folder)))).hexdigest()[:16]


def connect(path: Path | str, schema: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    try:
        # A power cut may damage the file, which is then rebuilt.
        db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if schema and not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(schema)
    except sqlite3.Error:
        db.close()
        raise
    return db


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"


def discard(path: Path) -> None:
    for file in (Path(f"{path}-journal"), path):
        file.unlink(missing_ok=True)


def purge(settings: Settings, names: Collection[str]) -> None:
    """Clear every project's caches of the memories with these names, since a text may have been in another.

    Word indexes go whole, because a deleted term lingers in them. Other memories' vectors stay, being slow to make.
    """
    cache = settings.state_dir / "cache"
    prune(settings)
    for file in (*cache.glob("words/*"), *cache.glob("search/*")):
        file.unlink(missing_ok=True)
    for vectors in cache.glob("meaning/*.sqlite"):
        try:
            with contextlib.closing(connect(vectors, "")) as db, db:
                db.executemany("DELETE FROM vectors WHERE name = ?", [(name,) for name in (*names, INDEX)])
        except sqlite3.Error:
            discard(vectors)

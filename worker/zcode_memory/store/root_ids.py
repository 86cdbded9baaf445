"""The name under which a root's history and other records are kept outside it.

A root inside the home is named by its place in it, so a copy of the home finds them. Earlier releases named every root
by its real path. Such a name stays in use, and is written down in the home for its copies.
"""

import contextlib
import hashlib
import os
import re
import sqlite3
from pathlib import Path
from typing import Any

from zcode_memory.store import layout
from zcode_memory.store.settings import Settings, read_json, write_json

_RECORD = "root-ids.json"
_PATH_ID = re.compile("[0-9a-f]{16}")


def root_id(settings: Settings, root: str) -> str:
    real, home = _real(root), os.path.join(_real(settings.home), "")
    by_path = _hash(real)
    if not real.startswith(home):
        return by_path if _has_records(settings, by_path) else f"outside-{by_path}"
    place, recorded = real.removeprefix(home).replace(os.sep, "/"), _recorded(settings)
    if _PATH_ID.fullmatch(noted := str(recorded.get(place))):
        return noted
    by_place = f"home-{_hash(place)}"
    if os.path.exists(_history(settings, by_place)):
        return by_place
    earlier = by_path if _has_records(settings, by_path) else _left_by_the_original(settings, root)
    if earlier:
        with contextlib.suppress(OSError, TypeError):  # In a read-only home it is worked out each time.
            write_json(settings.state_dir / _RECORD, {**recorded, place: earlier})
    return earlier or by_place


def was_default_root(settings: Settings, path: str) -> bool:
    """Whether an earlier release knew the default root by that path, here or in the home that this is a copy of."""
    return "\0" not in path and _hash(_real(path)) == root_id(settings, settings.default_root)


def _left_by_the_original(settings: Settings, root: str) -> str | None:
    """The only history of a home that never had another root is the default root's, if it fits its projects."""
    try:
        names = [os.path.splitext(name) for name in os.listdir(os.path.join(settings.state_dir, "history"))]
        ids = [stem for stem, suffix in names if suffix == ".sqlite" and _PATH_ID.fullmatch(stem)]
        if len(ids) != 1 or _real(root) != _real(settings.default_root) or _had_another_root(settings):
            return None
        with contextlib.closing(sqlite3.connect(_history(settings, ids[0]))) as db:
            keys = db.execute("SELECT key FROM revisions UNION SELECT key FROM known").fetchall()
    except (OSError, sqlite3.Error):
        return None
    return ids[0] if any(os.path.isdir(layout.project_dir(root, key)) for (key,) in keys) else None


def _had_another_root(settings: Settings) -> bool:
    """By the traces that earlier releases left of a saved and of a pinned root."""
    return "memoryRoot" in settings.saved() or (settings.state_dir / "pinned-roots").exists()


def _recorded(settings: Settings) -> dict[str, Any]:
    try:
        return read_json(os.path.join(settings.state_dir, _RECORD))
    except (ValueError, OSError):
        return {}


def _has_records(settings: Settings, name: str) -> bool:
    summaries = os.path.join(settings.state_dir, "summaries", name)
    return os.path.exists(_history(settings, name)) or os.path.exists(summaries)


def _history(settings: Settings, name: str) -> str:
    return os.path.join(settings.state_dir, "history", f"{name}.sqlite")


def _real(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _hash(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]

"""Where other tools keep their memories."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

import orjson

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import describe
from zcode_memory.store import files, layout
from zcode_memory.store.settings import typed_path

_log = logging.getLogger(__name__)


class _Storage(NamedTuple):
    folder: str
    note: str = ""
    """Why ZCode's config was passed over."""

    @property
    def root(self) -> str:
        folder = Path(os.path.abspath(os.path.expanduser(self.folder or "~/.zcode")))
        return str((folder if folder.name == "cli" else folder / "cli") / "memories")


def default_zcode_root() -> str:
    return _zcode_storage().root


def zcode_root(picked: str | None) -> str:
    """Return the folder that holds ZCode's `projects`. A user may pick any from the storage folder down to it."""
    if not (picked and picked.strip()):
        storage = _zcode_storage()
        if storage.note:
            _log.warning("%s", storage.note)
        return storage.root
    folder = Path(typed_path(picked, ErrorCode.IMPORT_RELATIVE))
    for candidate in (folder / "cli" / "memories", folder / "memories", folder):
        if layout.is_store(candidate):
            return str(candidate)
    return str(folder.parent if folder.name == layout.PROJECTS else folder)


def _zcode_storage() -> _Storage:
    if chosen := os.environ.get("ZCODE_STORAGE_DIR", "").strip():
        return _Storage(chosen)
    if os.environ.get("ZCODE_BETA") == "1" or os.environ.get("ZCODE_ENV") == "beta":
        return _Storage("~/.zcode-beta")
    return _configured_storage()


def _configured_storage() -> _Storage:
    config = os.path.normpath(os.path.expanduser("~/.zcode/cli/config.json"))
    try:
        data = files.read_bytes(config)
        # As strict as ZCode, which takes no BOM, comment or trailing comma.
        value = None if data is None else orjson.loads(data.decode(errors="replace"))
    except (ValueError, OSError) as error:
        return _Storage("", f"ZCode ignores {config} ({describe(error)}), so its store is taken to be in ~/.zcode.")
    match value:
        case {"storage": {"dir": str(folder)}} if "\0" not in folder:
            return _Storage(folder.strip())
    return _Storage("")

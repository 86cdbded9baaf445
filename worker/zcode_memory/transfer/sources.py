"""Where other tools keep their memories."""

import os
import re
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.store import layout
from zcode_memory.store.settings import read_json, typed_path


def zcode_root(picked: str | None) -> str:
    """The folder that holds ZCode's `projects`. A user may pick any folder from the storage folder down to it."""
    if not (picked and picked.strip()):
        storage = _zcode_storage()
        return str((storage if storage.name == "cli" else storage / "cli") / "memories")
    folder = Path(typed_path(picked, ErrorCode.IMPORT_RELATIVE))
    for candidate in (folder / "cli" / "memories", folder / "memories", folder):
        if layout.is_store(candidate):
            return str(candidate)
    return str(folder.parent if folder.name == layout.PROJECTS else folder)


def claude_memory_dir(workspace: str) -> Path:
    config = Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR", "").strip() or "~/.claude"))
    # Claude Code replaces UTF-16 code units, so an emoji becomes two hyphens.
    folder = re.sub("[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", workspace)
    return config.absolute() / "projects" / folder / "memory"


def _zcode_storage() -> Path:
    chosen = os.environ.get("ZCODE_STORAGE_DIR", "").strip()
    if not chosen and (os.environ.get("ZCODE_BETA") == "1" or os.environ.get("ZCODE_ENV") == "beta"):
        chosen = "~/.zcode-beta"
    return Path(os.path.abspath(os.path.expanduser(chosen or _configured_storage() or "~/.zcode")))


def _configured_storage() -> str:
    config = os.path.expanduser("~/.zcode/cli/config.json")
    try:
        storage = read_json(config).get("storage")
    except (ValueError, OSError) as error:
        message = (
            f"Cannot tell where ZCode's store is, because {config} is unreadable: {describe(error)}. Name the folder."
        )
        raise CodedError(ErrorCode.IMPORT_UNREADABLE, message) from None
    folder = storage.get("dir") if isinstance(storage, dict) else None
    return folder.strip() if isinstance(folder, str) else ""

"""Folders to choose from. dsh lists none for the page where it has a native chooser, even one that fails."""

import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.text import well_formed
from zcode_memory.store.settings import typed_path

MAX_FOLDERS = 1000


class Folder(NamedTuple):
    path: Path
    children: list[Path]
    truncated: bool


def nearest_folder(typed: str) -> Folder:
    """List the folder at a path, or else the nearest above it. Without a full path, list the home folder."""
    try:
        wanted = Path(typed_path(typed, ErrorCode.ROOT_RELATIVE))
    except CodedError:
        wanted = Path.home()
    path = next(filter(os.path.isdir, (wanted, *wanted.parents)), Path.home())
    # A name that is not UTF-8 cannot be sent as JSON.
    names = [name for name in os.listdir(path) if well_formed(name) == name and os.path.isdir(path / name)]
    names.sort(key=lambda name: (name.startswith("."), name.casefold()))
    return Folder(path, [path / name for name in names[:MAX_FOLDERS]], len(names) > MAX_FOLDERS)

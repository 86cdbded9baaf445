"""The shape of a root, `projects/<key>/memory/<name>`. No other module spells it."""

import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.format.names import INDEX, is_name

PROJECTS = "projects"
MEMORY = "memory"
GLOBAL = "global"
"""The key of global memory. Every key of a folder ends in a hash, so none is the same."""
LINKED = "linked+"
"""Starts the key of a linked folder. ZCode puts no + in a key."""
MAX_DEPTH = 64
"""Folders below `memory`. No one files notes deeper, and far deeper trees overrun path limits and Python's stack."""


class MemoryRef(NamedTuple):
    """A memory is identified by its project's key and its file name."""

    key: str
    name: str

    @property
    def its_index(self) -> "MemoryRef":
        return MemoryRef(self.key, INDEX)

    def __str__(self) -> str:
        return f"{self.key}/{self.name}"


def projects_dir(root: str | Path) -> str:
    return os.path.join(root, PROJECTS)


def project_dir(root: str | Path, key: str) -> str:
    return os.path.join(root, PROJECTS, key)


def memory_dir(root: str | Path, key: str) -> str:
    return os.path.join(root, PROJECTS, key, MEMORY)


def is_store(root: str | Path) -> bool:
    return os.path.isdir(projects_dir(root))


def has_a_project(root: str) -> bool:
    return any(Path(root).glob(f"{PROJECTS}/*/{MEMORY}"))


def locate(root: str, path: str) -> MemoryRef | None:
    """Return the memory that a write to `path` would really change, if any."""
    key, _, rest = (name_below(os.path.realpath(projects_dir(root)), path) or "").partition("/")
    folder, _, name = rest.partition("/")
    return MemoryRef(key, name) if folder == MEMORY and name else None


def name_below(real_folder: str, path: str) -> str | None:
    """Return the memory name that `path` has in the folder once links are followed, or None."""
    if "\0" in path or not os.path.isabs(path):
        return None
    real = Path(os.path.realpath(path))
    name = real.relative_to(real_folder).as_posix() if real.is_relative_to(real_folder) else ""
    return name if is_name(name) else None

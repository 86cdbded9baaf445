"""The shape of a root, `projects/<key>/memory/<name>`. No other module spells it."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.format.names import INDEX, is_name

PROJECTS = "projects"
MEMORY = "memory"
MAX_DEPTH = 64
"""Folders below `memory`. No one files notes deeper, and far deeper trees overrun path limits and Python's stack."""


class MemoryRef(NamedTuple):
    """A project and a name."""

    key: str
    name: str

    @property
    def its_index(self) -> "MemoryRef":
        return MemoryRef(self.key, INDEX)

    def __str__(self) -> str:
        return f"{self.key}/{self.name}"


def root_id(root: str) -> str:
    """Names what is kept about a root outside it."""
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(root)))).hexdigest()[:16]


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
    """The memory that a write to `path` would really change, if any."""
    if "\0" in path or not os.path.isabs(path):
        return None
    real, projects = Path(os.path.realpath(path)), os.path.realpath(projects_dir(root))
    if not real.is_relative_to(projects):
        return None
    parts = real.relative_to(projects).parts
    name = "/".join(parts[2:])
    return MemoryRef(parts[0], name) if parts[1:2] == (MEMORY,) and is_name(name) else None

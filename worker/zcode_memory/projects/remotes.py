"""Which git remote each project has. It is in the root, so that another machine finds it, and only as a hash."""

import contextlib
import os
import re
from pathlib import Path

from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_of
from zcode_memory.store import files

_FOLDER = ".dsh-zcode-memory.remotes"
_ADDRESS = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?(?P<host>[^/:]*)(?::\d+(?=/))?[:/]+(?P<path>.*?)(?:\.git)?/*")


class Remotes:
    """Each pair is an empty file, so that a sync tool meets no conflict. Only suggestions depend on them."""

    def __init__(self, root: str) -> None:
        self._root = root

    def note(self, remote: str, key: str) -> None:
        self._mark(self._folder(remote) / key)

    def inherit(self, other: "Remotes") -> None:
        for marker in Path(other._root, _FOLDER).glob("*/*"):
            self._mark(self._root / marker.relative_to(other._root))

    def keys(self, remote: str) -> list[str]:
        try:
            return sorted(os.listdir(self._folder(remote)))
        except OSError:
            return []

    def _mark(self, marker: Path) -> None:
        with contextlib.suppress(OSError):
            if not marker.exists() and files.is_inside(marker, self._root) and os.path.isdir(self._root):
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.touch()

    def _folder(self, remote: str) -> Path:
        """Return a remote's folder, which is the same over SSH and HTTPS and for any user name or token."""
        parts = _ADDRESS.fullmatch(remote[:2000])
        address = f"{parts['host']}/{parts['path']}" if parts else remote
        return Path(self._root, _FOLDER, version_of(well_formed(address.lower()).encode()))

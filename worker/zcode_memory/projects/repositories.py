"""Which git repository a folder is in, without running git."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from zcode_memory.store import files

_MAX_POINTER_BYTES = 8192
_MAX_CONFIG_BYTES = 1 << 20


class Repository(NamedTuple):
    top: str
    """The checkout that holds the folder. A submodule is its own."""
    git_dir: str | None
    """This is the git folder that all its worktrees have in common."""
    is_worktree: bool = False

    def main_checkout(self, known_folders: Callable[[], Iterable[str]]) -> str | None:
        """Return the main checkout, if any. A separate git folder names none, so the first one seen counts."""
        git_dir = self.git_dir
        if git_dir is None:
            return None

        def candidates() -> Iterator[str]:
            yield os.path.dirname(git_dir)
            core = _config(git_dir).get("core", {})
            if named := core.get("worktree"):
                yield os.path.normpath(os.path.join(git_dir, named))
            # Anyone can ship a `.git` file, so it must lead to a git folder that wants a checkout.
            elif core.get("bare") == "false" and os.path.isfile(os.path.join(git_dir, "HEAD")):
                yield from known_folders()
                yield self.top

        return next((folder for folder in candidates() if _git_dir_of(folder) == git_dir), None)

    def remote(self) -> str | None:
        """Return the address of `origin`, or else of the first remote."""
        sections = _config(self.git_dir) if self.git_dir else {}
        addresses = {name: each.get("url") for name, each in sections.items() if name.startswith("remote ")}
        return addresses.get('remote "origin"') or next(iter(addresses.values()), None)


def repository_of(folder: str) -> Repository | None:
    """Return the repository that holds `folder`, which must be a real path."""
    top = os.path.normpath(folder)
    while not _is_marker(marker := os.path.join(top, ".git")):
        parent = os.path.dirname(top)
        if parent == top:
            return None
        top = parent
    git_dir = _git_dir_of(top)
    if git_dir is None or os.path.basename(os.path.dirname(git_dir)) != "worktrees":
        return Repository(top, git_dir)
    # Anyone can ship a `.git` file. Only the repository can name its worktrees, so it must point back.
    back = _follow(os.path.join(git_dir, "gitdir"), b"")
    common = os.path.dirname(os.path.dirname(git_dir))
    if back == marker and not files.is_inside(git_dir, top):
        return Repository(top, common, is_worktree=True)
    return Repository(top, None)


def _is_marker(path: str) -> bool:
    """Sandboxes leave empty `.git` folders behind, which git passes over too."""
    return os.path.lexists(path) and (not os.path.isdir(path) or os.path.lexists(os.path.join(path, "HEAD")))


def _git_dir_of(checkout: str) -> str | None:
    marker = os.path.join(checkout, ".git")
    return os.path.realpath(marker) if os.path.isdir(marker) else _follow(marker, b"gitdir:")


def _follow(pointer: str, prefix: bytes) -> str | None:
    try:
        data = files.read_bytes(pointer, _MAX_POINTER_BYTES)
    except OSError:
        return None
    if not data or not data.startswith(prefix) or b"\0" in data:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(pointer), os.fsdecode(data.removeprefix(prefix).strip())))


def _config(git_dir: str) -> dict[str, dict[str, str]]:
    texts = []
    for name in ("config", "config.worktree"):
        with contextlib.suppress(OSError):
            texts.append(files.read_bytes(os.path.join(git_dir, name), _MAX_CONFIG_BYTES) or b"")
    return _sections(*texts)


@lru_cache(maxsize=16)
def _sections(*texts: bytes) -> dict[str, dict[str, str]]:
    import configparser  # Deferred: most calls need no config.

    parser = configparser.ConfigParser(strict=False, allow_no_value=True, interpolation=None, delimiters=("=",))
    for data in texts:
        with contextlib.suppress(configparser.Error):
            # To configparser, an indented line goes on with the value above it.
            parser.read_file(line.strip() for line in data.decode(errors="replace").replace("\0", "").splitlines())
    return {
        section: {name: (value or "").strip('"') for name, value in parser[section].items()}
        for section in parser.sections()
    }

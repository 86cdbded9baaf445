"""Finding the main checkout behind a linked git worktree, without running git."""

import os

from zcode_memory.store import files

_MAX_POINTER_BYTES = 8192


def main_checkout(workspace: str) -> str | None:
    """The same place in the main checkout; None unless `workspace` is in a linked worktree."""
    top = os.path.normpath(workspace)
    while not os.path.lexists(marker := os.path.join(top, ".git")):
        parent = os.path.dirname(top)
        if parent == top:
            return None
        top = parent
    admin = _follow(marker, b"gitdir:")
    # Anyone can ship a `.git` file. Only the repository can name its worktrees, so it must point back.
    if not admin or not (back := _follow(os.path.join(admin, "gitdir"), b"")):
        return None
    if os.path.realpath(back) != os.path.join(os.path.realpath(top), ".git"):
        return None
    worktrees = os.path.dirname(admin)
    repository = os.path.dirname(worktrees)
    if (os.path.basename(worktrees), os.path.basename(repository)) != ("worktrees", ".git"):
        return None
    if os.path.realpath(admin) != os.path.join(os.path.realpath(repository), "worktrees", os.path.basename(admin)):
        return None
    return os.path.normpath(os.path.join(os.path.dirname(repository), os.path.relpath(workspace, top)))


def _follow(pointer: str, prefix: bytes) -> str | None:
    try:
        data = files.read_bytes(pointer, _MAX_POINTER_BYTES)
    except OSError:
        return None
    if not data or not data.startswith(prefix) or b"\0" in data:
        return None
    return os.path.normpath(os.path.join(os.path.dirname(pointer), os.fsdecode(data.removeprefix(prefix).strip())))

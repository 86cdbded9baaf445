"""Which projects changed since the last call.

The kernel queues an inotify event as the write happens, so draining the queue before an answer is exact.
There is no thread. Wherever that cannot be trusted, `watch` says no and the catalog checks by `stat`.
"""

import contextlib
import ctypes
import os
import sys
from typing import Any

# statfs magic numbers: ext2-4, xfs, btrfs, tmpfs, f2fs, zfs, overlayfs, bcachefs. Others may be changed from elsewhere.
_LOCAL = {0xEF53, 0x58465342, 0x9123683E, 0x01021994, 0xF2F52010, 0x2FC12FC1, 0x794C7630, 0xCA451A4E}

PROJECTS = ""
"""The owner of the watch on the `projects` folder itself."""


class Watcher:
    def __init__(self, enabled: bool = True) -> None:
        self._inotify: Any = None
        self._owners: dict[int, set[str]] = {}
        """A linked folder may also be a project of the root, and the kernel has one watch for both."""
        self._watches: dict[str, set[int]] = {}
        if enabled and sys.platform == "linux":
            from inotify_simple import INotify, flags

            self._libc = ctypes.CDLL(None)
            self._statfs = (ctypes.c_ulong * 32)()
            self._mask = (
                *(flags.MODIFY, flags.ATTRIB, flags.CLOSE_WRITE, flags.CREATE, flags.DELETE, flags.MOVED_FROM),
                *(flags.MOVED_TO, flags.DELETE_SELF, flags.MOVE_SELF, flags.ONLYDIR, flags.DONT_FOLLOW),
            )
            with contextlib.suppress(OSError):  # The user's inotify instances may be used up.
                self._inotify = INotify()

    def watch(self, folder: str, owner: str) -> bool:
        """Watch a folder. Call this before listing it, so that no change falls in between."""
        if self._inotify is None or self._libc.statfs(os.fsencode(folder), self._statfs):
            return False
        if self._statfs[0] & 0xFFFFFFFF not in _LOCAL:
            return False
        try:
            watch = self._inotify.add_watch(folder, sum(self._mask))
        except OSError:
            return False
        self._owners.setdefault(watch, set()).add(owner)
        self._watches.setdefault(owner, set()).add(watch)
        return True

    def forget(self, owner: str) -> None:
        for watch in self._watches.pop(owner, ()):
            self._owners[watch].remove(owner)
            if not self._owners[watch]:
                del self._owners[watch]
                with contextlib.suppress(OSError):  # The kernel drops the watch of a deleted folder by itself.
                    self._inotify.rm_watch(watch)

    def forget_all(self) -> None:
        for owner in list(self._watches):
            self.forget(owner)

    def drain(self) -> set[str] | None:
        """Return the keys that changed, with PROJECTS if the set of keys may have, or None if anything may have."""
        changed: set[str] = set()
        for event in self._inotify.read(timeout=0) if self._inotify else ():
            owners = self._owners.get(event.wd, ())
            if event.wd < 0 or (PROJECTS in owners and not event.name):
                return None  # The queue overflowed, or `projects` itself was moved or removed.
            if PROJECTS in owners:
                changed.add(event.name)
            changed.update(owners)
        return changed

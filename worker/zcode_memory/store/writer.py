"""The one writer of a root: under a lock, atomically, and never over a version the caller has not seen."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from zcode_memory.errors import CodedError
from zcode_memory.format.text import MAX_TEXT_BYTES, decode, version_of
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog

# The locks are in the root, because workers with different homes can share one root.
WRITE_LOCK = ".dsh-zcode-memory.lock"
IMPORT_LOCK = ".dsh-zcode-memory.import.lock"
# One name will do under the lock, and the next write clears what a killed worker left.
STAGING = ".dsh-zcode-memory.tmp"

_WRITE_WAIT_SECONDS = 30


def changed(name: str, data: bytes | None) -> CodedError:
    if data is None:
        return CodedError("file/changed", f"{name} was deleted since it was read.", content=None, version=None)
    content = decode(data).text if len(data) <= MAX_TEXT_BYTES else None
    message = f"{name} exists with a text that this change did not start from. Nothing was written."
    return CodedError("file/changed", message, content=content, version=version_of(data))


class Writer:
    def __init__(self, catalog: Catalog, job: Job) -> None:
        self.catalog = catalog
        self._job = job
        self._touched: set[Path] = set()

    @contextlib.contextmanager
    def locked(self, lock_name: str = WRITE_LOCK, sync: bool = True) -> Iterator[None]:
        """Without `sync`, the caller calls `sync` once after a run of writes."""
        from filelock import FileLock, Timeout  # Deferred: it takes as long to import as a small scan takes to run.

        os.makedirs(self.catalog.root, exist_ok=True)
        lock = FileLock(os.path.join(self.catalog.root, lock_name))
        give_up = time.monotonic() + _WRITE_WAIT_SECONDS
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.01, poll_interval=0.001)
            except Timeout:
                # An import may take any time, so a second one waits until it is cancelled.
                if lock_name == WRITE_LOCK and time.monotonic() > give_up:
                    raise CodedError("store/busy", f"Another process holds {lock.lock_file}. Try again.") from None
                self._job.pause()
        try:
            yield
        finally:
            lock.release()
            if sync:
                self.sync()

    def sync(self) -> None:
        while self._touched:
            files.sync_folder(self._touched.pop())

    def path(self, key: str, name: str) -> Path:
        """Where `name` is written. Like ZCode, we never write through or over a link."""
        folder = path = self.catalog.memory_dir(key)
        for part in name.split("/"):
            if os.path.islink(path := path / part):
                raise CodedError("file/invalid-name", f"{path.relative_to(folder)} is a link, so it is not written.")
        if os.path.lexists(path) and not os.path.isfile(path):
            raise CodedError("file/invalid-name", f"{name} is not a regular file.")
        return path

    def current(self, key: str, name: str) -> bytes | None:
        return files.read_bytes(self.path(key, name))

    def write(self, key: str, name: str, data: bytes, over: bytes | None, like: os.stat_result | None = None) -> None:
        """Replace `over` (None: nothing) with `data`. `like` gives the mode and mtime of a copy."""
        path = self.path(key, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        staging = path.with_name(STAGING)
        mode = path.stat().st_mode if path.exists() else like.st_mode if like else 0o600
        files.stage(staging, data, mode, like.st_mtime_ns if like else None)
        try:
            # Editors take no lock, so look again after the slow part.
            self._expect(path, name, over)
            staging.replace(path)
        finally:
            staging.unlink(missing_ok=True)
        self._touched.add(path.parent)

    def remove(self, key: str, name: str, over: bytes) -> None:
        path = self.path(key, name)
        self._expect(path, name, over)
        path.unlink()
        self._touched.add(path.parent)

    @staticmethod
    def _expect(path: Path, name: str, expected: bytes | None) -> None:
        if (found := files.read_bytes(path)) != expected:
            raise changed(name, found)

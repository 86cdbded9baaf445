"""Replacing a root's files: atomically, and never over bytes that the caller has not seen."""

import contextlib
import os
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.versions import FileChangedError
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef

# One name will do under the lock, and the next write clears what a killed worker left.
STAGING = ".dsh-zcode-memory.tmp"


class Writer:
    """The caller holds the write lock."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._touched: set[Path] = set()

    def sync(self) -> None:
        while self._touched:
            files.sync_folder(self._touched.pop())

    def path(self, ref: MemoryRef) -> Path:
        """Like ZCode, we never write through or over a link."""
        folder = path = self._catalog.memory_dir(ref.key)
        for part in ref.name.split("/"):
            path = path / part
            if os.path.islink(path):
                message = f"{path.relative_to(folder)} is a link, so it is not written."
                raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
        if os.path.lexists(path) and not os.path.isfile(path):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{ref.name} is not a regular file.")
        return path

    def write(self, ref: MemoryRef, data: bytes, over: bytes | None, like: os.stat_result | None = None) -> None:
        """Replace `over` (None: nothing) with `data`. `like` gives the mode and mtime of a copy."""
        path = self.path(ref)
        path.parent.mkdir(parents=True, exist_ok=True)
        staging = path.with_name(STAGING)
        mode = path.stat().st_mode if path.exists() else like.st_mode if like else 0o600
        files.stage(staging, data, mode, like.st_mtime_ns if like else None)
        try:
            # Editors take no lock, so look again after the slow part.
            self._expect(path, ref.name, over)
            staging.replace(path)
        finally:
            staging.unlink(missing_ok=True)
        self._touched.add(path.parent)

    def remove(self, ref: MemoryRef, over: bytes) -> None:
        path = self.path(ref)
        self._expect(path, ref.name, over)
        path.unlink()
        self._touched.add(path.parent)

    def clear_staging(self, ref: MemoryRef) -> None:
        """Remove what a killed write of this file left."""
        with contextlib.suppress(OSError, CodedError):
            self.path(ref).with_name(STAGING).unlink(missing_ok=True)

    @staticmethod
    def _expect(path: Path, name: str, expected: bytes | None) -> None:
        if (found := files.read_bytes(path)) != expected:
            raise FileChangedError(name, found)

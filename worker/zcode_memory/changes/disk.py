"""Replacing a root's files: atomically, and never over bytes that the caller has not seen."""

import contextlib
import os
import posixpath
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.versions import FileChangedError
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef

Failures = dict[MemoryRef, CodedError | OSError]


class Writer:
    """The caller holds the write lock."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._touched: set[Path] = set()
        self._swept: set[Path] = set()

    def sync(self) -> None:
        while self._touched:
            files.sync_folder(self._touched.pop())

    def path(self, ref: MemoryRef) -> Path:
        """Like ZCode, we never write through or over a link."""
        folder = path = self._catalog.memory_dir(ref.key)
        for part in ref.name.split("/"):
            path = path / part
            if files.is_link(path):
                message = f"{path.relative_to(folder)} is a link, so it is not written."
                raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
        if os.path.lexists(path) and not os.path.isfile(path):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{ref.name} is not a regular file.")
        return path

    def write(
        self, ref: MemoryRef, data: bytes, over: bytes | None, like: os.stat_result | None = None, is_copy: bool = True
    ) -> None:
        """Replace `over` (None: nothing) with `data`. `like` gives mode and mtime and, unless a copy, the owner."""
        path = self.path(ref)
        self._prepare(path.parent)
        old = None if is_copy else like
        if path.exists():
            old = path.stat()
        mode = old.st_mode if old else files.mode_of_copy(like.st_mode) if like else 0o600
        with files.staged(path.parent, data, mode, old, like.st_mtime_ns if like else None) as staging:
            # Editors take no lock, so look again after the slow part.
            files.put_in_place(staging, path, lambda: self._expect(path, ref.name, over))
        self._touched.add(path.parent)

    def create(self, folder: Path, copies: Mapping[MemoryRef, files.Contents], record: Path) -> Failures:
        """Files of one folder, which `path` gave. They and their `record` are on disk before the first is visible."""
        failures: Failures = {}
        staged: dict[MemoryRef, Path] = {}
        self._prepare(folder)
        with contextlib.ExitStack() as stack:
            for ref, (data, like) in copies.items():
                mode = files.mode_of_copy(like.st_mode)
                staging = files.staged(folder, data, mode, mtime_ns=like.st_mtime_ns, flushed=False)
                try:
                    staged[ref] = stack.enter_context(staging)
                except OSError as error:
                    failures[ref] = error
            files.flush_together([record, *staged.values()])
            self._touched.add(folder)
            for ref, ready in staged.items():
                path = folder / posixpath.basename(ref.name)
                try:
                    files.put_in_place(ready, path, partial(self._expect, path, ref.name, None))
                except (CodedError, OSError) as error:
                    failures[ref] = error
        return failures

    def remove(self, ref: MemoryRef, over: bytes) -> None:
        path = self.path(ref)
        files.remove(path, lambda: self._expect(path, ref.name, over))
        self._touched.add(path.parent)

    def clear_staging(self, ref: MemoryRef) -> None:
        """Remove what a killed write of this file left."""
        with contextlib.suppress(OSError, CodedError):
            self._sweep(self.path(ref).parent)

    def _prepare(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._sweep(folder)

    def _sweep(self, folder: Path) -> None:
        """Under the lock, a staged file is a killed worker's. One that lost its lock fails at its rename."""
        if folder not in self._swept:
            self._swept.add(folder)
            for leftover in list(folder.glob(files.STAGING_GLOB)):
                with contextlib.suppress(OSError):
                    files.remove(leftover)

    @staticmethod
    def _expect(path: Path, name: str, expected: bytes | None) -> None:
        if os.path.lexists(path) if expected is None else files.read_bytes(path) != expected:
            raise FileChangedError(name, files.read_bytes(path))

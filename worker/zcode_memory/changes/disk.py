"""Replacing a root's files: atomically, and never over bytes that the caller has not seen."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import normalized
from zcode_memory.format.versions import FileChangedError
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef

Failures = dict[MemoryRef, CodedError | OSError]


@dataclass(slots=True)
class Staged:
    """What a file held when a change first read it, and what it is to hold."""

    path: str
    original: files.Contents | None
    data: bytes | None
    like: os.stat_result | None = None
    """The mode and mtime of a text that is put back or copied, and unless `is_copy` its owner."""
    is_copy: bool = False

    @property
    def old(self) -> bytes | None:
        return self.original.data if self.original else None


class Disk:
    """The files of a root, for as long as the caller holds the write lock."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._folders: dict[tuple[str, str], str] = {}

    def path(self, ref: MemoryRef) -> str:
        """Return a file's path as a string, since making a `Path` of each would slow an import by a fifth."""
        below, _, name = ref.name.rpartition("/")
        if (ref.key, below) not in self._folders:
            folder = self._catalog.memory_dir(ref.key)
            for part in filter(None, below.split("/")):
                _refuse_link(folder := folder / part)
            self._folders[ref.key, below] = os.path.join(folder, "")
        return self._folders[ref.key, below] + name

    def read(self, ref: MemoryRef) -> Staged:
        if not os.path.lexists(path := self.path(ref)):
            return Staged(path, None, None)
        _refuse_link(path)
        if (file := files.read(path)) is None:
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{ref.name} is not a regular file.")
        return Staged(path, file, file.data)

    def write(self, staged: Mapping[MemoryRef, Staged], independent: bool) -> tuple[set[MemoryRef], Failures]:
        """Return the files that were written, and the failures. Unless they are `independent`, the first ends it.

        All new texts are on disk before the first is visible. Removals follow them, and indexes come last, so a crash
        leaves at worst a twin, or an entry that is one step behind.
        """
        done, failures = set[MemoryRef](), Failures()
        order = sorted(staged, key=lambda ref: (ref.name == INDEX, staged[ref].data is None))
        respelt = _respelt(staged)
        with contextlib.ExitStack() as stack:
            ready: dict[MemoryRef, str] = {}
            prepared = set[str]()
            for ref in order:
                try:
                    if (data := staged[ref].data) is not None:
                        ready[ref] = stack.enter_context(_beside(staged[ref], data, prepared))
                except OSError as error:
                    failures[ref] = error
            files.flush_together(list(ready.values()))
            for ref in order:
                if failures and not independent:
                    break
                try:
                    if ref not in failures and ref not in respelt.values():
                        _replace(ref, staged[ref], ready.get(ref), staged[respelt[ref]] if ref in respelt else None)
                        done |= {ref, respelt.get(ref, ref)}
                except (CodedError, OSError) as error:
                    failures[ref] = error
        files.sync_folders({os.path.dirname(staged[ref].path) for ref in done})
        return done, failures

    def missing_folders(self, ref: MemoryRef) -> int:
        return next(count for count, folder in enumerate(Path(self.path(ref)).parents) if os.path.lexists(folder))

    def sweep(self, ref: MemoryRef) -> None:
        """Remove what a killed write has left beside this file."""
        with contextlib.suppress(OSError, CodedError):
            _sweep(os.path.dirname(self.path(ref)))

    def remove_folders(self, ref: MemoryRef, count: int) -> None:
        """Remove the folders that were made for this file, as far as they are empty."""
        with contextlib.suppress(OSError, CodedError):
            for folder in Path(self.path(ref)).parents[:count]:
                with contextlib.suppress(FileNotFoundError):
                    folder.rmdir()


def _refuse_link(path: str | Path) -> None:
    """Like ZCode, we never write through or over a link."""
    if files.is_link(path):
        raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{os.path.basename(path)} is a link, so it is not written.")


def _respelt(staged: Mapping[MemoryRef, Staged]) -> dict[MemoryRef, MemoryRef]:
    """Return the old name for each new one that Windows and macOS would take for the same file."""

    def folded(ref: MemoryRef) -> tuple[str, str]:
        return ref.key, normalized(ref.name, "NFC").casefold()

    removed = {folded(ref): ref for ref, file in staged.items() if file.data is None}
    new = (ref for ref, file in staged.items() if removed and file.original is None)
    return {ref: removed[folded(ref)] for ref in new if folded(ref) in removed}


def _beside(file: Staged, data: bytes, prepared: set[str]) -> contextlib.AbstractContextManager[str]:
    if (folder := os.path.dirname(file.path)) not in prepared:
        os.makedirs(folder, exist_ok=True)
        _sweep(folder)
        prepared.add(folder)
    like = file.like
    owner = file.original.stat if file.original else None if file.is_copy else like
    mode = owner.st_mode if owner else files.mode_of_copy(like.st_mode) if like else 0o600
    return files.staged(folder, data, mode, owner, like.st_mtime_ns if like else None, flushed=False)


def _replace(ref: MemoryRef, file: Staged, ready: str | None, respelt: Staged | None) -> None:
    # Editors take no lock, so each step looks again at the last moment.
    if respelt:
        _respell(ref.name, respelt, file.path)
    check = partial(_expect, file.path, ref.name, (respelt or file).old)
    if ready:
        files.put_in_place(ready, file.path, check)
    else:
        files.remove(file.path, check)


def _respell(name: str, old: Staged, path: str) -> None:
    source = old.path
    if os.path.exists(path) and os.path.samefile(path, source):
        # Some systems ignore a rename of a file onto itself. A crash leaves the note under the name in between.
        source = f"{path}.{os.urandom(4).hex()}.md"
        files.put_in_place(old.path, source, partial(_expect, old.path, name, old.old))
    else:
        _expect(source, name, old.old)
    files.put_in_place(source, path, partial(_expect, path, name, None))


def _sweep(folder: str) -> None:
    """Under the lock, a staged file is a killed worker's. A worker that lost its lock fails at its rename."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.startswith(files.STAGING_PREFIX) and name.endswith(".tmp"):
            with contextlib.suppress(OSError):
                files.remove(os.path.join(folder, name))


def _expect(path: str, name: str, expected: bytes | None) -> None:
    if os.path.lexists(path) if expected is None else files.read_bytes(path) != expected:
        raise FileChangedError(name, files.read_bytes(path))

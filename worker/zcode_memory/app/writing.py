"""The one way to write: every change of a file in a root comes through `Writing.commit`."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.index_edit import Index, Removal
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import FileChangedError
from zcode_memory.job import Job
from zcode_memory.store import files, locks
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Earlier, History
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.writer import Writer

IndexEdit = Callable[[Index], object]


@dataclass(frozen=True, slots=True)
class Change:
    ref: MemoryRef
    before: bytes | None
    after: bytes | None
    """None stands for no file."""
    action: Action
    like: os.stat_result | None = None
    """The mode and mtime of a copy."""
    backed_up: bool = False
    """`before` is safe elsewhere, so history need not keep it."""


class Writing:
    """History is written first and the index last, so a crash in between loses no text."""

    def __init__(self, catalog: Catalog, history: History, job: Job) -> None:
        self.root = catalog.root
        self.history = history
        self._catalog = catalog
        self._job = job
        self._writer = Writer(catalog)

    @contextlib.contextmanager
    def locked(self, sync: bool = True) -> Iterator[None]:
        """Without `sync`, the caller calls `sync` once after a run of writes."""
        try:
            with locks.write_lock(self.root, self._job):
                yield
        finally:
            if sync:
                self.sync()

    def sync(self) -> None:
        self._writer.sync()

    def read(self, ref: MemoryRef) -> files.Contents | None:
        """What a write would replace."""
        return files.read(self._writer.path(ref))

    def current(self, ref: MemoryRef) -> bytes | None:
        return files.read_bytes(self._writer.path(ref))

    def check_case(self, ref: MemoryRef) -> None:
        """Where case is ignored, `memory.md` would open the index; so the name must be exact on every system."""
        path = self._writer.path(ref)
        siblings, wanted = os.listdir(path.parent) if path.parent.is_dir() else [], path.name.lower()
        alike = [other for other in siblings if other.lower() == wanted]
        if alike and path.name not in alike:
            message = f"{ref.name} differs from {alike[0]} only by case; on Windows and macOS they are one file."
            raise CodedError(ErrorCode.FILE_INVALID_NAME, message)

    def commit(self, change: Change, index_edit: IndexEdit | None = None) -> str | None:
        """With the lock held. Gives the revision that holds the earlier bytes."""
        if index_edit is None:
            return self._replace(change)
        # Edited ahead, so that an index that cannot be written stops the change before it starts.
        old, new = self._edited_index(change.ref.its_index, index_edit)
        revision_holds_entry = change.before not in (None, change.after) and change.action != Action.RESTORE
        needs_keeping = not revision_holds_entry and change.action != Action.DELETE
        if needs_keeping and old and not set(Index(old).lines()) <= set(Index(new).lines()):
            self.remember(change.ref.its_index, old, change.action)
        revision = self._replace(change)
        while new != (old or b""):
            try:
                self._writer.write(change.ref.its_index, new, over=old)
                break
            except FileChangedError:
                old, new = self._edited_index(change.ref.its_index, index_edit)
        return revision

    def remember(self, ref: MemoryRef, data: bytes, action: Action) -> str:
        """Put a text into history, with its index entry."""
        lines: list[Removal] = []
        if ref.name != INDEX:
            with contextlib.suppress(CodedError):  # The text is worth keeping even when the index is unreadable.
                lines = Index(self._catalog.read_index(ref.key)).remove(ref.name)
        return self.history.record(ref.key, action, [Earlier(well_formed(ref.name), data, lines)])[0]

    def missing_folders(self, ref: MemoryRef) -> list[str]:
        """Those that writing the file would create: below the root, outermost first."""
        missing = [folder for folder in self._writer.path(ref).parents if not os.path.lexists(folder)]
        return [folder.relative_to(self.root).as_posix() for folder in reversed(missing)]

    def remove_folders(self, ref: MemoryRef, folders: list[str]) -> None:
        self._writer.clear_staging(ref)
        for folder in reversed(folders):
            with contextlib.suppress(OSError):  # A folder that has gained other files stays.
                os.rmdir(os.path.join(self.root, folder))

    def _replace(self, change: Change) -> str | None:
        ref, before, after = change.ref, change.before, change.after
        if before == after:
            return None
        revision = None if before is None or change.backed_up else self.remember(ref, before, change.action)
        if change.action == Action.DELETE:
            self.history.note_deleted(ref)
        if after is not None:
            self._writer.write(ref, after, before, change.like)
        elif before is not None:
            self._writer.remove(ref, before)
        return revision

    def _edited_index(self, ref: MemoryRef, edit: IndexEdit) -> tuple[bytes | None, bytes]:
        old = self.current(ref)
        index = Index(old or b"")
        edit(index)
        return old, index.to_bytes()

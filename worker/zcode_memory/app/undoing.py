"""Taking an import back, as far as nobody has edited its files since."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from zcode_memory.app.writing import Change, Writing
from zcode_memory.enums import Action, ErrorCode, RootSource
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.job import Job
from zcode_memory.store import files, locks
from zcode_memory.store.history import Earlier
from zcode_memory.store.journal import Journal, Written
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Root, Settings
from zcode_memory.store.workspaces import Workspaces

_BATCH = 32


@dataclass(slots=True)
class Undone:
    """The lists are in the order of undoing: last written first."""

    restored: list[MemoryRef] = field(default_factory=list)
    removed: list[MemoryRef] = field(default_factory=list)
    left_alone: list[MemoryRef] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    root: str | None = None
    """If it was switched back."""


@dataclass(frozen=True, slots=True)
class Undoing:
    settings: Settings
    workspaces: Workspaces
    writing_in: Callable[[str], Writing]
    job: Job

    def undoable(self) -> list[Journal]:
        """Into the present root, newest first."""
        root = self.settings.root().path
        return [each for each in Journal.all(self.settings) if each.header.target_root == root and not each.undone]

    def undo(self, journal_id: str) -> Undone:
        journal = Journal.open(self.settings, journal_id)
        header = journal.header
        with locks.import_lock(header.target_root, self.job):
            if journal.undone:
                return Undone()
            undone = _Undo(journal, self.writing_in(header.target_root), self.job).run()
        if header.attached is not None:
            self.workspaces.attach(header.attached, None)
        if header.earlier_root is not None and self.settings.root() == Root(header.target_root, RootSource.SETTINGS):
            self.settings.set_root(header.earlier_root)
            undone.root = self.settings.root().path
        return undone


class _Undo:
    def __init__(self, journal: Journal, writing: Writing, job: Job) -> None:
        self._journal = journal
        self._writing = writing
        self._job = job
        self._undone = Undone()

    def run(self) -> Undone:
        written, done = self._journal.written()[::-1], 0
        for key, group in groupby(written, key=lambda file: file.key):
            project = list(group)
            for start in self._job.paced(range(0, len(project), _BATCH), every=1):
                batch = project[start : start + _BATCH]
                with self._writing.locked():
                    self._batch(key, batch)
                done += len(batch)
                self._job.report(done, len(written))
        if not self._undone.errors:
            self._writing.history.forget_import(self._journal.id)
            self._journal.mark_undone()
        return self._undone

    def _batch(self, key: str, batch: list[Written]) -> None:
        untouched = [(file, data) for file in batch if (data := self._as_written(file)) is not None]
        # The source may be gone by now, which makes these the only copies.
        texts = [Earlier(well_formed(file.name), data, []) for file, data in untouched]
        self._writing.history.record(key, Action.UNDO, texts)
        for file, data in untouched:
            try:
                self._take_back(file, data)
            except (CodedError, OSError) as error:
                self._undone.errors.append(f"{file.ref}: {describe(error)}")
        for file in batch:
            self._writing.remove_folders(file.ref, file.new_folders)

    def _as_written(self, file: Written) -> bytes | None:
        """The file's bytes if they are still what the import wrote."""
        try:
            data = self._writing.current(file.ref)
        except (CodedError, OSError):
            self._undone.left_alone.append(file.ref)
            return None
        version = version_if_any(data)
        if version not in (file.after, file.before):
            self._undone.left_alone.append(file.ref)
        return data if version == file.after else None

    def _take_back(self, file: Written, data: bytes) -> None:
        if file.before is None:
            self._writing.commit(Change(file.ref, data, None, Action.UNDO, backed_up=True))
            self._undone.removed.append(file.ref)
            return
        backup = files.read(self._journal.backup_path(file.ref))
        if backup is None or version_of(backup.data) != file.before:
            raise CodedError(ErrorCode.IO_FAILED, "its backup is missing or was changed")
        self._writing.commit(Change(file.ref, data, backup.data, Action.UNDO, backup.stat, backed_up=True))
        self._undone.restored.append(file.ref)

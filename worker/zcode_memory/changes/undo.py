"""The one undo, for every change of several files: an import, a Share, an attach or a repair."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from zcode_memory.app.taking_back import TakingBack, Undone
from zcode_memory.changes.write import Writing
from zcode_memory.enums import ChangeKind, ErrorCode, RootSource
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.importer.source_files import same_folder
from zcode_memory.job import Job
from zcode_memory.projects.workspaces import Workspaces
from zcode_memory.store import files, layout, locks
from zcode_memory.store.journal import Journal, Written
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Root, Settings


@dataclass(frozen=True, slots=True)
class Undoing:
    settings: Settings
    workspaces: Workspaces
    writing_in: Callable[[str], Writing]
    job: Job

    def undoable(self, with_repairs: bool) -> list[Journal]:
        """Those that concern the present root, newest first."""
        root = self.settings.root().path
        journals = [each for each in Journal.all(self.settings) if _concerns(each, root) and not each.undone]
        return [journal for journal in journals if with_repairs or journal.kind != ChangeKind.REPAIR]

    def undo(self, journal_id: str) -> Undone:
        journal = Journal.open(self.settings, journal_id)
        header = journal.header
        if journal.undone:
            return Undone()
        self._check_is_ours(journal)
        writing = self.writing_in(header.target_root)
        _check_folders(journal, writing)
        with locks.import_lock(header.target_root, self.job):
            if journal.undone:
                return Undone()
            written, damaged = journal.written()
            self._check_no_later_change(journal, written)
            journal.begin_undo()
            undone = TakingBack(journal, writing, self.job).run(written)
            undone.errors += [f"Line {line} of the journal in {journal.folder} is damaged." for line in damaged]
            if not undone.errors:
                self._finish(journal, writing, undone)
        return undone

    def _check_is_ours(self, journal: Journal) -> None:
        """A copy of a home must not write to the original's root."""
        target = journal.header.target_root
        if journal.was_made_here or files.is_inside(target, self.settings.home):
            return
        if not _concerns(journal, self.settings.root().path):
            message = f"That change was made in {target}, which is not the root here. Undo it where that is the root."
            raise CodedError(ErrorCode.IMPORT_BLOCKED, message)
        original = journal.header.real_home
        if original and os.path.isdir(original) and not same_folder(original, str(self.settings.home)):
            message = f"That change was made from {original}, which may still use {target}. Undo it there."
            raise CodedError(ErrorCode.IMPORT_BLOCKED, message)

    def _finish(self, journal: Journal, writing: Writing, undone: Undone) -> None:
        header = journal.header
        if header.attached is not None:
            self.workspaces.detach(header.attached)
        is_shared = journal.finished and self.settings.root() == Root(header.target_root, RootSource.SETTINGS)
        if header.earlier_root is not None and is_shared:
            self.settings.set_root(header.earlier_root)
            undone.root = self.settings.root().path
        did_nothing = journal.kind in (ChangeKind.IMPORT, ChangeKind.REPAIR) and not (undone.restored or undone.removed)
        if not (did_nothing and undone.left_alone):
            writing.history.forget_import(str(journal.id))
            journal.finish_undo()

    def _check_no_later_change(self, journal: Journal, written: list[Written]) -> None:
        """The index is no obstacle, since it is taken back entry by entry."""
        refs = {file.ref for file in written if file.name != INDEX}
        for later in Journal.all(self.settings):
            if later.id == journal.id:
                return
            if later.header.target_root == journal.header.target_root and not later.undone:
                shared = refs.intersection(file.ref for file in later.written()[0])
                if shared and not later.undo_has_begun:
                    message = f"The {later.kind} {later.id} changed {min(shared)} again. Undo that one first."
                    raise CodedError(ErrorCode.IMPORT_BLOCKED, message, importId=later.id)


def _concerns(journal: Journal, root: str) -> bool:
    # A Share that was stopped has left the root where it was.
    stopped_share = journal.kind == ChangeKind.SHARE and not journal.finished
    target, source = journal.header.target_root, journal.header.source_root
    return target in (root, "") or same_folder(target, root) or (stopped_share and source == root)


def _check_folders(journal: Journal, writing: Writing) -> None:
    """Absent files would pass for undone ones, and a Share's copies may be all that is left."""
    target, source = journal.header.target_root, journal.header.source_root
    has_written = journal.finished and journal.file_count() > 0
    keys = {file.key for file in journal.written()[0]}
    linked = {key for key in keys if key.startswith(layout.LINKED)}
    needs_store = has_written and not journal.undo_has_begun and not (linked and linked == keys)
    if not os.path.isdir(target) or (needs_store and not layout.is_store(target)):
        message = f"The memories in {target} are not there just now. Bring that folder back, and undo again."
        raise CodedError(ErrorCode.ROOT_INVALID, message)
    for key in sorted(linked):
        _check_link(key, writing)
    source_is_there = layout.is_store(source) if journal.kind == ChangeKind.SHARE else os.path.isdir(source)
    if has_written and journal.kind in (ChangeKind.SHARE, ChangeKind.ATTACH) and not source_is_there:
        message = f"The memories in {source} are gone, so undoing would remove their only copies. Nothing was changed."
        raise CodedError(ErrorCode.IMPORT_BLOCKED, message)


def _check_link(key: str, writing: Writing) -> None:
    try:
        writing.index_of(MemoryRef(key, INDEX), None)
    except CodedError:
        message = (
            f"That change wrote to the folder of {key}, which is away or no longer linked. Link it, and undo again."
        )
        raise CodedError(ErrorCode.IMPORT_BLOCKED, message) from None

"""Imports in which every file must arrive: a project to a new folder, and the root into ZCode's store."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from zcode_memory.app.applying import Importer, Outcome
from zcode_memory.app.importing import Imported
from zcode_memory.app.scope import Scope
from zcode_memory.app.writing import Writing
from zcode_memory.enums import ErrorCode, LeftOutReason
from zcode_memory.errors import CodedError
from zcode_memory.format.names import check_key
from zcode_memory.job import Job
from zcode_memory.store import layout, locks
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Known
from zcode_memory.store.journal import Journal, JournalHeader
from zcode_memory.store.listing import Stamp
from zcode_memory.store.settings import Settings, typed_path
from zcode_memory.store.workspaces import Workspaces
from zcode_memory.transfer.comparison import make_plan
from zcode_memory.transfer.plan import Plan
from zcode_memory.transfer.source_files import Source, one_folder, whole_store
from zcode_memory.transfer.sources import zcode_root
from zcode_memory.transfer.steps import keeping_every_text, resolve


class Shared(NamedTuple):
    root: str
    already: bool
    imported: Imported


class IncompleteError(CodedError):
    def __init__(self, cause: str, imported: Imported) -> None:
        super().__init__(ErrorCode.IMPORT_INCOMPLETE, f"Not every file arrived, so the root is unchanged: {cause}.")
        self.imported = imported


@dataclass(frozen=True, slots=True)
class Moving:
    settings: Settings
    catalog: Catalog
    workspaces: Workspaces
    writing_in: Callable[[str], Writing]
    scope_of: Callable[[str], Scope]
    job: Job

    def attach(self, old_key: str, typed_workspace: str) -> tuple[str, Imported]:
        """Gives the new folder's key too."""
        old = self.catalog.require(check_key(old_key))
        workspace = typed_path(typed_workspace, ErrorCode.WORKSPACE_RELATIVE)
        if not os.path.isdir(workspace):
            raise CodedError(ErrorCode.WORKSPACE_NOT_FOUND, f"There is no folder {workspace}.")
        scope = self.scope_of(workspace)
        scope.note_folders(self.workspaces)
        key = scope.saves_to.key
        header = JournalHeader(old.folder, self.catalog.root, attached=old.key)
        imported = self._copy_all(one_folder(old.folder, key), self.catalog, header)
        if key != old.key and not imported.outcome.errors:
            self.workspaces.attach(old.key, key)
        return key, imported

    def share(self, picked: str | None) -> Shared:
        self.settings.check_not_pinned()
        ours, store = self.catalog.root, zcode_root(picked)
        if not layout.is_store(store):
            raise CodedError(ErrorCode.IMPORT_NO_STORE, f"ZCode has no memory store in {store}.")
        theirs = Catalog(store, watch=False)
        theirs.refresh()
        if os.path.realpath(ours) == os.path.realpath(store):
            return Shared(ours, True, Imported(Plan(whole_store(ours), store), Outcome()))
        before = self._stamps(self.job)
        header = JournalHeader(ours, store, earlier_root=self.settings.saved_root())
        imported = self._copy_all(whole_store(ours), theirs, header)
        missed = [left for left in imported.plan.left_out if left.reason != LeftOutReason.GIT]
        causes = imported.outcome.errors + [f"{left.key}/{left.name} was left out ({left.reason})" for left in missed]
        with locks.write_lock(ours, self.job):
            # A job of its own, which nothing can overtake while the lock is held.
            if self._stamps(Job()) != before:
                causes.append("a memory changed while the import ran; run it again")
            if causes:
                raise IncompleteError(causes[0], imported)
            self.settings.set_root(store)
        return Shared(store, False, imported)

    def _copy_all(self, source: Source, target: Catalog, header: JournalHeader) -> Imported:
        with locks.import_lock(target.root, self.job):
            # What was once deleted in the target is no reason to skip a file.
            plan = make_plan(source, target, Known({}, {}), self.job)
            importer = Importer(self.writing_in(target.root), partial(Journal.create, self.settings, header), self.job)
            return Imported(plan, importer.run(resolve(plan, keeping_every_text(plan))))

    def _stamps(self, job: Job) -> list[tuple[str, Stamp]]:
        self.catalog.refresh()
        return [(listing.key, file.stamp) for listing in self.catalog.listings(job) for file in listing.files]

"""Imports after which the source is no longer read: a project to a new folder, and the root into ZCode's store."""

import os
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.app.carrying import carry_records
from zcode_memory.changes.write import Writing
from zcode_memory.enums import ChangeKind, ErrorCode, LeftOutReason
from zcode_memory.errors import CodedError
from zcode_memory.format.names import check_key
from zcode_memory.importer.apply import Importer, Outcome
from zcode_memory.importer.claude import refuse_as_store
from zcode_memory.importer.compare import make_plan
from zcode_memory.importer.imports import Imported, expired
from zcode_memory.importer.lineage import Lineage
from zcode_memory.importer.plan import Plan
from zcode_memory.importer.source_files import Source, one_folder, whole_store
from zcode_memory.importer.steps import Choices, resolve
from zcode_memory.job import Job
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.workspaces import Workspaces
from zcode_memory.projects.zcode import zcode_root
from zcode_memory.store import files, layout, locks
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.journal import Journal, JournalHeader
from zcode_memory.store.listing import Stamp
from zcode_memory.store.settings import Settings, existing_folder


class Shared(NamedTuple):
    root: str
    already: bool
    imported: Imported


class IncompleteError(CodedError):
    def __init__(self, cause: str, imported: Imported) -> None:
        super().__init__(ErrorCode.IMPORT_INCOMPLETE, f"Not every file arrived, so the root is unchanged: {cause}.")
        self.imported = imported


class _Move(NamedTuple):
    source: Source
    target: Catalog
    kind: ChangeKind
    old_key: str | None = None


@dataclass(frozen=True, slots=True)
class Moving:
    settings: Settings
    catalog: Catalog
    workspaces: Workspaces
    writing_in: Callable[[str], Writing]
    scope_of: Callable[[str], Scope]
    shown_plans: MutableMapping[str, Plan]
    job: Job

    def plan_attach(self, old_key: str, typed_workspace: str) -> Plan:
        return self._show(self._attach_move(old_key, self._new_folder(typed_workspace)))

    def attach(self, old_key: str, typed_workspace: str, plan_id: str | None, choices: Choices) -> tuple[str, Imported]:
        """Gives the new folder's key too."""
        scope = self._new_folder(typed_workspace)
        move, key = self._attach_move(old_key, scope), scope.saves_to.key
        scope.note_folders(self.workspaces)
        if key == old_key:
            return key, Imported(self._plan(move), Outcome())
        journal = Journal(
            self.settings, JournalHeader(move.source.root, self.catalog.root, move.kind, attached=old_key)
        )
        version = self.catalog.require(old_key).version
        imported = self._run(move, journal, plan_id, choices)
        if not imported.outcome.errors:
            journal.finish()
            self.workspaces.attach(old_key, key, version)
        return key, imported

    def plan_share(self, picked: str | None) -> Plan:
        return self._show(self._share_move(picked))

    def share(self, picked: str | None, plan_id: str | None, choices: Choices) -> Shared:
        shown = self.shown_plans.get(plan_id or "")
        move = self._share_move(shown.target_root if shown and picked is None else picked)
        ours, store = self.catalog.root, move.target.root
        if os.path.realpath(ours) == os.path.realpath(store):
            return Shared(ours, True, Imported(Plan(move.source, store, move.kind), Outcome()))
        before = self._stamps(self.job)
        journal = Journal(self.settings, JournalHeader(ours, store, move.kind, earlier_root=self.settings.saved_root()))
        imported = self._run(move, journal, plan_id, choices)
        missed = [left for left in imported.plan.left_out if left.reason != LeftOutReason.GIT]
        causes = imported.outcome.errors + [f"{left.key}/{left.name} was left out ({left.reason})" for left in missed]
        with locks.write_lock(ours, self.job):
            # A job of its own, which nothing can overtake while the lock is held.
            if self._stamps(Job()) != before:
                causes.append("a memory changed while the import ran; run it again")
            if causes:
                raise IncompleteError(causes[0], imported)
            carry_records(self.settings, ours, store, self.job)
            journal.finish()
            self.settings.set_root(store)
        return Shared(store, False, imported)

    def _new_folder(self, typed: str) -> Scope:
        return self.scope_of(existing_folder(typed))

    def _attach_move(self, old_key: str, scope: Scope) -> _Move:
        old = self.catalog.require(check_key(old_key))
        return _Move(one_folder(old.folder, scope.saves_to.key), self.catalog, ChangeKind.ATTACH, old.key)

    def _share_move(self, picked: str | None) -> _Move:
        self.settings.check_not_pinned()
        store = zcode_root(picked)
        if not layout.is_store(store):
            raise CodedError(ErrorCode.IMPORT_NO_STORE, f"ZCode has no memory store in {store}.")
        refuse_as_store(store, ErrorCode.IMPORT_NO_STORE)
        theirs = Catalog(store, watch=False)
        theirs.refresh()
        return _Move(whole_store(self.catalog.root), theirs, ChangeKind.SHARE)

    def _show(self, move: _Move) -> Plan:
        plan = self._plan(move)
        self.shown_plans[plan.id] = plan
        return plan

    def _plan(self, move: _Move) -> Plan:
        history, target = self.writing_in(self.catalog.root).history, move.target.root
        if move.old_key:
            target = move.target.folder_of(move.source.projects[0].key)
        journals = [each for each in Journal.all(self.settings) if each.header.source_root]
        from_target = [str(each.id) for each in journals if files.is_inside(each.header.source_root, target)]
        in_target = self.writing_in(move.target.root).history.known()
        self.job.pause()
        in_source = in_target if move.old_key else history.known()
        self.job.pause()
        lineage = Lineage(in_target, in_source, history.brought_by(from_target), move.old_key)
        return make_plan(move.source, move.target, move.kind, lineage, self.job)

    def _run(self, move: _Move, journal: Journal, plan_id: str | None, choices: Choices) -> Imported:
        with locks.import_lock(move.target.root, self.job):
            plan = self._plan(move)
            if plan_id not in (None, plan.id):
                raise expired()
            journal.start()  # Even with nothing to copy, there is a switch to undo.
            return Imported(
                plan, Importer(self.writing_in(move.target.root), journal, self.job).run(resolve(plan, choices))
            )

    def _stamps(self, job: Job) -> list[tuple[str, Stamp]]:
        self.catalog.refresh()
        return [(listing.key, file.stamp) for listing in self.catalog.listings(job) for file in listing.files]

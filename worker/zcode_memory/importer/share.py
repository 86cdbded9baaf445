"""Imports after which the source is no longer read: a project to a new folder, and the root into ZCode's store."""

import os
from typing import NamedTuple

from zcode_memory.changes.inherit import inherit
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.write import Change
from zcode_memory.enums import ChangeKind, ErrorCode, LeftOutReason, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX, check_key
from zcode_memory.importer.apply import Importer, Outcome
from zcode_memory.importer.claude import refuse_as_store
from zcode_memory.importer.compare import make_plan
from zcode_memory.importer.imports import Imported, expired, shown_plans
from zcode_memory.importer.lineage import Lineage
from zcode_memory.importer.plan import Plan
from zcode_memory.importer.source_files import Source, one_folder, whole_store
from zcode_memory.importer.steps import Choices, resolve
from zcode_memory.job import Job
from zcode_memory.projects.locate import scope_of
from zcode_memory.projects.remotes import Remotes
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.zcode import zcode_root
from zcode_memory.runtime import Call
from zcode_memory.store import layout, locks
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import Stamp
from zcode_memory.store.settings import existing_folder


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
    target: Call
    kind: ChangeKind
    old_key: str | None = None


class Moving:
    def __init__(self, call: Call) -> None:
        self.call, self.settings, self.catalog, self.job = call, call.settings, call.catalog, call.job

    def plan_attach(self, old_key: str, typed_workspace: str) -> Plan:
        return self._show(self._attach_move(old_key, self._new_folder(typed_workspace)))

    def attach(self, old_key: str, typed_workspace: str, plan_id: str | None, choices: Choices) -> tuple[str, Imported]:
        """Gives the new folder's key too."""
        scope = self._new_folder(typed_workspace)
        move, key = self._attach_move(old_key, scope), scope.saves_to.key
        scope.note_folders(self.call.workspaces)
        if key == old_key:
            return key, Imported(self._plan(move), Outcome())
        change = Change(self.call, kind=move.kind, source=self.settings.portable(move.source.root), attached=old_key)
        version = self.catalog.require(old_key).version
        imported = self._run(move, change, plan_id, choices)
        if not imported.outcome.errors:
            saved_as = _saved_as(imported)
            old = change.ledger.memories("key = ? AND NOT deleted AND name != ?", old_key, INDEX)
            new = {memory.id: MemoryRef(key, memory.ref.name) for memory in old}
            change.note_successors({memory: saved_as.get(ref, ref) for memory, ref in new.items()})
            change.finish()
            self.call.workspaces.set_attached(old_key, key, version)
        return key, imported

    def plan_share(self, picked: str | None) -> Plan:
        return self._show(self._share_move(picked))

    def share(self, picked: str | None, plan_id: str | None, choices: Choices) -> Shared:
        shown = self.call.kept(shown_plans).get(plan_id or "")
        move = self._share_move(shown.target_root if shown and picked is None else picked)
        ours, store = self.catalog.root, move.target.catalog.root
        if os.path.realpath(ours) == os.path.realpath(store):
            return Shared(ours, True, Imported(Plan(move.source, store, move.kind), Outcome()))
        before = self._stamps(self.job)
        paths = {"source": ours, "target": store, "earlierRoot": self.settings.saved_root()}
        details = {name: path and self.settings.portable(path) for name, path in paths.items()}
        change = Change(move.target, Via.USER, None, move.kind, **details)
        imported = self._run(move, change, plan_id, choices)
        missed = [left for left in imported.plan.left_out if left.reason != LeftOutReason.GIT]
        causes = imported.outcome.errors + [f"{left.key}/{left.name} was left out ({left.reason})" for left in missed]
        with locks.write_lock(ours, self.job):
            # A job of its own, which nothing can overtake while the lock is held.
            if self._stamps(Job()) != before:
                causes.append("a memory changed while the import ran; run it again")
            if causes:
                raise IncompleteError(causes[0], imported)
            inherit(change.ledger, Ledger.of(self.call), change.id, _saved_as(imported))
            Remotes(store).inherit(Remotes(ours))
            change.finish()
            self.settings.set_root(store)
        return Shared(store, False, imported)

    def _new_folder(self, typed: str) -> Scope:
        return scope_of(self.call, existing_folder(typed))

    def _attach_move(self, old_key: str, scope: Scope) -> _Move:
        old = self.catalog.require(check_key(old_key))
        return _Move(one_folder(old.folder, scope.saves_to.key), self.call, ChangeKind.ATTACH, old.key)

    def _share_move(self, picked: str | None) -> _Move:
        self.settings.check_not_pinned()
        store = zcode_root(picked)
        if not layout.is_store(store):
            raise CodedError(ErrorCode.IMPORT_NO_STORE, f"ZCode has no memory store in {store}.")
        refuse_as_store(store, ErrorCode.IMPORT_NO_STORE)
        return _Move(whole_store(self.catalog.root), self.call.in_root(store), ChangeKind.SHARE)

    def _show(self, move: _Move) -> Plan:
        plan = self._plan(move)
        self.call.kept(shown_plans)[plan.id] = plan
        return plan

    def _plan(self, move: _Move) -> Plan:
        lineage = Lineage(self.settings, Ledger.of(move.target), Ledger.of(self.call), move.old_key)
        return make_plan(move.source, move.target.catalog, move.kind, lineage, self.job)

    def _run(self, move: _Move, change: Change, plan_id: str | None, choices: Choices) -> Imported:
        with locks.import_lock(move.target.catalog.root, self.job):
            plan = self._plan(move)
            if plan_id not in (None, plan.id):
                raise expired()
            change.begin()  # Even with nothing to copy, there is a switch to undo.
            return Imported(plan, Importer(change).run(resolve(plan, choices)))

    def _stamps(self, job: Job) -> list[tuple[str, Stamp]]:
        self.catalog.refresh()
        return [(listing.key, file.stamp) for listing in self.catalog.listings(job) for file in listing.files]


def _saved_as(imported: Imported) -> dict[MemoryRef, MemoryRef]:
    """Return where each file went that was kept beside another of its name."""
    return {MemoryRef(key, copy.item.name): MemoryRef(key, copy.saved_as) for key, copy in imported.outcome.resolved}

"""Importing a store or a folder: show a plan, then carry out that plan."""

import os
from collections.abc import MutableMapping
from typing import NamedTuple

from cachetools import LRUCache

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.write import Change
from zcode_memory.enums import ChangeKind, Choice, Difference, ErrorCode, PlanAction
from zcode_memory.errors import CodedError
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.names import is_markdown
from zcode_memory.format.text import decode
from zcode_memory.importer.apply import Importer, Outcome
from zcode_memory.importer.claude import refuse_as_store
from zcode_memory.importer.claude_placement import ClaudeRequest, claude_source
from zcode_memory.importer.compare import make_plan
from zcode_memory.importer.index import merged_index
from zcode_memory.importer.lineage import Lineage
from zcode_memory.importer.plan import Plan
from zcode_memory.importer.source_files import Source, one_folder, whole_store
from zcode_memory.importer.steps import Choices, project_steps, resolve
from zcode_memory.projects.locate import scope_of
from zcode_memory.projects.remotes import Remotes
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.zcode import zcode_root
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store import files, layout, locks
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import typed_path

_PLANS_KEPT = 3


class Imported(NamedTuple):
    plan: Plan
    outcome: Outcome


class Imports:
    def __init__(self, call: Call) -> None:
        self.call, self.catalog, self.workspaces, self.job = call, call.catalog, call.workspaces, call.job
        self.shown_plans = call.kept(shown_plans)

    def scan_store(self, picked: str | None) -> Plan:
        return self._show(self._plan(_store(picked)))

    def scan_folder(self, typed: str, scope: Scope) -> Plan:
        return self._show(_not_empty(self._plan(self._folder(typed, scope))))

    def import_store(self, picked: str | None, plan_id: str | None, choices: Choices) -> Imported:
        shown = self.shown_plans.get(plan_id or "")
        source = shown.source if shown and picked is None else _store(picked)
        return self._execute(source, plan_id, choices)

    def import_folder(self, typed: str, scope: Scope, plan_id: str | None, choices: Choices) -> Imported:
        source = self._folder(typed, scope)
        scope.note_folders(self.workspaces)
        return self._execute(source, plan_id, choices)

    def scan_claude(self, request: ClaudeRequest) -> Plan:
        return self._show(self._plan(claude_source(self.call, request)))

    def import_claude(self, request: ClaudeRequest, plan_id: str | None, choices: Choices) -> Imported:
        shown = self.shown_plans.get(plan_id or "")
        is_as_shown = shown and shown.source.unplaced is not None and not any(request)
        imported = self._execute(
            shown.source if shown and is_as_shown else claude_source(self.call, request), plan_id, choices
        )
        for project in imported.plan.projects:
            scope_of(self.call, str(project.workspace)).note_folders(self.workspaces)
        return imported

    def compare(self, plan_id: str, ref: MemoryRef) -> tuple[Difference, str | None]:
        """Return how the two sides of a planned file differ, and their diff."""
        plan = self.shown_plans.get(plan_id)
        if plan is None:
            raise CodedError(ErrorCode.IMPORT_PLAN_EXPIRED, "The worker no longer holds that plan. Scan again.")
        project = next((project for project in plan.projects if project.key == ref.key), None)
        item = next((item for item in project.items if item.name == ref.name), None) if project else None
        if project is None or item is None:
            raise CodedError(ErrorCode.FILE_NOT_FOUND, "That plan has no such file.")
        our_name = item.case_twin or (ref.name if item.ours else None)
        ours = our_name and files.read_bytes(os.path.join(project.target_dir, our_name))
        theirs = file.data if (file := project.source.read(ref.name)) else None
        if theirs and ours and (item.action == PlanAction.MERGE or item.lines):
            # For an index, what matters is what the merge would change here.
            theirs = merged_index(project, ours, theirs, project_steps(project, plan.kind, {}).files, Choice.THEIRS)[0]
        old, new = decode(ours or b"").text, decode(theirs or b"").text
        if ours == theirs:
            return Difference.NONE, ""
        if "\0" in old or "\0" in new:
            return Difference.BINARY, ""
        if old == new:
            return Difference.FORM, ""
        diff = unified_diff(old, new, ("ours", "theirs"), self.job.pause)
        return Difference.FORM if diff == "" else Difference.TEXT, diff

    def _folder(self, typed: str, scope: Scope) -> Source:
        folder = typed_path(typed, ErrorCode.IMPORT_RELATIVE)
        if scope.saves_to.key.startswith(layout.LINKED):
            self.catalog.require(scope.saves_to.key)
        inner = os.path.join(folder, layout.MEMORY)
        if os.path.isdir(inner) and not any(map(is_markdown, os.listdir(folder))):
            folder = inner
        refuse_as_store(zcode_root(folder), ErrorCode.IMPORT_NOTHING_TO_IMPORT)
        if files.is_inside(self.catalog.root, folder) or layout.has_a_project(zcode_root(folder)):
            message = f"{folder} holds a whole store. Import it as a store, or name one project's memory folder."
            raise CodedError(ErrorCode.IMPORT_NOTHING_TO_IMPORT, message)
        return one_folder(folder, scope.saves_to.key)

    def _plan(self, source: Source) -> Plan:
        lineage = Lineage(self.call.settings, Ledger.of(self.call))
        return make_plan(source, self.catalog, ChangeKind.IMPORT, lineage, self.job)

    def _show(self, plan: Plan) -> Plan:
        self.shown_plans[plan.id] = plan
        return plan

    def _execute(self, source: Source, plan_id: str | None, choices: Choices) -> Imported:
        root = self.catalog.root
        if not source.exists or os.path.realpath(source.root) == os.path.realpath(root):
            return Imported(_not_empty(self._plan(source)), Outcome())
        with locks.import_lock(root, self.job):
            plan = _not_empty(self._plan(source) if plan_id is None else self._confirmed(source, plan_id))
            change = Change(self.call, kind=ChangeKind.IMPORT, source=self.call.settings.portable(plan.source.root))
            outcome = Importer(change).run(resolve(plan, choices))
            if not outcome.stopped:
                change.finish()
            if change.is_recorded:
                Remotes(root).inherit(Remotes(source.root))
            return Imported(plan, outcome)

    def _confirmed(self, source: Source, plan_id: str) -> Plan:
        shown = self.shown_plans.pop(plan_id, None)
        # A store may have gained projects since; one folder must still be meant for the same project.
        is_ours = shown and shown.kind == ChangeKind.IMPORT and shown.target_root == self.catalog.root
        then, now = set(shown.source.projects if shown else ()), set(source.projects)
        # Each of Claude Code's projects must go where the plan showed it.
        if shown and is_ours and (then & now if source.unplaced is None else then == now):
            return shown
        plan = self._plan(source)
        if plan.id != plan_id:
            raise expired()
        return plan


def shown_plans(_: Runtime) -> MutableMapping[str, Plan]:
    """Hold the plans that were shown, by id. They are in memory only, since a scan writes nothing."""
    return LRUCache(_PLANS_KEPT)


def _store(picked: str | None) -> Source:
    root = zcode_root(picked)
    refuse_as_store(root, ErrorCode.IMPORT_UNREADABLE)
    return whole_store(root)


def expired() -> CodedError:
    return CodedError(ErrorCode.IMPORT_PLAN_EXPIRED, "That plan no longer matches the stores. Scan again.")


def _not_empty(plan: Plan) -> Plan:
    # Any folder can be named as a project, so that one must show a .md file.
    whole = all(project.source_dir != plan.source.root for project in plan.projects)
    has_memories = any(whole or is_markdown(item.name) for project in plan.projects for item in project.items)
    if not (has_memories or plan.source.has_memories or plan.same_store or plan.left_out):
        problem = "holds no memories" if plan.source.exists else "is not there, or is not a memory store"
        raise CodedError(ErrorCode.IMPORT_NOTHING_TO_IMPORT, f"Nothing to import: {plan.source.root} {problem}.")
    return plan

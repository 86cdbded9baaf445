"""Plans and outcomes in the contract's shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import rows
from zcode_memory.enums import ChangeKind, PlanAction
from zcode_memory.format.references import Reference
from zcode_memory.importer.imports import Imported
from zcode_memory.importer.plan import Item, Plan, ProjectPlan
from zcode_memory.projects.zcode import default_zcode_root
from zcode_memory.store.layout import MemoryRef

if TYPE_CHECKING:
    from zcode_memory.api import results


def plan(shown: Plan) -> results.Plan:
    projects = [_project(project, shown.kind) for project in shown.projects]
    value: results.Plan = {
        "sourceRoot": shown.source.root,
        "targetRoot": shown.target_root,
        "warnings": _warnings(shown.warnings),
        "leftOut": _left_out(shown),
        "planId": shown.id,
        "kind": shown.kind,
        "zcodeRoot": default_zcode_root(),
        "sameStore": shown.same_store,
        "sourceExists": shown.source.exists,
        "projects": projects,
        "totals": {
            "projects": len(projects),
            "copyProjects": sum(not project["exists"] for project in projects),
            "copyFiles": sum(project["copyCount"] for project in projects if project["exists"]),
            "mergeIndexes": sum(project["mergeCount"] for project in projects),
            "skipFiles": sum(project["skipCount"] for project in projects),
            "deletedFiles": sum(project.count(PlanAction.SKIP_DELETED) for project in shown.projects),
            "replaceFiles": sum(project.count(PlanAction.REPLACE) for project in shown.projects),
            "removeFiles": sum(project.count(PlanAction.REMOVE) for project in shown.projects),
            "conflicts": sum(project["conflictCount"] for project in projects),
        },
    }
    if shown.source.unplaced is not None:
        value["unplaced"] = unplaced(shown)
    return value


def unplaced(shown: Plan) -> list[results.Unplaced]:
    return [
        {"name": name, "sourceDir": folder, "fileCount": file_count, "candidates": candidates}
        for name, folder, file_count, candidates in shown.source.unplaced or ()
    ]


def report(imported: Imported) -> results.Report:
    followed, outcome = imported
    change = outcome.change if outcome.change and outcome.change.is_recorded else None
    has_backups = change and any(record.before for record in change.written)
    return {
        "sourceRoot": followed.source.root,
        "targetRoot": followed.target_root,
        "warnings": _warnings(outcome.warnings),
        "leftOut": _left_out(followed),
        "importId": change.id if change else None,
        "copiedProjects": outcome.copied_projects,
        "copiedFiles": outcome.copied_files,
        "mergedIndexes": [{"key": key, "addedLines": added} for key, added in outcome.merged],
        "skippedFiles": outcome.skipped_files,
        "conflicts": [
            {"key": key, "name": item.name, "reason": item.reason} for key, item in outcome.conflicts if item.reason
        ],
        "resolved": [
            {"key": key, "name": copy.item.name, "choice": copy.choice, "savedAs": copy.saved_as}
            for key, copy in outcome.resolved
            if copy.choice
        ],
        "replaced": rows.refs(outcome.replaced),
        "removed": rows.refs(outcome.removed),
        "backupsDir": str(change.ledger.path.parent) if change and has_backups else None,
        "errors": outcome.errors,
    }


def _warnings(found: list[tuple[MemoryRef, Reference]]) -> list[results.Reference]:
    return [
        {"key": key, "name": name, "line": line, "snippet": snippet, "kind": kind, "suggestion": suggestion}
        for (key, name), (line, snippet, kind, suggestion) in found
    ]


def _left_out(shown: Plan) -> list[results.LeftOut]:
    return [{"key": left.key, "name": left.name, "reason": left.reason} for left in shown.left_out]


def _project(project: ProjectPlan, kind: ChangeKind) -> results.PlanProject:
    row: results.PlanProject = {
        "key": project.key,
        "sourceDir": project.source_dir,
        "targetDir": project.target_dir,
        "exists": project.exists,
        "files": [_file(item, kind) for item in project.items],
        "copyCount": project.count(PlanAction.COPY),
        "mergeCount": project.count(PlanAction.MERGE) + any(item.lines for item in project.items),
        "skipCount": project.count(PlanAction.SKIP_IDENTICAL, PlanAction.SKIP_DELETED, PlanAction.SKIP_KEPT),
        "conflictCount": project.count(PlanAction.CONFLICT),
    }
    if project.workspace:
        row["workspace"] = project.workspace
    if project.index_after:
        row["indexOverLimit"] = rows.index_usage(project.index_after)
    return row


def _file(item: Item, kind: ChangeKind) -> results.PlanFile:
    row: results.PlanFile = {
        "name": item.name,
        "action": item.action,
        "sizeBytes": item.size,
        "choices": [*item.choices],
    }
    if item.choices:
        row["choice"] = item.default_in(kind)
    if item.lines:
        row["lines"] = [{"ours": line.ours, "theirs": line.theirs} for line in item.lines]
    if item.reason:
        row["reason"] = item.reason
    elif item.twin and item.action in (PlanAction.SKIP_IDENTICAL, PlanAction.SKIP_DELETED):
        row["keptAs"] = item.twin
    return row

"""Plans and outcomes in the contract's shape."""

from typing import Any

from zcode_memory.transfer.apply import Outcome
from zcode_memory.transfer.plan import Item, Plan, ProjectPlan
from zcode_memory.transfer.sources import zcode_root_if_known

_SKIPS = ("skip-identical", "skip-deleted")


def plan_json(plan: Plan) -> dict[str, Any]:
    projects = [_project_json(project) for project in plan.projects]
    return {
        **_shared(plan),
        "planId": plan.id,
        "zcodeRoot": zcode_root_if_known(),
        "sameStore": plan.same_store,
        "sourceExists": plan.source.exists,
        "projects": projects,
        "totals": {
            "projects": len(projects),
            "copyProjects": sum(not project["exists"] for project in projects),
            "copyFiles": sum(project["copyCount"] for project in projects if project["exists"]),
            "mergeIndexes": sum(project["mergeCount"] for project in projects),
            "skipFiles": sum(project["skipCount"] for project in projects),
            "deletedFiles": sum(project.count("skip-deleted") for project in plan.projects),
            "conflicts": sum(project["conflictCount"] for project in projects),
        },
    }


def report_json(plan: Plan, outcome: Outcome) -> dict[str, Any]:
    journal = outcome.journal
    return {
        **_shared(plan),
        "importId": journal.id if journal else None,
        "copiedProjects": outcome.copied_projects,
        "copiedFiles": outcome.copied_files,
        "mergedIndexes": [{"key": key, "addedLines": added} for key, added in outcome.merged],
        "skippedFiles": outcome.skipped_files,
        "conflicts": [{"key": key, "name": item.name, "reason": item.reason} for key, item in outcome.conflicts],
        "resolved": [dict(zip(("key", "name", "choice", "savedAs"), row, strict=True)) for row in outcome.resolved],
        "backupsDir": str(journal.folder) if journal and journal.has_backups else None,
        "errors": outcome.errors,
    }


def _shared(plan: Plan) -> dict[str, Any]:
    return {
        "sourceRoot": plan.source.root,
        "targetRoot": plan.target_root,
        "warnings": [{"key": key, "name": name, **found._asdict()} for key, name, found in plan.warnings],
        "leftOut": [left_out._asdict() for left_out in plan.left_out],
    }


def _project_json(project: ProjectPlan) -> dict[str, Any]:
    row = {
        "key": project.key,
        "sourceDir": project.source_dir,
        "targetDir": project.target_dir,
        "exists": project.exists,
        "files": [_item_json(item) for item in project.items],
        "copyCount": project.count("copy"),
        "mergeCount": project.count("merge"),
        "skipCount": project.count(*_SKIPS),
        "conflictCount": project.count("conflict"),
    }
    return row | {"indexOverLimit": project.index_after.usage()} if project.index_after else row


def _item_json(item: Item) -> dict[str, Any]:
    row = {"name": item.name, "action": item.action, "sizeBytes": item.size}
    if item.reason:
        row["reason"] = item.reason
    elif item.twin:
        row["keptAs"] = item.twin
    return row

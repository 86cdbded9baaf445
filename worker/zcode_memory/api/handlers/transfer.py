"""Every kind of import, and its undo."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from zcode_memory.api import params, plans, rows
from zcode_memory.api.scopes import named_scope
from zcode_memory.changes.schema import ChangeState
from zcode_memory.changes.undo import undo, undoable
from zcode_memory.enums import ChangeKind, ErrorCode
from zcode_memory.importer.claude_placement import ClaudeRequest
from zcode_memory.importer.imports import Imports
from zcode_memory.importer.share import IncompleteError, Moving
from zcode_memory.importer.steps import Choices
from zcode_memory.runtime import Call
from zcode_memory.store.layout import MemoryRef

if TYPE_CHECKING:
    from zcode_memory.api import results


def import_zcode_scan(call: Call, given: params.ImportZcodeScanParams) -> results.Plan:
    return plans.plan(Imports(call).scan_store(given.source_root))


def import_diff(call: Call, given: params.ImportDiffParams) -> results.ImportDiffResult:
    difference, diff = Imports(call).compare(given.plan_id, MemoryRef(given.key, given.name))
    return {"diff": diff, "difference": difference}


def import_zcode_execute(call: Call, given: params.ImportZcodeExecuteParams) -> results.Report:
    return plans.report(Imports(call).import_store(given.source_root, given.plan_id, _choices(given.resolutions)))


def import_project(call: Call, given: params.ImportProjectParams) -> results.Plan | results.Report:
    imports, scope = Imports(call), named_scope(call, given)
    if given.dry_run:
        return plans.plan(imports.scan_folder(given.source_dir, scope))
    return plans.report(imports.import_folder(given.source_dir, scope, given.plan_id, _choices(given.resolutions)))


def import_claude(call: Call, given: params.ImportClaudeParams) -> results.Plan | results.ClaudeReport:
    placements = {placement.name: placement.workspace for placement in given.placements or ()}
    request = ClaudeRequest(given.config_dir, given.workspaces or (), placements)
    if given.dry_run:
        return plans.plan(Imports(call).scan_claude(request))
    imported = Imports(call).import_claude(request, given.plan_id, _choices(given.resolutions))
    report: results.ClaudeReport = {"unplaced": plans.unplaced(imported.plan), **plans.report(imported)}
    return report


def attach_project(call: Call, given: params.AttachProjectParams) -> results.Plan | results.AttachReport:
    if given.dry_run:
        return plans.plan(Moving(call).plan_attach(given.key, given.workspace))
    key, imported = Moving(call).attach(given.key, given.workspace, given.plan_id, _choices(given.resolutions))
    attached: results.AttachReport = {"key": key, **plans.report(imported)}
    return attached


def adopt_zcode_store(call: Call, given: params.AdoptZcodeStoreParams) -> results.Plan | results.ShareReport:
    if given.dry_run:
        return plans.plan(Moving(call).plan_share(given.store_root))
    try:
        shared = Moving(call).share(given.store_root, given.plan_id, _choices(given.resolutions))
    except IncompleteError as error:
        error.details.update(plans.report(error.imported))
        raise
    report: results.ShareReport = {
        "sameStore": shared.already,
        "memoryRoot": shared.root,
        **plans.report(shared.imported),
    }
    return report


def undo_import(call: Call, given: params.UndoImportParams) -> results.UndoImportResult:
    undone = undo(call, [given.import_id], ErrorCode.IMPORT_NOT_FOUND)
    result: results.UndoImportResult = {
        "restored": rows.refs(ref for ref, is_back in undone.reverted.items() if is_back),
        "removed": rows.refs(ref for ref, is_back in undone.reverted.items() if not is_back),
        "leftAlone": rows.refs(undone.left_alone),
        "errors": undone.errors,
    }
    if undone.root:
        result["memoryRoot"] = undone.root
    return result


def list_imports(call: Call, given: params.ListImportsParams) -> results.ListImportsResult:
    return {
        "imports": [
            {
                "importId": row.id,
                "sourceRoot": str(call.settings.home / row.details["source"]),
                "atMs": row.at_ms,
                "kind": row.kind,
                "fileCount": file_count,
                "finished": row.state == ChangeState.FINISHED,
            }
            for row, file_count, _ in undoable(call, None, sys.maxsize, transfers_only=True)
            if row.kind and (given.all or row.kind != ChangeKind.REPAIR)
        ]
    }


def import_progress(call: Call, given: params.ImportProgressParams) -> results.ImportProgressResult:
    done, total = call.runtime.progress or (0, 0)
    return {"running": call.runtime.progress is not None, "done": done, "total": total}


def _choices(resolutions: list[params.Resolution] | None) -> Choices:
    return {MemoryRef(resolution.key, resolution.name): resolution.choice for resolution in resolutions or ()}

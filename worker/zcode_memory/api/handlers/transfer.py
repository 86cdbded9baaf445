"""Every kind of import, and its undo."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params, plans, rows
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.importer.claude_placement import ClaudeRequest
from zcode_memory.importer.share import IncompleteError
from zcode_memory.importer.steps import Choices
from zcode_memory.store.layout import MemoryRef

if TYPE_CHECKING:
    from zcode_memory.api import results


def import_zcode_scan(use: UseCases, given: params.ImportZcodeScanParams) -> results.Plan:
    return plans.plan(use.importing().scan_store(given.source_root), use.roots.zcode_root())


def import_diff(use: UseCases, given: params.ImportDiffParams) -> results.ImportDiffResult:
    difference, diff = use.importing().compare(given.plan_id, MemoryRef(given.key, given.name))
    return {"diff": diff, "difference": difference}


def import_zcode_execute(use: UseCases, given: params.ImportZcodeExecuteParams) -> results.Report:
    return plans.report(use.importing().import_store(given.source_root, given.plan_id, _choices(given.resolutions)))


def import_project(use: UseCases, given: params.ImportProjectParams) -> results.Plan | results.Report:
    importing, scope = use.importing(), scope_of(use, given)
    if given.dry_run:
        return plans.plan(importing.scan_folder(given.source_dir, scope), use.roots.zcode_root())
    return plans.report(importing.import_folder(given.source_dir, scope, given.plan_id, _choices(given.resolutions)))


def import_claude(use: UseCases, given: params.ImportClaudeParams) -> results.Plan | results.ClaudeReport:
    placements = {placement.name: placement.workspace for placement in given.placements or ()}
    request = ClaudeRequest(given.config_dir, given.workspaces or (), placements)
    if given.dry_run:
        return plans.plan(use.importing().scan_claude(request), use.roots.zcode_root())
    imported = use.importing().import_claude(request, given.plan_id, _choices(given.resolutions))
    report: results.ClaudeReport = {"unplaced": plans.unplaced(imported.plan), **plans.report(imported)}
    return report


def attach_project(use: UseCases, given: params.AttachProjectParams) -> results.Plan | results.AttachReport:
    if given.dry_run:
        return plans.plan(use.moving().plan_attach(given.key, given.workspace), use.roots.zcode_root())
    key, imported = use.moving().attach(given.key, given.workspace, given.plan_id, _choices(given.resolutions))
    attached: results.AttachReport = {"key": key, **plans.report(imported)}
    return attached


def adopt_zcode_store(use: UseCases, given: params.AdoptZcodeStoreParams) -> results.Plan | results.ShareReport:
    if given.dry_run:
        return plans.plan(use.moving().plan_share(given.store_root), use.roots.zcode_root())
    try:
        shared = use.moving().share(given.store_root, given.plan_id, _choices(given.resolutions))
    except IncompleteError as error:
        error.details.update(plans.report(error.imported))
        raise
    report: results.ShareReport = {
        "sameStore": shared.already,
        "memoryRoot": shared.root,
        **plans.report(shared.imported),
    }
    return report


def undo_import(use: UseCases, given: params.UndoImportParams) -> results.UndoImportResult:
    undone = use.undoing().undo(given.import_id)
    result: results.UndoImportResult = {
        "restored": rows.refs(undone.restored),
        "removed": rows.refs(undone.removed),
        "leftAlone": rows.refs(undone.left_alone),
        "errors": undone.errors,
    }
    if undone.root:
        result["memoryRoot"] = undone.root
    return result


def list_imports(use: UseCases, given: params.ListImportsParams) -> results.ListImportsResult:
    return {
        "imports": [
            {
                "importId": str(journal.id),
                "sourceRoot": journal.header.source_root,
                "atMs": journal.at_ms,
                "kind": journal.kind,
                "fileCount": journal.file_count(),
                "finished": journal.finished,
            }
            for journal in use.undoing().undoable(given.all)
        ]
    }


def import_progress(use: UseCases, given: params.ImportProgressParams) -> results.ImportProgressResult:
    done, total = use.import_progress or (0, 0)
    return {"running": use.import_progress is not None, "done": done, "total": total}


def _choices(resolutions: list[params.Resolution] | None) -> Choices:
    return {MemoryRef(resolution.key, resolution.name): resolution.choice for resolution in resolutions or ()}

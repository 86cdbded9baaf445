"""Saving, deleting, history and repairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import UNSET

from zcode_memory.api import params
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.editing import Draft, Expect, Saved
from zcode_memory.app.wiring import UseCases
from zcode_memory.doctor.findings import Finding

if TYPE_CHECKING:
    from zcode_memory.api import results


def save_memory(use: UseCases, given: params.SaveMemoryParams) -> results.Saved:
    draft = Draft(given.description, given.type, given.body)
    return _saved(use.editing().save(scope_of(use, given), given.name, draft, given.expected_version))


def write_file(use: UseCases, given: params.WriteFileParams) -> results.Saved:
    return _saved(use.editing().write(scope_of(use, given), given.name, given.content, given.expected_version))


def delete_memory(use: UseCases, given: params.DeleteMemoryParams) -> results.DeleteMemoryResult:
    expected = Expect.ANYTHING if given.expected_version is UNSET else given.expected_version
    deleted = use.editing().delete(scope_of(use, given), given.name, expected, given.purge)
    return {"key": deleted.ref.key, "revision": deleted.revision}


def history(use: UseCases, given: params.HistoryParams) -> results.HistoryResult:
    return {
        "revisions": [
            {"revision": row.id, "name": row.name, "action": row.action, "atMs": row.at_ms, "sizeBytes": row.size}
            for row in use.revisions().newest_first(scope_of(use, given), given.name)
        ]
    }


def read_revision(use: UseCases, given: params.ReadRevisionParams) -> results.ReadRevisionResult:
    found = use.revisions().compare(scope_of(use, given), given.revision)
    return {"name": found.name, "content": found.content, "diff": found.diff, "exists": found.exists}


def restore(use: UseCases, given: params.RestoreParams) -> results.Saved:
    return _saved(use.editing().restore(scope_of(use, given), given.revision))


def doctor(use: UseCases, given: params.DoctorParams) -> results.DoctorResult:
    everywhere = given.key is None and given.workspace is None
    diagnosis = use.repairs().examine(None if everywhere else scope_of(use, given), given.fix)
    return {
        "findings": [_finding(key, finding) for key, finding in diagnosis.findings],
        "fixed": [_finding(key, finding) for key, finding in diagnosis.fixed],
        "revisions": [
            {"key": ref.key, "name": ref.name, "revision": revision} for ref, revision in diagnosis.revisions
        ],
    }


def _saved(saved: Saved) -> results.Saved:
    return {"key": saved.ref.key, "name": saved.ref.name, "version": saved.version}


def _finding(key: str, finding: Finding) -> results.Finding:
    row: results.Finding = {
        "key": key,
        "name": finding.name,
        "kind": finding.kind,
        "message": finding.message,
        "fixable": finding.fixable,
    }
    if finding.line is not None:
        row["line"] = finding.line
    if finding.target is not None:
        row["target"] = finding.target
    if finding.reference is not None:
        row["reference"] = finding.reference
    return row

"""Saving, deleting, history and repairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import UNSET, UnsetType

from zcode_memory.api import params
from zcode_memory.api.saved import saved_result
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.doctor.findings import Finding
from zcode_memory.memories.save import Draft, Expect, Expected

if TYPE_CHECKING:
    from zcode_memory.api import results


def save_memory(use: UseCases, given: params.SaveMemoryParams) -> results.Saved:
    use.expect_root(given.expected_root)
    draft = Draft(given.description, given.type, given.body, given.keywords)
    saved = use.editing().save(scope := scope_of(use, given), given.name, draft, given.expected_version)
    use.linking().note_remote(scope)
    result = saved_result(saved)
    if given.expected_version is None and (
        similar := use.twins().of_saved(scope.with_global(), saved.ref, given.description, given.body)
    ):
        result["similar"] = [
            {
                "key": file.key,
                "name": file.name,
                "description": use.recall().read(scope.with_global(), file).description,
            }
            for file in similar
        ]
    return result


def write_file(use: UseCases, given: params.WriteFileParams) -> results.Saved:
    use.expect_root(given.expected_root)
    return saved_result(use.editing().write(scope_of(use, given), given.name, given.content, given.expected_version))


def delete_memory(use: UseCases, given: params.DeleteMemoryParams) -> results.DeleteMemoryResult:
    use.expect_root(given.expected_root)
    editing, scope = use.editing(), scope_of(use, given)
    # A purge cannot be undone, and may mean a file that is gone, so it takes no other spelling.
    name = given.name if given.purge else editing.named(scope, given.name)
    deleted = editing.delete(scope, name, _expected(given.expected_version), given.purge)
    return {"key": deleted.ref.key, "revision": deleted.revision}


def history(use: UseCases, given: params.HistoryParams) -> results.HistoryResult:
    return {
        "revisions": [
            {
                "revision": row.id,
                "name": row.name,
                "action": row.action,
                "by": row.by,
                "atMs": row.at_ms,
                "sizeBytes": row.size,
            }
            for row in use.revisions().newest_first(scope_of(use, given), given.name)
        ]
    }


def read_revision(use: UseCases, given: params.ReadRevisionParams) -> results.ReadRevisionResult:
    name, content, diff, version = use.revisions().compare(scope_of(use, given), given.revision)
    return {"name": name, "content": content, "diff": diff, "exists": version is not None, "version": version}


def restore(use: UseCases, given: params.RestoreParams) -> results.Saved:
    use.expect_root(given.expected_root)
    return saved_result(use.editing().restore(scope_of(use, given), given.revision, _expected(given.expected_version)))


def promote_memory(use: UseCases, given: params.PromoteMemoryParams) -> results.Saved:
    use.expect_root(given.expected_root)
    expected = given.expected_version or Expect.ANYTHING
    return saved_result(use.promoting().promote(scope_of(use, given), given.name, expected, given.replaces))


def settle_entry(use: UseCases, given: params.SettleEntryParams) -> results.SettleEntryResult:
    use.expect_root(given.expected_root)
    ref = use.editing().settle_entry(scope_of(use, given), given.name, given.entry, given.keep)
    return {"key": ref.key, "name": ref.name}


def remove_secrets(use: UseCases, given: params.RemoveSecretsParams) -> results.RemoveSecretsResult:
    use.expect_root(given.expected_root)
    ref, removed = use.scrubbing().remove_secrets(scope_of(use, given), given.name, given.expected_version)
    return {"key": ref.key, "name": ref.name, "removed": removed}


def doctor(use: UseCases, given: params.DoctorParams) -> results.DoctorResult:
    use.expect_root(given.expected_root)
    everywhere = given.key is None and given.workspace is None
    only = None if given.only is None else set(given.only)
    diagnosis = use.repairs().examine(None if everywhere else scope_of(use, given), given.fix, only)
    result: results.DoctorResult = {
        "findings": [_finding(key, finding) for key, finding in diagnosis.findings],
        "fixed": [_finding(key, finding) for key, finding in diagnosis.fixed],
        "revisions": [
            {"key": ref.key, "name": ref.name, "revision": revision} for ref, revision in diagnosis.revisions
        ],
    }
    if diagnosis.journal.id:
        result["importId"] = diagnosis.journal.id
    if only and (missed := only - {finding["id"] for finding in result["fixed"]}):
        result["missed"] = sorted(missed)
    return result


def _expected(version: str | UnsetType | None) -> Expected:
    return Expect.ANYTHING if version is UNSET else version


def _finding(key: str, finding: Finding) -> results.Finding:
    row: results.Finding = {
        "id": finding.id_in(key),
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
    if finding.entry is not None and finding.description is not None:
        row["entry"], row["description"] = finding.entry, finding.description
    if finding.version is not None:
        row["version"] = finding.version
    return row

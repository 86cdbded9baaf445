"""Saving, deleting, history and repairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import UNSET, UnsetType

from zcode_memory.api import params
from zcode_memory.api.changes import begin, saved_result
from zcode_memory.api.scopes import named_scope, named_scope_if_any
from zcode_memory.changes.ledger import Ledger
from zcode_memory.doctor.findings import Finding
from zcode_memory.doctor.repair import examine
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.memories import save
from zcode_memory.memories.history import compare, revisions
from zcode_memory.memories.history import restore as restore_revision
from zcode_memory.memories.promote import promote
from zcode_memory.memories.purge import purge
from zcode_memory.memories.remove_secrets import remove_secrets as remove_all
from zcode_memory.memories.save import Draft, Expect, Expected
from zcode_memory.memories.similar import similar_to_saved
from zcode_memory.projects.link import ProjectLinks
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def save_memory(call: Call, given: params.SaveMemoryParams) -> results.Saved:
    change, scope = begin(call, given)
    draft = Draft(given.description, given.type, given.body, given.keywords)
    saved = save.save(change, scope, given.name, draft, given.expected_version)
    ProjectLinks(call).note_remote(scope)
    result = saved_result(saved, change)
    if given.expected_version is None and (
        similar := similar_to_saved(call, scope.with_global(), saved.ref, given.description, given.body)
    ):
        result["similar"] = [
            {"key": file.key, "name": file.name, "description": call.guard.masked(file.header().description or "")}
            for file in similar
        ]
    return result


def write_file(call: Call, given: params.WriteFileParams) -> results.Saved:
    change, scope = begin(call, given)
    return saved_result(save.write(change, scope, given.name, given.content, given.expected_version), change)


def delete_memory(call: Call, given: params.DeleteMemoryParams) -> results.DeleteMemoryResult:
    change, scope = begin(call, given)
    expected = _expected(given.expected_version)
    if given.purge:
        ref, exists, count, names, elsewhere = purge(change, scope, given.name, expected, given.revision, given.dry_run)
        erased: results.Erased = {
            "name": ref.name,
            "exists": exists,
            "revisions": count,
            "earlierNames": names,
            "elsewhere": elsewhere,
        }
        return {"key": ref.key, "revision": None, "erased": erased}
    if given.dry_run or given.revision:
        raise CodedError(ErrorCode.REQUEST_INVALID, "dryRun and revision go with purge.", field="purge")
    ref = save.delete(change, scope, given.name, expected)
    return {"key": ref.key, "revision": change.written[0].revision, "changeId": change.id}


def history(call: Call, given: params.HistoryParams) -> results.HistoryResult:
    listed: list[results.Revision] = []
    for each in revisions(Ledger.of(call), named_scope(call, given), given.name):
        record, change, ref, size = each
        listed.append(
            {
                "revision": record.revision,
                "name": ref.name,
                "action": record.action,
                "by": each.by,
                "atMs": change.at_ms,
                "sizeBytes": size,
            }
        )
        if record.old_ref.name != ref.name:
            listed[-1]["earlierName"] = record.old_ref.name
    return {"revisions": listed}


def read_revision(call: Call, given: params.ReadRevisionParams) -> results.ReadRevisionResult:
    name, content, diff, version = compare(call, named_scope(call, given), given.revision)
    return {"name": name, "content": content, "diff": diff, "exists": version is not None, "version": version}


def restore(call: Call, given: params.RestoreParams) -> results.Saved:
    change, scope = begin(call, given)
    return saved_result(restore_revision(change, scope, given.revision, _expected(given.expected_version)), change)


def promote_memory(call: Call, given: params.PromoteMemoryParams) -> results.Saved:
    change, scope = begin(call, given, given.conversation)
    expected = given.expected_version or Expect.ANYTHING
    return saved_result(promote(change, scope, given.name, expected, given.replaces), change)


def settle_entry(call: Call, given: params.SettleEntryParams) -> results.SettleEntryResult:
    ref = save.settle_entry(*begin(call, given), given.name, given.entry, given.keep)
    return {"key": ref.key, "name": ref.name}


def remove_secrets(call: Call, given: params.RemoveSecretsParams) -> results.RemoveSecretsResult:
    ref, removed, elsewhere = remove_all(*begin(call, given), given.name, given.expected_version)
    return {"key": ref.key, "name": ref.name, "removed": removed, "elsewhere": elsewhere}


def doctor(call: Call, given: params.DoctorParams) -> results.DoctorResult:
    call.expect_root(given.expected_root)
    only = None if given.only is None else set(given.only)
    diagnosis = examine(call, named_scope_if_any(call, given), given.fix, only)
    result: results.DoctorResult = {
        "findings": [_finding(key, finding) for key, finding in diagnosis.findings],
        "fixed": [_finding(key, finding) for key, finding in diagnosis.fixed],
        "revisions": [
            {"key": record.ref.key, "name": record.ref.name, "revision": record.before and record.revision}
            for record in diagnosis.repair.written
        ],
    }
    if diagnosis.repair.is_recorded:
        result["importId"] = diagnosis.repair.id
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

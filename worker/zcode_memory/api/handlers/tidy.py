"""Editing a part of a memory, renaming, and tidying."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params, rows
from zcode_memory.api.changes import begin, change_of, saved_result
from zcode_memory.api.scopes import named_scope
from zcode_memory.changes.log import Recorder
from zcode_memory.changes.write import Change
from zcode_memory.enums import Via
from zcode_memory.memories.rename import rename
from zcode_memory.memories.save import Edit, Expect, edit
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call
from zcode_memory.store.layout import MemoryRef
from zcode_memory.tidy.apply import Rewrite, apply
from zcode_memory.tidy.merge import Proposal, check_merges, request_merges
from zcode_memory.tidy.request import MAX_TOKENS, SYSTEM
from zcode_memory.tidy.survey import survey

if TYPE_CHECKING:
    from zcode_memory.api import results


def edit_memory(call: Call, given: params.EditMemoryParams) -> results.Saved:
    change, scope = begin(call, given)
    wanted = Edit(given.old_text or "", given.new_text or "", given.description, given.type)
    return saved_result(edit(change, scope, given.name, wanted, given.expected_version or Expect.ANYTHING), change)


def rename_memory(call: Call, given: params.RenameMemoryParams) -> results.RenameMemoryResult:
    change, scope = begin(call, given)
    expected = given.expected_version or Expect.ANYTHING
    ref, version, relinked = rename(change, scope, given.name, given.new_name, expected)
    return {
        "key": ref.key,
        "name": ref.name,
        "version": version,
        "relinked": rows.refs(relinked),
        "changeId": change.id,
    }


def tidy(call: Call, given: params.TidyParams) -> results.TidyResult:
    found = survey(call, named_scope(call, given), must_exist=True)
    return {
        "twins": [{"memories": rows.refs([one.ref, other.ref]), "sameName": same} for one, other, same in found.twins],
        "deadLinks": [
            {"key": ref.key, "name": ref.name, "line": line, "target": target} for ref, line, target in found.dead_links
        ],
        "unused": [{"key": ref.key, "name": ref.name, "ageDays": days} for ref, days in found.unused],
    }


def prepare_tidy(call: Call, given: params.PrepareTidyParams) -> results.PrepareTidyResult:
    text, request = request_merges(call, scope_of(call, given.workspace))
    if request is None:
        return {"text": text, "request": None}
    side_call: results.SideCall = {
        "system": SYSTEM,
        "prompt": request.prompt,
        "maxTokens": MAX_TOKENS,
        "ticket": request.ticket,
    }
    return {"text": text, "request": side_call}


def propose_tidy(call: Call, given: params.ProposeTidyParams) -> results.ProposeTidyResult:
    scope = scope_of(call, given.workspace)
    if given.usage:
        Recorder(call, Via.TIDY, given.conversation).asked(
            scope.saves_to.key, given.usage.input_tokens, given.usage.output_tokens
        )
    text, proposals = check_merges(call, scope, given.ticket, given.reply)
    return {"text": text, "proposals": list(map(_proposal, proposals))}


def apply_tidy(call: Call, given: params.ApplyTidyParams) -> results.ApplyTidyResult:
    call.expect_root(given.expected_root)
    change = Change(call, Via.TIDY, given.conversation, origin=given.origin or "")
    apply(change, [Rewrite(MemoryRef(r.key, r.name), r.expected_version, r.content) for r in given.rewrites])
    return {"change": change_of(change)}


def _proposal(proposal: Proposal) -> results.TidyProposal:
    rewrites: list[results.Rewrite] = [
        {"key": ref.key, "name": ref.name, "expectedVersion": expected, "content": content}
        for ref, expected, content in proposal.rewrites
    ]
    return {"reason": proposal.reason, "rewrites": rewrites, "diffs": proposal.diffs}

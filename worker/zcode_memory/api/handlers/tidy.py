"""Editing a part of a memory, renaming, and tidying."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params, rows
from zcode_memory.api.changes import change_of
from zcode_memory.api.saved import saved_result
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.enums import Via
from zcode_memory.memories.save import Edit, Expect
from zcode_memory.store.layout import MemoryRef
from zcode_memory.tidy import request as tidy_request
from zcode_memory.tidy.merge import Proposal, Rewrite

if TYPE_CHECKING:
    from zcode_memory.api import results


def edit_memory(use: UseCases, given: params.EditMemoryParams) -> results.Saved:
    use.expect_root(given.expected_root)
    edit = Edit(given.old_text or "", given.new_text or "", given.description, given.type)
    expected = given.expected_version or Expect.ANYTHING
    return saved_result(use.editing().edit(scope_of(use, given), given.name, edit, expected))


def rename_memory(use: UseCases, given: params.RenameMemoryParams) -> results.RenameMemoryResult:
    use.expect_root(given.expected_root)
    expected = given.expected_version or Expect.ANYTHING
    ref, version, relinked = use.renaming().rename(scope_of(use, given), given.name, given.new_name, expected)
    return {
        "key": ref.key,
        "name": ref.name,
        "version": version,
        "relinked": rows.refs(relinked),
        "changeId": use.trail.change,
    }


def tidy(use: UseCases, given: params.TidyParams) -> results.TidyResult:
    survey = use.surveying().survey(scope_of(use, given), must_exist=True)
    return {
        "twins": [{"memories": rows.refs([one.ref, other.ref]), "sameName": same} for one, other, same in survey.twins],
        "deadLinks": [
            {"key": ref.key, "name": ref.name, "line": line, "target": target}
            for ref, line, target in survey.dead_links
        ],
        "unused": [{"key": ref.key, "name": ref.name, "ageDays": days} for ref, days in survey.unused],
    }


def prepare_tidy(use: UseCases, given: params.PrepareTidyParams) -> results.PrepareTidyResult:
    use.occasion(Via.TIDY)
    text, request = use.tidying().prepare(use.scope_of(given.workspace))
    if request is None:
        return {"text": text, "request": None}
    call: results.SideCall = {
        "system": tidy_request.SYSTEM,
        "prompt": request.prompt,
        "maxTokens": tidy_request.MAX_TOKENS,
        "ticket": request.ticket,
    }
    return {"text": text, "request": call}


def propose_tidy(use: UseCases, given: params.ProposeTidyParams) -> results.ProposeTidyResult:
    use.occasion(Via.TIDY, given.conversation)
    scope = use.scope_of(given.workspace)
    if given.usage:
        use.trail.asked(scope.saves_to.key, given.usage.input_tokens, given.usage.output_tokens)
    text, proposals = use.tidying().propose(scope, given.ticket, given.reply)
    return {"text": text, "proposals": list(map(_proposal, proposals))}


def apply_tidy(use: UseCases, given: params.ApplyTidyParams) -> results.ApplyTidyResult:
    use.occasion(Via.TIDY, given.conversation)
    use.expect_root(given.expected_root)
    use.tidying().apply([Rewrite(MemoryRef(r.key, r.name), r.expected_version, r.content) for r in given.rewrites])
    return {"change": change_of(use.trail)}


def _proposal(proposal: Proposal) -> results.TidyProposal:
    rewrites: list[results.Rewrite] = [
        {"key": ref.key, "name": ref.name, "expectedVersion": expected, "content": content}
        for ref, expected, content in proposal.rewrites
    ]
    return {"reason": proposal.reason, "rewrites": rewrites, "diffs": proposal.diffs}

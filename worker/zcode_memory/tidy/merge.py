"""Asking the model for merges, and checking what it proposes."""

import os
import posixpath
from collections.abc import MutableMapping
from datetime import date
from typing import NamedTuple

from cachetools import LRUCache

from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, memory_file
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.names import with_suffix
from zcode_memory.format.secrets.scan import MASK, find_secrets
from zcode_memory.format.text import decode, one_line
from zcode_memory.format.versions import version_of
from zcode_memory.memories.citations import Citations
from zcode_memory.projects.scope import Scope
from zcode_memory.recall.find import Recall
from zcode_memory.recall.recalled import Recalled
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store import files
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile
from zcode_memory.tidy.apply import Rewrite
from zcode_memory.tidy.request import MAX_CHARACTERS, Merge, merges_in, prompt_for
from zcode_memory.tidy.survey import survey

_MOST_REWRITES, _REQUESTS_KEPT = 100, 64
_MAX_REASON, _MAX_DESCRIPTION, _MAX_BODY = 500, 2000, 2 * MAX_CHARACTERS


class TidyRequest(NamedTuple):
    ticket: str
    key: str
    prompt: str
    shown: dict[str, Recalled]
    """The memories are keyed by the names that the model saw."""


class Proposal(NamedTuple):
    reason: str
    rewrites: list[Rewrite]
    diffs: list[str]


class _BadProposalError(Exception):
    """The proposal failed a check, so the user is not shown it."""


def request_merges(call: Call, scope: Scope) -> tuple[str, TidyRequest | None]:
    def read(file: ListedFile) -> tuple[Recalled, str] | None:
        call.job.pause()
        note = Recall(call).read(scope, file)
        if file.key == GLOBAL or MASK in note.text or not note.text.strip():
            return None
        return note, date.fromtimestamp(max(file.written_ms // 1000, 86_400)).isoformat()

    found, masked = survey(call, scope, must_exist=False), call.guard.masked
    groups = [[pair.one, pair.other] for pair in (*found.twins, *found.related)]
    prompt, shown = prompt_for([*groups, *([file] for file in found.files)], read)
    if len(shown) < 2:
        return masked(found.text), None
    request = TidyRequest(os.urandom(8).hex(), scope.saves_to.key, prompt, {note.name: note for note in shown})
    call.kept(_requests)[request.ticket] = request
    part = f"\n\nThe model reads {len(shown)} of {len(found.files)} memories, the most alike first."
    return masked(found.text) + (part if len(shown) < len(found.files) else ""), request


def check_merges(call: Call, scope: Scope, ticket: str, reply: str) -> tuple[str, list[Proposal]]:
    request, merges = call.kept(_requests).get(ticket), merges_in(reply)
    if request is None or request.key != scope.saves_to.key:
        return "That request has expired. Run /memory tidy again.", []
    if merges is None:
        return "The model's reply could not be read. Nothing was changed.", []
    citations = Citations(scope.listings(call.catalog), call.job)
    proposals, touched = list[Proposal](), set[MemoryRef]()
    for merge in filter(None, merges):
        try:
            proposal = _proposal(call, request, merge, citations)
        except (_BadProposalError, CodedError, OSError):
            continue
        refs = {rewrite.ref for rewrite in proposal.rewrites}
        if touched.isdisjoint(refs) and len(touched | refs) <= _MOST_REWRITES:
            touched |= refs
            proposals.append(proposal)
    text = f"Proposals to review: {len(proposals)}." if proposals else "No merge or correction is proposed."
    if dropped := len(merges) - len(proposals):
        text += f" Dropped, for failing a check or overlapping another: {dropped}."
    return f"{text} Nothing was changed.", proposals


def _proposal(call: Call, request: TidyRequest, merge: Merge, citations: Citations) -> Proposal:
    keep = _shown(request, merge.keep)
    removed = {note.file.ref: note for note in (_shown(request, name) for name in merge.removed)}
    proposed = "\n".join([merge.reason or "", merge.description or "", merge.body or ""])
    if keep.file.ref in removed or MASK in proposed or find_secrets(proposed):
        raise _BadProposalError
    before = {note.file.ref: _text_and_version(call, note.file.ref) for note in (keep, *removed.values())}
    if any(before[note.file.ref][1] != note.version for note in (keep, *removed.values())):
        raise _BadProposalError
    moves = dict.fromkeys(removed, keep.file.ref)
    merged = _merged(keep.file.name, before[keep.file.ref][0], merge)
    after: dict[MemoryRef, str | None] = {keep.file.ref: citations.redirected(keep.file.ref, merged, moves)}
    after |= dict.fromkeys(removed)
    for file in citations.citing(moves, lambda file: bool(moves) and file.key != GLOBAL and file.ref not in after):
        text, _ = before[file.ref] = _text_and_version(call, file.ref)
        # A proposal is stored with the conversation, where a secret must not go.
        if call.guard.masked(text) == text:
            after[file.ref] = citations.redirected(file.ref, text, moves)
    # A survivor is listed even if unchanged, so that nothing is deleted once it has gone.
    listed = {ref for ref, text in after.items() if text != before[ref][0]} | {*moves.values()}
    rewrites = [Rewrite(ref, before[ref][1], text) for ref, text in after.items() if ref in listed]
    diffs = [
        unified_diff(before[ref][0], text or "", (ref.name, ref.name if text else "/dev/null"), call.job.pause)
        for ref, _, text in rewrites
    ]
    if not rewrites or None in diffs:
        raise _BadProposalError
    return Proposal(one_line(merge.reason or "", _MAX_REASON), rewrites, [diff or "" for diff in diffs])


def _text_and_version(call: Call, ref: MemoryRef) -> tuple[str, str]:
    file = call.catalog.read(ref)
    if file is None or files.is_link(call.catalog.memory_dir(ref.key) / ref.name):
        raise _BadProposalError
    return decode(file.data).text, version_of(file.data)


def _requests(_: Runtime) -> MutableMapping[str, TidyRequest]:
    return LRUCache(_REQUESTS_KEPT)


def _shown(request: TidyRequest, name: str) -> Recalled:
    if note := request.shown.get(with_suffix(name.strip())):
        return note
    raise _BadProposalError


def _merged(name: str, text: str, merge: Merge) -> str:
    header = frontmatter.parse(text)
    was = (header.description or "", text[header.end :].strip("\n"))
    description = " ".join((merge.description or "").split()) or was[0]
    body = memory_file.body_of(merge.body).strip("\n") if merge.body else was[1]
    if not body.strip() or len(description) > _MAX_DESCRIPTION or len(body) > _MAX_BODY:
        raise _BadProposalError
    if (description, body) == was:
        return text
    return memory_file.compose(posixpath.basename(name)[:-3], description, None, body, text, date.today())

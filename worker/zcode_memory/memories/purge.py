"""Erasing one memory for good, with all that we keep of it."""

from typing import NamedTuple

from zcode_memory.changes import erase
from zcode_memory.changes.entries import put_memory
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import place_columns
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.versions import version_if_any
from zcode_memory.memories import history
from zcode_memory.memories.save import Expect, Expected, check_version
from zcode_memory.memories.traces import Traces
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store import caches, files
from zcode_memory.store.layout import MemoryRef


class Purged(NamedTuple):
    ref: MemoryRef
    exists: bool
    revisions: int
    earlier_names: list[str]
    elsewhere: list[str]


def purge(change: Change, scope: Scope, name: str, expected: Expected, revision: str | None, dry_run: bool) -> Purged:
    """A purge cannot be undone, so it takes no other spelling, and refuses a name that fits several memories."""
    call = change.call
    traces = _chosen(call, scope, scope.with_suffix(name), expected, revision)
    ref, kept = traces.ref, history.revisions(Ledger.of(call), Scope.of_key(traces.ref.key))
    count = sum(each.record.memory in traces.memories for each in kept)
    names = sorted(place.name if place.key == ref.key else str(place) for place in traces.places - {ref})
    purged = Purged(ref, traces.data is not None, count, names, traces.elsewhere())
    if not dry_run:
        with change.locked():
            if traces.data is not None:
                check_version(ref, change.read(ref), version_if_any(traces.data))
                traces.memories.add(str(change.memory_at(ref)))
            # A note that another program removed may have left its entry.
            if traces.data is not None or change.read(ref) is None:
                put_memory(change, ref, None, Action.DELETE)
            change.commit()
            traces.erase(erase.purge)
            change.clean_up(ref)
    return purged


def named(call: Call, scope: Scope, name: str) -> list[Traces]:
    """Return every memory that has or last had this name, live or deleted. A label narrows it to one place."""
    ledger, found = Ledger.of(call), list[Traces]()
    is_labelled = scope.without_label(name) != name
    for ref in [scope.find(call.catalog, name)] if is_labelled else [MemoryRef(p.key, name) for p in scope.places]:
        listing = call.catalog.find(ref.key)
        file = call.catalog.read(ref, files.MAX_READ_BYTES) if listing and listing.file(ref.name) else None
        live = ledger.memory_at(ref) if file else None
        found += [Traces(call, ref, live, file.data)] if file else []
        for memory in ledger.memories("key = ? AND name = ? AND id IN (SELECT memory FROM files)", *place_columns(ref)):
            if not any(memory.id in each.memories for each in found):
                new = Traces(call, ref, memory.id, None)
                found = [*(each for each in found if each.data is not None or not each.memories <= new.memories), new]
    return found


def _chosen(call: Call, scope: Scope, name: str, expected: Expected, revision: str | None) -> Traces:
    ledger, found = Ledger.of(call), named(call, scope, name)
    if revision:
        memory = history.find(ledger, scope, revision)[0].record.memory
        found = [each for each in found if memory in each.memories]
    fitting = [each for each in found if expected in (Expect.ANYTHING, version_if_any(each.data))] or found[:1]
    if len(fitting) > 1:
        revisions = history.revisions(ledger, scope)
        candidates = [_candidate(each, revisions) for each in fitting]
        choices = "; ".join(words for words, _ in candidates)
        message = f"{name} could mean {len(fitting)} memories: {choices}. Nothing was erased."
        raise CodedError(ErrorCode.FILE_AMBIGUOUS, message, candidates=[details for _, details in candidates])
    if not fitting:
        ref = scope.find(call.catalog, name)
        caches.purge(call.settings, {ref.name})
        moved = ledger.memories(
            "id IN (SELECT memory FROM files WHERE old_key = ? AND old_name = ?)", *place_columns(ref)
        )
        rest = f"One that had the name is now {moved[0].ref}" if moved else "History and the caches have none either"
        message = f"There is no memory {ref.name} in {ref.key}. {rest}."
        raise CodedError(ErrorCode.FILE_NOT_FOUND, message)
    check_version(fitting[0].ref, fitting[0].data, expected)
    return fitting[0]


def _candidate(traces: Traces, revisions: list[history.Revision]) -> tuple[str, dict[str, str | None]]:
    key = traces.ref.key
    if version := version_if_any(traces.data):
        return f"the one in {key}, version {version}", {"key": key, "version": version}
    revision = next((each.record.revision for each in revisions if each.record.memory in traces.memories), None)
    return f"one that was deleted from {key}, revision {revision}", {"key": key, "revision": revision}

"""How much each memory is used, and what memory costs a conversation."""

from collections import Counter
from typing import NamedTuple

from zcode_memory.agent.opening import opening_context
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.log import MAX_EVENTS, Event, Filter, Use, events, uses
from zcode_memory.enums import EventKind
from zcode_memory.format.names import is_memory
from zcode_memory.memories.names import spelling
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store.listing import ListedFile


class UsageReport(NamedTuple):
    context_characters: int
    recall_characters: list[int]
    """There is one figure for each conversation that recalled anything."""
    side_calls: list[Event]
    uses: list[tuple[ListedFile, Use | None]]


def log_of(call: Call, scope: Scope | None, limit: int, name: str | None, wanted: Filter) -> list[Event]:
    """Return a scope's events, with those of the global memories that its conversations were given."""
    ledger = Ledger.of(call)
    if name:
        named = [memory.id for memory in ledger.memories("true") if spelling(memory.ref.name) == spelling(name)]
        wanted = wanted._replace(memories=named)
    if scope is None:
        return events(ledger, wanted, limit)
    own = events(ledger, wanted._replace(keys=[place.key for place in scope.places]), MAX_EVENTS)
    conversations = list({event.conversation for event in own if event.conversation}.union(wanted.conversations or ()))
    keys = [place.key for place in scope.with_global().places]
    shared = events(ledger, wanted._replace(keys=keys[len(scope.places) :], conversations=conversations), limit)
    return sorted(dict.fromkeys([*own, *shared]), key=lambda event: -event.position)[:limit]


def usage_report(call: Call, scope: Scope) -> UsageReport:
    used, ledger = [], Ledger.of(call)
    for listing in scope.required_listings(call.catalog):
        counted = uses(ledger, listing.key)
        used += [(file, counted.get(file.name)) for file in listing.files if is_memory(file.name)]
    used.sort(key=lambda pair: -pair[1].recalls if pair[1] else 0)
    logged, recalled = log_of(call, scope, MAX_EVENTS, None, Filter()), Counter[str]()
    for event in logged:
        if event.characters and event.conversation:
            recalled[event.conversation] += event.characters
    context = opening_context(call, scope.with_global(), []).text
    side_calls = [event for event in logged if event.kind == EventKind.ASKED]
    return UsageReport(len(context), list(recalled.values()), side_calls, used)

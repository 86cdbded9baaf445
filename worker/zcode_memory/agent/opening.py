"""This builds the context that opens a conversation. It must stay quick."""

from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from zcode_memory.agent.budget import Selection, choose, choose_all
from zcode_memory.agent.context_text import ShownIndex, context_text
from zcode_memory.agent.index_pieces import ParsedIndex
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.log import uses
from zcode_memory.changes.summaries import Pairings
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX
from zcode_memory.projects.scope import Label, Place, Scope
from zcode_memory.recall.shown_ids import ShownId
from zcode_memory.runtime import Call
from zcode_memory.store.listing import Listing

_parsed_indexes = WeakKeyDictionary[Listing, ParsedIndex]()


class _LoadedPlace(NamedTuple):
    place: Place
    parsed: ParsedIndex
    problem: str | None

    @property
    def is_empty(self) -> bool:
        return not (self.parsed.memories or self.parsed.written or self.problem)


class OpeningContext(NamedTuple):
    folder: Path
    text: str
    shown: list[str]


def opening_context(call: Call, scope: Scope, same_remote: list[str]) -> OpeningContext:
    scope.note_folders(call.workspaces)
    folder = call.catalog.memory_dir(scope.saves_to.key)
    project = _load(call, scope.saves_to)
    others = [loaded for loaded in (_load(call, place) for place in scope.also_reads) if not loaded.is_empty]
    given = [loaded for loaded in (project, *others) if not loaded.is_empty]
    chosen = dict(zip((loaded.place for loaded in given), _select(call, given), strict=True))

    def shown(loaded: _LoadedPlace) -> ShownIndex:
        place, _, problem = loaded
        return ShownIndex(place.label, call.catalog.folder_of(place.key), chosen.get(place, Selection("")), problem)

    local = [shown(loaded) for loaded in others if loaded.place.label != Label.GLOBAL]
    everywhere = next((shown(loaded) for loaded in others if loaded.place.label == Label.GLOBAL), None)
    to_link = same_remote if project.is_empty else []
    text = context_text(shown(project), local, everywhere, call.options.agent_writes, to_link)
    ids = []
    for loaded in (project, *others):
        name = INDEX if loaded is project else f"{loaded.place.label}:{INDEX}"
        ids += ShownId.of_index(name, loaded.parsed.version, shown(loaded).chosen.free_text)
    return OpeningContext(folder, text, list(map(str, ids)))


def _select(call: Call, given: list[_LoadedPlace]) -> tuple[Selection, ...]:
    indexes, room = tuple(loaded.parsed for loaded in given), call.options.context_characters
    if whole := choose_all(indexes, room):
        return whole
    used = (uses(Ledger.of(call), loaded.place.key) for loaded in given)
    return choose(indexes, room, tuple(tuple((name, use.recalls) for name, use in each.items()) for each in used))


def _load(call: Call, place: Place) -> _LoadedPlace:
    listing, data, problem = None, b"", None
    try:
        listing = call.catalog.find(place.key)
        data = call.catalog.read_index(place.key) if listing else b""
    except (CodedError, OSError) as error:
        # Global memory that is out of reach must not cost the project its context.
        if listing is None and place.label != Label.GLOBAL:
            raise
        problem = describe(error)
    if listing is None:
        return _LoadedPlace(place, ParsedIndex("", [], b"", None, call.guard), problem)
    pairings, parsed = Pairings.of(Ledger.of(call), place.key), _parsed_indexes.get(listing)
    if parsed is None or parsed.inputs != (data, pairings.stored):
        parsed = _parsed_indexes[listing] = ParsedIndex(listing.folder, listing.files, data, pairings, call.guard)
    return _LoadedPlace(place, parsed, problem)

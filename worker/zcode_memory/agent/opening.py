"""Opening a conversation. It must stay quick."""

from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from zcode_memory.agent.budget import Chosen, Recalls, choose, everything
from zcode_memory.agent.context_text import ShownIndex, context_text
from zcode_memory.agent.index_pieces import Stock
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.log import uses
from zcode_memory.changes.summaries import Pairings
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX
from zcode_memory.projects.scope import Label, Place, Scope
from zcode_memory.recall.sightings import Sighting
from zcode_memory.runtime import Call
from zcode_memory.store.listing import Listing

_stocks = WeakKeyDictionary[Listing, Stock]()


class _Read(NamedTuple):
    place: Place
    stock: Stock
    problem: str | None

    @property
    def is_empty(self) -> bool:
        return not (self.stock.memories or self.stock.written or self.problem)


class Opening(NamedTuple):
    folder: Path
    text: str
    shown: list[str]


class Conversation:
    def __init__(self, call: Call) -> None:
        self.catalog, self.workspaces, self.guard = call.catalog, call.workspaces, call.guard
        self.agent_writes, self.room = call.options.agent_writes, call.options.context_characters
        self.ledger = Ledger.of(call)

    def open(self, scope: Scope, same_remote: list[str]) -> Opening:
        scope.note_folders(self.workspaces)
        folder = self.catalog.memory_dir(scope.saves_to.key)
        project = self._read(scope.saves_to)
        others = [read for read in map(self._read, scope.also_reads) if not read.is_empty]
        given = [read for read in (project, *others) if not read.is_empty]
        chosen = dict(zip((read.place for read in given), self._chosen(given), strict=True))

        def shown(read: _Read) -> ShownIndex:
            place = read.place
            return ShownIndex(
                place.label, self.catalog.folder_of(place.key), chosen.get(place, Chosen("")), read.problem
            )

        local = [shown(read) for read in others if read.place.label != Label.GLOBAL]
        everywhere = next((shown(read) for read in others if read.place.label == Label.GLOBAL), None)
        to_link = same_remote if project.is_empty else []
        text = context_text(shown(project), local, everywhere, self.agent_writes, to_link)
        ids = []
        for read in (project, *others):
            name = INDEX if read is project else f"{read.place.label}:{INDEX}"
            ids += Sighting.of_index(name, read.stock.version, shown(read).chosen.free_text)
        return Opening(folder, text, list(map(str, ids)))

    def _chosen(self, given: list[_Read]) -> tuple[Chosen, ...]:
        stocks = tuple(read.stock for read in given)
        return everything(stocks, self.room) or choose(stocks, self.room, tuple(self._recalls(r.place) for r in given))

    def _recalls(self, place: Place) -> Recalls:
        return tuple((name, use.recalls) for name, use in uses(self.ledger, place.key).items())

    def _read(self, place: Place) -> _Read:
        listing, data, problem = None, b"", None
        try:
            listing = self.catalog.find(place.key)
            data = self.catalog.read_index(place.key) if listing else b""
        except (CodedError, OSError) as error:
            # Global memory that is out of reach must not cost the project its context.
            if listing is None and place.label != Label.GLOBAL:
                raise
            problem = describe(error)
        if listing is None:
            return _Read(place, Stock("", [], b"", None, self.guard), problem)
        pairings, stock = Pairings.of(self.ledger, place.key), _stocks.get(listing)
        if stock is None or stock.source != (data, pairings.stored):
            stock = _stocks[listing] = Stock(listing.folder, listing.files, data, pairings, self.guard)
        return _Read(place, stock, problem)

"""Opening a conversation. It must stay quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from zcode_memory.agent.context import ShownIndex, context_text
from zcode_memory.agent.secret_guard import SecretGuard
from zcode_memory.agent.sightings import CONTEXT, Sighting
from zcode_memory.app.scope import Place, Scope
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.index_edit import Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.index_links import canonical
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_of
from zcode_memory.store.activity import Activity
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.listing import Listing
from zcode_memory.store.summaries import Pairings, Summaries
from zcode_memory.store.workspaces import Workspaces

Corrected = WeakKeyDictionary[Listing, tuple[str, bytes, str]]
"""An index text, the stored pairings, and what they gave."""


class Opening(NamedTuple):
    folder: Path
    text: str
    shown: list[str]


@dataclass(frozen=True, slots=True)
class Conversation:
    catalog: Catalog
    workspaces: Workspaces
    summaries: Summaries
    corrected: Corrected
    guard: SecretGuard
    agent_writes: bool
    activity: Activity
    room: int
    """Characters for the indexes."""

    def open(self, scope: Scope, same_remote: list[str]) -> Opening:
        scope.note_folders(self.workspaces)
        folder = self.catalog.memory_dir(scope.saves_to.key)
        folder.mkdir(parents=True, exist_ok=True)
        others = ((place, self.catalog.find(place.key)) for place in scope.also_reads)
        shown = [self._index(place, listing.folder) for place, listing in others if listing and listing.files]
        project = self._index(scope.saves_to, str(folder))
        sighting = Sighting(INDEX, version_of(project.loaded.text.encode()), CONTEXT)
        return Opening(folder, context_text(project, shown, self.agent_writes), [str(sighting)])

    def _index(self, place: Place, folder: str) -> ShownIndex:
        try:
            loaded = load_index(self.catalog.read_index(place.key))
        except (CodedError, OSError) as error:
            return ShownIndex(place.label, folder, load_index(b""), problem=describe(error))
        return ShownIndex(place.label, folder, loaded, self.guard.masked(self._up_to_date(place.key, loaded.text)))

    def _up_to_date(self, key: str, text: str) -> str:
        """With the description in the place of each summary that is known to be outdated. The file is not changed."""
        pairings = self.summaries.of(key)
        listing = self.catalog.find(key) if pairings else None
        if listing is None:
            return text
        if self.corrected.get(listing, ())[:2] != (text, pairings.stored):
            self.corrected[listing] = text, pairings.stored, self._corrected(listing, text, pairings)
        return self.corrected[listing][2]

    def _corrected(self, listing: Listing, text: str, pairings: Pairings) -> str:
        cited = (
            {str(file.header().name): file.name for file in listing.files if file.name in pairings}
            if "[[" in text
            else None
        )
        index = Index(text.encode(), listing.folder, cited)
        listed = {canonical(file.name): file for file in listing.files}
        for entry in reversed([entry for entry in index.entries() if entry.link.words and entry.name in pairings]):
            file = listed.get(entry.name)
            description = self.guard.masked(file.header().description or "") if file else ""
            pairing = pairings.outdated(entry.name, index.summary(entry), description)
            if pairing and not index.set_summary(entry, description, sure=pairing.restated):
                index.remove_entries([entry])
                index.insert({entry.line: [entry_line(entry.name, description)]})
        return "\n".join(index.lines)

"""Opening a conversation. It must stay quick."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zcode_memory.agent.context import ShownIndex, context_text
from zcode_memory.app.scope import Scope
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.index_load import load_index
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.workspaces import Workspaces


class Opening(NamedTuple):
    folder: Path
    text: str


@dataclass(frozen=True, slots=True)
class Conversation:
    catalog: Catalog
    workspaces: Workspaces
    agent_writes: bool

    def open(self, scope: Scope) -> Opening:
        scope.note_folders(self.workspaces)
        folder = self.catalog.memory_dir(scope.saves_to.key)
        folder.mkdir(parents=True, exist_ok=True)
        others = [listing for place in scope.also_reads if (listing := self.catalog.find(place.key)) and listing.files]
        shown = [self._index(listing.key, listing.folder) for listing in others]
        return Opening(folder, context_text(self._index(scope.saves_to.key, str(folder)), shown, self.agent_writes))

    def _index(self, key: str, folder: str) -> ShownIndex:
        try:
            return ShownIndex(folder, load_index(self.catalog.read_index(key)))
        except (CodedError, OSError) as error:
            return ShownIndex(folder, load_index(b""), problem=describe(error))

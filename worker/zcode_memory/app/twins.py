"""Finding the memories that a new one would double."""

from dataclasses import dataclass

from zcode_memory.app.recall import Recall
from zcode_memory.app.scope import Scope
from zcode_memory.search.likeness import resembles, spelling
from zcode_memory.search.ranking import Question
from zcode_memory.search.recalled import Recalled
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.listing import ListedFile


@dataclass(frozen=True, slots=True)
class Twins:
    catalog: Catalog
    recall: Recall

    def spelt_like(self, scope: Scope, name: str) -> list[ListedFile]:
        wanted = spelling(name)
        return [
            file for listing in scope.listings(self.catalog) for file in listing.files if spelling(file.name) == wanted
        ]

    def resembling(self, scope: Scope, description: str, body: str) -> list[Recalled]:
        text = f"{description}\n{body}"
        return [each for each in self.recall.ranked(scope, Question(text, 5)).memories if resembles(text, each.text)]

"""Ranked recall: for a question, for a prompt and for `/memory`."""

from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.agent.recall_text import recall_message
from zcode_memory.agent.secret_guard import SecretGuard
from zcode_memory.app.scope import Scope
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import is_memory
from zcode_memory.format.text import one_line
from zcode_memory.job import Job
from zcode_memory.search.ranking import AUTO_LIMIT, Ranker
from zcode_memory.search.recalled import Recalled
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.listing import ListedFile, Listing


class PromptRecall(NamedTuple):
    text: str
    shown: list[str]


@dataclass(frozen=True, slots=True)
class Recall:
    catalog: Catalog
    ranker: Ranker
    guard: SecretGuard
    job: Job

    def for_question(self, scope: Scope, query: str, limit: int, auto: bool) -> list[Recalled]:
        """Unlike a conversation, a caller who names a project is told when there is none."""
        return self._ranked(scope, scope.required_listings(self.catalog), query, limit, auto)

    def ranked(self, scope: Scope, query: str, limit: int, auto: bool = False) -> list[Recalled]:
        return self._ranked(scope, scope.listings(self.catalog), query, limit, auto)

    def for_prompt(self, scope: Scope, prompt: str, visible: list[str]) -> PromptRecall:
        # Visible ones drop out after the choice, so that weaker memories do not move up in their place.
        best = self.ranked(scope, prompt, AUTO_LIMIT, auto=True)
        new = {f"{memory.name}@{memory.version}": memory for memory in best}
        for seen in visible:
            new.pop(seen, None)
        return PromptRecall(recall_message(list(new.values())) if new else "", list(new))

    def for_command(self, scope: Scope, typed: str) -> str:
        if query := typed.strip():
            lines = [
                f"{found.name}: {one_line(found.header.description or '', 200)}\n  {one_line(found.excerpt(200), 200)}"
                for found in self.ranked(scope, query, 10)
            ]
            return "\n".join(lines) or f"No memory matches {one_line(query, 100)!r}."
        parts = list(map(self._overview, scope.listings(self.catalog))) or ["This project has no memories yet."]
        return "\n\n".join([*parts, "Type /memory and some words to search."])

    def _ranked(self, scope: Scope, listings: list[Listing], query: str, limit: int, auto: bool) -> list[Recalled]:
        matches = self.ranker.rank(listings, query, limit, auto, self.job)
        return [self.read(scope, match.file, match.score, match.passage) for match in matches]

    def read(self, scope: Scope, file: ListedFile, score: float = 0.0, passage: int = 0) -> Recalled:
        return Recalled.read(file, scope.spell(self.catalog, file.ref), self.guard.masked, score, passage)

    def _overview(self, listing: Listing) -> str:
        index = load_index(self.catalog.read_index(listing.key))
        count = sum(is_memory(file.name) for file in listing.files)
        usage = index.overflow if index.truncated else f"Index lines loaded into each new conversation: {index.lines}"
        return f"Memories: {count}, in {listing.folder}\n{usage}\n\n{self.guard.masked(index.text)}".rstrip()

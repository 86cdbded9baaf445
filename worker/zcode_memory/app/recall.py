"""Ranked recall: for a question, for a prompt and for `/memory`."""

from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.agent.secret_guard import SecretGuard
from zcode_memory.app.scope import Scope
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import is_memory
from zcode_memory.format.text import one_line
from zcode_memory.job import Job
from zcode_memory.search.ranking import Certainty, Match, Question, Ranker
from zcode_memory.search.recalled import Recalled
from zcode_memory.search.word_indexes import Opened
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.listing import ListedFile, Listing

AUTO_LIMIT = 3


class Found(NamedTuple):
    memories: list[Recalled]
    hints: list[Recalled]
    semantic: bool


@dataclass(frozen=True, slots=True)
class Recall:
    catalog: Catalog
    ranker: Ranker
    guard: SecretGuard
    job: Job

    def for_question(self, scope: Scope, question: Question) -> Found:
        """Unlike a conversation, a caller who names a project is told when there is none."""
        scope.required_listings(self.catalog)
        return self.automatic(scope, question, has_index=True) if question.automatic else self.ranked(scope, question)

    def ranked(self, scope: Scope, question: Question) -> Found:
        matches, semantic = self.ranker.rank(scope.listings(self.catalog), question, self.job)
        return Found(self._recalled(scope, matches), [], semantic)

    def automatic(self, scope: Scope, question: Question, has_index: bool) -> Found:
        """Sure matches and near misses, three in all. What the conversation has in its index is left out."""
        ranking = self.ranker.rank(scope.listings(self.catalog), question._replace(limit=AUTO_LIMIT + 1), self.job)
        close = [match for match in ranking.matches if match.certainty is not Certainty.FAR]
        new = [match for match in close if not (has_index and self._is_in_context(match))]
        new = new[: min(AUTO_LIMIT, question.limit)]
        sure, near = ([match for match in new if match.certainty is kind] for kind in (Certainty.SURE, Certainty.NEAR))
        return Found(self._recalled(scope, sure), self._recalled(scope, near), ranking.semantic)

    def prepare(self, scope: Scope | None) -> None:
        self.ranker.prepare(scope.listings(self.catalog) if scope else [], self.job)

    def index_versions(self, scope: Scope) -> set[str]:
        def versions(projects: list[Opened]) -> set[str]:
            return {version for project in projects for version in project.words.index_versions()}

        return self.ranker.indexes.using(scope.listings(self.catalog), self.job, versions)

    def read(self, scope: Scope, file: ListedFile, match: Match | None = None) -> Recalled:
        return Recalled.read(file, scope.spell(self.catalog, file.ref), self.guard.masked, match)

    def for_command(self, scope: Scope, typed: str) -> str:
        if query := typed.strip():
            lines = [
                f"{found.name}: {one_line(found.description, 200)}\n  {one_line(found.excerpt(200), 200)}"
                for found in self.ranked(scope, Question(query, 10)).memories
            ]
            return "\n".join(lines) or f"No memory matches {one_line(query, 100)!r}."
        parts = list(map(self._overview, scope.listings(self.catalog))) or ["This project has no memories yet."]
        return "\n\n".join([*parts, "Type /memory and some words to search."])

    def _recalled(self, scope: Scope, matches: list[Match]) -> list[Recalled]:
        files = ((match.listing.file(match.document.name), match) for match in matches)
        return [self.read(scope, file, match) for file, match in files if file]

    def _is_in_context(self, match: Match) -> bool:
        if not match.document.in_index:
            return False
        loaded = load_index(self.catalog.read_index(match.listing.key))
        return not loaded.truncated or match.document.text.strip() in self.guard.masked(loaded.text)

    def _overview(self, listing: Listing) -> str:
        index = load_index(self.catalog.read_index(listing.key))
        count = sum(is_memory(file.name) for file in listing.files)
        usage = index.overflow if index.truncated else f"Index lines loaded into each new conversation: {index.lines}"
        return f"Memories: {count}, in {listing.folder}\n{usage}\n\n{self.guard.masked(index.text)}".rstrip()

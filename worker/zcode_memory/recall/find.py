"""Ranked recall: for a question, for a prompt and for `/memory`."""

from typing import NamedTuple

from zcode_memory.format.index.load import load_index
from zcode_memory.format.names import is_memory
from zcode_memory.format.text import one_line
from zcode_memory.format.versions import version_of
from zcode_memory.memories.names import listings_of
from zcode_memory.projects.scope import Label, Scope
from zcode_memory.recall.embeddings.client import Embedder
from zcode_memory.recall.ranking import Certainty, Match, Question, Ranker
from zcode_memory.recall.recalled import Recalled
from zcode_memory.recall.shown_ids import ShownId
from zcode_memory.recall.word_indexes import IndexedProject, WordIndexes
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store import caches
from zcode_memory.store.layout import GLOBAL
from zcode_memory.store.listing import ListedFile, Listing

AUTO_LIMIT = 3

_TITLES = {Label.GLOBAL: "Global memories, for all projects"}


class Found(NamedTuple):
    memories: list[Recalled]
    hints: list[Recalled]
    semantic: bool


def make_ranker(runtime: Runtime) -> Ranker:
    settings, guard = runtime.settings, runtime.guard
    return Ranker(WordIndexes(settings, guard.masked, guard.enabled), Embedder(settings, runtime.options.embeddings))


class Recall:
    def __init__(self, call: Call) -> None:
        self.catalog, self.settings, self.guard, self.job = call.catalog, call.settings, call.guard, call.job
        self.ranker = call.kept(make_ranker)

    def for_question(self, scope: Scope, question: Question) -> Found:
        """Unlike a conversation, a caller who names a project is told when there is none."""
        if not self._listings(scope):
            self.catalog.require(scope.saves_to.key)
        return self.automatic(scope, question, context=[]) if question.automatic else self.ranked(scope, question)

    def ranked(self, scope: Scope, question: Question) -> Found:
        matches, semantic = self.ranker.rank(self._listings(scope), question, self.job)
        return Found(self._recalled(scope, matches), [], semantic)

    def automatic(self, scope: Scope, question: Question, context: list[ShownId] | None) -> Found:
        """Return up to three sure matches and near misses, leaving out what the opening context already shows.

        `context` is None when the conversation has no opening context, and empty when its content is unknown.
        """
        ranking = self.ranker.rank(self._listings(scope), question._replace(limit=AUTO_LIMIT + 1), self.job)
        close = [match for match in ranking.matches if match.certainty is not Certainty.FAR]
        new = [match for match in close if context is None or not self._is_in_context(match, context)]
        new = new[: min(AUTO_LIMIT, question.limit)]
        sure, near = ([match for match in new if match.certainty is kind] for kind in (Certainty.SURE, Certainty.NEAR))
        return Found(self._recalled(scope, sure), self._recalled(scope, near), ranking.semantic)

    def warm_up(self, scope: Scope | None) -> None:
        self.ranker.warm_up(self._listings(scope) if scope else [], self.job)
        caches.prune(self.settings, self.catalog.root)

    def index_versions(self, scope: Scope) -> set[str]:
        def versions(projects: list[IndexedProject]) -> set[str]:
            return {version for project in projects for version in project.words.index_versions()}

        return self.ranker.indexes.using(self._listings(scope), self.job, versions)

    def read(self, scope: Scope, file: ListedFile, match: Match | None = None) -> Recalled:
        return Recalled.read(file, scope.spell(self.catalog, file.ref), self.guard.masked, match)

    def for_command(self, scope: Scope, typed: str) -> str:
        if query := typed.strip():
            lines = [
                f"{found.name}: {one_line(found.description, 200)}\n  {one_line(found.excerpt(200), 200)}"
                for found in self.ranked(scope, Question(query, 10)).memories
            ]
            return "\n".join(lines) or f"No memory matches {one_line(query, 100)!r}."
        listings = {listing.key: listing for listing in self._listings(scope)}
        parts = [] if listings.keys() - {GLOBAL} else ["This project has no memories yet."]
        for place in scope.places:
            if place.key in listings:
                title = "Memories" if place == scope.saves_to else _TITLES.get(place.label, f"Memories ({place.label})")
                parts.append(self._overview(listings[place.key], title))
        return "\n\n".join([*parts, "Type /memory and some words to search."])

    def _recalled(self, scope: Scope, matches: list[Match]) -> list[Recalled]:
        files = ((match.listing.file(match.document.name), match) for match in matches)
        return [self.read(scope, file, match) for file, match in files if file]

    def _listings(self, scope: Scope) -> list[Listing]:
        """Global memory that is empty or out of reach makes no difference to the project."""
        listings = listings_of(self.catalog, [place.key for place in scope.places])
        return [each for each in listings if each.files or each.key != GLOBAL or each.key == scope.saves_to.key]

    def _is_in_context(self, match: Match, context: list[ShownId]) -> bool:
        if not match.document.in_index:
            return False
        data = self.catalog.read_index(match.listing.key)
        if not context:
            return not load_index(data).truncated
        text = load_index(data).whole
        version = version_of(text.encode())
        parts = [each.lines for each in context if each.version == version]
        if not parts or slice(None) in parts:
            return bool(parts)
        lines = self.guard.masked(text).split("\n")
        given = "\n".join(line for part in parts for line in lines[part])
        return all(line.strip() in given for line in match.document.text.split("\n"))

    def _overview(self, listing: Listing, title: str) -> str:
        index = load_index(self.catalog.read_index(listing.key))
        count = sum(is_memory(file.name) for file in listing.files)
        usage = f"Index lines: {index.lines}"
        if index.truncated:
            usage += (
                f", of which the first {index.loaded_lines} follow. When they do not all fit in a conversation, "
                "it gets standing rules first, then the newest and most recalled."
            )
        return f"{title}: {count}, in {listing.folder}\n{usage}\n\n{self.guard.masked(index.text)}".rstrip()

"""Ranked recall: candidates by words and by meaning, a score for each, then one calibrated gate."""

from enum import Enum, auto
from typing import NamedTuple

from zcode_memory.job import Job
from zcode_memory.recall import scoring
from zcode_memory.recall.documents import Document
from zcode_memory.recall.embeddings.client import Embedder
from zcode_memory.recall.embeddings.messages import Nearness, Similarities
from zcode_memory.recall.query import Query, parse_query
from zcode_memory.recall.signals import Overlap, Signals, WeightedQuery
from zcode_memory.recall.word_indexes import IndexedProject, WordIndexes
from zcode_memory.store.listing import Listing

_BY_WORDS = 16
# In choosing the excerpt, being nearest in meaning counts as much as one rather rare word.
_NEAREST_PASSAGE = 0.6


class Certainty(Enum):
    SURE = auto()
    NEAR = auto()
    FAR = auto()


class Question(NamedTuple):
    text: str
    limit: int
    automatic: bool = False
    previous: str | None = None
    waits: bool = False
    """Whether to wait for the model to load and embed everything. A turn never waits."""


class Candidate(NamedTuple):
    project: IndexedProject
    id: int
    name: str
    overlap: Overlap
    nearness: Nearness | None

    @property
    def signals(self) -> Signals:
        near, by_words = self.nearness, self.overlap.signals
        return by_words._replace(meaning=near.whole, passage_meaning=near.passage) if near else by_words

    @property
    def passages(self) -> list[int]:
        """Return the numbers of the passages that match the prompt, best first."""
        weights = dict(self.overlap.passages)
        if self.nearness:
            weights[self.nearness.best] = weights.get(self.nearness.best, 0) + _NEAREST_PASSAGE
        return sorted(weights, key=lambda number: -weights[number])


class Candidates(NamedTuple):
    found: list[Candidate]
    documents: int
    generic: float
    semantic: bool


class Match(NamedTuple):
    listing: Listing
    document: Document
    version: str
    chance: float
    certainty: Certainty
    passage: int


class Ranking(NamedTuple):
    matches: list[Match]
    semantic: bool
    """Meaning was used for every document."""


class _Rated(NamedTuple):
    candidate: Candidate
    chance: float
    certainty: Certainty


class Ranker:
    def __init__(self, indexes: WordIndexes, embedder: Embedder) -> None:
        self.indexes = indexes
        self._embedder = embedder

    def rank(self, listings: list[Listing], question: Question, job: Job) -> Ranking:
        return self.indexes.using(listings, job, lambda projects: self._rank(projects, question, job))

    def warm_up(self, listings: list[Listing], job: Job) -> None:
        """Bring the indexes up to date, and start the model on what it has not embedded."""
        self._embedder.wake()

        def embed(projects: list[IndexedProject]) -> None:
            for project in projects:
                if project.files:
                    self._embedder.embed(project.files, project.statistics.generation)

        self.indexes.using(listings, job, embed)
        parse_query("Load the word lists 词")

    def candidates(self, projects: list[IndexedProject], query: Query, limit: int, waits: bool, job: Job) -> Candidates:
        found, generic, semantic = [], 0.0, bool(projects)
        weighted = WeightedQuery(query, projects)
        for project in projects:
            ids = project.words.candidates(weighted.strongest, max(limit, _BY_WORDS))
            similar: Similarities | None = None
            if project.files:
                generation = project.statistics.generation
                similar = self._embedder.compare(
                    project.files, generation, query.text, ids, limit, job if waits else None
                )
            near = similar.documents if similar else {}
            semantic = semantic and similar is not None and similar.complete
            generic = similar.generic if similar else generic
            for terms in project.words.terms_of(list(dict.fromkeys([*ids, *near]))):
                found.append(Candidate(project, terms.id, terms.name, weighted.overlap(terms), near.get(terms.id)))
        return Candidates(found, sum(project.statistics.documents for project in projects), generic, semantic)

    def _rank(self, projects: list[IndexedProject], question: Question, job: Job) -> Ranking:
        rated: list[_Rated] = []
        queries = _queries_for(question)
        semantic = bool(projects)
        # With nothing to rank, the caller is still told whether meaning is in use.
        for query in queries or [parse_query("")]:
            candidates = self.candidates(projects, query, question.limit, question.waits, job)
            semantic = semantic and candidates.semantic
            rated += _rated(candidates) if queries else []
        best: dict[tuple[str, str], _Rated] = {}
        for each in sorted(rated, key=lambda each: (each.certainty.value, -each.chance, each.candidate.name)):
            best.setdefault((each.candidate.project.listing.key, each.candidate.name), each)
        matches = []
        for candidate, chance, certainty in list(best.values())[: question.limit]:
            if stored := candidate.project.words.document(candidate.id):
                passage = next(iter(candidate.passages), 0)
                matches.append(Match(candidate.project.listing, *stored, chance, certainty, passage))
        return Ranking(matches, semantic)


def _queries_for(question: Question) -> list[Query]:
    """A short prompt is read both by itself and with the one before it."""
    query = parse_query(question.text)
    queries = [query] if query.weights and not (question.automatic and query.is_trivial) else []
    if question.previous and query.is_follow_up:
        with_previous = parse_query(f"{question.previous}\n{question.text}")
        queries += [] if with_previous.is_trivial else [with_previous]
    return queries


def _rated(candidates: Candidates) -> list[_Rated]:
    """A document that is not embedded yet is judged by its words, among all."""
    rated = []
    for with_meaning in (True, False):
        rivals = [each for each in candidates.found if each.nearness or not with_meaning]
        if any(bool(each.nearness) == with_meaning for each in rivals):
            weights = scoring.fitted(with_meaning)
            scores, words = [weights.score_of(each.signals) for each in rivals], [each.overlap.found for each in rivals]
            rows = scoring.gate_features(scores, words, candidates.documents, candidates.generic if with_meaning else 0)
            for candidate, features in zip(rivals, rows, strict=True):
                if bool(candidate.nearness) == with_meaning:
                    chance = weights.chance(features)
                    near = Certainty.NEAR if chance >= weights.near else Certainty.FAR
                    rated.append(_Rated(candidate, chance, Certainty.SURE if chance >= weights.sure else near))
    return rated

"""What a prompt and one document have in common. The fitted weights turn these into a score."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from zcode_memory.recall.query import Query
from zcode_memory.recall.word_index import Terms, WordIndex
from zcode_memory.recall.word_indexes import IndexedProject

_QUERY_TERMS = 48
_CANDIDATE_TERMS = 16
# BM25's usual values.
_K1, _B = 1.2, 0.75
_RELATIVE_TRUST = 0.7
_SHORTEST_RELATIVE = 4


class Signals(NamedTuple):
    title: float
    """This weighs the prompt's words that are in the names, description, keywords and index summary."""
    body: float
    """This is the body's BM25 score."""
    passage: float
    """This weighs the prompt's words that are in the title or the best passage."""
    coverage: float
    """This is `passage` as a share of the whole prompt's weight."""
    phrases: float
    """This weighs the words that are neighbours in both the prompt and the document."""
    length: float
    """The length is relative to the project's mean. It counts because a long status note mentions everything."""
    meaning: float = 0.0
    """This is the cosine between the prompt and the whole document."""
    passage_meaning: float = 0.0


class Overlap(NamedTuple):
    signals: Signals
    words: int
    """The document has this many of the prompt's terms."""
    passages: dict[int, float]
    """This maps a passage's number to the weight of the prompt's terms in it."""

    @property
    def found(self) -> tuple[int, float]:
        return self.words, self.signals.coverage


class WeightedQuery:
    """This weighs a query for one scope: the more documents have a word, the less it weighs."""

    def __init__(self, query: Query, projects: list[IndexedProject]) -> None:
        general = dict(sorted(query.weights.items(), key=lambda item: -item[1])[: 4 * _QUERY_TERMS])
        indexes = [project.words for project in projects]
        found = _summed(index.frequencies(list(general)) for index in indexes)
        absent = {term: weight for term, weight in general.items() if term not in found}
        for word, related in _relatives(indexes, absent).items():
            for term in related.keys() - general.keys():
                found[term], general[term] = related[term], _RELATIVE_TRUST * absent[word]
            del absent[word]
        # On one scale for any project, and smoothed, so that "in two of three notes" is not "common".
        documents = sum(project.statistics.documents for project in projects)
        size = documents + 10
        weights = {term: general[term] * math.log(size / min(count, size), size) for term, count in found.items()}
        self._weights = dict(sorted(weights.items(), key=lambda item: -item[1])[:_QUERY_TERMS])
        self._total = sum(self._weights.values()) + sum(absent.values()) or 1
        self._phrases = [pair for pair in query.phrases if self._weights.keys() >= set(pair)]
        length = sum(project.statistics.mean_length * project.statistics.documents for project in projects)
        self._mean_length = length / documents if documents else 1.0

    @property
    def strongest(self) -> list[str]:
        return list(self._weights)[:_CANDIDATE_TERMS]

    def overlap(self, document: Terms) -> Overlap:
        weights = self._weights
        in_title = weights.keys() & document.title.split()
        title = sum(map(weights.__getitem__, in_title))
        counts: Counter[str] = Counter()
        passages, beyond_title = {}, 0.0
        for number, line in enumerate(document.body.split("\n")):
            if shared := list(filter(weights.__contains__, line.split())):
                counts.update(shared)
                passages[number] = sum(map(weights.__getitem__, set(shared)))
                beyond_title = max(beyond_title, sum(map(weights.__getitem__, set(shared) - in_title)))
        relative_length = (document.length + 10) / (self._mean_length + 10)
        saturation = _K1 * (1 - _B + _B * relative_length)
        body = sum(weights[term] * count / (count + saturation) for term, count in counts.items())
        present = in_title | counts.keys()
        pairs = [pair for pair in self._phrases if present.issuperset(pair)]
        text = f" {document.title} | {document.body} ".replace("\n", " ") if pairs else ""
        phrases = sum(min(weights[one], weights[other]) for one, other in pairs if f" {one} {other} " in text)
        passage = title + beyond_title
        title, body, both, phrases = map(math.log1p, (title, body, passage, phrases))
        signals = Signals(title, body, both, passage / self._total, phrases, math.log(relative_length))
        return Overlap(signals, len(present), passages)


def _summed(frequencies: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in frequencies:
        total.update(each)
    return dict(total)


def _relatives(indexes: list[WordIndex], absent: dict[str, float]) -> dict[str, dict[str, int]]:
    """Find shorter and longer forms of each rare word that no memory has, such as postgres for postgresql."""
    words = [
        term for term, weight in absent.items() if weight > 0.6 and len(term) >= _SHORTEST_RELATIVE and term.isalpha()
    ]
    found = {}
    for word in words[:_CANDIDATE_TERMS]:
        # A short start of a long word is usually another word.
        starts = [word[:end] for end in range(max(_SHORTEST_RELATIVE, len(word) // 2), len(word))]
        if related := _summed(index.frequencies(starts) | index.longer_forms(word, 3) for index in indexes):
            found[word] = related
    return found

"""Ranked recall: BM25 over each memory, plus its best passage."""

import math
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

from cachetools import LRUCache

from zcode_memory.job import Job
from zcode_memory.search.term_index import Document, TermIndex
from zcode_memory.search.terms import is_cjk, specificity, terms
from zcode_memory.store.listing import ListedFile, Listing

AUTO_LIMIT = 3
PASSAGE_UNITS = 3

_QUERY_END_CHARACTERS = 2000
_QUERY_TERMS = 48
_CANDIDATES = 30
# An index takes about three times its text, up to its cache, beside what an empty one takes.
_ALL_INDEXES_BYTES, _FULL_INDEX_BYTES, _EMPTY_INDEX_BYTES = 160 << 20, 20 << 20, 1 << 20
_K1, _B = 1.2, 0.4
_TITLE_WEIGHT = 3
_PASSAGE_WEIGHT = 0.8
_PHRASE_WEIGHT = 0.5
_RELATIVE_TRUST = 0.7
_SHORTEST_RELATIVE = 4
_ABSENT_CJK = 0.4

# Evidence is counted in specific words that only this memory has.
_TITLE_BONUS = 1.5
_ONE_WORD, _SOME_EVIDENCE, _MUCH_EVIDENCE = 0.55, 1.15, 3.0
_SOME_COVERAGE, _MUCH_COVERAGE = 0.28, 0.42
_NEAR_BEST = 0.5


class Match(NamedTuple):
    file: ListedFile
    score: float
    passage: int
    """The first unit of the best passage."""
    evidence: float
    coverage: float
    """The share of the query's weight that the title and that passage hold."""

    @property
    def clearly_relevant(self) -> bool:
        return (
            self.evidence >= _MUCH_EVIDENCE
            or (self.evidence >= _SOME_EVIDENCE and self.coverage >= _SOME_COVERAGE)
            or (self.evidence >= _ONE_WORD and self.coverage >= _MUCH_COVERAGE)
        )


class Ranker:
    def __init__(self) -> None:
        self._indexes: LRUCache[str, tuple[TermIndex, int]] = LRUCache(_ALL_INDEXES_BYTES, lambda kept: kept[1])

    def rank(self, listings: list[Listing], query: str, limit: int, auto: bool, job: Job) -> list[Match]:
        # The request is at one end of a prompt with a pasted log.
        if len(query) > 2 * _QUERY_END_CHARACTERS:
            query = f"{query[:_QUERY_END_CHARACTERS]} {query[-_QUERY_END_CHARACTERS:]}"
        wanted = terms(query)
        matches = []
        for listing in listings if wanted else ():
            index = self._index(listing, job)
            weighed = _Query(index, wanted)
            documents = index.candidates(list(weighed.weights), max(limit, _CANDIDATES)) if weighed.weights else []
            matches += [weighed.match(document) for document in job.paced(documents, every=4)]
        matches.sort(key=lambda match: (-match.score, -match.file.mtime_ms, match.file.name))
        if auto:
            clear = [match for match in matches if match.clearly_relevant][:AUTO_LIMIT]
            matches = [match for match in clear if match.score >= _NEAR_BEST * clear[0].score]
        return matches[:limit]

    def _index(self, listing: Listing, job: Job) -> TermIndex:
        # Taken out while it syncs: a call that runs at one of the pauses must not find it half done.
        index = self._indexes.pop(listing.folder)[0] if listing.folder in self._indexes else TermIndex()
        try:
            index.sync(listing, job)
        finally:
            self._indexes[listing.folder] = index, min(_EMPTY_INDEX_BYTES + 3 * listing.total_bytes, _FULL_INDEX_BYTES)
        return index


class _Query:
    def __init__(self, index: TermIndex, ordered: list[str]) -> None:
        wanted = list(dict.fromkeys(ordered))
        found = index.frequencies(wanted)
        absent = [term for term in wanted if term not in found]
        weights: dict[str, float] = {}
        self._evidence: dict[str, float] = {}
        for term, count in (_relatives(index, absent) | found).items():
            trust = 1 if term in found else _RELATIVE_TRUST
            idf = math.log(1 + (len(index) - count + 0.5) / (count + 0.5))
            weights[term] = trust * idf * (math.sqrt(specificity(term)) if is_cjk(term) else 1)
            # Rarity on one scale for any project size, smoothed so that "in two of three notes" is not "common".
            rarity = math.log((len(index) + 10) / count, len(index) + 10)
            self._evidence[term] = trust * specificity(term) * rarity
        self.weights = dict(sorted(weights.items(), key=lambda item: -item[1])[:_QUERY_TERMS])
        # Many absent CJK pairs straddle two words, and say nothing about the subject.
        self._total = sum(specificity(term) * (_ABSENT_CJK if is_cjk(term) else 1) for term in absent)
        self._total += sum(self._evidence[term] for term in found)
        self._phrases = {pair for pair in pairwise(ordered) if not is_cjk(pair[0]) and self.weights.keys() >= set(pair)}
        self._mean_length = index.mean_length

    def match(self, document: Document) -> Match:
        weights = self.weights
        title = [term for term in document.title if term in weights]
        units = [list(filter(weights.__contains__, unit)) for unit in document.units]
        counts = Counter(title * _TITLE_WEIGHT + [term for unit in units for term in unit])
        length = len(document.title) + sum(map(len, document.units))
        saturation = _K1 * (1 - _B + _B * length / self._mean_length)
        score = sum(weights[term] * count * (_K1 + 1) / (count + saturation) for term, count in counts.items())

        best, start, shared = 0.0, 0, set(title)
        for number in (number for number, unit in enumerate(units) if unit):
            passage = set(title).union(*units[number : number + PASSAGE_UNITS])
            if (weight := math.fsum(map(weights.__getitem__, passage))) > best:
                best, start, shared = weight, number, passage
        score += _PASSAGE_WEIGHT * math.fsum(map(weights.__getitem__, shared))
        phrases = self._phrases.intersection(pairwise(chain(document.title, *document.units))) if self._phrases else ()
        score += _PHRASE_WEIGHT * math.fsum(min(weights[first], weights[second]) for first, second in phrases)
        covered = math.fsum(map(self._evidence.__getitem__, shared))
        evidence = covered + (_TITLE_BONUS - 1) * math.fsum(map(self._evidence.__getitem__, set(title)))
        return Match(document.file, score, start, evidence, covered / self._total)


def _relatives(index: TermIndex, absent: list[str]) -> dict[str, int]:
    """Terms that shorten or lengthen a word that no memory has: auth and authentication, postgres and postgresql."""
    words = [term for term in absent if len(term) >= _SHORTEST_RELATIVE and term.isalpha() and specificity(term) == 1]
    words = words[:_QUERY_TERMS]
    found = index.frequencies([word[:end] for word in words for end in range(_SHORTEST_RELATIVE, len(word))])
    for word in words:
        found |= index.longer_forms(word, 3)
    return found

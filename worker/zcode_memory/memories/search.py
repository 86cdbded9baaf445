"""Literal search that ignores case, over text kept in memory."""

import bisect
import heapq
from collections.abc import Iterable
from itertools import compress, repeat
from operator import attrgetter, or_
from typing import NamedTuple

import stringzilla
from cachetools import LRUCache

from zcode_memory.format.text import decode, normalized
from zcode_memory.job import Job
from zcode_memory.memories.search_cache import Folded, folded_texts
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile, Listing
from zcode_memory.store.settings import Settings

# Matching needs only the folded text. An original is read for a snippet, and kept for the projects searched last.
_ORIGINALS_BYTES = 32 * 1024 * 1024
_BEFORE, _AFTER = 36, 72


class Hits(NamedTuple):
    """The first four lists are parallel."""

    files: list[ListedFile]
    name_matches: list[bool]
    counts: list[int]
    snippets: list[str]
    unsearched: list[MemoryRef]


class _Corpus(NamedTuple):
    """A corpus holds the case-folded names and texts of one listing."""

    listing: Listing
    all_names: bytes
    names: list[bytes]
    texts: list[bytes]
    """`names` and `texts` are parallel to the listing's files."""
    by_file: Folded
    unsearched: list[MemoryRef]


class _Originals(NamedTuple):
    size: int
    texts: dict[ListedFile, bytes]


def _plain(text: str) -> bytes:
    return normalized(text, "NFC").encode()


def _fold(plain: bytes) -> bytes:
    folded: bytes = stringzilla.utf8_uncased_fold(plain)
    return folded


def needle_of(query: str) -> bytes:
    """Return the case-folded bytes to search for, which are empty for a blank query."""
    return _fold(_plain(query.strip()))


class LiteralSearch:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._corpora: dict[str, _Corpus] = {}
        self._originals: LRUCache[str, _Originals] = LRUCache(_ORIGINALS_BYTES, attrgetter("size"))

    def in_project(self, listing: Listing, needle: bytes, job: Job) -> Hits:
        if not needle:
            return _unfiltered(listing.files)
        corpus = self._corpus(listing, job)
        counts = list(map(stringzilla.count, corpus.texts, repeat(needle)))
        named = _name_matches(corpus, needle)
        matching = list(map(or_, counts, named))
        found, counts = list(compress(listing.files, matching)), list(compress(counts, matching))
        snippets = map(
            _snippet, compress(corpus.texts, matching), self._originals_of(listing, found, job), repeat(needle)
        )
        return Hits(found, list(compress(named, matching)), counts, list(snippets), corpus.unsearched)

    def everywhere(self, listings: list[Listing], needle: bytes, limit: int, job: Job) -> tuple[int, Hits]:
        """Return the number of matching files, and the newest `limit` of them."""
        if not needle:
            every = [file for listing in listings for file in listing.files]
            return len(every), _unfiltered(_newest(every, limit))
        corpora = {listing.key: self._corpus(listing, job) for listing in job.paced(listings)}
        self._corpora = dict(corpora)  # Without the projects that are gone.
        matches: list[ListedFile] = []
        for corpus in job.paced(list(corpora.values())):
            found: Iterable[bool] = map(stringzilla.contains, corpus.texts, repeat(needle))
            if stringzilla.contains(corpus.all_names, needle):
                found = map(or_, found, _name_matches(corpus, needle))
            matches += compress(corpus.listing.files, found)
        hits = Hits(_newest(matches, limit), [], [], [], [ref for each in corpora.values() for ref in each.unsearched])
        originals = {key: self._originals.get(key) for key in {file.key for file in hits.files}}
        for file in job.paced(hits.files):
            folded, kept = corpora[file.key].by_file.get(file, b""), originals[file.key]
            plain = _original(file, kept.texts if kept else {})
            hits.name_matches.append(needle in _fold(_plain(file.name)))
            hits.counts.append(stringzilla.count(folded, needle))
            hits.snippets.append(_snippet(folded, plain, needle))
        return len(matches), hits

    def _corpus(self, listing: Listing, job: Job) -> _Corpus:
        earlier = self._corpora.get(listing.key)
        if earlier and earlier.listing is listing:
            return earlier
        if earlier:
            folded = _completed(listing, earlier.by_file, job)
        else:
            folded = folded_texts(self._settings, listing, lambda known: _completed(listing, known, job))
        kept = self._originals.get(listing.key)
        self._keep(listing, {file: text for file, text in kept.texts.items() if file in folded} if kept else {})
        all_names = _fold(_plain("\0".join([file.name for file in listing.files])))
        names = all_names.split(b"\0") if listing.files else []
        texts = list(map(folded.get, listing.files, repeat(b"")))
        unsearched = [file.ref for file in listing.files if file not in folded]
        corpus = self._corpora[listing.key] = _Corpus(listing, all_names, names, texts, folded, unsearched)
        return corpus

    def _originals_of(self, listing: Listing, found: list[ListedFile], job: Job) -> list[bytes]:
        texts = (self._originals.get(listing.key) or self._keep(listing, {})).texts
        for file in job.paced([file for file in found if file not in texts]):
            _original(file, texts)
        return list(map(texts.__getitem__, found))

    def _keep(self, listing: Listing, texts: dict[ListedFile, bytes]) -> _Originals:
        # A project over the limit is still kept while it is the last one searched.
        kept = self._originals[listing.key] = _Originals(min(listing.total_bytes, _ORIGINALS_BYTES), texts)
        return kept


def _completed(listing: Listing, known: Folded, job: Job) -> Folded:
    """Return the folded text of each readable file in the listing, reading only those that `known` lacks."""
    folded = {file: known[file] for file in listing.files if file in known}
    for file in job.paced([file for file in listing.files if file not in folded]):
        if (plain := _read_plain(file)) is not None:
            folded[file] = _fold(plain)
    return folded


def _original(file: ListedFile, kept: dict[ListedFile, bytes]) -> bytes:
    if file not in kept:
        kept[file] = _read_plain(file) or b""
    return kept[file]


def _newest(found: list[ListedFile], limit: int) -> list[ListedFile]:
    return heapq.nlargest(limit, found, key=attrgetter("mtime_ms"))


def _unfiltered(found: list[ListedFile]) -> Hits:
    return Hits(found, [False] * len(found), [0] * len(found), [""] * len(found), [])


def _name_matches(corpus: _Corpus, needle: bytes) -> list[bool]:
    if not stringzilla.contains(corpus.all_names, needle):
        return [False] * len(corpus.names)
    return list(map(stringzilla.contains, corpus.names, repeat(needle)))


def _read_plain(file: ListedFile) -> bytes | None:
    data = file.read()
    return None if data is None else _plain(decode(data).text)


def _snippet(folded: bytes, plain: bytes, needle: bytes) -> str:
    at = stringzilla.find(folded, needle)
    if at < 0:
        return ""
    if len(folded) != len(plain):
        # Folding changed the length of some letter, such as İ, so the offsets differ.
        at = bisect.bisect_left(
            range(len(plain)), at, key=lambda end: len(_fold(plain[:end].decode("utf-8", "ignore").encode()))
        )
    start, end = at - _BEFORE if at > _BEFORE else 0, at + len(needle)
    line_start, line_end = plain.rfind(b"\n", start, at) + 1, plain.find(b"\n", end, end + _AFTER)
    text = plain[line_start or start : line_end if line_end > 0 else end + _AFTER].decode("utf-8", "ignore")
    return "…" + text if start and not line_start else text

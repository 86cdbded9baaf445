"""Literal search that ignores case, over text kept in memory."""

import bisect
import heapq
import unicodedata
from collections.abc import Iterable
from itertools import compress, repeat
from operator import attrgetter, or_
from typing import Any, NamedTuple

import stringzilla

from zcode_memory.format.text import decode
from zcode_memory.job import Job
from zcode_memory.store.listing import Entry, Listing

# Matching needs only the folded text. The original, for snippets, is kept for the projects searched last.
_PLAIN_BYTES = 32 * 1024 * 1024
_BEFORE, _AFTER = 36, 72

Row = dict[str, Any]


class _Corpus(NamedTuple):
    """Parallel to the listing's entries."""

    names: list[bytes]
    all_names: bytes
    texts: list[bytes]
    unsearched: list[Row]


def _plain(text: str) -> bytes:
    return unicodedata.normalize("NFC", text).encode()


def _fold(plain: bytes) -> bytes:
    folded: bytes = stringzilla.utf8_uncased_fold(plain)
    return folded


def needle_of(query: str) -> bytes:
    """Empty for a blank query."""
    return _fold(_plain(query.strip()))


class LiteralSearch:
    def __init__(self) -> None:
        self._with_plain: dict[str, Listing] = {}
        self._plain_bytes = 0

    def in_project(self, listing: Listing, needle: bytes, job: Job) -> tuple[list[Entry], list[Row], list[Row]]:
        """The matching entries, their rows, and the files that could not be searched."""
        if not needle:
            return listing.entries, [_row(entry, False, 0, "") for entry in listing.entries], []
        corpus = listing.derived(self._load, job)
        self._keep_plain(listing)
        counts = list(map(stringzilla.count, corpus.texts, repeat(needle)))
        named = _name_matches(corpus, needle)
        hits = list(map(or_, counts, named))
        entries = list(compress(listing.entries, hits))
        if not all(map(attrgetter("plain"), entries)):
            for entry in job.paced(entries):
                entry.plain = entry.plain or _read_plain(entry)
        rows = [
            _row(entry, name_match, count, _snippet(entry, needle) if count else "")
            for entry, name_match, count in zip(entries, compress(named, hits), compress(counts, hits), strict=True)
        ]
        return entries, rows, corpus.unsearched

    def everywhere(
        self, listings: list[Listing], needle: bytes, limit: int, job: Job
    ) -> tuple[int, list[Entry], list[Row], list[Row]]:
        """The number of matching files, then as `in_project` for the newest `limit` of them."""
        matches: list[Entry] = []
        unsearched: list[Row] = []
        for listing in job.paced(listings):
            if needle:
                corpus = listing.derived(self._load, job)
                found: Iterable[bool] = map(stringzilla.contains, corpus.texts, repeat(needle))
                if stringzilla.contains(corpus.all_names, needle):
                    found = map(or_, found, _name_matches(corpus, needle))
                matches += compress(listing.entries, found)
                unsearched += corpus.unsearched
            else:
                matches += listing.entries
        newest = heapq.nlargest(limit, matches, key=attrgetter("mtime_ms"))
        keys = {listing.folder: listing.key for listing in listings}
        rows = []
        for entry in job.paced(newest):
            count = stringzilla.count(entry.folded or b"", needle) if needle else 0
            name_match = bool(needle) and needle in _fold(_plain(entry.name))
            rows.append(row := _row(entry, name_match, count, _snippet(entry, needle) if count else ""))
            row["key"] = keys[entry.folder]
        return len(matches), newest, rows, unsearched

    def _load(self, listing: Listing, job: Job) -> _Corpus:
        for entry in job.paced([entry for entry in listing.entries if entry.folded is None]):
            if (data := entry.read()) is not None:
                plain = _plain(decode(data).text)
                entry.folded, entry.plain = _fold(plain), plain
        self._keep_plain(listing)
        all_names = _fold(_plain("\0".join([entry.name for entry in listing.entries])))
        return _Corpus(
            all_names.split(b"\0") if listing.entries else [],
            all_names,
            [entry.folded or b"" for entry in listing.entries],
            [{"key": listing.key, "name": entry.name} for entry in listing.entries if entry.folded is None],
        )

    def _keep_plain(self, listing: Listing) -> None:
        if earlier := self._with_plain.pop(listing.key, None):
            self._plain_bytes -= earlier.total_bytes
        self._plain_bytes += listing.total_bytes
        while self._plain_bytes > _PLAIN_BYTES and self._with_plain:
            oldest = self._with_plain.pop(next(iter(self._with_plain)))
            self._plain_bytes -= oldest.total_bytes
            for entry in oldest.entries:
                entry.plain = None
        self._with_plain[listing.key] = listing


def _name_matches(corpus: _Corpus, needle: bytes) -> list[bool]:
    if not stringzilla.contains(corpus.all_names, needle):
        return [False] * len(corpus.names)
    return list(map(stringzilla.contains, corpus.names, repeat(needle)))


def _row(entry: Entry, name_match: bool, count: int, snippet: str) -> Row:
    return {
        "name": entry.name,
        "sizeBytes": entry.size,
        "lastModifiedMs": entry.mtime_ms,
        "nameMatch": name_match,
        "matchCount": count,
        "firstSnippet": snippet,
    }


def _read_plain(entry: Entry) -> bytes:
    return _plain(decode(entry.read() or b"").text)


def _snippet(entry: Entry, needle: bytes) -> str:
    folded, plain = entry.folded or b"", entry.plain or _read_plain(entry)
    at = stringzilla.find(folded, needle)
    if len(folded) != len(plain):
        # Folding changed the length of some letter, such as İ, so the offsets differ.
        at = bisect.bisect_left(
            range(len(plain)), at, key=lambda end: len(_fold(plain[:end].decode("utf-8", "ignore").encode()))
        )
    start, end = at - _BEFORE if at > _BEFORE else 0, at + len(needle)
    line_start, line_end = plain.rfind(b"\n", start, at) + 1, plain.find(b"\n", end, end + _AFTER)
    text = plain[line_start or start : line_end if line_end > 0 else end + _AFTER].decode("utf-8", "ignore")
    return "…" + text if start and not line_start else text

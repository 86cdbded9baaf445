"""Listings and hits in the contract's shape. Rows that depend on a listing alone are kept for as long as it lives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from zcode_memory.format.index.load import MAX_LINES, MAX_UNITS, LoadedIndex
from zcode_memory.format.keys import slug_of
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import utf16_length
from zcode_memory.memories.browse import Origin
from zcode_memory.memories.search import Hits
from zcode_memory.store.layout import LINKED, MemoryRef
from zcode_memory.store.listing import Listing

if TYPE_CHECKING:
    from zcode_memory.api import results

T = TypeVar("T")


def _once_a_listing(build: Callable[[Listing], T]) -> Callable[[Listing], T]:
    built: WeakKeyDictionary[Listing, T] = WeakKeyDictionary()

    def get(listing: Listing) -> T:
        try:
            return built[listing]
        except KeyError:
            return built.setdefault(listing, build(listing))

    return get


def project(listing: Listing, origin: Origin | None) -> results.Project:
    if origin is None:
        return _project(listing)
    row = _project(listing).copy()
    if origin.workspace:
        row["workspace"], row["workspaceMissing"] = origin.workspace, origin.missing
    if origin.attached_to:
        row["attachedTo"] = origin.attached_to
    return row


@_once_a_listing
def _project(listing: Listing) -> results.Project:
    row: results.Project = {
        "key": listing.key,
        "slug": slug_of(listing.key),
        "memoryCount": len(listing.files),
        "indexPresent": any(file.name == INDEX for file in listing.files),
        "totalBytes": listing.total_bytes,
        "lastModifiedMs": listing.newest_ms,
    }
    if listing.key.startswith(LINKED):
        row["slug"], row["linkedFolder"] = slug_of(listing.key.removeprefix(LINKED)), listing.folder
    if listing.problem:
        row["unreadable"] = listing.problem
    return row


@_once_a_listing
def files(listing: Listing) -> list[results.File]:
    return [{"name": file.name, "sizeBytes": file.size, "lastModifiedMs": file.mtime_ms} for file in listing.files]


def hits(found: Hits) -> list[results.Hit]:
    return [
        {
            "name": file.name,
            "sizeBytes": file.size,
            "lastModifiedMs": file.mtime_ms,
            "nameMatch": name_match,
            "matchCount": count,
            "firstSnippet": snippet,
        }
        for file, name_match, count, snippet in zip(
            found.files, found.name_matches, found.counts, found.snippets, strict=True
        )
    ]


def refs(given: Iterable[MemoryRef]) -> list[results.MemoryRef]:
    return [{"key": ref.key, "name": ref.name} for ref in given]


def index_usage(index: LoadedIndex) -> results.IndexUsage:
    return {
        "lines": index.lines,
        "maxLines": MAX_LINES,
        "characters": index.units,
        "maxCharacters": MAX_UNITS,
        "loadedLines": index.loaded_lines,
        "loadedCharacters": utf16_length(index.text),
        "truncated": index.truncated,
    }

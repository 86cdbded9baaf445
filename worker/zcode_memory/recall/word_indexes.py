"""Opening a project's word index, up to date, from the cache on disk."""

import contextlib
import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from zcode_memory.job import Job
from zcode_memory.recall.word_index import SCHEMA, Statistics, WordIndex
from zcode_memory.store import caches
from zcode_memory.store.listing import ListedFile, Listing
from zcode_memory.store.settings import Settings

T = TypeVar("T")

_IN_MEMORY = 16
_log = logging.getLogger(__name__)


class IndexedProject(NamedTuple):
    listing: Listing
    words: WordIndex
    statistics: Statistics
    files: caches.CacheFiles | None
    """This is None for an index that could not be kept on disk."""


class _State(NamedTuple):
    id: str
    nonce: str
    files: caches.CacheFiles


class WordIndexes:
    def __init__(self, settings: Settings, masked: Callable[[str], str], masks: bool) -> None:
        self._settings = settings
        self._masked = masked
        self._masks = masks
        self._states: WeakKeyDictionary[Listing, _State] = WeakKeyDictionary()
        self._in_memory: LRUCache[str, sqlite3.Connection] = LRUCache(_IN_MEMORY)

    def using(self, listings: list[Listing], job: Job, work: Callable[[list[IndexedProject]], T]) -> T:
        """A damaged cache is rebuilt. Where it cannot be written, as on a full disk, the index is kept in memory."""
        for attempt in ("as it is", "rebuilt"):
            try:
                with contextlib.ExitStack() as stack:
                    return work([self._on_disk(listing, stack, job) for listing in listings])
            except (sqlite3.DatabaseError, OSError, ValueError) as error:
                _log.warning("The recall cache, %s, cannot be used: %s", attempt, error)
                if caches.is_busy(error) or isinstance(error, OSError):
                    break
                for listing in listings:
                    with contextlib.suppress(OSError):
                        caches.discard(self._state(listing).files.words)
        for listing in listings:
            if listing.folder not in self._in_memory:
                self._in_memory[listing.folder] = caches.connect(":memory:", SCHEMA)
        return work([self._synced(listing, self._in_memory[listing.folder], None, job) for listing in listings])

    def _on_disk(self, listing: Listing, stack: contextlib.ExitStack, job: Job) -> IndexedProject:
        """Open for one call only, so that a purge or a rebuild by any process can remove the file."""
        files = self._state(listing).files
        caches.prepare(self._settings, listing.folder, files.words)
        db = stack.enter_context(contextlib.closing(caches.connect(files.words, SCHEMA)))
        return self._synced(listing, db, files, job)

    def _synced(
        self, listing: Listing, db: sqlite3.Connection, files: caches.CacheFiles | None, job: Job
    ) -> IndexedProject:
        index, state = WordIndex(db), self._state(listing)
        if (statistics := index.statistics()).state != state.id:
            index.sync(listing, state.id, lambda file: self._stamp(file, state.nonce), self._masked, job)
            statistics = index.statistics()
        return IndexedProject(listing, index, statistics, files)

    def _state(self, listing: Listing) -> _State:
        if listing not in self._states:
            nonce = os.urandom(4).hex()
            stamps = "\0".join([self._stamp(file, nonce) for file in listing.files])
            files = caches.cache_files(self._settings, listing.folder)
            self._states[listing] = _State(hashlib.sha256(stamps.encode()).hexdigest(), nonce, files)
        return self._states[listing]

    def _stamp(self, file: ListedFile, nonce: str) -> str:
        """A file that changed a moment ago may change again unseen, so its stamp holds for this listing alone."""
        return f"{file.stamp} {self._masks:d} {'' if file.settled else nonce}"

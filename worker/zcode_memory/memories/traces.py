"""Everywhere that a memory has left its text. A purge and the removal of secrets both reach all of it."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from zcode_memory.changes import erase
from zcode_memory.changes.ledger import FOLDER, Ledger
from zcode_memory.changes.schema import among, place_columns
from zcode_memory.format.versions import version_of
from zcode_memory.runtime import Call
from zcode_memory.store import caches, layout
from zcode_memory.store.database import DamagedError
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.state import Kind

_LOST = f"NOT deleted AND {among('version')}"
_REPEATED = f"""deleted AND key = ? AND name = ? AND NOT EXISTS (
    SELECT 1 FROM files WHERE memory = memories.id AND before IS NOT NULL AND NOT {among("before")})"""
_SHARED = f"id IN (SELECT memory FROM files WHERE key = ? AND name = ? AND ({among('before')} OR {among('after')}))"


class Traces:
    def __init__(self, call: Call, ref: MemoryRef, memory: str | None, data: bytes | None) -> None:
        """`memory` is its id, if the ledger has met it, and `data` its present text, if it has one."""
        self._call = call
        self.ref, self.data = ref, data
        own = Ledger.of(call, create=True)
        # Ours is erased last, so that whatever a crash leaves can be found and erased again.
        self._ledgers = [*(each for each in Ledger.every(call) if each.id != own.id), own]
        self._unreadable: set[str] = set()
        self.memories = {memory} if memory else set()
        self._versions = {version_of(data)} if data else set()
        for ledger in self._readable(reversed(self._ledgers)):
            self._gather(ledger)

    @cached_property
    def places(self) -> set[MemoryRef]:
        return {self.ref}.union(*(erase.places(ledger, self.memories) for ledger in self._readable(self._ledgers)))

    def texts(self) -> Iterator[bytes]:
        yield self.data or b""
        for ledger in self._readable(self._ledgers):
            yield from erase.texts(ledger, self.memories)

    def erase(self, in_ledger: Callable[[Ledger, set[str], set[MemoryRef]], None]) -> None:
        caches.purge(self._call.settings, {ref.name for ref in self.places})
        for ledger in self._readable(self._ledgers):
            in_ledger(ledger, self.memories, self.places)

    def elsewhere(self) -> list[str]:
        """Return the paths that may hold a copy and are not ours to erase, such as the source of an import."""
        call, ledger, paths = self._call, self._ledgers[-1], set(self._unreadable)
        paths |= set(map(str, (call.settings.state_dir / FOLDER).glob("*.damaged-*")))
        for ref in self.places:
            query = "SELECT DISTINCT source FROM seen WHERE key = ? AND name = ? AND source IS NOT NULL"
            for (source,) in ledger.rows(query, *place_columns(ref)):
                folder = call.settings.home / source
                copies = (os.path.join(top, ref.name) for top in (folder, layout.memory_dir(folder, ref.key)))
                paths.update(filter(os.path.isfile, copies))
        ids, versions = json.dumps(list(self.memories)), json.dumps(list(self._versions))
        holders = f"""id IN (SELECT successor FROM memories WHERE {among("id")}
            UNION SELECT memory FROM files WHERE {among("before")})"""
        for memory in ledger.memories(
            f"({holders} OR {among('version')}) AND NOT {among('id')}", ids, versions, versions, ids
        ):
            paths.add(self._path(memory.ref) + (" (in history)" if memory.deleted else ""))
        return sorted(paths)

    def _gather(self, ledger: Ledger) -> None:
        """Add the memories that went into this one, and those that are the same note under another id."""
        known, own = None, self._ledgers[-1]
        while known != self.memories:
            known = self.memories = erase.with_predecessors(ledger, self.memories)
            for record, _ in ledger.records(among("memory"), json.dumps(list(known))):
                self._versions |= {version for version in (record.before, record.after) if version}
            versions = json.dumps(list(self._versions))
            if ledger is own:
                # Another program moved the file or its folder. Or it was here before, as after an undone import.
                same = [each for each in own.memories(_LOST, versions) if not os.path.lexists(self._path(each.ref))]
                same += own.memories(_REPEATED, *place_columns(self.ref), versions)
            else:
                # A note that our ledger had not met got an id of its own in the root that it was shared with.
                refs = {self.ref} | erase.places(own, known)
                same = [m for ref in refs for m in ledger.memories(_SHARED, *place_columns(ref), versions, versions)]
                same = [each for each in same if not own.memories("id = ?", each.id)]
            self.memories = known | {each.id for each in same}

    def _path(self, ref: MemoryRef) -> str:
        linked = self._call.settings.state.all(Kind.LINKED_FOLDER).get(ref.key)
        return os.path.join(linked[0] if linked else self._call.catalog.folder_of(ref.key), ref.name)

    def _readable(self, ledgers: Iterable[Ledger]) -> Iterator[Ledger]:
        """Another root's damaged ledger is named, and does not stop the work in ours."""
        for ledger in ledgers:
            try:
                ledger.rows("SELECT 1 FROM texts LIMIT 1")
            except DamagedError:
                if ledger is self._ledgers[-1]:
                    raise
                self._unreadable.add(str(ledger.path))
            else:
                yield ledger

"""Giving a memory another name, with its index entry and the links to it."""

import contextlib
from typing import NamedTuple

from zcode_memory.changes.entries import Described, index_for, present_entry
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import memory_file
from zcode_memory.format.names import INDEX, agent_may_write, check_new_name, is_index, is_memory
from zcode_memory.format.text import Editable
from zcode_memory.format.versions import version_of
from zcode_memory.memories.citations import Citations
from zcode_memory.memories.names import existing, listings_of, spelt_like
from zcode_memory.memories.save import Expect, Expected, guard_for, read_existing, stem_of
from zcode_memory.projects.scope import Scope
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile


class Renamed(NamedTuple):
    ref: MemoryRef
    version: str
    relinked: list[MemoryRef]


def check_rename(change: Change, scope: Scope, name: str, new_name: str) -> tuple[MemoryRef, MemoryRef]:
    """Return the memory and its new place, or raise the reason why it cannot have that name."""
    old = existing(scope, change.catalog, scope.with_suffix(name))
    new = MemoryRef(old.key, scope.with_suffix(scope.without_label(new_name.strip())))
    if is_index(old.name) or not is_memory(new.name):
        message = f"{INDEX} and the names of sync conflicts are not for memories. Nothing was renamed."
        raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
    if not change.catalog.has(old):
        raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {old.name} in {old.key}.")
    check_new_name(new.name)
    if not set("[]|#").isdisjoint(new.name):
        raise CodedError(ErrorCode.FILE_INVALID_NAME, "A [[link]] cannot hold [ ] | or #. Choose another name.")
    guard_for(change).check(new.name, "")
    for file in spelt_like(scope, change.catalog, new.name):
        if file.ref != old and (file.key != GLOBAL or old.key == GLOBAL):
            raise _taken(file.name)
    return old, new


def rename(change: Change, scope: Scope, name: str, new_name: str, expected: Expected = Expect.ANYTHING) -> Renamed:
    old, new = check_rename(change, scope, name, new_name)
    listings = listings_of(change.catalog, (place.key for place in scope.with_global().places))
    citations, moves = Citations(listings, change.call.job), {old: new}
    if other := citations.captured_by(old, new):
        message = f"Links to [[{new.name[:-3]}]] mean {other}, and would lead here instead. Choose another name."
        raise CodedError(ErrorCode.FILE_EXISTS, message)

    def may_relink(file: ListedFile) -> bool:
        return (file.key != GLOBAL or old.key == GLOBAL) and (not change.by_agent or agent_may_write(file.name))

    def redirected(ref: MemoryRef, data: bytes) -> bytes:
        file = Editable(data)
        raw = citations.redirected(ref, file.decoded.raw, moves)
        return file.encode(memory_file.with_name(raw, stem_of(new)) if ref == old else raw)

    citing = [file.ref for file in citations.citing(moves, may_relink)]
    with change.locked():
        data = read_existing(change, old, expected)
        if old == new:
            return Renamed(old, version_of(data), [])
        if not change.is_free(new, after_moving=old):
            raise _taken(new.name)
        described, pairings = Described.of(data, change.call.guard), change.pairings(old.key)
        index = index_for(change, old, described)
        entry = present_entry(change, index, old, described)
        pairings.copy(pairings, old.name, new.name)
        change.put(
            new, data := redirected(old, data), Action.RENAME, like=change.stat(old), moved_from=old, entry=entry
        )
        change.put_index(old.key, index.with_bytes(redirected(old.its_index, index.to_bytes())), Action.RENAME)
        change.commit()
        for ref in citing:
            with contextlib.suppress(CodedError):  # A link to a file is never written through.
                if note := change.read(ref):
                    change.put(ref, redirected(ref, note), Action.RELINK, like=change.stat(ref))
        # A note that an editor has just saved keeps its old link.
        change.commit(independent=True)
    return Renamed(new, version_of(data), [record.ref for record in change.written if record.action == Action.RELINK])


def _taken(name: str) -> CodedError:
    message = f"There is a memory {name} already. Merge the two, or choose another name."
    return CodedError(ErrorCode.FILE_EXISTS, message)

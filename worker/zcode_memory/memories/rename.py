"""Giving a memory another name, with its index entry and the links to it."""

import contextlib
import os
import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.changes.entries import Followed
from zcode_memory.changes.summaries import Pairings
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, Actor, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import memory_file
from zcode_memory.format.index import restore as index_restore
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import INDEX, agent_may_write, check_new_name, is_index, is_memory
from zcode_memory.format.text import Editable
from zcode_memory.format.versions import FileChangedError, version_if_any, version_of
from zcode_memory.job import Job
from zcode_memory.memories.citations import Citations
from zcode_memory.memories.names import existing, spelt_like
from zcode_memory.memories.save import Editing, Expect, Expected, check_version
from zcode_memory.projects.scope import Scope
from zcode_memory.store import files
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile


class Renamed(NamedTuple):
    ref: MemoryRef
    version: str
    relinked: list[MemoryRef]


@dataclass(frozen=True, slots=True)
class Renaming:
    editing: Editing
    job: Job

    def checked(self, scope: Scope, name: str, new_name: str) -> tuple[MemoryRef, MemoryRef]:
        """The memory and what it would become, if it may."""
        catalog = self.editing.catalog
        old = existing(scope, catalog, scope.with_suffix(name))
        new = MemoryRef(old.key, scope.with_suffix(scope.without_label(new_name.strip())))
        if is_index(old.name) or not is_memory(new.name):
            message = f"{INDEX} and the names of sync conflicts are not for memories. Nothing was renamed."
            raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
        if not catalog.has(old):
            raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {old.name} in {old.key}.")
        check_new_name(new.name)
        if not set("[]|#").isdisjoint(new.name):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, "A [[link]] cannot hold [ ] | or #. Choose another name.")
        if self.editing.by == Actor.AGENT:
            self.editing.guard.check(new.name, "")
        for file in spelt_like(scope, catalog, new.name):
            if file.ref != old and (file.key != GLOBAL or old.key == GLOBAL):
                raise _taken(file.name)
        return old, new

    def rename(self, scope: Scope, name: str, new_name: str, expected: Expected = Expect.ANYTHING) -> Renamed:
        writing = self.editing.writing
        old, new = self.checked(scope, name, new_name)
        citations, moves = Citations(scope.with_global().listings(self.editing.catalog), self.job), {old: new}
        if other := citations.captured_by(old, new):
            message = f"Links to [[{new.name[:-3]}]] mean {other}, and would lead here instead. Choose another name."
            raise CodedError(ErrorCode.FILE_EXISTS, message)
        citing = [file.ref for file in citations.citing(moves, lambda file: self._may_relink(file, old))]
        is_one_file = canonical(old.name).casefold() == canonical(new.name).casefold()

        def redirected(ref: MemoryRef, data: bytes) -> bytes:
            file = Editable(data)
            raw = citations.redirected(ref, file.decoded.raw, moves)
            if ref == old:
                raw = memory_file.with_name(raw, posixpath.basename(new.name)[:-3])
            return data if raw == file.decoded.raw else file.encode(raw)

        with writing.locked():
            if (file := writing.read(old)) is None:
                raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {old.name} in {old.key}.")
            check_version(old, file, expected)
            if old == new:
                return Renamed(old, version_of(file.data), [])
            if not is_one_file and writing.read(new):
                raise _taken(new.name)
            # Read ahead, so that an index that cannot be written stops the change before it starts.
            writing.current(old.its_index)
            data = redirected(old, file.data)
            self._move(old, file, new, data, is_one_file)
            relinked = []
            for ref in citing:
                # A link to a file is never written through, and an editor takes no lock.
                with contextlib.suppress(CodedError):
                    if (note := writing.read(ref)) and (after := redirected(ref, note.data)) != note.data:
                        self._put(ref, note, after, note.stat)
                        relinked.append(ref)
            while index := writing.read(old.its_index):
                with contextlib.suppress(FileChangedError):
                    self._follow(old, file.data, new, index, redirected(old.its_index, index.data), is_one_file)
                    break
        writing.trail.activity.copy_use(old, new)
        return Renamed(new, version_of(data), relinked)

    def _may_relink(self, file: ListedFile, renamed: MemoryRef) -> bool:
        is_in_reach = file.key != GLOBAL or renamed.key == GLOBAL
        return is_in_reach and (self.editing.by != Actor.AGENT or agent_may_write(file.name))

    def _move(self, old: MemoryRef, file: files.Contents, new: MemoryRef, data: bytes, is_one_file: bool) -> None:
        """At every moment some file in the folder holds the text."""
        if not is_one_file:
            self._put(new, None, data, file.stat)
            self._put(old, file, None)
            return
        # Where case is ignored the old name must go first, so a spare copy bridges the gap.
        writing, by = self.editing.writing, self.editing.by
        spare = MemoryRef(old.key, f"renaming-{writing.trail.change}.md")
        writing.commit(Change(spare, None, file.data, Action.FIX, by, file.stat))
        self._put(old, file, None)
        self._put(new, None, data, file.stat)
        writing.commit(Change(spare, writing.read(spare), None, Action.FIX, by, in_history=False))

    def _follow(
        self, old: MemoryRef, text: bytes, new: MemoryRef, index: files.Contents, after: bytes, is_one_file: bool
    ) -> None:
        """Undo puts back the old entry and removes the new. Where that is not exact, the index is logged as well."""
        writing, by = self.editing.writing, self.editing.by
        described = writing.described(text)
        before, undone = (writing.index_of(old, data, described.cited_as) for data in (index.data, after))
        if is_one_file:
            undone.remove(new.name)
        index_restore.put_back(undone, old.name, before.removals(old.name))
        if not is_one_file:
            undone.remove(new.name)
        if undone.to_bytes() == index.data or after == index.data:
            writing.commit(Change(old.its_index, index, after, Action.FIX, by, in_history=False))
        else:
            self._put(old.its_index, index, after)

        def keep_outdated(now: Index, pairings: Pairings) -> Followed:
            entry = now.own_entry(new.name)
            if entry and pairings.outdated(old.name, now.summary(entry), described.description):
                # Only a hash of the earlier description is kept, and any other text marks the entry as well.
                pairings.confirm(new.name, now.summary(entry), old.name)
            return Followed()

        writing.edit_index(new, None, keep_outdated, None, by)

    def _put(
        self, ref: MemoryRef, before: files.Contents | None, after: bytes | None, like: os.stat_result | None = None
    ) -> None:
        """Into history and the log, but as a bulk change, which leaves the index alone."""
        writing, by = self.editing.writing, self.editing.by
        revision = (
            writing.remember(ref, before, Action.WRITE if after is not None else Action.DELETE, by) if before else None
        )
        if after is None:
            writing.history.note_deleted(ref)
        writing.commit(Change(ref, before, after, Action.FIX, by, like, in_history=False))
        writing.trail.wrote(ref, version_if_any(after), revision)


def _taken(name: str) -> CodedError:
    return CodedError(
        ErrorCode.FILE_EXISTS, f"There is a memory {name} already. Merge the two, or choose another name."
    )

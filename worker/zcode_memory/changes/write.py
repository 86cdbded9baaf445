"""The one way to write: every change of a file in a root comes through `Writing.commit` or `Writing.create`."""

import contextlib
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.app.trail import Trail
from zcode_memory.changes.disk import Failures, Writer
from zcode_memory.changes.entries import Described, Followed, Wording, follow, note_entry
from zcode_memory.changes.summaries import Pairings, Summaries
from zcode_memory.enums import Action, Actor, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter
from zcode_memory.format.index import restore as index_restore
from zcode_memory.format.index.edit import Index, Removal
from zcode_memory.format.names import INDEX, is_memory, is_name
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import decode, well_formed
from zcode_memory.format.versions import FileChangedError, version_if_any
from zcode_memory.job import Job
from zcode_memory.store import files, locks
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Earlier, History
from zcode_memory.store.journal import Intended, Journal
from zcode_memory.store.layout import MemoryRef

# A change of many files edits the index once, as a change of its own.
_IN_BULK = (Action.IMPORT, Action.UNDO, Action.FIX)


@dataclass(frozen=True, slots=True)
class Change:
    ref: MemoryRef
    before: files.Contents | None
    after: bytes | None
    """None stands for no file."""
    action: Action
    by: Actor
    like: os.stat_result | None = None
    """The mode, owner and mtime of a text that is put back or copied."""
    entry: Sequence[Removal] = ()
    """The index lines that come back with it."""
    in_history: bool = True
    """False where `before` is safe elsewhere, or must not be kept."""

    @property
    def old(self) -> bytes | None:
        return self.before.data if self.before else None


class Committed(NamedTuple):
    revision: str | None
    """The one that holds the earlier bytes."""
    entry: Followed = Followed()


class _AlreadyRead(NamedTuple):
    """Of a text that is about to be replaced."""

    described: Described
    its_index: bytes


class Writing:
    """History is written first and the index last, so a crash in between loses no text."""

    def __init__(
        self, catalog: Catalog, history: History, summaries: Summaries, guard: SecretGuard, trail: Trail, job: Job
    ) -> None:
        self.root = catalog.root
        self.history = history
        self.summaries = summaries
        self.trail = trail
        self._catalog = catalog
        self._guard = guard
        self._job = job
        self._writer = Writer(catalog)

    @contextlib.contextmanager
    def locked(self, sync: bool = True) -> Iterator[None]:
        """Without `sync`, the caller calls `sync` once after a run of writes."""
        if sync:
            self.history.file.wait_until_free()
        try:
            with locks.write_lock(self.root, self._job):
                yield
        finally:
            if sync:
                self.sync()

    def sync(self) -> None:
        self._writer.sync()

    def read(self, ref: MemoryRef) -> files.Contents | None:
        """What a write would replace."""
        return files.read(self._writer.path(ref))

    def are_free(self, refs: Sequence[MemoryRef]) -> bool:
        """Whether these names, all of one folder, can be written and nothing has them."""
        try:
            folder = self._writer.path(refs[0]).parent
        except (CodedError, OSError):
            return False
        return not any(os.path.lexists(os.path.join(folder, posixpath.basename(ref.name))) for ref in refs)

    def current(self, ref: MemoryRef) -> bytes | None:
        return files.read_bytes(self._writer.path(ref))

    def described(self, data: bytes | None) -> Described:
        header = frontmatter.parse(decode(data or b"").text)
        # A summary may be cut short, and a part of a secret could no longer be masked.
        return Described(
            self._guard.masked(" ".join((header.description or "").split())),
            header.type,
            header.name,
        )

    def index_of(self, ref: MemoryRef, data: bytes | None, cited_as: str | None = None) -> Index:
        return Index(data or b"", str(self._catalog.memory_dir(ref.key)), {cited_as: ref.name} if cited_as else None)

    def check_case(self, ref: MemoryRef) -> None:
        """Where case is ignored, `memory.md` would open the index; so the name must be exact on every system."""
        path = self._writer.path(ref)
        siblings, wanted = os.listdir(path.parent) if path.parent.is_dir() else [], path.name.lower()
        alike = [other for other in siblings if other.lower() == wanted]
        if alike and path.name not in alike:
            message = f"{ref.name} differs from {alike[0]} only by case; on Windows and macOS they are one file."
            raise CodedError(ErrorCode.FILE_INVALID_NAME, message)

    def commit(self, change: Change, journal: Journal | None = None) -> Committed:
        """With the lock held."""
        ref = change.ref
        if journal and change.old != change.after:
            journal.record([Intended(ref, change.before, change.after)], self._missing_folders(ref))
        if change.action in _IN_BULK:
            return Committed(self._replace(change))
        ahead = self._index_ahead(change) if _may_have_entry(ref) else None
        if ahead is None:
            return Committed(self._replace_and_log(change))
        before, now = self.described(change.old), self.described(change.after)
        revision = self._replace_and_log(change, _AlreadyRead(before, ahead))
        holds_entry = revision is not None and change.action != Action.RESTORE

        def edit(index: Index, pairings: Pairings) -> Followed:
            if change.after is None:
                return Followed(written=bool(index.remove(ref.name)))
            if change.entry:
                index_restore.put_back(index, ref.name, list(change.entry))
            wording = Wording.REPLACE if change.action == Action.SAVE else Wording.ASK
            add = change.action == Action.SAVE or (change.action == Action.WRITE and change.before is None)
            return follow(index, ref.name, before, now, pairings, wording, add and is_memory(ref.name))

        keep_as = None if holds_entry or change.after is None else change.action
        return Committed(revision, self.edit_index(ref, before.cited_as or now.cited_as, edit, keep_as, change.by))

    def create(self, copies: Mapping[MemoryRef, files.Contents], journal: Journal) -> Failures:
        """With the lock held: new files of one folder, where `are_free` holds. The caller edits the index."""
        first = next(iter(copies))
        intended = [Intended(ref, None, file.data) for ref, file in copies.items()]
        record = journal.record(intended, self._missing_folders(first))
        return self._writer.create(self._writer.path(first).parent, copies, record)

    def edit_index(
        self,
        ref: MemoryRef,
        cited_as: str | None,
        edit: Callable[[Index, Pairings], Followed],
        keep_as: Action | None,
        by: Actor,
    ) -> Followed:
        """With the lock held. With `keep_as`, an index that loses a line goes into history under that action."""
        pairings = self.summaries.of(ref.key)
        while True:
            old = self.read(ref.its_index)
            index = self.index_of(ref, old.data if old else None, cited_as)
            lines = set(index.lines)
            followed, new = edit(index, pairings), index.to_bytes()
            loses_line = keep_as is not None and not lines <= set(index.lines)
            change = Change(ref.its_index, old, new, keep_as or Action.WRITE, by, in_history=loses_line)
            with contextlib.suppress(FileChangedError):  # An editor takes no lock; start again from its text.
                if old or new:
                    self._replace(change)
                pairings.save()
                return followed

    def remember(
        self, ref: MemoryRef, file: files.Contents, action: Action, by: Actor, read: _AlreadyRead | None = None
    ) -> str:
        """Put a text into history with its index entry, and note which description that entry was written for."""
        lines: list[Removal] = []
        if _may_have_entry(ref):
            with contextlib.suppress(CodedError, OSError):  # The text is worth keeping even without its entry.
                described, data = read or (self.described(file.data), self._catalog.read_index(ref.key))
                index, pairings = self.index_of(ref, data, described.cited_as), self.summaries.of(ref.key)
                lines = index.removals(ref.name)
                note_entry(index, ref.name, described.description, pairings)
                pairings.save()
        earlier = Earlier(well_formed(ref.name), file.data, lines, file.stat)
        return self.history.record(ref.key, action, by, [earlier])[0]

    def remove_folders(self, ref: MemoryRef, folders: list[str]) -> None:
        self._writer.clear_staging(ref)
        for folder in reversed(folders):
            with contextlib.suppress(OSError):  # A folder that has gained other files stays.
                os.rmdir(os.path.join(self._catalog.top_of(ref.key), folder))

    def _replace_and_log(self, change: Change, read: _AlreadyRead | None = None) -> str | None:
        revision = self._replace(change, read)
        if change.old != change.after:
            self.trail.wrote(change.ref, version_if_any(change.after), revision)
        return revision

    def _replace(self, change: Change, read: _AlreadyRead | None = None) -> str | None:
        ref, before, after = change.ref, change.before, change.after
        if change.old == after:
            return None
        revision = self.remember(ref, before, change.action, change.by, read) if before and change.in_history else None
        if change.action == Action.DELETE:
            self.history.note_deleted(ref)
        if after is not None:
            self._writer.write(ref, after, change.old, change.like, is_copy=change.action == Action.IMPORT)
        elif before:
            self._writer.remove(ref, before.data)
        return revision

    def _index_ahead(self, change: Change) -> bytes | None:
        """An index that cannot be written stops the change before it starts."""
        try:
            return self.current(change.ref.its_index) or b""
        except (CodedError, OSError):
            if change.action == Action.WRITE:  # A whole text may be written even so.
                return None
            raise

    def _missing_folders(self, ref: MemoryRef) -> list[str]:
        """Those that writing the file would create, outermost first."""
        missing: list[str] = []
        for folder in self._writer.path(ref).parents:
            if os.path.lexists(folder):
                break
            missing.insert(0, folder.relative_to(self._catalog.top_of(ref.key)).as_posix())
        return missing


def _may_have_entry(ref: MemoryRef) -> bool:
    return ref.name != INDEX and is_name(ref.name)

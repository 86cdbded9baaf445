"""Saving, editing, rewriting, deleting and restoring one memory."""

from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import NamedTuple

from zcode_memory.changes.entries import Followed, Wording, follow
from zcode_memory.changes.summaries import Pairings
from zcode_memory.changes.write import Change, Writing
from zcode_memory.enums import Action, Actor, ErrorCode, MemoryType
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, memory_file
from zcode_memory.format.index.edit import Index
from zcode_memory.format.names import INDEX, check_name, check_new_name, is_index
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import MAX_TEXT_BYTES, Editable, decode, encode_over
from zcode_memory.format.versions import FileChangedError, version_if_any, version_of
from zcode_memory.memories.history import Revisions
from zcode_memory.memories.names import existing
from zcode_memory.memories.splice import spliced
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.workspaces import Workspaces
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef


class Expect(Enum):
    ANYTHING = "whatever is there"


Expected = str | Expect | None
"""The version that a change started from; None for no file."""


class Draft(NamedTuple):
    description: str
    type: MemoryType | None
    body: str
    keywords: list[str] | None = None


class Edit(NamedTuple):
    old: str = ""
    new: str = ""
    """Without `old`, it is added at the end."""
    description: str | None = None
    type: MemoryType | None = None


class Saved(NamedTuple):
    ref: MemoryRef
    version: str
    entry: Followed


class Deleted(NamedTuple):
    ref: MemoryRef
    revision: str | None


@dataclass(frozen=True, slots=True)
class Editing:
    catalog: Catalog
    writing: Writing
    revisions: Revisions
    workspaces: Workspaces
    guard: SecretGuard
    by: Actor

    def save(self, scope: Scope, name: str, draft: Draft, expected: str | None) -> Saved:
        ref = self._memory(scope, name)
        _check_size(len(draft.body))
        with self.writing.locked():
            old = self._to_replace(ref, expected)
            stem, earlier = ref.name[:-3].rpartition("/")[2], decode(old.data).text if old else ""
            text = memory_file.compose(
                stem, draft.description, draft.type, draft.body, earlier, date.today(), draft.keywords
            )
            if self.by == Actor.AGENT:
                self.guard.check(f"{text}\n{ref.name}", earlier)
            return self._commit(Change(ref, old, encoded(text, old), Action.SAVE, self.by))

    def edit(self, scope: Scope, name: str, edit: Edit, expected: Expected = Expect.ANYTHING) -> Saved:
        ref = self._memory(scope, name)
        _check_size(len(edit.new))
        guard = self.guard if self.by == Actor.AGENT else SecretGuard(enabled=False)
        with self.writing.locked():
            if (old := self.writing.read(ref)) is None:
                raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {ref.name} in {ref.key}.")
            check_version(ref, old, expected)
            _check_size(len(old.data))
            text = earlier = decode(old.data).text
            if edit.old or edit.new.strip():
                text = spliced(text, edit.old, edit.new, guard)
                if not memory_file.body_of(text).strip():
                    message = "Nothing was changed: that would leave the memory empty. Delete it instead."
                    raise CodedError(ErrorCode.REQUEST_INVALID, message, field="oldText")
            if edit.description or edit.type:
                guard.check(f"description: {edit.description or ''}", "")
                description = edit.description or frontmatter.parse(text).description or ""
                stem = ref.name[:-3].rpartition("/")[2]
                text = memory_file.compose(stem, description, edit.type, text, text, date.today())
            if text == earlier:
                return Saved(ref, version_of(old.data), Followed())
            data = encoded_alike(ref, memory_file.with_date(text, date.today()), old)
            return self._commit(Change(ref, old, data, Action.SAVE, self.by))

    def named(self, scope: Scope, name: str) -> str:
        """The name as it is on disk, where just one memory is spelt like it."""
        return scope.spell(self.catalog, existing(scope, self.catalog, scope.with_suffix(name), sure=True))

    def write(self, scope: Scope, name: str, content: str, expected: str | None) -> Saved:
        ref = self._target(scope, check_name(name))
        _check_size(len(content))
        with self.writing.locked():
            old = self._to_replace(ref, expected)
            if old and _is_edit_under_the_same_date(decode(old.data).text, content):
                content = memory_file.with_date(content, date.today())
            return self._commit(Change(ref, old, encoded(content, old), Action.WRITE, self.by))

    def delete(self, scope: Scope, name: str, expected: Expected, purge: bool = False) -> Deleted:
        ref = self._target(scope, scope.with_suffix(name))
        if purge and self.writing.current(ref) is None:
            ref = self.revisions.owner(scope, ref.name) or ref
        with self.writing.locked():
            self.writing.check_case(ref)
            old = self.writing.read(ref)
            if old is None and not (purge and self.revisions.owner(scope, ref.name)):
                message = f"There is no memory {ref.name} in {ref.key}."
                if purge:
                    self.revisions.purge_traces(ref)
                    message += " History has none either, and the caches and the log are clear of it now."
                raise CodedError(ErrorCode.FILE_NOT_FOUND, message)
            check_version(ref, old, expected)
            revision = self.writing.commit(Change(ref, old, None, Action.DELETE, self.by)).revision
            if purge:
                self.revisions.purge(ref)
        return Deleted(ref, None if purge else revision)

    def restore(self, scope: Scope, revision: str, expected: Expected) -> Saved:
        ref, earlier = self.revisions.get(scope, revision)
        lines = [] if ref.name == INDEX else earlier.index_lines or self.revisions.lines_in_earlier_indexes(ref)
        with self.writing.locked():
            old = self.writing.read(ref)
            check_version(ref, old, expected)
            return self._commit(Change(ref, old, earlier.content, Action.RESTORE, self.by, earlier.stat, lines))

    def settle_entry(self, scope: Scope, name: str, shown: str, keep: bool) -> MemoryRef:
        """Keep the summary that the user was shown, or put the description in its place."""
        ref = self._target(scope, check_name(name))

        def settle(index: Index, pairings: Pairings) -> Followed:
            entry = index.own_entry(ref.name)
            if entry is None or self.guard.masked(index.summary(entry)) != self.guard.masked(shown):
                raise CodedError(ErrorCode.FILE_CHANGED, f"The entry of {ref.name} has changed. Nothing was written.")
            if keep:
                pairings.confirm(ref.name, index.summary(entry), now.description)
                return Followed()
            unknown = now._replace(description="")
            followed = follow(index, ref.name, unknown, now, pairings, Wording.REPLACE, add=False)
            if followed.outdated:
                message = f"The entry of {ref.name} shares line {entry.line + 1} with other text. Edit it in {INDEX}."
                raise CodedError(ErrorCode.FILE_CHANGED, message)
            return followed

        with self.writing.locked():
            if (data := self.writing.current(ref)) is None:
                raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {ref.name} in {ref.key}.")
            now = self.writing.described(data)
            self.writing.edit_index(ref, now.cited_as, settle, Action.WRITE, self.by)
        return ref

    def _commit(self, change: Change) -> Saved:
        return Saved(change.ref, version_of(change.after or b""), self.writing.commit(change).entry)

    def _memory(self, scope: Scope, name: str) -> MemoryRef:
        scope.note_folders(self.workspaces)
        ref = existing(scope, self.catalog, scope.with_suffix(name))
        if is_index(ref.name):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{INDEX} is the index, not a memory. Choose another name.")
        return ref

    def _target(self, scope: Scope, name: str) -> MemoryRef:
        scope.note_folders(self.workspaces)
        return scope.find(self.catalog, name)

    def _to_replace(self, ref: MemoryRef, expected: str | None) -> files.Contents | None:
        if not self.catalog.has(ref):
            check_new_name(ref.name)
        self.writing.check_case(ref)
        old = self.writing.read(ref)
        check_version(ref, old, expected)
        return old


def check_version(ref: MemoryRef, file: files.Contents | None, expected: Expected) -> None:
    data = file.data if file else None
    if expected is not Expect.ANYTHING and version_if_any(data) != expected:
        raise FileChangedError(ref.name, data)


def _is_edit_under_the_same_date(old: str, new: str) -> bool:
    return old != new and frontmatter.parse(old).modified == frontmatter.parse(new).modified


def encoded(text: str, old: files.Contents | None) -> bytes:
    data = encode_over(text, old.data if old else None)
    _check_size(len(data))
    return data


def encoded_alike(ref: MemoryRef, text: str, old: files.Contents) -> bytes:
    """For a text made from the file's own, which nobody has seen whole."""
    file = Editable(old.data)
    if file.damaged or file.doubt:
        reason = file.doubt or "some of its bytes are not text"
        message = f"Nothing was changed, since that would spoil {ref.name}: {reason}. Save it as UTF-8 first."
        raise CodedError(ErrorCode.REQUEST_INVALID, message, field="name")
    data = file.encode(text.replace("\n", file.decoded.newline))
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise CodedError(ErrorCode.FILE_TOO_LARGE, "The text is over 5 MiB. Split it into several memories.")

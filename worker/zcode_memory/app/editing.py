"""Saving, rewriting, deleting and restoring one memory."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from zcode_memory.app.revisions import Revisions
from zcode_memory.app.scope import Scope
from zcode_memory.app.writing import Change, Writing
from zcode_memory.enums import Action, ErrorCode, MemoryType
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, memory_file
from zcode_memory.format.names import INDEX, check_name, check_new_name, is_index, with_suffix
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.format.versions import FileChangedError, version_if_any, version_of
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.workspaces import Workspaces


class Expect(Enum):
    ANYTHING = "whatever is there"


Expected = str | Expect | None
"""The version that a change started from; None for no file."""


class Draft(NamedTuple):
    description: str
    type: MemoryType
    body: str


class Saved(NamedTuple):
    ref: MemoryRef
    version: str


class Deleted(NamedTuple):
    ref: MemoryRef
    revision: str | None


@dataclass(frozen=True, slots=True)
class Editing:
    catalog: Catalog
    writing: Writing
    revisions: Revisions
    workspaces: Workspaces

    def save(self, scope: Scope, name: str, draft: Draft, expected: str | None) -> Saved:
        ref = self._target(scope, with_suffix(name))
        if is_index(ref.name):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{INDEX} is the index, not a memory. Choose another name.")
        _check_size(len(draft.body))
        with self.writing.locked():
            old = self._expected(ref, expected)
            stem, earlier = ref.name[:-3].rpartition("/")[2], decode(old or b"").text
            data = _encode(memory_file.compose(stem, draft.description, draft.type, draft.body, earlier), old)
            # A summary in the user's own words stays for as long as the description does.
            refresh = frontmatter.parse(earlier).description != draft.description
            self.writing.commit(
                Change(ref, old, data, Action.SAVE), lambda index: index.set_entry(ref.name, draft.description, refresh)
            )
        return Saved(ref, version_of(data))

    def write(self, scope: Scope, name: str, content: str, expected: str | None) -> Saved:
        ref = self._target(scope, check_name(name))
        _check_size(len(content))
        with self.writing.locked():
            old = self._expected(ref, expected)
            data = _encode(content, old)
            self.writing.commit(Change(ref, old, data, Action.WRITE))
        return Saved(ref, version_of(data))

    def delete(self, scope: Scope, name: str, expected: Expected, purge: bool = False) -> Deleted:
        ref = self._target(scope, with_suffix(name))
        if purge and self.writing.current(ref) is None:
            ref = self.revisions.owner(scope, ref.name) or ref
        with self.writing.locked():
            self.writing.check_case(ref)
            old = self.writing.current(ref)
            if old is None and not (purge and self.revisions.owner(scope, ref.name)):
                raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {ref.name} in {ref.key}.")
            _check_version(ref, old, expected)
            change = Change(ref, old, None, Action.DELETE)
            revision = self.writing.commit(change, None if ref.name == INDEX else lambda index: index.remove(ref.name))
            if purge:
                self.revisions.purge(ref)
        return Deleted(ref, None if purge else revision)

    def restore(self, scope: Scope, revision: str) -> Saved:
        ref, earlier = self.revisions.get(scope, revision)
        lines = [] if ref.name == INDEX else earlier.index_lines or self.revisions.lines_in_earlier_indexes(ref)
        with self.writing.locked():
            change = Change(ref, self.writing.current(ref), earlier.content, Action.RESTORE)
            self.writing.commit(change, None if ref.name == INDEX else lambda index: index.put_back(ref.name, lines))
        return Saved(ref, version_of(earlier.content))

    def _target(self, scope: Scope, name: str) -> MemoryRef:
        scope.note_folders(self.workspaces)
        return scope.find(self.catalog, name)

    def _expected(self, ref: MemoryRef, expected: str | None) -> bytes | None:
        self.writing.check_case(ref)
        old = self.writing.current(ref)
        _check_version(ref, old, expected)
        if old is None:
            check_new_name(ref.name)
        return old


def _check_version(ref: MemoryRef, data: bytes | None, expected: Expected) -> None:
    if expected is not Expect.ANYTHING and version_if_any(data) != expected:
        raise FileChangedError(ref.name, data)


def _encode(text: str, old: bytes | None) -> bytes:
    """UTF-8, with the line ends that the file had."""
    if old and "\r" not in text:
        text = text.replace("\n", decode(old).newline)
    data = text.encode()
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise CodedError(ErrorCode.FILE_TOO_LARGE, "The text is over 5 MiB. Split it into several memories.")

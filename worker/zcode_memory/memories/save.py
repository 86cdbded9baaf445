"""Saving, editing, rewriting and deleting one memory."""

from datetime import date
from enum import Enum
from typing import NamedTuple

from zcode_memory.changes.entries import Described, Followed, Wording, follow, index_for, put_memory
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ErrorCode, MemoryType
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, memory_file
from zcode_memory.format.names import INDEX, check_name, check_new_name, is_index
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import MAX_TEXT_BYTES, Editable, decode, encode_over
from zcode_memory.format.versions import FileChangedError, version_if_any, version_of
from zcode_memory.memories.names import existing
from zcode_memory.memories.splice import spliced
from zcode_memory.projects.scope import Scope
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


def save(change: Change, scope: Scope, name: str, draft: Draft, expected: str | None) -> Saved:
    ref = _memory(change, scope, name)
    _check_size(len(draft.body))
    with change.locked():
        old = _to_replace(change, ref, expected)
        earlier = decode(old).text if old else ""
        description, kind, body, keywords = draft
        text = memory_file.compose(stem_of(ref), description, kind, body, earlier, date.today(), keywords)
        guard_for(change).check(f"{text}\n{ref.name}", earlier)
        return _put(change, ref, _encoded(text, old))


def edit(change: Change, scope: Scope, name: str, edit: Edit, expected: Expected = Expect.ANYTHING) -> Saved:
    ref, guard = _memory(change, scope, name), guard_for(change)
    _check_size(len(edit.new))
    with change.locked():
        old = read_existing(change, ref, expected)
        _check_size(len(old))
        text = earlier = decode(old).text
        if edit.old or edit.new.strip():
            text = spliced(text, edit.old, edit.new, guard)
            if not memory_file.body_of(text).strip():
                message = "Nothing was changed: that would leave the memory empty. Delete it instead."
                raise CodedError(ErrorCode.REQUEST_INVALID, message, field="oldText")
        if edit.description or edit.type:
            guard.check(f"description: {edit.description or ''}", "")
            description = edit.description or frontmatter.parse(text).description or ""
            text = memory_file.compose(stem_of(ref), description, edit.type, text, text, date.today())
        if text == earlier:
            return Saved(ref, version_of(old), Followed())
        return _put(change, ref, encoded_alike(ref, memory_file.with_date(text, date.today()), old))


def write(change: Change, scope: Scope, name: str, content: str, expected: str | None) -> Saved:
    """Replace a file's whole text. An edit that leaves the note's date as it was moves that date."""
    scope.note_folders(change.call.workspaces)
    ref = scope.find(change.catalog, check_name(name))
    _check_size(len(content))
    with change.locked():
        old = _to_replace(change, ref, expected)
        earlier = decode(old).text if old else content
        if earlier != content and frontmatter.parse(earlier).modified == frontmatter.parse(content).modified:
            content = memory_file.with_date(content, date.today())
        data = _encoded(content, old)
        return Saved(ref, version_of(data), put_memory(change, ref, data, Action.WRITE, add=old is None))


def delete(change: Change, scope: Scope, name: str, expected: Expected) -> MemoryRef:
    ref = existing(scope, change.catalog, scope.with_suffix(name), sure=True)
    with change.locked():
        change.check_case(ref)
        read_existing(change, ref, expected)
        put_memory(change, ref, None, Action.DELETE)
    return ref


def settle_entry(change: Change, scope: Scope, name: str, shown: str, keep: bool) -> MemoryRef:
    """Keep the outdated summary that the user was shown, or put the description in its place."""
    ref, guard = scope.find(change.catalog, check_name(name)), change.call.guard
    with change.locked():
        now = Described.of(read_existing(change, ref), guard)
        index, pairings = index_for(change, ref, now), change.pairings(ref.key)
        entry = index.own_entry(ref.name)
        if entry is None or guard.masked(index.summary(entry)) != guard.masked(shown):
            raise CodedError(ErrorCode.FILE_CHANGED, f"The entry of {ref.name} has changed. Nothing was written.")
        if keep:
            pairings.confirm(ref.name, index.summary(entry), now.description)
        elif follow(index, ref.name, Described(), now, pairings, Wording.REPLACE, add=False).outdated:
            message = f"The entry of {ref.name} shares line {entry.line + 1} with other text. Edit it in {INDEX}."
            raise CodedError(ErrorCode.FILE_CHANGED, message)
        change.put_index(ref.key, index, Action.WRITE, in_history=True)
    return ref


def read_existing(change: Change, ref: MemoryRef, expected: Expected = Expect.ANYTHING) -> bytes:
    if (data := change.read(ref)) is None:
        raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {ref.name} in {ref.key}.")
    check_version(ref, data, expected)
    return data


def check_version(ref: MemoryRef, data: bytes | None, expected: Expected) -> None:
    if expected is not Expect.ANYTHING and version_if_any(data) != expected:
        raise FileChangedError(ref.name, data)


def guard_for(change: Change) -> SecretGuard:
    """Return the guard on secrets, which holds for the agent and not for the user."""
    return change.call.guard if change.by_agent else SecretGuard(enabled=False)


def stem_of(ref: MemoryRef) -> str:
    return ref.name[:-3].rpartition("/")[2]


def encoded_alike(ref: MemoryRef, text: str, old: bytes) -> bytes:
    """Encode a text that was made from the file's own. Nobody has seen it whole, so a doubtful reading is refused."""
    file = Editable(old)
    if file.damaged or file.doubt:
        reason = file.doubt or "some of its bytes are not text"
        message = f"Nothing was changed, since that would spoil {ref.name}: {reason}. Save it as UTF-8 first."
        raise CodedError(ErrorCode.REQUEST_INVALID, message, field="name")
    data = file.encode(text.replace("\n", file.decoded.newline))
    _check_size(len(data))
    return data


def _put(change: Change, ref: MemoryRef, data: bytes) -> Saved:
    return Saved(ref, version_of(data), put_memory(change, ref, data, Action.SAVE, Wording.REPLACE, add=True))


def _memory(change: Change, scope: Scope, name: str) -> MemoryRef:
    scope.note_folders(change.call.workspaces)
    ref = existing(scope, change.catalog, scope.with_suffix(name))
    if is_index(ref.name):
        raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{INDEX} is the index, not a memory. Choose another name.")
    return ref


def _to_replace(change: Change, ref: MemoryRef, expected: str | None) -> bytes | None:
    if not change.catalog.has(ref):
        check_new_name(ref.name)
    change.check_case(ref)
    check_version(ref, old := change.read(ref), expected)
    return old


def _encoded(text: str, old: bytes | None) -> bytes:
    data = encode_over(text, old)
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise CodedError(ErrorCode.FILE_TOO_LARGE, "The text is over 5 MiB. Split it into several memories.")

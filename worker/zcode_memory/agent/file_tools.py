"""What happens around a write by dsh's own file tools."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.agent.review import entry_notes, review_text
from zcode_memory.changes import retention
from zcode_memory.changes.entries import Described, Followed, Wording, follow, index_for, may_have_entry, present_entry
from zcode_memory.changes.schema import Record
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action
from zcode_memory.errors import CodedError
from zcode_memory.format.index.edit import Index
from zcode_memory.format.names import INDEX, agent_may_write, is_memory
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.projects.scope import Scope
from zcode_memory.store import files, layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef


class Replacement(NamedTuple):
    """A file tool is about to replace `old` with `new`. Without `old`, `new` is the whole text."""

    new: str
    old: str | None = None

    def applied_to(self, text: str) -> str:
        # An edit of a part that is not there is refused by dsh, but the model should hear our reason.
        if self.old is None:
            return self.new
        return text.replace(self.old, self.new) if self.old and self.old in text else f"{text}\n{self.new}"


def before_write(change: Change, scope: Scope, path: str, replacement: Replacement) -> str | None:
    """Check the write for secrets, back up the file, and return the folder that the write is allowed into."""
    # In any project, and whatever the rule says: the user may approve a write that we would not.
    ref = change.catalog.locate(path)
    if ref is None:
        # Only a write that is meant for the project is told why its folder cannot be used.
        if Path(path).is_relative_to(change.catalog.folder_of(scope.saves_to.key)):
            change.catalog.memory_dir(scope.saves_to.key)
        return None
    file = change.catalog.read(ref, files.MAX_READ_BYTES)
    earlier = decode(file.data).text if file else ""
    change.call.guard.check(replacement.applied_to(earlier), earlier)
    if file:
        _back_up(change, ref, file.data)
    if not change.call.options.agent_writes or ref.key == layout.GLOBAL:
        return None
    if folder := _allowed_dir(change.catalog, scope, path):
        os.makedirs(folder, exist_ok=True)
    return folder


def after_write(change: Change, scope: Scope, path: str, created: bool) -> str:
    """Record the write, and return what the model should know or fix. The text is empty when all is well."""
    ref = change.catalog.locate(path)
    if ref is None:
        return ""
    file, followed = change.catalog.read(ref) if is_memory(ref.name) or ref.name == INDEX else None, Followed()
    now = Described.of(file.data if file else None, change.call.guard)
    # The write itself is done. An entry that cannot follow is still known as outdated.
    with contextlib.suppress(CodedError, OSError):
        followed = _record(change, ref, now, created) if file else followed
    if not scope.includes(ref):
        return ""
    text = change.call.guard.masked(decode(file.data).text) if file and ref.name != INDEX else None
    index = change.catalog.read_index(ref.key)
    cited = {now.cited_as: ref.name} if now.cited_as else None
    listed = any(Index(index, change.catalog.folder_of(ref.key), cited).entries(ref.name))
    notes = entry_notes(ref.name, followed.written, followed.outdated, followed.description)
    return change.call.guard.masked(review_text(ref.name, text, listed, index, notes))


def _back_up(change: Change, ref: MemoryRef, data: bytes) -> None:
    """Put the text into history before dsh replaces it. A write that dsh refused is retried, and kept only once."""
    described, entry = Described.of(data, change.call.guard), None
    with change.locked():
        backup = _latest_backup(change, ref)
        with contextlib.suppress(CodedError, OSError):  # The text is worth keeping even without its entry.
            if may_have_entry(ref):
                entry = present_entry(change, index_for(change, ref, described), ref, described)
        if not (backup and backup.before == version_of(data)):
            change.put(ref, change.read(ref), Action.TOOL, entry=entry)


def _latest_backup(change: Change, ref: MemoryRef) -> Record | None:
    """Return the memory's latest record, if `_back_up` made it."""
    latest = change.ledger.records("memory = ?", change.memory_at(ref), limit=1)
    return next(
        (record for record, _ in latest if record.action == Action.TOOL and record.before == record.after), None
    )


def _record(change: Change, ref: MemoryRef, now: Described, created: bool) -> Followed:
    """Record the write as one change with its backup, unless the worker was down then."""
    ledger, followed = change.ledger, Followed()
    with change.locked():
        backup = None if created else _latest_backup(change, ref)
        if created:
            change.put_done(ref, None, None, None)
        elif backup and backup.before != version_if_any(change.read(ref)):
            change.put_done(ref, ledger.text(backup.before), backup.stat, ledger.text(backup.entry))
        if may_have_entry(ref):
            with contextlib.suppress(CodedError, OSError):
                index = index_for(change, ref, now)
                followed = follow(index, ref.name, now, now, change.pairings(ref.key), Wording.ASK, add=False)
                change.put_index(ref.key, index, Action.TOOL)
    if backup and any(record.ref == ref for record in change.written):
        with ledger.transaction(writes=True) as db:
            retention.drop(db, "revision = ?", backup.revision)
    return followed


def _allowed_dir(catalog: Catalog, scope: Scope, path: str) -> str | None:
    """Return the memory folder that holds `path`, if ZCode's rule lets the agent write there. Links are followed."""
    if "\0" in path or not os.path.isabs(path) or os.path.islink(path):
        return None
    real = Path(os.path.realpath(path))
    for place in scope.places:
        folder = os.path.realpath(catalog.memory_dir(place.key))
        if real.parent.is_relative_to(folder) and agent_may_write(real.relative_to(folder).as_posix()):
            return folder
    return None

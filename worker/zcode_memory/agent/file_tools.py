"""What happens around a write by dsh's own file tools."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zcode_memory.agent.review import entry_notes, review_text
from zcode_memory.changes.entries import Followed, Wording, follow
from zcode_memory.changes.write import Writing
from zcode_memory.enums import Action, Actor
from zcode_memory.errors import CodedError
from zcode_memory.format.names import agent_may_write, is_memory
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_of
from zcode_memory.projects.scope import Scope
from zcode_memory.store import files, layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef


class Replacement(NamedTuple):
    """What the tool is about to do. Without `old`, `new` is the whole text."""

    new: str
    old: str | None = None

    def applied_to(self, text: str) -> str:
        # An edit of a part that is not there is refused by dsh, but the model should hear our reason.
        if self.old is None:
            return self.new
        return text.replace(self.old, self.new) if self.old and self.old in text else f"{text}\n{self.new}"


@dataclass(frozen=True, slots=True)
class FileTools:
    catalog: Catalog
    writing: Writing
    guard: SecretGuard
    agent_writes: bool

    def prepare(self, scope: Scope, path: str, replacement: Replacement) -> str | None:
        """Gives the folder to let the write into."""
        # In any project, and whatever the rule says: the user may approve a write that we would not.
        ref = self.catalog.locate(path)
        if ref is None:
            # Only a write that is meant for the project is told why its folder cannot be used.
            if Path(path).is_relative_to(self.catalog.folder_of(scope.saves_to.key)):
                self.catalog.memory_dir(scope.saves_to.key)
            return None
        file = self.catalog.read(ref, files.MAX_READ_BYTES)
        earlier = decode(file.data).text if file else ""
        self.guard.check(replacement.applied_to(earlier), earlier)
        if file:
            self.writing.remember(ref, file, Action.TOOL, Actor.AGENT)
        folder = self._allowed_dir(scope, path) if self.agent_writes and ref.key != layout.GLOBAL else None
        if folder:
            os.makedirs(folder, exist_ok=True)
        return folder

    def review(self, scope: Scope, path: str, created: bool) -> str:
        """What the model should know or mend; empty when all is well."""
        ref = self.catalog.locate(path)
        if ref is None:
            return ""
        file = self.catalog.read(ref) if is_memory(ref.name) else None
        if file:
            self._log(ref, version_of(file.data), created)
        followed = self._follow(ref, file.data) if file else Followed()
        if not scope.includes(ref):
            return ""
        text = self.guard.masked(decode(file.data).text) if file else None
        index = self.catalog.read_index(ref.key)
        listed = any(
            self.writing.index_of(ref, index, self.writing.described(file and file.data).cited_as).entries(ref.name)
        )
        notes = entry_notes(ref.name, followed.written, followed.outdated, followed.description)
        return self.guard.masked(review_text(ref.name, text, listed, index, notes))

    def _log(self, ref: MemoryRef, version: str, created: bool) -> None:
        """`prepare` has put what it replaced into history, unless the worker was down."""
        earlier = [] if created else self.writing.history.revisions(*ref)[:1]
        if created or (earlier and earlier[0].action == Action.TOOL and earlier[0].version != version):
            self.writing.trail.wrote(ref, version, earlier[0].id if earlier else None)

    def _follow(self, ref: MemoryRef, data: bytes) -> Followed:
        now = self.writing.described(data)
        # The write itself is done. An entry that cannot follow is still known as outdated.
        with contextlib.suppress(CodedError, OSError), self.writing.locked():
            return self.writing.edit_index(
                ref,
                now.cited_as,
                lambda index, pairings: follow(index, ref.name, now, now, pairings, Wording.ASK, add=False),
                None,
                Actor.AGENT,
            )
        return Followed()

    def _allowed_dir(self, scope: Scope, path: str) -> str | None:
        """ZCode's rule, judged on the path with links followed."""
        if "\0" in path or not os.path.isabs(path) or os.path.islink(path):
            return None
        real = Path(os.path.realpath(path))
        for place in scope.places:
            folder = os.path.realpath(self.catalog.memory_dir(place.key))
            if real.parent.is_relative_to(folder) and agent_may_write(real.relative_to(folder).as_posix()):
                return folder
        return None

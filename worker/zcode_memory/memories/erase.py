"""Removing a file's secrets from everything that we keep."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from zcode_memory.changes.write import Change, Writing
from zcode_memory.enums import Action, Actor
from zcode_memory.format.names import check_name
from zcode_memory.format.secrets.scan import find_secrets
from zcode_memory.format.text import Editable
from zcode_memory.format.versions import FileChangedError, version_if_any
from zcode_memory.projects.scope import Scope
from zcode_memory.store import caches
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.journal import Journal
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings

_REMOVED = "[removed]"
_UNMISTAKABLE = 16


@dataclass(frozen=True, slots=True)
class Scrubbing:
    settings: Settings
    catalog: Catalog
    writing: Writing

    def remove_secrets(self, scope: Scope, name: str, expected: str | None) -> tuple[MemoryRef, int]:
        """The file is changed last, so that the doctor still reports it after a crash."""
        ref, history = scope.find(self.catalog, check_name(name)), self.writing.history
        with self.writing.locked():
            file = self.writing.read(ref)
            if version_if_any(file.data if file else None) != expected:
                raise FileChangedError(ref.name, file.data if file else None)
            names = [*self.writing.trail.activity.earlier_names(ref), ref]
            earlier = (history.get(each.key, revision.id) for each in names for revision in history.revisions(*each))
            values = _secrets_in(file.data) if file else set()
            for text in filter(None, earlier):
                values |= _secrets_in(text.content)
            for each in names:
                if values:
                    self._everywhere(each, partial(_file_without, values), partial(_text_without, values))
                # They may also hold one that was taken out in an editor.
                caches.purge(self.settings, str(self.catalog.memory_dir(each.key)), each)
        return ref, len(values)

    def _everywhere(self, ref: MemoryRef, scrubbed: Callable[[bytes], bytes], in_line: Callable[[str], str]) -> None:
        history, places = self.writing.history, dict.fromkeys([ref.its_index, ref])
        for journal in Journal.all(self.settings):
            for place in places:
                journal.amend(place, scrubbed)
        for revision, name, lines in history.index_lines(ref.key):
            clean = [
                line._replace(before=in_line(line.before), after=line.after and in_line(line.after)) for line in lines
            ]
            if clean != lines:
                history.amend_index_lines(revision, clean)
            text = history.get(ref.key, revision) if MemoryRef(ref.key, name) in places else None
            if text and (data := scrubbed(text.content)) != text.content:
                history.amend(revision, data)
        for place in places:
            if file := self.writing.read(place):
                change = Change(place, file, scrubbed(file.data), Action.FIX, Actor.REPAIR, file.stat, in_history=False)
                self.writing.commit(change)


def _secrets_in(data: bytes) -> set[str]:
    text = Editable(data).decoded.raw
    return {text[secret.start : secret.end] for secret in find_secrets(text)}


def _file_without(values: set[str], data: bytes) -> bytes:
    file = Editable(data)
    return file.encode(_text_without(values, file.decoded.raw))


def _text_without(values: set[str], text: str) -> str:
    """A short password may also be an ordinary word, so it goes only where it stands as a secret."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        if text[secret.start : secret.end] in values:
            pieces += [text[position : secret.start], _REMOVED]
            position = secret.end
    text = "".join(pieces) + text[position:]
    for value in values:
        text = text.replace(value, _REMOVED) if len(value) >= _UNMISTAKABLE else text
    return text

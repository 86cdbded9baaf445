"""Changes to one project's memories: the file, its index entry and its history, together."""

import contextlib
import os
from collections.abc import Callable, Iterator
from types import EllipsisType

from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, memory_file
from zcode_memory.format.index_edit import Index, Removal
from zcode_memory.format.index_line import entry_line, file_links
from zcode_memory.format.names import INDEX, check_new_name, is_index
from zcode_memory.format.text import MAX_TEXT_BYTES, decode, version_of
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Earlier, History
from zcode_memory.store.settings import Settings
from zcode_memory.store.writer import Writer, changed


class Editor:
    """History is written first and the index last, so a crash in between loses no text."""

    def __init__(self, settings: Settings, catalog: Catalog, job: Job, key: str) -> None:
        self.key = key
        self.writer = Writer(catalog, job)
        self.history = History(settings, catalog.root)

    def save(self, name: str, description: str, kind: str, body: str, expected: str | None) -> str:
        if is_index(name):
            raise CodedError("file/invalid-name", f"{INDEX} is the index, not a memory. Choose another name.")
        _check_size(len(body))
        with self.writer.locked():
            old = self._expected(name, expected)
            stem = name[:-3].rpartition("/")[2]
            earlier = decode(old or b"").text
            data = _encode(memory_file.compose(stem, description, kind, body, earlier), old)
            # A hook in the user's own words stays for as long as the description does.
            refresh = frontmatter.parse(earlier).description != description
            with self._then_index(
                lambda index: index.set_entry(name, description, refresh), "save" if old in (None, data) else None
            ):
                self.replace(name, data, old, "save")
        return version_of(data)

    def write(self, name: str, content: str, expected: str | None) -> str:
        _check_size(len(content))
        with self.writer.locked():
            old = self._expected(name, expected)
            data = _encode(content, old)
            self.replace(name, data, old, "write")
        return version_of(data)

    def delete(self, name: str, purge: bool, expected: str | EllipsisType | None = ...) -> str | None:
        """`expected` is a version, None for no file, or ... for whatever is there."""
        with self.writer.locked():
            old = self._current(name)
            if old is None and not (purge and self.history.revisions(self.key, name)):
                raise CodedError("file/not-found", f"There is no memory {name} in {self.key}.")
            if expected is not ...:
                _check_version(name, old, expected)
            revision = None
            with self._then_index(lambda index: name == INDEX or index.remove(name), None):
                if old is not None:
                    revision = self.remember(name, old, "delete")
                    self.history.note_deleted(self.key, name)
                    self.writer.remove(self.key, name, old)
            if purge:
                self._purge(name)
        return None if purge else revision

    def restore(self, earlier: Earlier) -> str:
        name = earlier.name
        lines = [] if name == INDEX else earlier.index_lines or self._lines_in_earlier_indexes(name)
        with self.writer.locked(), self._then_index(lambda index: index.put_back(name, lines), "restore"):
            self.replace(name, earlier.content, self.writer.current(self.key, name), "restore")
        return version_of(earlier.content)

    def replace(self, name: str, data: bytes, old: bytes | None, action: str) -> str | None:
        """With the lock held. Gives the revision that holds `old`."""
        if data == old:
            return None
        revision = None if old is None else self.remember(name, old, action)
        self.writer.write(self.key, name, data, over=old)
        return revision

    def remember(self, name: str, old: bytes, action: str) -> str:
        lines: list[Removal] = []
        with contextlib.suppress(CodedError):  # The text is worth keeping even when the index is unreadable.
            lines = [] if name == INDEX else Index(self.writer.catalog.read_index(self.key)).remove(name)
        return self.history.record(self.key, action, [Earlier(name, old, lines)])[0]

    def _expected(self, name: str, expected: str | None) -> bytes | None:
        old = self._current(name)
        _check_version(name, old, expected)
        if old is None:
            check_new_name(name)
        return old

    def _current(self, name: str) -> bytes | None:
        """Where case is ignored, `memory.md` would open the index; so the name must be exact on every system."""
        path = self.writer.path(self.key, name)
        wanted = path.name.lower()
        alike = [
            other for other in (os.listdir(path.parent) if path.parent.is_dir() else ()) if other.lower() == wanted
        ]
        if alike and path.name not in alike:
            message = f"{name} differs from {alike[0]} only by case; on Windows and macOS they are one file."
            raise CodedError("file/invalid-name", message)
        return self.writer.current(self.key, name)

    @contextlib.contextmanager
    def _then_index(self, edit: Callable[[Index], object], action: str | None) -> Iterator[None]:
        """Edit the index after the block, having made sure before it that the index can be written.

        With `action`, an index that loses a line goes into history. Without, the file's own revision holds that line.
        """
        old, new = self._edited_index(edit)
        if action and old and not set(Index(old).lines()) <= set(Index(new).lines()):
            self.remember(INDEX, old, action)
        yield
        while new != (old or b""):
            try:
                return self.writer.write(self.key, INDEX, new, over=old)
            except CodedError as error:
                if error.code != "file/changed":
                    raise
                old, new = self._edited_index(edit)
        return None

    def _edited_index(self, edit: Callable[[Index], object]) -> tuple[bytes | None, bytes]:
        old = self.writer.current(self.key, INDEX)
        index = Index(old or b"")
        edit(index)
        return old, index.to_bytes()

    def _lines_in_earlier_indexes(self, name: str) -> list[Removal]:
        """The model may have dropped the entry from the index before it overwrote the file."""
        return next((lines for _, index in self._earlier_indexes() if (lines := index.remove(name))), [])

    def _purge(self, name: str) -> None:
        self.history.purge(self.key, name)
        # Its hook may also stand in a line that it shared with another memory, or in an earlier index.
        for revision, other, lines in self.history.index_lines(self.key):
            if any(link.name == name for line in lines for link in file_links(line.before)):
                self.history.amend_index_lines(revision, [Removal(lines[0].line, entry_line(other, ""), None)])
        for revision, index in self._earlier_indexes():
            if index.remove(name):
                self.history.amend(revision, index.to_bytes())

    def _earlier_indexes(self) -> Iterator[tuple[str, Index]]:
        for revision, *_ in self.history.revisions(self.key, INDEX):
            if earlier := self.history.get(self.key, revision):
                yield revision, Index(earlier.content)


def _check_version(name: str, data: bytes | None, expected: str | None) -> None:
    if (None if data is None else version_of(data)) != expected:
        raise changed(name, data)


def _encode(text: str, old: bytes | None) -> bytes:
    """UTF-8, with the line ends that the file had."""
    if old and "\r" not in text:
        text = text.replace("\n", decode(old).newline)
    data = text.encode()
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise CodedError("file/too-large", "The text is over 5 MiB. Split it into several memories.")

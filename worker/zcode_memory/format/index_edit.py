"""Editing single entries of MEMORY.md. Every other byte stays: people keep headings, prose and tables there."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from zcode_memory.format import index_line, markdown
from zcode_memory.format.index_line import FileLink, entry_line
from zcode_memory.format.text import Editable

# A line with one of these may spell a name in another way.
_ESCAPE = re.compile(r"[%\\&]")


class Entry(NamedTuple):
    line: int
    link: FileLink

    @property
    def name(self) -> str:
        return self.link.name


class Removal(NamedTuple):
    """How one line lost an entry, so that it can be put back."""

    line: int
    before: str
    after: str | None


class Index:
    """An index being edited. `to_bytes` keeps its encoding, BOM and line ends."""

    def __init__(self, data: bytes) -> None:
        self._file = Editable(data)
        self._newline = self._file.decoded.newline
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", self._file.decoded.raw)

    def line(self, number: int) -> str:
        return self._lines[number].rstrip("\r\n")

    def lines(self) -> list[str]:
        return [self.line(number) for number in range(len(self._lines))]

    def entries(self, only: str | None = None) -> Iterator[Entry]:
        """Links to files of this project, outside comments and code."""
        numbers = [n for n, line in enumerate(self._lines) if only is None or only in line or _ESCAPE.search(line)]
        literal = {n for start, end in self._literal_blocks() for n in range(start, end)} if numbers else set()
        for number in numbers:
            for link in () if number in literal else index_line.file_links(self.line(number)):
                if only in (None, link.name):
                    yield Entry(number, link)

    def is_item(self, entry: Entry) -> bool:
        return index_line.is_item(self.line(entry.line), entry.link)

    def append(self, line: str) -> None:
        self._insert(len(self._lines), line)

    def set_entry(self, name: str, description: str, refresh: bool = True) -> None:
        """Give the memory an entry. With `refresh`, an entry's summary follows the description."""
        found = list(self.entries(name))
        if not found:
            self.append(entry_line(name, description))
        for number, link in sorted(found, key=self.is_item, reverse=True) if refresh else ():
            if line := index_line.with_new_summary(self.line(number), link, description):
                self._replace(number, line)
                return

    def remove(self, name: str) -> list[Removal]:
        return self.remove_entries(list(self.entries(name)))

    def remove_entries(self, entries: list[Entry]) -> list[Removal]:
        removals = []
        for number, on_line in groupby(entries, key=attrgetter("line")):
            before = self.line(number)
            after = index_line.without(before, {entry.link for entry in on_line})
            self._lines[number] = "" if after is None else after + self._lines[number][len(before) :]
            removals.append(Removal(number, before, after))
        self._lines = [line for line in self._lines if line]
        return removals

    def put_back(self, name: str, removals: list[Removal]) -> None:
        """Undo `remove`, or return the memory's own line to what it was."""
        if found := list(self.entries(name)):
            own = [entry.line for entry in found if self.is_item(entry)]
            earlier = [removal.before for removal in removals if removal.after is None]
            if len(own) == 1 and len(earlier) == 1:
                self._replace(own[0], earlier[0])
            return
        for number, before, after in removals:
            lines = self.lines()
            if after is None:
                # Lines may have moved since, and an entry inside a code block would be none.
                outside = next((end for start, end in self._literal_blocks() if start < number < end), number)
                self._insert(min(outside, len(lines)), before)
            elif after in lines:
                self._replace(number if lines[number : number + 1] == [after] else lines.index(after), before)
        if removals and not any(self.entries(name)):
            self.append(entry_line(name, ""))

    def to_bytes(self) -> bytes:
        return self._file.encode("".join(self._lines))

    def _literal_blocks(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in markdown.literal_blocks("".join(self._lines))]

    def _replace(self, number: int, line: str) -> None:
        self._lines[number] = line + self._lines[number][len(self.line(number)) :]

    def _insert(self, number: int, line: str) -> None:
        if number and not self._lines[number - 1].endswith("\n"):
            self._lines[number - 1] += self._newline
        self._lines.insert(number, line + self._newline)

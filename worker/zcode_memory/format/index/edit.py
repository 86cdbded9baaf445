"""Editing single entries of MEMORY.md. Every other byte stays: people keep headings, prose and tables there."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from zcode_memory.format import markdown
from zcode_memory.format.index import line as index_line
from zcode_memory.format.index.line import entry_line
from zcode_memory.format.index.links import FileLink, Names, canonical, file_links, is_row
from zcode_memory.format.index.outline import BULLET, Outline, Section, indent, item_end
from zcode_memory.format.text import Editable

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# A line with one of these may spell a name in another way.
_INDIRECT = ("%", "\\", "&", "[[")
_LONGEST_WRAP = 50


class Entry(NamedTuple):
    line: int
    link: FileLink

    @property
    def name(self) -> str:
        return self.link.name


class Index:
    """An index being edited. `to_bytes` keeps its encoding, BOM and line ends."""

    def __init__(self, data: bytes, folder: str = "", cited: Mapping[str, str] | None = None) -> None:
        """`folder` is the project's, and `cited` gives the file for a frontmatter `name`."""
        self.file = Editable(data)
        self._folder, self._cited = folder, cited
        raw = self.file.decoded.raw
        self._newline = self.file.decoded.newline
        self._whole_lines: list[str] = _LINE.findall(raw)
        self.lines = [line.rstrip("\r\n") for line in self._whole_lines]
        self._as_read = self.lines
        self.names = Names(
            "/".join(PurePath(folder).parts[-2:]),
            markdown.definitions(self.lines) if "]:" in raw else frozenset(),
            frozenset(cited.items()) if cited and "[[" in raw else frozenset(),
        )

    def with_bytes(self, data: bytes) -> "Index":
        """Return another version of the same project's index."""
        return Index(data, self._folder, self._cited)

    def with_lines(self, lines: list[str]) -> "Index":
        """Return a copy with these lines. Those that it had keep their own line ends."""
        changed, whole = copy(self), defaultdict[str, deque[str]](deque)
        for line, with_end in zip(self.lines, self._whole_lines, strict=True):
            whole[line].append(with_end if with_end != line else line + self._newline)
        with_ends = [whole[line].popleft() if whole[line] else line + self._newline for line in lines]
        # A last line that had no line end, and is still the last, gets none.
        changed._set([*with_ends[:-1], *lines[-1:]] if lines[-1:] == self._whole_lines[-1:] else with_ends)
        return changed

    def without(self, names: Collection[str]) -> "Index":
        """Return a copy without the entries of these memories."""
        rest = copy(self)
        rest.remove_entries([entry for entry in self._entries if entry.name in names] if names else [])
        return rest

    @property
    def text(self) -> str:
        return "".join(self._whole_lines)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.lines)

    def links(self, number: int) -> tuple[FileLink, ...]:
        if number in self.outline.literal:
            return ()
        line = self.lines[number]
        return file_links(line, self.names, line.lstrip().startswith("[[") and self._is_wrapped(number))

    def owners(self, number: int) -> tuple[str, ...]:
        """Return the memories that have their entry on this line."""
        return tuple(link.name for link in self.links(number) if link.words)

    def linked(self) -> set[str]:
        """Return the memories that have an entry or are mentioned."""
        return {entry.name for entry in self._entries}

    def listed(self) -> set[str]:
        return {entry.name for entry in self._entries if entry.link.words}

    def entries(self, only: str | None = None) -> Iterator[Entry]:
        """Links to files of this project, outside comments and code."""
        wanted = only and canonical(only)
        for number in self._lines_that_may_name(wanted):
            for link in self.links(number):
                if wanted in (None, link.name):
                    yield Entry(number, link)

    def own_entry(self, name: str) -> Entry | None:
        """The memory's own list item, or else its part of a shared line."""
        own = [entry for entry in self.entries(name) if entry.link.words]
        return max(own, key=lambda entry: entry.link.alone, default=None)

    def item(self, entry: Entry) -> list[str]:
        return self.lines[entry.line : item_end(self.lines, entry.line) if entry.link.alone else entry.line + 1]

    def units(self) -> Iterator[tuple[Section, range]]:
        """What moves as one: a list item, a line, or a code block or comment, half of which would swallow the rest."""
        for section in self.outline.sections:
            number = section.body
            while number < section.end:
                end = self.outline.literal_blocks.get(number) or item_end(self.lines, number)
                if self.lines[number].strip():
                    yield section, range(number, min(end, section.end))
                number = end

    def summary_of(self, name: str) -> str | None:
        entry = self.own_entry(name)
        return self.summary(entry) if entry else None

    def excerpt(self, name: str) -> bytes | None:
        """Return an index that has only this memory's entry, under its headings."""
        entry = self.own_entry(name)
        if entry is None:
            return None
        headings = [f"{'#' * level} {text}" for level, text in self.outline.section_at(entry.line).headings]
        return "".join(f"{line}\n" for line in (*headings, *self.item(entry))).encode("utf-8", "replace")

    def wrapped_end(self, number: int) -> int:
        """Return where the text of a list item ends, and its sub-bullets or further paragraphs begin."""
        for end in range(number + 1, item_end(self.lines, number)):
            line = self.lines[end]
            if not line.strip() or BULLET.match(line) or self.links(end) or end in self.outline.literal:
                return end
        return item_end(self.lines, number)

    def summary(self, entry: Entry) -> str:
        wrapped = self.lines[entry.line + 1 : self.wrapped_end(entry.line) if entry.link.alone else entry.line + 1]
        return " ".join([index_line.summary_of(self.lines[entry.line], entry.link), *map(str.strip, wrapped)]).strip()

    def set_summary(self, entry: Entry, description: str, sure: bool) -> bool:
        """False when the line cannot take it. Sub-bullets stay."""
        line = index_line.with_summary(self.lines[entry.line], self.links(entry.line), entry.link, description, sure)
        if line is not None:
            self.rewrite(
                {entry.line: line}
                | dict.fromkeys(
                    range(entry.line + 1, self.wrapped_end(entry.line) if entry.link.alone else entry.line + 1)
                )
            )
        return line is not None

    def replace_words(self, entry: Entry, old: str, new: str) -> bool:
        """Where `old` is the whole of the entry's title, of its label or of a cell."""
        line = (
            index_line.with_words_replaced(self.lines[entry.line], entry.link, old, new) if entry.link.alone else None
        )
        if line is not None:
            self.rewrite({entry.line: line})
        return line is not None

    def add(self, lines: list[str], kind: str | None = None) -> None:
        """New entries of memories of this type."""
        if lines:
            self.insert({self.outline.end_of_content(self.outline.home(kind)): lines})

    def remove(self, name: str) -> bool:
        return self.remove_entries(list(self.entries(name)))

    def remove_entries(self, entries: list[Entry]) -> bool:
        self.rewrite(changes := self._without(entries))
        return bool(changes)

    def relink(self, renamed: Mapping[str, str]) -> None:
        """Have the entries of these memories lead to their new names."""
        for name, new_name in renamed.items():
            for entry in reversed([entry for entry in self.entries(name) if entry.link.words]):
                self.rewrite({entry.line: index_line.relinked(self.lines[entry.line], entry.link, new_name)})

    def rewrite(self, changes: Mapping[int, str | None]) -> None:
        """By line number, the new text; None removes the line."""
        whole = list(self._whole_lines)  # A copy of the index may share the list.
        for number, line in changes.items():
            whole[number] = "" if line is None else line + whole[number][len(self.lines[number]) :]
        if changes:
            self._set(list(filter(None, whole)))

    def insert(self, additions: Mapping[int, list[str]]) -> None:
        """By the number of the line that they go before."""
        whole, position = [], 0
        for number, lines in sorted(additions.items()):
            whole += self._whole_lines[position:number]
            if whole and not whole[-1].endswith(("\n", "\r")):
                whole[-1] += self._newline
            whole += [line + self._newline for line in lines]
            position = number
        self._set(whole + self._whole_lines[position:])

    def to_bytes(self) -> bytes:
        # Lines that were taken out and put back keep their own line ends.
        return self.file.encode(self.file.decoded.raw if self.lines == self._as_read else self.text)

    @cached_property
    def _entries(self) -> list[Entry]:
        return list(self.entries())

    def _set(self, whole_lines: list[str]) -> None:
        self._whole_lines = whole_lines
        self.lines = [line.rstrip("\r\n") for line in whole_lines]
        for parsed in ("outline", "_entries"):
            self.__dict__.pop(parsed, None)

    def _lines_that_may_name(self, name: str | None) -> Collection[int]:
        if name is None or self.names.defined:
            return range(len(self.lines))
        plain = re.sub(r"[\x00-\x7f]?[^\x00-\x7f].*", "", name, flags=re.DOTALL)  # NFD spells the rest otherwise.
        signs = filter(self.text.__contains__, (plain, *_INDIRECT))
        return sorted({number for sign in signs for number, line in enumerate(self.lines) if sign in line})

    def _is_wrapped(self, number: int) -> bool:
        """Tell whether the line goes on with the text of a list item."""
        for above in range(number - 1, max(-1, number - _LONGEST_WRAP), -1):
            line = self.lines[above]
            if BULLET.match(line) or not line.strip() or line.startswith("#") or is_row(line):
                return bool(BULLET.match(line))
        return False

    def _without(self, entries: list[Entry]) -> dict[int, str | None]:
        changes: dict[int, str | None] = {}
        doomed = {entry.line for entry in entries if entry.link.alone}
        for number, on_line in groupby(entries, key=attrgetter("line")):
            if changes.get(number, "") is None:
                continue
            line, links = self.lines[number], self.links(number)
            gone = {entry.link for entry in on_line}
            changes[number] = index_line.without(line, links, gone)
            if changes[number] is None:
                changes |= self._without_children(number, doomed)
                # A memory that was only mentioned here must not drop out of the index with it.
                names = dict.fromkeys(link.name for link in links if link not in gone)
                elsewhere = {entry.name for entry in self.entries() if entry.line != number} if names else set()
                if orphans := [name for name in names if name not in elsewhere]:
                    changes[number] = "- " + " · ".join(entry_line(name, "")[2:] for name in orphans)
        return changes

    def _without_children(self, parent: int, doomed: set[int]) -> dict[int, str | None]:
        """The item's other lines go with it, but other memories' entries among them move up to its level."""
        changes: dict[int, str | None] = {}
        number, end = parent + 1, item_end(self.lines, parent)
        margin = self.lines[parent].removesuffix(self.lines[parent].lstrip())
        while number < end:
            if number not in doomed and any(link.words for link in self.links(number)):
                depth, child_end = (
                    len(self.lines[number]) - len(self.lines[number].lstrip()),
                    item_end(self.lines, number),
                )
                changes |= {
                    n: margin + self.lines[n][depth:] for n in range(number, child_end) if indent(self.lines[n])
                }
                number = child_end
            else:
                changes[number] = None
                number += 1
        return changes

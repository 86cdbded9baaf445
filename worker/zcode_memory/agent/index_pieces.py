"""All that one place could put in the context: its index in pieces, and its memories."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from zcode_memory.changes.summaries import Pairings
from zcode_memory.format.blocks import as_data
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import entry_line, summary_of
from zcode_memory.format.index.links import FileLink, canonical, is_row
from zcode_memory.format.index.load import load_index
from zcode_memory.format.index.outline import BULLET, indent
from zcode_memory.format.names import is_memory
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.versions import version_of
from zcode_memory.store.listing import ListedFile

# The usual entry needs no Markdown parser, which is slow to load and to run.
_PLAIN_ENTRY = re.compile(r"- \[[^\[\]`<\\]*\]\((\w[\w-]*\.md)\)[^\]]*")


class Piece(NamedTuple):
    """A piece is one entry of the index, or a bit of its free text."""

    lines: range
    under: tuple[int, ...]
    """The piece makes no sense without these lines: headings, outer list items and a table's head."""
    names: tuple[str, ...]
    """The piece links to these files."""


class ParsedIndex:
    """This holds one folder's index and memories. Parts are parsed on first use, and are safe to show the model."""

    def __init__(
        self, folder: str, files: list[ListedFile], data: bytes, pairings: Pairings | None, guard: SecretGuard
    ) -> None:
        self.inputs = data, pairings.stored if pairings else b""
        self.memories = {canonical(file.name): file for file in files if is_memory(file.name)}
        self.written = load_index(data).whole
        self.version = version_of(self.written.encode())
        self._folder = folder
        self._pairings = pairings
        self._guard = guard
        self._texts: dict[range, str] = {}
        self._lines: dict[str, str] = {}

    @cached_property
    def whole(self) -> str:
        text = self._corrected(self._index_of(self.written), self._pairings) if self._pairings else self.written
        return as_data(self._guard.masked(text))

    @cached_property
    def lines(self) -> list[str]:
        """The text is masked before it is split, since a secret that is cut may no longer be recognised."""
        return as_data(self._guard.masked(self.written)).split("\n")

    @cached_property
    def pieces(self) -> list[Piece]:
        index, pieces = self._index, list[Piece]()
        heads = {}
        above: dict[int, tuple[int, ...]] = {}
        for section in index.outline.sections:
            if section.headings:
                level = section.headings[-1].level
                above = {outer: lines for outer, lines in above.items() if outer < level}
                above[level] = tuple(range(section.start, section.body))
            heads[section.start, section.body] = tuple(number for lines in above.values() for number in lines)
        table: tuple[int, ...] = ()
        for section, unit in index.units():
            table = (table or tuple(range(unit.start, min(unit.start + 2, section.end)))) if self._in_row(unit) else ()
            pieces += self._split(unit, heads[section.start, section.body] + table)
        return pieces

    @cached_property
    def unlisted(self) -> list[str]:
        listed = {name for piece in self.pieces for name in piece.names}
        return [name for name in self.memories if name not in listed]

    def text_of(self, piece: Piece) -> str:
        if piece.lines not in self._texts:
            text = "\n".join(self.lines[piece.lines.start : piece.lines.stop])
            if self._pairings and any(name in self._pairings for name in piece.names):
                index = Index("\n".join(self._index.lines[piece.lines.start : piece.lines.stop]).encode())
                index.names, before = self._index.names, "\n".join(index.lines)
                corrected = self._corrected(index, self._pairings)
                text = text if corrected == before else as_data(self._guard.masked(corrected))
            self._texts[piece.lines] = text
        return self._texts[piece.lines]

    def line_for(self, name: str) -> str:
        """Return a generated index line, for a memory that has no usable entry."""
        if name not in self._lines:
            self._lines[name] = as_data(entry_line(self.memories[name].name, self._description(name)))
        return self._lines[name]

    @cached_property
    def _index(self) -> Index:
        return self._index_of(self.written)

    def _index_of(self, text: str) -> Index:
        files = self.memories.values() if "[[" in text else ()
        return Index(text.encode(), self._folder, {name: file.name for file in files if (name := file.header().name)})

    def _in_row(self, unit: range) -> bool:
        return is_row(self._index.lines[unit.start])

    def _split(self, unit: range, under: tuple[int, ...]) -> Iterator[Piece]:
        """Split a nested list into pieces, keeping each entry together with its details."""
        lines, outer = self._index.lines, list[int]()
        start, names = unit.start, self._names(unit.start)
        for number in unit[1:]:
            found = self._names(number)
            if BULLET.match(lines[number]) and number not in self._index.outline.literal and (found or not names):
                yield Piece(range(start, number), (*under, *outer), names)
                outer = [each for each in (*outer, start) if indent(lines[each]) < indent(lines[number])]
                start, names = number, ()
            names += found
        yield Piece(range(start, unit.stop), (*under, *outer), names)

    def _names(self, number: int) -> tuple[str, ...]:
        plain = number not in self._index.outline.literal and _PLAIN_ENTRY.fullmatch(self._index.lines[number])
        return (canonical(plain[1]),) if plain else tuple(link.name for link in self._index.links(number))

    def _description(self, name: str) -> str:
        file = self.memories.get(name)
        return self._guard.masked(file.header().description or "") if file else ""

    def _is_plainly_current(self, lines: list[str], number: int, pairings: Pairings) -> bool:
        """Tell whether it is clear, without the Markdown parser, that the line holds no outdated summary."""
        line, following = lines[number], "".join(lines[number + 1 : number + 2])
        plain = _PLAIN_ENTRY.fullmatch(line)
        if not plain:
            return "]" not in line
        name, end = canonical(plain[1]), plain.end(1) + 1
        if line[end : end + 1].strip() or (following.strip() and not BULLET.match(following)):
            return False
        summary = summary_of(line, FileLink(name, "", 0, end, (end, len(line))))
        return not (pairings.knows(name, summary) and pairings.outdated(name, summary, self._description(name)))

    def _corrected(self, index: Index, pairings: Pairings) -> str:
        """Return the index with each outdated summary replaced by the description. The file is not changed."""
        if all(self._is_plainly_current(index.lines, number, pairings) for number in range(len(index.lines))):
            return "\n".join(index.lines)
        for entry in reversed([entry for entry in index.entries() if entry.link.words and entry.name in pairings]):
            description = self._description(entry.name)
            pairing = pairings.outdated(entry.name, index.summary(entry), description)
            if pairing and not index.set_summary(entry, description, sure=pairing.restated):
                index.remove_entries([entry])
                index.insert({entry.line: [entry_line(entry.name, description)]})
        return "\n".join(index.lines)

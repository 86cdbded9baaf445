"""The sections and list items of MEMORY.md, as ranges of lines."""

import re
from bisect import bisect_right
from typing import NamedTuple

from zcode_memory.format import frontmatter, markdown

BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{3,})[ \t]*")


class Heading(NamedTuple):
    level: int
    text: str


class Section(NamedTuple):
    headings: tuple[Heading, ...]
    """The outermost comes first. A title that opens the file stands only in its own section."""
    start: int
    body: int
    end: int

    @property
    def path(self) -> tuple[str, ...]:
        return path_of(self.headings)


def path_of(headings: tuple[Heading, ...]) -> tuple[str, ...]:
    return tuple(heading.text.casefold() for heading in headings)


def indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def item_end(lines: list[str], number: int) -> int:
    """A list item takes in the deeper lines below it."""
    end, depth = number + 1, indent(lines[number])
    for below in range(end, len(lines)) if BULLET.match(lines[number]) else ():
        if lines[below].strip():
            if indent(lines[below]) <= depth:
                break
            end = below + 1
    return end


class Outline:
    """An outline finds the headings and sections in lines that have no line ends."""

    def __init__(self, lines: list[str]) -> None:
        text = "\n".join(lines) + "\n"
        self._lines = lines
        self.literal_blocks = {block.start: block.end for block in markdown.literal_blocks(text)}
        self.literal = {number for start, end in self.literal_blocks.items() for number in range(start, end)}
        self.sections = self._sections(text.count("\n", 0, frontmatter.extent(text)))
        self._by_path = {section.path: section for section in reversed(self.sections)}

    def section_at(self, number: int) -> Section:
        return self.sections[max(0, bisect_right(self.sections, number, key=lambda section: section.start) - 1)]

    def home(self, kind: str | None = None) -> Section:
        """Return the section for a new entry: one named for its type, or else the one under the title alone."""
        if kind and (named := self._by_path.get((kind,))):
            return named
        top, *others = self.sections
        titles = [section for section in others if section.headings[-1].level == 1]
        return others[0] if len(titles) == 1 and self._is_title(others[0], top) else top

    def end_of_content(self, section: Section) -> int:
        end = section.end
        while end > section.body and not self._lines[end - 1].strip():
            end -= 1
        return end

    def _is_title(self, section: Section, top: Section) -> bool:
        before = (n for n in range(top.body, section.start) if n not in self.literal and self._lines[n].strip())
        return section.headings[-1].level == 1 and next(before, None) is None

    def _sections(self, first: int) -> list[Section]:
        sections = [Section((), first, first, len(self._lines))]
        for number in [n for n, line in enumerate(self._lines) if line.lstrip().startswith(("#", "==", "---"))]:
            if number >= first and number not in self.literal and (found := self._heading_ending_at(number, first)):
                heading, start = found
                previous = sections[-1] = sections[-1]._replace(end=start)
                under_title = len(sections) == 2 and self._is_title(previous, sections[0])
                above = () if under_title else tuple(h for h in previous.headings if h.level < heading.level)
                sections.append(Section((*above, heading), start, number + 1, len(self._lines)))
        return sections

    def _heading_ending_at(self, number: int, first: int) -> tuple[Heading, int] | None:
        line = self._lines[number]
        if marks := _HEADING.match(line):
            return Heading(len(marks[1]), line.strip(" \t#")), number
        above = self._lines[number - 1] if number > first else ""
        stands_apart = number - 1 <= first or not self._lines[number - 2].strip()
        is_text = above[:1].isalnum() and not BULLET.match(above)
        if is_text and stands_apart and (underline := _UNDERLINE.fullmatch(line)):
            return Heading(1 if "=" in underline[1] else 2, above.strip()), number - 1
        return None

"""Editing single entries of MEMORY.md. Every other byte stays: people keep headings, prose and tables there."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

from zcode_memory.errors import CodedError
from zcode_memory.format import markdown
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode, one_line, rewrite

_ENTRY_LENGTH = 200
_MIN_HOOK_LENGTH = 80

_ITEM_START = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?[*_]{0,3}")
_HOOK = re.compile(r"\s*(?:[—–:：-].*)?")
_SEPARATORS = tuple(";,·/、，；")


class Entry(NamedTuple):
    line: int
    name: str
    link: markdown.Link


class Removal(NamedTuple):
    """How one line lost an entry, so that it can be put back."""

    line: int
    before: str
    after: str | None


def entry_line(name: str, description: str) -> str:
    title = re.sub(r"[\\\[\]`<]", r"\\\g<0>", one_line(name[:-3].rpartition("/")[2], _ENTRY_LENGTH))
    path = re.sub(r"[\s\x00-\x1f\x7f()<>&`:]|%(?=[0-9A-Fa-f]{2})", lambda match: quote(match[0]), name)
    return _with_hook(f"- [{title}]({path})", description)


def _with_hook(start: str, description: str) -> str:
    hook = one_line(description, max(_MIN_HOOK_LENGTH, _ENTRY_LENGTH - len(start) - 3))
    # A link in the hook would count as a second entry.
    return f"{start} — {hook.replace('](', '] (')}" if hook else start


class Index:
    """An index being edited. `to_bytes` keeps its encoding, BOM and line ends."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._decoded = decode(data)
        self._newline = self._decoded.newline
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", self._decoded.raw)

    def __len__(self) -> int:
        return len(self._lines)

    def line(self, number: int) -> str:
        return self._lines[number].rstrip("\r\n")

    def entries(self, only: str | None = None) -> Iterator[Entry]:
        """Links to files of this project, outside comments and code."""
        numbers = [
            number
            for number, line in enumerate(self._lines)
            if only is None or only in line or (re.search(r"[%\\&]", line) is not None)
        ]
        if not numbers:
            return
        literal = {n for start, end, _ in markdown.literal_blocks("".join(self._lines)) for n in range(start, end)}
        for number in numbers:
            for link in [] if number in literal else markdown.links(self.line(number)):
                if (name := markdown.local_file(link.href)) and only in (None, name):
                    yield Entry(number, name, link)

    def is_item(self, entry: Entry) -> bool:
        """The line starts with this link and has no other, so it is about this memory alone."""
        line = self.line(entry.line)
        return bool(_ITEM_START.fullmatch(line, 0, entry.link.start)) and len(markdown.links(line)) == 1

    def append(self, line: str) -> None:
        self._insert(len(self._lines), line)

    def set_entry(self, name: str, description: str, refresh: bool = True) -> None:
        """Give the memory an entry. With `refresh`, the hook of its own line follows the description."""
        found = list(self.entries(name))
        own = next((entry for entry in found if self.is_item(entry)), None)
        if own and refresh:
            line = self.line(own.line)
            closing = re.match(r"[*_]*", line[own.link.end :])
            self._replace(own.line, _with_hook(line[: own.link.end] + (closing[0] if closing else ""), description))
        elif not found:
            self.append(entry_line(name, description))

    def remove(self, name: str) -> list[Removal]:
        return self.remove_entries(list(self.entries(name)))

    def remove_entries(self, entries: list[Entry]) -> list[Removal]:
        removals = []
        for number, on_line in groupby(entries, key=attrgetter("line")):
            before = self.line(number)
            after = _without(before, {entry.link for entry in on_line})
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
            lines = [self.line(n) for n in range(len(self))]
            if after is None:
                self._insert(min(number, len(self)), before)
            elif after in lines:
                self._replace(number if lines[number : number + 1] == [after] else lines.index(after), before)
        if removals and not any(self.entries(name)):
            self.append(entry_line(name, ""))

    def to_bytes(self) -> bytes:
        raw = "".join(self._lines)
        if raw.startswith(self._decoded.raw):
            return self._data + self._decoded.encode(raw[len(self._decoded.raw) :])
        if (data := rewrite(self._data, raw)) is None:
            raise CodedError(
                "io/failed",
                f"{INDEX} is not valid text, so editing it would damage it. Save it as UTF-8.",
                errno="EILSEQ",
            )
        return data

    def _replace(self, number: int, line: str) -> None:
        self._lines[number] = line + self._lines[number][len(self.line(number)) :]

    def _insert(self, number: int, line: str) -> None:
        if number and self._lines[number - 1][-1:] not in ("", "\n"):
            self._lines[number - 1] += self._newline
        self._lines.insert(number, line + self._newline)


def _without(line: str, doomed: set[markdown.Link]) -> str | None:
    """The line without these entries; None when it was about them alone."""
    links = markdown.links(line)
    is_row = line.lstrip().startswith("|")
    if len(doomed) == len(links) and (is_row or _ITEM_START.fullmatch(line, 0, links[0].start)):
        return None
    following: int | None = None  # The start of the nearest link to the right that stays.
    for link in reversed(links):
        if link not in doomed:
            following = link.start
            continue
        head, tail, length = line[: link.start], line[link.end : following].rstrip(), len(line)
        if following and tail.endswith(_SEPARATORS) and _HOOK.fullmatch(tail[:-1]):
            line = head + line[following:]
        elif len(links) > 1 and not following and head.rstrip().endswith(_SEPARATORS) and _HOOK.fullmatch(tail):
            line = head.rstrip()[:-1].rstrip()
        else:
            line = head + link.title + line[link.end :]
        following = following and following - (length - len(line))
    return line

"""What a conversation has been shown of each memory. The bridge keeps these ids, and sends them back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

GONE = "gone"
CONTEXT, HINT, NOTICE = "context", "hint", "notice"

Span = tuple[int, int]

_ID = re.compile(r"(.*)@(\w+)(?:#(context|hint|notice|(?:context:)?\d{1,9}-\d{1,9}))?", re.DOTALL)


class Sighting(NamedTuple):
    name: str
    version: str
    part: str | None = None
    """An index in the context or some lines of it, a hint, a notice of a change, or a span; None for the whole text."""

    @classmethod
    def of_span(cls, name: str, version: str, span: Span | None) -> "Sighting":
        return cls(name, version, span and f"{span[0]}-{span[1]}")

    @classmethod
    def of_index(cls, name: str, version: str, lines: list[range] | None) -> list["Sighting"]:
        """`lines` is None for the whole index."""
        if lines is None:
            return [cls(name, version, CONTEXT)]
        runs = [(0, 0)]
        for each in lines:
            start = runs.pop()[0] if runs[-1][1] == each.start else each.start
            runs.append((start, each.stop))
        return [cls(name, version, f"{CONTEXT}:{start}-{end}") for start, end in runs]

    @property
    def is_context(self) -> bool:
        return (self.part or "").startswith(CONTEXT)

    @property
    def lines(self) -> slice:
        """Of an index in the context."""
        _, _, span = (self.part or "").partition(":")
        return slice(*map(int, span.split("-"))) if span else slice(None)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}#{self.part}" if self.part else f"{self.name}@{self.version}"

    def covers(self, span: Span) -> bool:
        if self.part is None or self.part in (HINT, NOTICE):
            return self.part is None
        start, end = map(int, self.part.split("-"))
        return start <= span[0] < end


def parse(ids: Iterable[str]) -> list[Sighting]:
    return [Sighting(*match.groups()) for match in map(_ID.fullmatch, ids) if match]

"""What a conversation has been shown of each memory. The bridge keeps these ids, and sends them back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

GONE = "gone"
CONTEXT, HINT, NOTICE = "context", "hint", "notice"

_ID = re.compile(r"(.*)@(\w+)(?:#(context|hint|notice|(?:context:)?\d{1,9}-\d{1,9}))?", re.DOTALL)


class ShownId(NamedTuple):
    name: str
    version: str
    part: str | None = None
    """The part is the index or some of its lines, a hint, a change notice or a span. None means the whole text."""

    @classmethod
    def of_span(cls, name: str, version: str, span: tuple[int, int] | None) -> "ShownId":
        return cls(name, version, span and f"{span[0]}-{span[1]}")

    @classmethod
    def of_index(cls, name: str, version: str, lines: list[range] | None) -> list["ShownId"]:
        """Return the ids for the lines of an index that the context shows. `lines` is None for the whole index."""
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
        """Return the lines of the index that the context showed."""
        _, _, span = (self.part or "").partition(":")
        return slice(*map(int, span.split("-"))) if span else slice(None)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}#{self.part}" if self.part else f"{self.name}@{self.version}"

    def covers(self, span: tuple[int, int]) -> bool:
        if self.part is None or self.part in (HINT, NOTICE):
            return self.part is None
        start, end = map(int, self.part.split("-"))
        return start <= span[0] < end


def parse_ids(ids: Iterable[str]) -> list[ShownId]:
    return [ShownId(*match.groups()) for match in map(_ID.fullmatch, ids) if match]

"""A ranked memory, read afresh for showing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time

from zcode_memory.format import frontmatter
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.format.versions import version_of
from zcode_memory.search.ranking import PASSAGE_UNITS
from zcode_memory.search.terms import units
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile


@dataclass(frozen=True, slots=True)
class Recalled:
    ref: MemoryRef
    name: str
    """As the model is shown it."""
    written_ms: int
    version: str
    text: str
    header: frontmatter.Frontmatter
    score: float
    passage: int

    @classmethod
    def read(
        cls, file: ListedFile, name: str, masked: Callable[[str], str], score: float = 0.0, passage: int = 0
    ) -> "Recalled":
        data = file.read(MAX_TEXT_BYTES) or b""
        text = masked(decode(data).text)
        header = frontmatter.parse(text)
        # A clone or a copy makes every mtime new, so the recorded date counts where there is one.
        written_ms = min(file.mtime_ms, _end_of(header.modified)) if header.modified else file.mtime_ms
        return cls(file.ref, name, written_ms, version_of(data), text, header, score, passage)

    @property
    def body(self) -> str:
        return self.text[self.header.end :].strip()

    def excerpt(self, limit: int, unit_count: int | None = PASSAGE_UNITS) -> str:
        """From the best passage on, in at most `limit` characters."""
        text = "\n".join(units(self.body)[self.passage :][:unit_count])
        return text if len(text) <= limit else text[: max(0, limit - 1)] + "…"


def _end_of(modified: datetime) -> int:
    """A bare date stands for its whole day."""
    last_moment = modified.replace(hour=23, minute=59) if modified.time() == time.min else modified
    return int(last_moment.timestamp() * 1000)

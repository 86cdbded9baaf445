"""A ranked memory, read afresh for showing."""

from dataclasses import dataclass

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
    mtime_ms: int
    version: str
    text: str
    header: frontmatter.Frontmatter
    score: float
    passage: int

    @classmethod
    def read(cls, file: ListedFile, name: str, score: float = 0.0, passage: int = 0) -> "Recalled":
        data = file.read(MAX_TEXT_BYTES) or b""
        text = decode(data).text
        return cls(file.ref, name, file.mtime_ms, version_of(data), text, frontmatter.parse(text), score, passage)

    @property
    def body(self) -> str:
        return self.text[self.header.end :].strip()

    def excerpt(self, limit: int, unit_count: int | None = PASSAGE_UNITS) -> str:
        """From the best passage on, in at most `limit` characters."""
        text = "\n".join(units(self.body)[self.passage :][:unit_count])
        return text if len(text) <= limit else text[: max(0, limit - 1)] + "…"

"""A ranked document, as it is on disk now."""

from collections.abc import Callable
from dataclasses import dataclass

from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.format.versions import version_of
from zcode_memory.recall import documents
from zcode_memory.recall.documents import Document, Span
from zcode_memory.recall.ranking import Match
from zcode_memory.store.listing import ListedFile


@dataclass(frozen=True, slots=True)
class Recalled:
    file: ListedFile
    name: str
    """The name is spelt as the model sees it."""
    version: str
    document: Document
    match: Match | None = None

    @classmethod
    def read(cls, file: ListedFile, name: str, masked: Callable[[str], str], match: Match | None = None) -> "Recalled":
        if match and match.document.in_index:
            return cls(file, name, match.version, match.document, match)
        data = file.read(MAX_TEXT_BYTES) or b""
        version = version_of(data)
        if match and match.version == version:
            return cls(file, name, version, match.document, match)
        return cls(file, name, version, documents.of_memory(file.name, masked(decode(data).text), ""), match)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def description(self) -> str:
        return self.document.description

    @property
    def best_passage(self) -> Span:
        return self.document.passages[self._best] if self.document.passages else (0, 0)

    def span_within(self, limit: int) -> Span:
        """Return the span of the best passage, widened by the whole passages that fit after it and then before it."""
        start, end = self.best_passage
        for _, later in self.document.passages[self._best + 1 :]:
            if later - start > limit:
                break
            end = later
        for earlier, _ in reversed(self.document.passages[: self._best]):
            if end - earlier > limit:
                break
            start = earlier
        if end - start > limit:
            line_end = self.text.rfind("\n", start + limit // 2, start + limit)
            end = line_end if line_end > 0 else start + limit
        return start, end

    def excerpt(self, limit: int) -> str:
        start, end = self.best_passage
        return self.text[slice(*self.span_within(min(limit, end - start)))]

    @property
    def _best(self) -> int:
        return max(0, min(self.match.passage if self.match else 0, len(self.document.passages) - 1))

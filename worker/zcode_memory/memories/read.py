"""Reading one memory, for a person."""

import posixpath
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter
from zcode_memory.format.index.load import LoadedIndex, load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_of
from zcode_memory.job import Job
from zcode_memory.projects.scope import Scope
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef


class Opened(NamedTuple):
    ref: MemoryRef
    text: str
    header: frontmatter.Frontmatter
    version: str
    encoding: str
    mtime_ms: int
    as_index: LoadedIndex | None

    @property
    def body_line(self) -> int:
        return self.text.count("\n", 0, self.header.end - 1) + 1 if self.header.end else 0


class Rendered(NamedTuple):
    nodes: list[Any]
    truncated: bool


@dataclass(frozen=True, slots=True)
class Reading:
    catalog: Catalog
    job: Job

    def open(self, scope: Scope, name: str) -> Opened:
        ref = scope.find(self.catalog, name)
        file = self.catalog.read(ref)
        if file is None:
            from zcode_memory.memories.names import existing  # Deferred: it loads the stemmer.

            file = self.catalog.read(ref := existing(scope, self.catalog, name, sure=True))
        if file is None:
            scope.required_listings(self.catalog)
            raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no file {ref.name} in {ref.key}.")
        decoded, mtime_ms = decode(file.data), file.stat.st_mtime_ns // 1_000_000
        text, index = decoded.text, load_index(file.data) if ref.name == INDEX else None
        return Opened(ref, text, frontmatter.parse(text), version_of(file.data), decoded.encoding, mtime_ms, index)

    def render(self, opened: Opened) -> Rendered:
        from zcode_memory.format import preview  # Deferred: only the page needs the parser.

        listed = {file.name: file for file in self.catalog.require(opened.ref.key).files}
        by_folded_name = {_folded(name): name for name in listed}
        folder = posixpath.dirname(opened.ref.name)

        @cache
        def by_frontmatter_name() -> dict[str, str]:
            titles = ((file.header().name, file.name) for file in self.job.paced(list(listed.values())))
            return {_folded(str(title)): name for title, name in titles if title}

        def by_path(path: str) -> str | None:
            return path if path in listed else by_folded_name.get(_folded(path))

        def by_name(name: str) -> str | None:
            for path in (posixpath.normpath(posixpath.join(folder, name)), name):
                if found := by_path(f"{path}.md") or by_path(path):
                    return found
            return by_frontmatter_name().get(_folded(name))

        def by_citation(cited: str) -> str | None:
            # A `#` usually starts a heading, but `C#` is a name.
            return by_name(cited) or by_name(cited.rpartition("#")[0].strip())

        body = opened.text[opened.header.end :]
        return Rendered(preview.render(body, opened.ref.name, by_path, by_citation), len(body) > preview.MAX_CHARACTERS)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

"""Reading one memory, for a person."""

from typing import Any, NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter
from zcode_memory.format.index.load import LoadedIndex, load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_of
from zcode_memory.memories.names import existing, link_target, listings_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store.layout import GLOBAL, MemoryRef


class OpenedFile(NamedTuple):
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


def open_file(call: Call, scope: Scope, name: str) -> OpenedFile:
    ref = scope.find(call.catalog, name)
    file = call.catalog.read(ref)
    if file is None:
        file = call.catalog.read(ref := existing(scope, call.catalog, name, sure=True))
    if file is None:
        scope.required_listings(call.catalog)
        raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no file {ref.name} in {ref.key}.")
    decoded, mtime_ms = decode(file.data), file.stat.st_mtime_ns // 1_000_000
    text, index = decoded.text, load_index(file.data) if ref.name == INDEX else None
    return OpenedFile(ref, text, frontmatter.parse(text), version_of(file.data), decoded.encoding, mtime_ms, index)


def render(call: Call, opened: OpenedFile) -> tuple[list[Any], bool]:
    """Return the nodes of the preview, and whether the body was too long to render whole."""
    from zcode_memory.format import preview  # Deferred: only the page needs the parser.

    listings = listings_of(call.catalog, [opened.ref.key, GLOBAL])

    def resolve(target: str, cites: bool) -> preview.Element | None:
        ref = link_target(listings, opened.ref, target, cites, call.job)
        return ref and {"memory": ref.name, **({} if ref.key == opened.ref.key else {"key": ref.key})}

    body = opened.text[opened.header.end :]
    return preview.render(body, opened.ref.name, resolve), len(body) > preview.MAX_CHARACTERS

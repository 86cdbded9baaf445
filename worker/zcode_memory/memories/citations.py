"""Which memory a link in a note means."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath

from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import is_markdown, is_memory
from zcode_memory.format.note_links import NoteLink, note_links, relinked
from zcode_memory.format.text import MAX_TEXT_BYTES, Editable, decode
from zcode_memory.job import Job
from zcode_memory.memories.likeness import spelling
from zcode_memory.store.glance import glance
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile, Listing


class Citations:
    def __init__(self, listings: list[Listing], job: Job) -> None:
        self._listings = {listing.key: listing for listing in listings}
        self._job = job
        self._known: dict[tuple[str, str, str], MemoryRef] = {}
        for listing in listings:
            for file in job.paced(sorted(listing.files, key=lambda file: file.name)):
                cited_as = glance(file).name or ""
                ways = {
                    "path": canonical(file.name),
                    "name": cited_as,
                    "spelling": spelling(file.name),
                    "base": spelling(posixpath.basename(file.name)),
                    "name's spelling": spelling(cited_as),
                }
                for way, value in ways.items():
                    if value:
                        self._known.setdefault((listing.key, way, value), file.ref)

    def target(self, key: str, link: NoteLink) -> MemoryRef | None:
        """For a link in a note of that project, whose own memories come first."""
        if not link.cites:
            return self._known.get((key, "path", link.target))
        name = link.target.removeprefix(f"{GLOBAL}:")
        keys = (key, *self._listings) if name == link.target else (GLOBAL,)
        ways = [("path", canonical(name if is_markdown(name) else f"{name}.md")), ("name", name)]
        ways += [(way, spelling(name)) for way in ("spelling", "base", "name's spelling")]
        return next(filter(None, (self._known.get((each, *way)) for each in keys for way in ways)), None)

    def captured_by(self, old: MemoryRef, new: MemoryRef) -> MemoryRef | None:
        """Another memory, whose links the new name would take over."""

        def is_captured(link: NoteLink) -> bool:
            is_named = link.cites and spelling(link.target) == spelling(new.name)
            return is_named and self.target(old.key, link) not in (None, old)

        as_link = NoteLink(0, 0, 0, new.name[:-3], cites=True)
        for file in self._job.paced(self._listings[old.key].files if is_captured(as_link) else []):
            for link in note_links(decode(file.read(MAX_TEXT_BYTES) or b"").text, file.name, is_captured):
                return self.target(old.key, link)
        return None

    def redirected(self, ref: MemoryRef, raw: str, moves: Mapping[MemoryRef, MemoryRef]) -> str:
        """The text of `ref`, whose links follow the moves. It may be moving itself."""
        to = moves.get(ref, ref).name
        changes_folder = posixpath.dirname(to) != posixpath.dirname(ref.name)

        def moved(link: NoteLink) -> str | None:
            target = self.target(ref.key, link)
            if target and target in moves and (link.cites or moves[target].key == ref.key):
                return moves[target].name
            return link.target if changes_folder and not link.cites else None

        return relinked(raw, ref.name, moved, "/".join(PurePath(self._listings[ref.key].folder).parts[-2:]), to)

    def citing(self, moves: Mapping[MemoryRef, MemoryRef], among: Callable[[ListedFile], bool]) -> Iterator[ListedFile]:
        """The other memories whose text the moves would change."""
        for listing in self._listings.values():
            for file in self._job.paced(listing.files):
                if is_memory(file.name) and file.ref not in moves and among(file):
                    data = file.read(MAX_TEXT_BYTES) or b""
                    raw = Editable(data).decoded.raw if b"]" in data else ""
                    if self.redirected(file.ref, raw, moves) != raw:
                        yield file

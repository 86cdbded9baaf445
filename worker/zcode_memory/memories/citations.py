"""Keeping the links between notes alive when a note is renamed or merged into another."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from pathlib import PurePath

from zcode_memory.format.names import is_memory
from zcode_memory.format.note_links import NoteLink, note_links, relinked
from zcode_memory.format.text import MAX_TEXT_BYTES, Editable, decode
from zcode_memory.job import Job
from zcode_memory.memories.names import GLOBAL_PREFIX, link_target, spelling
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile, Listing


class Citations:
    def __init__(self, listings: list[Listing], job: Job) -> None:
        self._citable = listings
        self._listings = {listing.key: listing for listing in listings}
        self._job = job
        # The names are read now: later the files have moved, and the write lock forbids a pause.
        for file in job.paced([file for listing in listings for file in listing.files]):
            file.header()

    def target(self, source: MemoryRef, link: NoteLink) -> MemoryRef | None:
        return link_target(self._citable, source, link.target, link.cites)

    def captured_by(self, old: MemoryRef, new: MemoryRef) -> MemoryRef | None:
        """Return another memory whose links the new name would take over."""
        for file in self._job.paced(self._listings[old.key].files):
            name = posixpath.relpath(f"/{new.name}", f"/{posixpath.dirname(file.name)}")
            for cited in (new.name, name):
                other = link_target(self._citable, file.ref, cited[:-3], cites=True)
                if other not in (None, old):
                    links = note_links(decode(file.read(MAX_TEXT_BYTES) or b"").text, file.name, attrgetter("cites"))
                    if any(spelling(link.target) == spelling(cited) for link in links):
                        return other
        return None

    def redirected(self, ref: MemoryRef, raw: str, moves: Mapping[MemoryRef, MemoryRef]) -> str:
        """Return the text of `ref` with links that follow the moves. The note may be moving itself."""
        to = moves.get(ref, ref).name
        folder = posixpath.dirname(to)

        def moved(link: NoteLink) -> str | None:
            target = self.target(ref, link)
            if not link.cites:
                if target and target in moves and moves[target].key == ref.key:
                    return moves[target].name
                return link.target if folder != posixpath.dirname(ref.name) else None
            if not target or (target not in moves and target == self.target(MemoryRef(ref.key, to), link)):
                return None
            name = moves.get(target, target).name
            if link.target.startswith(GLOBAL_PREFIX):
                return GLOBAL_PREFIX + name
            # A note of that name in the same folder would come first.
            is_shadowed = folder and self._listings[ref.key].file(f"{folder}/{name}")
            return posixpath.relpath(f"/{name}", f"/{folder}") if is_shadowed else name

        return relinked(raw, ref.name, moved, "/".join(PurePath(self._listings[ref.key].folder).parts[-2:]), to)

    def citing(self, moves: Mapping[MemoryRef, MemoryRef], among: Callable[[ListedFile], bool]) -> Iterator[ListedFile]:
        """Yield the other memories whose text the moves would change."""
        for listing in self._listings.values():
            for file in self._job.paced(listing.files):
                if is_memory(file.name) and file.ref not in moves and among(file):
                    data = file.read(MAX_TEXT_BYTES) or b""
                    raw = Editable(data).decoded.raw if b"]" in data else ""
                    if self.redirected(file.ref, raw, moves) != raw:
                        yield file

"""Looking into history, and erasing from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.index.edit import Index, Removal
from zcode_memory.format.index.line import without
from zcode_memory.format.index.links import Names, canonical, file_links
from zcode_memory.format.names import INDEX, is_name, with_suffix
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.format.versions import version_of
from zcode_memory.job import Job
from zcode_memory.memories.names import spelling
from zcode_memory.projects.scope import Scope
from zcode_memory.store import caches
from zcode_memory.store.activity import Activity
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Earlier, History, Revision
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings


class Comparison(NamedTuple):
    """An earlier text beside the present one."""

    name: str
    content: str
    diff: str | None
    version: str | None
    """Of the present text."""


@dataclass(frozen=True, slots=True)
class Revisions:
    catalog: Catalog
    history: History
    activity: Activity
    settings: Settings
    job: Job

    def newest_first(self, scope: Scope, name: str | None) -> list[Revision]:
        name = None if name is None else with_suffix(name)
        found = [revision for place in scope.places for revision in self.history.revisions(place.key, name)]
        if name and not found:
            found = [each for each in self.newest_first(scope, None) if spelling(each.name) == spelling(name)]
        return sorted(found, key=lambda revision: -revision.at_ms)

    def get(self, scope: Scope, revision: str) -> tuple[MemoryRef, Earlier]:
        for place in scope.places:
            if earlier := self.history.get(place.key, revision):
                return MemoryRef(place.key, earlier.name), earlier
        raise CodedError(ErrorCode.REVISION_NOT_FOUND, f"This project's history has no revision {revision[:80]!r}.")

    def compare(self, scope: Scope, revision: str) -> Comparison:
        ref, earlier = self.get(scope, revision)
        if len(earlier.content) > MAX_TEXT_BYTES:
            raise CodedError(ErrorCode.FILE_TOO_LARGE, "That text is over 5 MiB. Restore it to read it.")
        # Undoing an import also keeps attachments, which are not memories.
        present = self.catalog.read(ref) if is_name(ref.name) else None
        content, now = decode(earlier.content).text, decode(present.data).text if present else ""
        diff = unified_diff(content, now, (revision, ref.name), self.job.pause)
        return Comparison(ref.name, content, diff, present and version_of(present.data))

    def owner(self, scope: Scope, name: str) -> MemoryRef | None:
        """Which place had a file that is gone."""
        keys = (place.key for place in scope.places if self.history.revisions(place.key, name))
        return next((MemoryRef(key, name) for key in keys), None)

    def lines_in_earlier_indexes(self, ref: MemoryRef) -> list[Removal]:
        """The model may have dropped the entry from the index before it overwrote the file."""
        for _, index in self._earlier_indexes(ref.key):
            if lines := index.removals(ref.name):
                return lines
        return []

    def purge(self, ref: MemoryRef) -> None:
        for earlier, span in self.activity.earlier_names(ref).items():
            # Another memory may have had that name at another time.
            is_taken = any(
                not span.since_ms <= each.at_ms <= span.until_ms for each in self.history.revisions(*earlier)
            )
            if is_taken or self.catalog.has(earlier):
                self.history.purge(earlier, *span)
            else:
                self._purge(earlier)
        self._purge(ref)

    def purge_traces(self, ref: MemoryRef) -> None:
        """What even a file that we never wrote leaves behind."""
        self.activity.purge(ref, self.history.root_ids())
        caches.purge(self.settings, str(self.catalog.memory_dir(ref.key)), ref)

    def _purge(self, ref: MemoryRef) -> None:
        self.history.purge(ref)
        self.purge_traces(ref)
        # Its summary may also stand in a line that it shared with another memory, or in an earlier index.
        for revision, _, lines in self.history.index_lines(ref.key):
            if any(link.name == canonical(ref.name) for line in lines for link in file_links(line.before, Names())):
                self.history.amend_index_lines(revision, _without_words_about(ref.name, lines))
        for revision, index in self._earlier_indexes(ref.key):
            if index.remove(ref.name):
                self.history.amend(revision, index.to_bytes())

    def _earlier_indexes(self, key: str) -> Iterator[tuple[str, Index]]:
        for revision in self.history.revisions(key, INDEX):
            if earlier := self.history.get(key, revision.id):
                yield revision.id, Index(earlier.content)


def _without_words_about(name: str, lines: list[Removal]) -> list[Removal]:
    kept = []
    for line in lines:
        links = file_links(line.before, Names())
        doomed = {link for link in links if link.name == canonical(name)}
        before = without(line.before, links, doomed) if doomed else line.before
        if before is not None:
            kept.append(line._replace(before=before, after=None) if doomed else line)
    return kept

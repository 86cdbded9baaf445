"""Which of two texts was edited from the other, as far as the histories of both sides tell."""

from dataclasses import dataclass, field

from zcode_memory.store.history import Known, Versions
from zcode_memory.store.layout import MemoryRef


@dataclass(frozen=True, slots=True)
class Lineage:
    target: Known
    source: Known = field(default_factory=Known)
    """Only a Share or an attach has it, since there the source is our own root."""
    came_from_target: Versions = field(default_factory=dict)
    source_key: str | None = None
    """Where it is not the target's key."""

    def once_in_target(self, ref: MemoryRef, folder_is_empty: bool) -> set[str]:
        # A folder with nothing left in it was lost, not weeded, and the import is its rescue.
        arrivals = () if folder_is_empty else (self.target.imported, self.target.kept_out)
        return _union(ref, self.target.deleted, *arrivals)

    def kept_out(self, ref: MemoryRef) -> set[str]:
        return _union(ref, self.target.kept_out)

    def behind_target(self, ref: MemoryRef) -> set[str]:
        """The texts that the target has moved on from."""
        return _union(ref, self.target.imported, self.target.edited) | self.taken_from_target(ref)

    def taken_from_target(self, ref: MemoryRef) -> set[str]:
        return _union(self._at_source(ref), self.came_from_target)

    def behind_source(self, ref: MemoryRef) -> set[str]:
        """The texts that the source has edited, deleted or decided against."""
        source = self.source
        return _union(self._at_source(ref), source.imported, source.edited, source.deleted, source.kept_out)

    def _at_source(self, ref: MemoryRef) -> MemoryRef:
        return MemoryRef(self.source_key or ref.key, ref.name)


def _union(ref: MemoryRef, *records: Versions) -> set[str]:
    return {version for record in records for version in record.get(ref, ())}

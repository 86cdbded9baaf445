"""What an import would do, and what may be chosen."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from zcode_memory.enums import Choice, ConflictReason, PlanAction
from zcode_memory.format.index_load import LoadedIndex
from zcode_memory.format.references import Reference
from zcode_memory.store.layout import MemoryRef
from zcode_memory.transfer.source_files import LeftOut, Source


class Item(NamedTuple):
    name: str
    action: PlanAction
    size: int
    theirs: str
    ours: str | None = None
    """`theirs` and `ours` are the versions that the plan is for."""
    reason: ConflictReason | None = None
    twin: str | None = None
    """The name for theirs when both sides are kept. On a skipped file: where an earlier import put it."""
    outdated: bool = False
    """Ours was edited from this very text, so their index entry describes what we have corrected."""

    @property
    def deleted_here(self) -> bool:
        """No file of this name will be in the target unless the user asks for it."""
        return self.ours is None and (self.action == PlanAction.SKIP_DELETED or self.reason == ConflictReason.DELETED)

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The first is the default, and the last keeps every text."""
        if self.action not in (PlanAction.CONFLICT, PlanAction.SKIP_DELETED):
            return ()
        if self.ours is not None:
            return Choice.OURS, Choice.THEIRS, Choice.BOTH
        name_is_free = self.reason == ConflictReason.DELETED or self.twin is None
        return Choice.OURS, Choice.THEIRS if name_is_free else Choice.BOTH


@dataclass(slots=True)
class ProjectPlan:
    key: str
    source_dir: str
    target_dir: str
    exists: bool
    items: list[Item] = field(default_factory=list)
    index_after: LoadedIndex | None = None

    def count(self, *actions: PlanAction) -> int:
        return sum(item.action in actions for item in self.items)


@dataclass(slots=True)
class Plan:
    source: Source
    target_root: str
    same_store: bool = False
    projects: list[ProjectPlan] = field(default_factory=list)
    warnings: list[tuple[MemoryRef, Reference]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def id(self) -> str:
        """Equal for equal plans, so another worker can tell whether a plan still holds."""
        digest = hashlib.sha256(ascii((self.source.root, self.target_root)).encode())
        for project in self.projects:
            items = [f"{item.name}\0{item.action}\0{item.theirs}\0{item.ours}" for item in project.items]
            digest.update("\0".join([project.key, *items]).encode("utf-8", "backslashreplace"))
        return digest.hexdigest()[:16]

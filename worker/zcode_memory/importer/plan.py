"""What an import would do, and what may be chosen."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from zcode_memory.enums import ChangeKind, Choice, ConflictReason, PlanAction
from zcode_memory.format.index.load import LoadedIndex
from zcode_memory.format.index.merge import Conflict
from zcode_memory.format.references import Reference
from zcode_memory.importer.gather import SourceFiles
from zcode_memory.importer.lineage import Offer
from zcode_memory.importer.source_files import LeftOut, Source
from zcode_memory.store.layout import MemoryRef


class Item(NamedTuple):
    name: str
    action: PlanAction
    size: int
    theirs: str | None
    ours: str | None = None
    """`theirs` and `ours` are the versions that the plan is for, in the source and in the target."""
    reason: ConflictReason | None = None
    twin: str | None = None
    """The name for theirs when both sides are kept. On an identical file: where an earlier import put it."""
    case_twin: str | None = None
    """Our file whose name differs only by case."""
    references: tuple[Reference, ...] | None = None
    """The references to ZCode in their text, if it was searched."""
    lines: tuple[Conflict, ...] = ()
    """The items of an index that both sides changed."""

    @property
    def choices(self) -> tuple[Choice, ...]:
        """Return what the user may choose. The last choice keeps their text."""
        if self.action in (PlanAction.COPY, PlanAction.MERGE, PlanAction.SKIP_IDENTICAL):
            return ()
        if self.ours is not None and self.theirs is not None:
            return Choice.OURS, Choice.THEIRS, Choice.BOTH
        name_is_free = self.reason == ConflictReason.DELETED or self.twin is None
        return Choice.OURS, Choice.THEIRS if name_is_free else Choice.BOTH

    def default_in(self, kind: ChangeKind) -> Choice:
        if self.action in (PlanAction.REPLACE, PlanAction.REMOVE):
            return Choice.THEIRS
        # After a Share or an attach the source is no longer read, so no text may stay behind unasked.
        return self.choices[-1] if self.action == PlanAction.CONFLICT and kind != ChangeKind.IMPORT else Choice.OURS


@dataclass(slots=True)
class ProjectPlan:
    key: str
    source: SourceFiles
    target_dir: str
    exists: bool
    workspace: str | None = None
    items: list[Item] = field(default_factory=list)
    index_after: LoadedIndex | None = None
    base: dict[str, Offer] = field(default_factory=dict)
    index_base: bytes = b""
    """What the source had at the last import."""
    only_ours: set[str] = field(default_factory=set)
    """The files that the source lacks."""

    @property
    def source_dir(self) -> str:
        return self.source.folder

    def count(self, *actions: PlanAction) -> int:
        return sum(item.action in actions for item in self.items)


@dataclass(slots=True)
class Plan:
    source: Source
    target_root: str
    kind: ChangeKind = ChangeKind.IMPORT
    same_store: bool = False
    projects: list[ProjectPlan] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def warnings(self) -> list[tuple[MemoryRef, Reference]]:
        items = ((project.key, item) for project in self.projects for item in project.items)
        return [(MemoryRef(key, item.name), found) for key, item in items for found in item.references or ()]

    @property
    def id(self) -> str:
        """Return a hash of the plan, so that another worker can tell whether a plan still holds."""
        digest = hashlib.sha256(ascii((self.source.root, self.target_root, str(self.kind))).encode())
        for project in self.projects:
            items = [f"{item.name}\0{item.action}\0{item.theirs}\0{item.ours}" for item in project.items]
            digest.update("\0".join([project.key, *items]).encode("utf-8", "backslashreplace"))
        return digest.hexdigest()[:16]

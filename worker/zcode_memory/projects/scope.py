"""Which projects a call is about."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from zcode_memory.format.names import check_key, check_name, with_suffix
from zcode_memory.projects.repositories import Repository
from zcode_memory.store.catalog import Catalog, link_missing
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.links import Link
from zcode_memory.store.listing import Listing
from zcode_memory.store.workspaces import Workspaces


class Label(StrEnum):
    """A label says what a place is to the conversation."""

    PROJECT = "project"
    REPOSITORY = "repository"
    """What the repository had before it was linked."""
    FOLDER = "folder"
    CHECKOUTS = "checkouts"
    WORKTREE = "worktree"
    GLOBAL = "global"
    SYMLINK = "symlink"
    """What was saved under the key of a link to the folder, as ZCode would."""


class Place(NamedTuple):
    key: str
    label: Label
    workspace: str | None = None
    """The folder that the key came from."""


@dataclass(frozen=True, slots=True)
class Scope:
    """A scope says where new memories are saved, and what else is read."""

    saves_to: Place
    also_reads: tuple[Place, ...] = ()
    home: str | None = None
    """The folder whose project it is without a link."""
    link: Link | None = None
    repository: Repository | None = None

    @classmethod
    def of_key(cls, key: str) -> "Scope":
        return cls(Place(check_key(key), Label.PROJECT))

    def with_global(self) -> "Scope":
        """Return the scope with global memory added, which is all that a conversation reads."""
        others = () if self.saves_to.key == GLOBAL else (*self.also_reads, Place(GLOBAL, Label.GLOBAL))
        return replace(self, also_reads=others)

    @property
    def places(self) -> tuple[Place, ...]:
        return (self.saves_to, *self.also_reads)

    def includes(self, ref: MemoryRef) -> bool:
        return any(place.key == ref.key for place in self.places)

    def note_folders(self, workspaces: Workspaces) -> None:
        for place in self.places:
            if place.workspace:
                workspaces.seen(place.key, place.workspace)

    def listings(self, catalog: Catalog) -> list[Listing]:
        """Return the listings of the places that exist."""
        return [listing for place in self.places if (listing := catalog.find(place.key))]

    def required_listings(self, catalog: Catalog) -> list[Listing]:
        return self.listings(catalog) or [catalog.require(self.saves_to.key)]

    def check_link(self, catalog: Catalog) -> None:
        """An empty memory in the place of a missing one would hide that, and take new notes."""
        if self.link and not catalog.memory_dir(self.link.key).is_dir():
            raise link_missing(f"The project {self.link.key}, which {self.link.workspace} is linked to,")

    def find(self, catalog: Catalog, name: str) -> MemoryRef:
        """Return the memory in the first place that has it, or else where it would go. Global needs its label."""
        for place in self.also_reads:
            if name.startswith(f"{place.label}:"):
                return MemoryRef(place.key, check_name(self.without_label(name)))
        refs = [MemoryRef(place.key, name) for place in self.places if place.label != Label.GLOBAL]
        return next(filter(catalog.has, refs), refs[0]) if len(refs) > 1 else refs[0]

    def without_label(self, name: str) -> str:
        label, colon, rest = name.partition(":")
        return rest if colon and any(place.label == label for place in self.also_reads) else name

    def with_suffix(self, name: str) -> str:
        """The label is no part of the name, in which Windows allows no colon."""
        bare = self.without_label(name)
        return name[: len(name) - len(bare)] + with_suffix(bare)

    def spell(self, catalog: Catalog, ref: MemoryRef) -> str:
        """Return the name, with its place's label where that is global or an earlier place has the same name."""
        label = next(place.label for place in self.places if place.key == ref.key)
        is_plain = label != Label.GLOBAL and self.find(catalog, ref.name) == ref
        return ref.name if is_plain else f"{label}:{ref.name}"

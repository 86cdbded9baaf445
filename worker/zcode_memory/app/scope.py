"""Which projects a call is about."""

import os
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from zcode_memory.format.keys import project_key
from zcode_memory.format.names import check_key, check_name
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import Listing
from zcode_memory.store.workspaces import Workspaces
from zcode_memory.store.worktrees import main_checkout


class Label(StrEnum):
    """What a place is to the conversation."""

    PROJECT = "project"
    WORKTREE = "worktree"
    SYMLINK = "symlink"
    """What was saved under the key of a link to the folder, as ZCode would."""


class Place(NamedTuple):
    key: str
    label: Label
    workspace: str | None = None
    """The folder that the key came from."""


@dataclass(frozen=True, slots=True)
class Scope:
    """Where new memories are saved, and what else is read."""

    saves_to: Place
    also_reads: tuple[Place, ...] = ()

    @classmethod
    def of_key(cls, key: str) -> "Scope":
        return cls(Place(check_key(key), Label.PROJECT))

    @classmethod
    def of_workspace(cls, workspace: str, share_worktrees: bool) -> "Scope":
        """By the folder's real path, as dsh takes it."""
        typed_key = project_key(workspace)
        real = real_folder(workspace)
        key = project_key(real)
        main = main_checkout(real) if share_worktrees else None
        if main is None or project_key(main) == key:
            places = [Place(key, Label.PROJECT, real)]
        else:
            places = [Place(project_key(main), Label.PROJECT, main), Place(key, Label.WORKTREE, real)]
        if all(place.key != typed_key for place in places):
            places.append(Place(typed_key, Label.SYMLINK))
        return cls(places[0], tuple(places[1:]))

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
        """Of those places that exist."""
        return [listing for place in self.places if (listing := catalog.find(place.key))]

    def required_listings(self, catalog: Catalog) -> list[Listing]:
        return self.listings(catalog) or [catalog.require(self.saves_to.key)]

    def find(self, catalog: Catalog, name: str) -> MemoryRef:
        """The first place that has the name, or else where it would be saved. It undoes `spell`."""
        for place in self.also_reads:
            if name.startswith(f"{place.label}:"):
                return MemoryRef(place.key, check_name(self.without_label(name)))
        refs = [MemoryRef(place.key, name) for place in self.places]
        return next(filter(catalog.has, refs), refs[0]) if self.also_reads else refs[0]

    def without_label(self, name: str) -> str:
        label, colon, rest = name.partition(":")
        return rest if colon and any(place.label == label for place in self.also_reads) else name

    def spell(self, catalog: Catalog, ref: MemoryRef) -> str:
        """The name, with its place's label where an earlier place has the same name."""
        if self.find(catalog, ref.name) == ref:
            return ref.name
        label = next(place.label for place in self.places if place.key == ref.key)
        return f"{label}:{ref.name}"


def real_folder(workspace: str) -> str:
    try:
        return os.path.realpath(workspace)
    except ValueError:  # No folder has such a name, but it still has a key.
        return workspace

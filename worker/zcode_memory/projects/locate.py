"""From a folder to its scope: its link, its repository, and what it has of its own."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass

from zcode_memory.format.keys import project_key
from zcode_memory.projects.repositories import Repository, repository_of
from zcode_memory.projects.scope import Label, Place, Scope
from zcode_memory.projects.workspaces import Record, Workspaces
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.links import Links


@dataclass(frozen=True, slots=True)
class Locating:
    links: Links
    workspaces: Workspaces
    share_worktrees: bool
    share_subfolders: bool
    catalog: Callable[[], Catalog]
    """Opened only for a folder that was attached."""

    def scope_of(self, workspace: str) -> Scope:
        """By the folder's real path, as dsh takes it."""
        typed_key, real = project_key(workspace), _real_folder(workspace)
        repository = repository_of(real)
        places = self._shared_places(real, repository) if repository else []
        if not places:
            places, repository = [_place(real, Label.FOLDER)], None
        home = places[0].workspace
        # The nearest link wins.
        link = next(filter(None, (self.links.by_key.get(place.key) for place in reversed(places))), None)
        first = Place(link.key, Label.PROJECT) if link else places[0]._replace(label=Label.PROJECT)
        unique = {first.key: first}
        for place in (*places, Place(typed_key, Label.SYMLINK)):
            unique.setdefault(place.key, place)
        others = list(unique.values())[1:]
        known = self.workspaces.known() if others else {}
        others = [place for place in others if not self._is_attached(known.get(place.key), place, unique.keys())]
        return Scope(first, tuple(others), home, link, repository)

    def main_checkout(self, repository: Repository) -> str | None:
        return repository.main_checkout(self._known_folders)

    def _shared_places(self, folder: str, repository: Repository) -> list[Place]:
        """The one that is saved to comes first."""
        top = shared = repository.top
        main = self.main_checkout(repository)
        if repository.is_worktree and self.share_worktrees:
            shared = main or repository.git_dir or top
        if _holds_everything(shared):
            shared = top
        if _holds_everything(top):
            return []
        in_shared = os.path.normpath(os.path.join(shared, os.path.relpath(folder, top)))
        places = [_place(shared, Label.REPOSITORY)] if self.share_subfolders else []
        places.append(_place(in_shared, Label.FOLDER))
        if self.share_worktrees and shared == main and repository.git_dir != os.path.join(main, ".git"):
            # Until the checkout of a separate git folder has been seen, its worktrees save under that folder's key.
            places.append(Place(project_key(str(repository.git_dir)), Label.CHECKOUTS))
        return [*places, _place(folder, Label.FOLDER if shared == top else Label.WORKTREE)]

    def _known_folders(self) -> list[str]:
        return [record.workspace for record in self.workspaces.known().values() if record.workspace]

    def _is_attached(self, record: Record | None, place: Place, keys: Collection[str]) -> bool:
        """Its notes are under one of those keys by now, and would be stale twins, unless ZCode still saves there."""
        if record is None or record.attached_to not in keys or place.label == Label.SYMLINK:
            return False
        listing = self.catalog().find(place.key) if record.attached_version else None
        return listing is None or listing.version == record.attached_version


def _place(folder: str, label: Label) -> Place:
    return Place(project_key(folder), label, folder)


def _holds_everything(top: str) -> bool:
    """A repository of dotfiles must not make one project of all that is below it."""
    return os.path.dirname(top) == top or os.path.normcase(top) == os.path.normcase(
        _real_folder(os.path.expanduser("~"))
    )


def _real_folder(workspace: str) -> str:
    try:
        return os.path.realpath(workspace)
    except ValueError:  # No folder has such a name, but it still has a key.
        return workspace

"""From a folder to its scope: its link, its repository, and what it has of its own."""

import os
from collections.abc import Collection

from zcode_memory.format.keys import project_key
from zcode_memory.projects.repositories import Repository, repository_of
from zcode_memory.projects.scope import Label, Place, Scope
from zcode_memory.runtime import Call


def scope_of(call: Call, workspace: str) -> Scope:
    """Return a folder's scope. A link whose target is missing is an error."""
    scope = locate(call, workspace)
    if scope.link:
        scope.check_link(call.catalog)
    return scope


def locate(call: Call, workspace: str) -> Scope:
    """Return a folder's scope, by its real path, as dsh takes it."""
    typed_key, real = project_key(workspace), _real_folder(workspace)
    repository = repository_of(real)
    places = _shared_places(call, real, repository) if repository else []
    if not places:
        places, repository = [_place(real, Label.FOLDER)], None
    home = places[0].workspace
    # The nearest link wins.
    link = next(filter(None, (call.links.by_key.get(place.key) for place in reversed(places))), None)
    first = Place(link.key, Label.PROJECT) if link else places[0]._replace(label=Label.PROJECT)
    unique = {first.key: first}
    for place in (*places, Place(typed_key, Label.SYMLINK)):
        unique.setdefault(place.key, place)
    others = list(unique.values())[1:]
    others = [place for place in others if not _is_attached(call, place, unique.keys())]
    return Scope(first, tuple(others), home, link, repository)


def main_checkout(call: Call, repository: Repository) -> str | None:
    return repository.main_checkout(lambda: [each.path for each in call.workspaces.known().values() if each.path])


def _shared_places(call: Call, folder: str, repository: Repository) -> list[Place]:
    """Return the places of a folder in a repository, starting with the one that is saved to."""
    top = shared = repository.top
    main = main_checkout(call, repository)
    if repository.is_worktree and call.options.share_worktrees:
        shared = main or repository.git_dir or top
    if _holds_everything(shared):
        shared = top
    if _holds_everything(top):
        return []
    in_shared = os.path.normpath(os.path.join(shared, os.path.relpath(folder, top)))
    places = [_place(shared, Label.REPOSITORY)] if call.options.share_subfolders else []
    places.append(_place(in_shared, Label.FOLDER))
    if call.options.share_worktrees and shared == main and repository.git_dir != os.path.join(main, ".git"):
        # Until the checkout of a separate git folder has been seen, its worktrees save under that folder's key.
        places.append(Place(project_key(str(repository.git_dir)), Label.CHECKOUTS))
    return [*places, _place(folder, Label.FOLDER if shared == top else Label.WORKTREE)]


def _is_attached(call: Call, place: Place, keys: Collection[str]) -> bool:
    """Tell whether the place's notes were moved to one of `keys`, and ZCode has saved nothing there since."""
    record = call.workspaces.get(place.key)
    if record.attached_to not in keys or place.label == Label.SYMLINK:
        return False
    listing = call.catalog.find(place.key) if record.attached_version else None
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

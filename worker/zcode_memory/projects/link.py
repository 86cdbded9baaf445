"""Making and ending links, and finding the project that a folder might be linked to."""

import os

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.keys import project_key
from zcode_memory.format.names import INDEX, check_key, is_markdown, is_segment
from zcode_memory.format.text import well_formed
from zcode_memory.projects.locate import locate, main_checkout
from zcode_memory.projects.remotes import Remotes
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.zcode import zcode_root
from zcode_memory.runtime import Call
from zcode_memory.store import files, layout, locks
from zcode_memory.store.links import Link
from zcode_memory.store.settings import existing_folder, typed_path

_NOT_UTF8 = "A folder whose name is not UTF-8 cannot be linked."


class ProjectLinks:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.settings, self.catalog, self.links = call.settings, call.catalog, call.links

    def link(self, typed_workspace: str, key: str | None, typed_folder: str | None) -> Link:
        scope = locate(self.call, existing_folder(typed_workspace))
        workspace = scope.link.workspace if scope.link else str(scope.home)
        if (key is None) == (typed_folder is None):
            raise CodedError(ErrorCode.REQUEST_INVALID, "Give either key or folder.", field="key")
        if key is None:
            link = self._to_folder(workspace, self._lasting_folder(scope, str(typed_folder)))
        else:
            link = self._to_key(workspace, key)
        if well_formed(workspace) != workspace:
            raise _invalid(_NOT_UTF8)
        with locks.write_lock(self.catalog.root, self.call.job):
            # By this folder, an undo tells the root from a drive that is away.
            os.makedirs(layout.projects_dir(self.catalog.root), exist_ok=True)
            self.links.put(workspace, link)
        scope.note_folders(self.call.workspaces)
        return link

    def unlink(self, workspace: str) -> Link | None:
        if link := locate(self.call, workspace).link:
            with locks.write_lock(self.catalog.root, self.call.job):
                self.links.put(link.workspace, None)
        return link

    def is_missing(self, link: Link) -> bool:
        try:
            return not self.catalog.memory_dir(link.key).is_dir()
        except CodedError:
            return True

    def note_remote(self, scope: Scope) -> None:
        """Record the git remote of a project that has memories in the root."""
        key = scope.saves_to.key
        is_there = scope.repository and not scope.link and os.path.isdir(layout.memory_dir(self.catalog.root, key))
        if is_there and scope.repository and (remote := scope.repository.remote()):
            Remotes(self.catalog.root).note(remote, key)

    def same_remote(self, scope: Scope) -> list[str]:
        """Return the other projects that have this git remote and memories, unless the folder is linked already."""
        remote = scope.repository.remote() if scope.repository and not scope.link else None
        keys = set(Remotes(self.catalog.root).keys(remote)) if remote else set()
        others = sorted(filter(is_segment, keys - {place.key for place in scope.places} - {layout.GLOBAL}))
        return [key for key in others if not self.call.workspaces.get(key).attached_to and self._has_memories(key)]

    @staticmethod
    def committed_folder(scope: Scope) -> str | None:
        """Return the folder in which a team keeps memories in the repository. It is only ever suggested."""
        folder = os.path.join(str(scope.home), ".claude", layout.MEMORY)
        return folder if os.path.isfile(os.path.join(folder, INDEX)) else None

    def _has_memories(self, key: str) -> bool:
        try:
            return bool((listing := self.catalog.find(key)) and listing.files)
        except CodedError:
            return False

    def _to_key(self, workspace: str, key: str) -> Link:
        if check_key(key) == layout.GLOBAL:
            raise _invalid("Every project reads global memory already, and none may save there unasked.")
        if key == project_key(workspace):
            raise _invalid(f"{key} is this folder's own project. To use it, unlink.")
        self.catalog.require(key)
        if onward := self.links.by_key.get(key):
            raise _invalid(f"The folder of {key} uses another memory itself. Link to that one: {onward.key}")
        return Link(workspace, key, self.links.folders().get(key))

    def _lasting_folder(self, scope: Scope, typed: str) -> str:
        """The link holds for all checkouts, and a worktree would take their notes with it when it is removed."""
        folder, repository = os.path.realpath(typed_path(typed, ErrorCode.WORKSPACE_RELATIVE)), scope.repository
        if not os.path.isdir(folder):
            raise _invalid(f"There is no folder {folder}.")
        main = main_checkout(self.call, repository) if repository and repository.is_worktree else None
        if not (main and repository and files.is_inside(folder, repository.top)):
            return folder
        if files.is_inside(str(scope.home), repository.top):
            return folder  # Worktrees share nothing.
        lasting = os.path.realpath(os.path.join(main, os.path.relpath(folder, repository.top)))
        if not (os.path.isdir(lasting) and files.is_inside(lasting, main)):
            raise _invalid(f"{folder} would go with this worktree, and the main checkout {main} has no such folder.")
        return lasting

    def _project_of(self, folder: str) -> str | None:
        """Return the key of the memory that is meant by a project's own folder, or by a folder of its code."""
        if os.path.isfile(os.path.join(folder, INDEX)):
            return None
        scope = locate(self.call, folder)
        is_top = scope.repository and scope.repository.top == folder
        keys = [project_key(folder), *([scope.saves_to.key] if is_top or _other_file(folder) else [])]
        return next(filter(self._has_memories, keys), None)

    def _to_folder(self, workspace: str, folder: str) -> Link:
        key = None if files.is_inside(workspace, folder) else self._project_of(folder)
        if key and key != project_key(workspace):
            return self._to_key(workspace, key)
        inner = os.path.join(folder, layout.MEMORY)
        if os.path.isdir(inner) and not files.is_link(inner) and not any(map(is_markdown, os.listdir(folder))):
            folder = inner
        in_root = layout.locate(self.catalog.root, os.path.join(folder, INDEX))
        if in_root and in_root.name == INDEX:
            return self._to_key(workspace, in_root.key)
        if files.is_inside(folder, projects := layout.projects_dir(self.catalog.root)):
            raise _invalid(f"{folder} is in the root, and is not one project's memory. Link to a key.")
        # The agent may write any .md file in it.
        if os.path.lexists(os.path.join(folder, ".git")) and not os.path.isfile(os.path.join(folder, INDEX)):
            raise _invalid(f"{folder} is a repository with no {INDEX}. Choose a folder of memories only.")
        for other in (workspace, self.catalog.root, projects, str(self.settings.home), os.path.expanduser("~")):
            if files.is_inside(other, folder):
                raise _invalid(f"{folder} holds more than memories: {other}. Choose a folder of memories only.")
        if layout.has_a_project(zcode_root(folder)):
            raise _invalid(f"{folder} holds the memories of many projects. Choose the memory folder of one.")
        if not os.path.isfile(os.path.join(folder, INDEX)) and (name := _other_file(folder)):
            raise _invalid(f"{folder} has {name} and no {INDEX}. If it is meant for memories, create an empty {INDEX}.")
        for other in self.links.folders().values():
            if other != folder and (files.is_inside(other, folder) or files.is_inside(folder, other)):
                raise _invalid(f"{folder} overlaps {other}, which is linked already.")
        if well_formed(folder) != folder:
            raise _invalid(_NOT_UTF8)
        return Link(workspace, self.links.key_for(folder), folder)


def _other_file(folder: str) -> str | None:
    with os.scandir(folder) as children:
        names = sorted(child.name for child in children if child.is_file())
    return next((name for name in names if not (is_markdown(name) or name.startswith("."))), None)


def _invalid(message: str) -> CodedError:
    return CodedError(ErrorCode.PROJECT_LINK_INVALID, message)

"""The links that the user made. They are in the home, where no repository and no other machine can write."""

import os
from functools import cached_property
from typing import NamedTuple

from zcode_memory.format.keys import project_key
from zcode_memory.store.layout import LINKED
from zcode_memory.store.state import Kind, State


class Link(NamedTuple):
    workspace: str
    key: str
    folder: str | None = None
    """This is the real path of memories that are outside the root."""


class Links:
    """A state that cannot be read is an error here, since saves would go to another project."""

    def __init__(self, state: State) -> None:
        self._state = state

    @cached_property
    def by_key(self) -> dict[str, Link]:
        """Return the links as the call first found them, by the key of the workspace that is linked."""
        return {key: Link(*row) for key, row in self._state.all(Kind.LINK).items()}

    def folders(self) -> dict[str, str]:
        """Return the linked folders of memories, by their keys."""
        return {link.key: link.folder for link in self.by_key.values() if link.folder}

    def put(self, workspace: str, link: Link | None) -> None:
        """Store the workspace's link, or end it with None."""
        self._state.put(Kind.LINK, project_key(workspace), link)
        self.__dict__.pop("by_key", None)

    def key_for(self, folder: str) -> str:
        """Return the id of a folder of memories. It keeps its id, and so its history, when it is moved."""
        info, known = os.stat(folder), self._state.all(Kind.LINKED_FOLDER)
        inode = [info.st_dev, info.st_ino]
        at_path = (key for key, (path, _) in known.items() if path == folder)
        moved = (key for key, (path, was) in known.items() if was == inode and not os.path.isdir(path))
        key = next(at_path, None) or next(moved, None) or LINKED + project_key(folder)
        if known.get(key, [folder])[0] != folder and known[key][1] != inode:
            key = f"{key[:-16]}{os.urandom(8).hex()}"  # A folder that moved away from this path has that key.
        self._state.put(Kind.LINKED_FOLDER, key, [folder, inode])
        for link in self.by_key.values():
            if link.key == key and link.folder != folder:
                self.put(link.workspace, link._replace(folder=folder))
        return key

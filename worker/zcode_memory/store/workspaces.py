"""Which folder each key came from. A key cannot be turned back into its path."""

import os
from typing import NamedTuple

from zcode_memory.format.text import well_formed
from zcode_memory.store.state import Kind, State


class Workspace(NamedTuple):
    path: str | None = None
    attached_to: str | None = None
    attached_version: str | None = None
    """The version of all the project's files when they were attached, if it is known."""


class Workspaces:
    def __init__(self, state: State) -> None:
        self._state = state

    def known(self) -> dict[str, Workspace]:
        return {key: Workspace(*row) for key, row in self._state.all(Kind.WORKSPACE).items()}

    def get(self, key: str) -> Workspace:
        return Workspace(*self._state.all(Kind.WORKSPACE).get(key, ()))

    def seen(self, key: str, path: str) -> None:
        # A path that is not UTF-8 cannot be sent as JSON, and a stand-in would look like a lost folder.
        if well_formed(path) == path and self.get(key) != (record := Workspace(os.path.normpath(path))):
            self._state.note(Kind.WORKSPACE, key, record)

    def set_attached(self, key: str, to_key: str | None, version: str | None = None) -> None:
        self._state.note(Kind.WORKSPACE, key, Workspace(self.get(key).path, to_key, version))

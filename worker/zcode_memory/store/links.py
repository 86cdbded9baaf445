"""The links that the user made. They are in the home, where no repository and no other machine can write."""

import os
from functools import cached_property

import msgspec

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.keys import project_key
from zcode_memory.store.layout import LINKED
from zcode_memory.store.settings import Settings, read_json, write_json


class Link(msgspec.Struct, frozen=True, omit_defaults=True):
    workspace: str
    key: str
    folder: str | None = None
    """A real path, for memories outside the root."""

    @classmethod
    def to_folder(cls, workspace: str, folder: str) -> "Link":
        return cls(workspace, LINKED + project_key(folder), folder)


class _Stored(msgspec.Struct):
    format: int = 1
    links: list[Link] = []


class Links:
    """As they are when first asked for. A damaged file is an error, since saves would go to another project."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = os.path.join(settings.state_dir, "links.json")

    @cached_property
    def by_key(self) -> dict[str, Link]:
        """By the key of the linked folder itself."""
        try:
            stored = msgspec.convert(read_json(self._file), _Stored)
            if stored.format > _Stored().format:
                raise ValueError("a newer release wrote it")
            return {project_key(link.workspace): link for link in stored.links}
        except (ValueError, OSError, msgspec.ValidationError, CodedError) as error:
            message = f"Cannot read {self._file}: {describe(error)}. Mend the file, or delete it and link again."
            raise CodedError(ErrorCode.SETTINGS_INVALID, message) from None

    def folders(self) -> dict[str, str]:
        """The folders of memories, by their keys."""
        return {link.key: link.folder for link in self.by_key.values() if link.folder}

    def put(self, workspace: str, link: Link | None) -> None:
        """With the root's write lock held. None ends the link."""
        self.__dict__.pop("by_key", None)
        self.by_key.pop(project_key(workspace), None)
        if link:
            self.by_key[project_key(workspace)] = link
        stored = _Stored(links=list(self.by_key.values()))
        write_json(self._settings.make_state_dir() / "links.json", msgspec.to_builtins(stored))

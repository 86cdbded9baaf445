"""Which folder each key came from. A key cannot be turned back into its path."""

import contextlib
import os
from typing import NamedTuple

from zcode_memory.format.text import well_formed
from zcode_memory.store.settings import Settings, read_json, write_json

_FIELDS = ("workspace", "attachedTo", "attachedVersion")


class Record(NamedTuple):
    workspace: str | None = None
    attached_to: str | None = None
    attached_version: str | None = None
    """Of all its files, when they were attached. Earlier releases did not note it."""


class Workspaces:
    """Only labels depend on this record, so failing to read or write it fails no call."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.state_dir / "workspaces.json"

    def known(self) -> dict[str, Record]:
        return {key: Record(*map(row.get, _FIELDS)) for key, row in self._stored().items()}

    def seen(self, key: str, workspace: str) -> None:
        # A path that is not UTF-8 cannot be stored as JSON, and a stand-in would look like a lost folder.
        if well_formed(workspace) == workspace:
            self._update(key, workspace=os.path.normpath(workspace), attachedTo=None, attachedVersion=None)

    def attach(self, key: str, to_key: str, version: str) -> None:
        self._update(key, attachedTo=to_key, attachedVersion=version)

    def detach(self, key: str) -> None:
        self._update(key, attachedTo=None, attachedVersion=None)

    def _stored(self) -> dict[str, dict[str, str]]:
        try:
            rows = read_json(self._file)
        except (ValueError, OSError):
            return {}
        return {key: _texts_of(row) for key, row in rows.items() if isinstance(row, dict)}

    def _update(self, key: str, **changes: str | None) -> None:
        stored = self._stored()
        row = {field: value for field, value in {**stored.get(key, {}), **changes}.items() if value}
        if row != stored.get(key):
            with contextlib.suppress(OSError):
                self._settings.make_state_dir()
                write_json(self._file, {**stored, key: row})


def _texts_of(row: dict[str, object]) -> dict[str, str]:
    """The file may have been edited by hand."""
    return {field: value for field, value in row.items() if isinstance(value, str) and "\0" not in value}

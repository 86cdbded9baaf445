"""Which folder each key came from. A key cannot be turned back into its path."""

import contextlib
import os

from zcode_memory.format.text import well_formed
from zcode_memory.store.settings import Settings, read_json, write_json


class Workspaces:
    """Only labels depend on this record, so failing to read or write it fails no call."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.state_dir / "workspaces.json"

    def known(self) -> dict[str, dict[str, str]]:
        """By key: `workspace` and, after `attachProject`, `attachedTo`."""
        try:
            return {key: record for key, record in read_json(self._file).items() if isinstance(record, dict)}
        except (ValueError, OSError):
            return {}

    def seen(self, key: str, workspace: str) -> None:
        # A path that is not UTF-8 cannot be stored as JSON, and a stand-in would look like a lost folder.
        if well_formed(workspace) == workspace:
            self._update(key, workspace=os.path.normpath(workspace), attachedTo="")

    def attach(self, key: str, to_key: str) -> None:
        """An empty `to_key` detaches."""
        self._update(key, attachedTo=to_key)

    def _update(self, key: str, **changes: str) -> None:
        known = self.known()
        record = {field: value for field, value in (known.get(key, {}) | changes).items() if value}
        if record != known.get(key):
            with contextlib.suppress(OSError):
                self._settings.make_state_dir()
                write_json(self._file, known | {key: record})

"""Bringing the state of releases up to 1.2 into the ledgers and the state database. Nothing else knows its formats."""

import contextlib
import os
from pathlib import Path

from zcode_memory.errors import CodedError
from zcode_memory.runtime import Runtime

LINKS = "links.json"
TRASH = "migrated"
# In the order of their removal. The last three say which root the others belong to, in case a kill leaves some.
OLD_NAMES = (
    *(LINKS, "workspaces.json", "config", "hooks", "model-declined", "import-backup", "activity", "summaries"),
    *("history", "root-ids.json", "pinned-roots"),
)


def ensure(runtime: Runtime, may_fail: bool = False) -> None:
    """Migrate what an earlier release has left. One may still be running, so every call looks again.

    A call that only reads `may_fail` to do so, unless it would then miss the links and read another project.
    """
    runtime.kept(_note_home)
    state_dir = runtime.settings.state_dir
    try:
        if {*OLD_NAMES, TRASH}.isdisjoint(os.listdir(state_dir)):
            return
    except OSError:
        return
    from zcode_memory.migration.home import migrate  # Deferred: a home needs it once.

    try:
        migrate(runtime.settings, runtime.options.root)
    except (CodedError, OSError):
        if not may_fail or os.path.lexists(state_dir / LINKS):
            raise


def _note_home(runtime: Runtime) -> None:
    """A saved root inside the home moves with a copy of the home only if the settings say where the home was."""
    settings = runtime.settings
    with contextlib.suppress(CodedError, OSError):
        if Path(settings.saved_root()).is_relative_to(settings.home) and "home" not in settings.saved():
            settings.save("home", str(settings.home))

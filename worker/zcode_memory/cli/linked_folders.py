"""A project's folder that is named through a link."""

import os

from zcode_memory.cli.output import say
from zcode_memory.errors import CodedError
from zcode_memory.format.keys import project_key
from zcode_memory.runtime import Runtime
from zcode_memory.store.workspaces import Workspaces


def folder_to_use(runtime: Runtime, typed: str) -> str:
    """Return the real path, or the link itself while it has memories under its own key."""
    real, key = os.path.realpath(typed), project_key(typed)
    if key == project_key(real) or not _has_unattached_memories(runtime, key):
        return real
    say(
        f"{typed} is a link, and has memories of its own, which conversations do not see. "
        f'To bring them over: zcode-memory attach {key} "{real}"',
        err=True,
    )
    return typed


def _has_unattached_memories(runtime: Runtime, key: str) -> bool:
    try:
        listing = runtime.catalog(runtime.settings.root().path).find(key)
        attached_to = Workspaces(runtime.settings.state).get(key).attached_to
    except CodedError:
        return False  # A bad root is reported by the call itself.
    return bool(listing and listing.files and not attached_to)

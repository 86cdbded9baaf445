"""A project's folder that is named through a link."""

import os

from zcode_memory.app.wiring import Application
from zcode_memory.cli.output import say
from zcode_memory.errors import CodedError
from zcode_memory.format.keys import project_key


def folder_to_use(app: Application, typed: str) -> str:
    """The real path; or the link, for as long as memories under its own key need that to be seen."""
    real, key = os.path.realpath(typed), project_key(typed)
    if key == project_key(real) or not _has_unattached_memories(app, key):
        return real
    say(
        f"{typed} is a link, and has memories of its own, which conversations do not see. "
        f'To bring them over: zcode-memory attach {key} "{real}"',
        err=True,
    )
    return typed


def _has_unattached_memories(app: Application, key: str) -> bool:
    try:
        listing = app.catalog(app.settings.root().path).find(key)
    except CodedError:
        return False  # A bad root is reported by the call itself.
    record = app.workspaces.known().get(key)
    return bool(listing and listing.files) and not (record and record.attached_to)

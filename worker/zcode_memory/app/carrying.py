"""Bringing all that is known about a root's memories along to another root."""

import os

from zcode_memory.changes.summaries import Summaries
from zcode_memory.format.versions import version_if_any
from zcode_memory.job import Job
from zcode_memory.projects.remotes import Remotes
from zcode_memory.store import files, layout
from zcode_memory.store.activity import WRITES, Activity
from zcode_memory.store.history import History
from zcode_memory.store.settings import Settings

_WRITES_COMPARED = 50


def carry_records(settings: Settings, source: str, target: str, job: Job) -> None:
    History(settings, target, job).inherit(History(settings, source, job))
    Activity(settings, target).inherit(Activity(settings, source))
    Summaries(settings, target).inherit(Summaries(settings, source))
    Remotes(target).inherit(Remotes(source))


def follow_moved_root(settings: Settings, old: str, new: str, job: Job) -> None:
    """From then on a purge reaches both, so the same project names are not proof enough."""
    history = History(settings, new, job)
    if not history.file.exists and _holds_the_latest_writes(new, Activity(settings, old)):
        carry_records(settings, old, new, job)
        history.inherit_known(History(settings, old, job))


def _holds_the_latest_writes(root: str, activity: Activity) -> bool:
    """Most of them, since other programs write too."""
    latest = {event.ref: event.version for event in reversed(activity.events(_WRITES_COMPARED, kind=WRITES))}
    matches = [
        version_if_any(files.read_bytes(os.path.join(layout.memory_dir(root, key), name))) == version
        for (key, name), version in latest.items()
        if version and not key.startswith(layout.LINKED)
    ]
    return 2 * sum(matches) > len(matches)

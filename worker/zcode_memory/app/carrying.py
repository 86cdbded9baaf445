"""Bringing all that is known about a root's memories along to another root."""

import os

from zcode_memory.job import Job
from zcode_memory.store import layout
from zcode_memory.store.activity import Activity
from zcode_memory.store.history import History
from zcode_memory.store.remotes import Remotes
from zcode_memory.store.settings import Settings
from zcode_memory.store.summaries import Summaries


def carry_records(settings: Settings, source: str, target: str, job: Job) -> None:
    History(settings, target, job).inherit(History(settings, source, job))
    Activity(settings, target).inherit(Activity(settings, source))
    Summaries(settings, target).inherit(Summaries(settings, source))
    Remotes(target).inherit(Remotes(source))


def follow_moved_root(settings: Settings, old: str, new: str, job: Job) -> None:
    """The old root is gone and the new one has its projects, so it was moved, or restored somewhere else."""
    if not os.path.lexists(old):
        keys = History(settings, old, job).keys()
        if any(os.path.isdir(layout.memory_dir(new, key)) for key in keys):
            carry_records(settings, old, new, job)

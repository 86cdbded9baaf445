"""Taking an import back, as far as nobody has edited its files since."""

import contextlib
import os
from dataclasses import dataclass, field
from itertools import groupby

from zcode_memory.errors import CodedError, describe
from zcode_memory.format.text import version_of, well_formed
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.history import Earlier, History
from zcode_memory.store.writer import STAGING, Writer
from zcode_memory.transfer.journal import Journal, Step

_BATCH = 32


@dataclass(slots=True)
class Undone:
    restored: list[Step] = field(default_factory=list)
    removed: list[Step] = field(default_factory=list)
    left_alone: list[Step] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def undo(journal: Journal, writer: Writer, history: History, job: Job) -> Undone:
    steps, undone, done = journal.steps()[::-1], Undone(), 0
    for key, group in groupby(steps, key=lambda step: step.key):
        project = list(group)
        for start in range(0, len(project), _BATCH):
            job.pause()
            batch = project[start : start + _BATCH]
            with writer.locked():
                untouched = [(step, data) for step in batch if (data := _as_imported(step, writer, undone)) is not None]
                # The source may be gone by now, which makes these the only copies.
                history.record(key, "undo", [Earlier(well_formed(step.name), data, []) for step, data in untouched])
                for step, data in untouched:
                    _take_back(step, data, journal, writer, undone)
                for step in batch:
                    _remove_new_folders(step, writer)
            job.report(done := done + len(batch), len(steps))
    if not undone.errors:
        history.forget_import(journal.id)
        journal.mark_undone()
    return undone


def _as_imported(step: Step, writer: Writer, undone: Undone) -> bytes | None:
    """The file's bytes if they are still what the import wrote."""
    try:
        data = writer.current(step.key, step.name)
    except (CodedError, OSError):
        undone.left_alone.append(step)
        return None
    version = None if data is None else version_of(data)
    if version not in (step.after, step.before):
        undone.left_alone.append(step)
    return data if version == step.after else None


def _take_back(step: Step, data: bytes, journal: Journal, writer: Writer, undone: Undone) -> None:
    try:
        if step.before is None:
            writer.remove(step.key, step.name, data)
            undone.removed.append(step)
            return
        backup = files.read(journal.backup_path(step.key, step.name))
        if backup is None or version_of(backup.data) != step.before:
            raise CodedError("io/failed", "its backup is missing or was changed")
        writer.write(step.key, step.name, backup.data, data, backup.stat)
        undone.restored.append(step)
    except (CodedError, OSError) as error:
        undone.errors.append(f"{step.key}/{step.name}: {describe(error)}")


def _remove_new_folders(step: Step, writer: Writer) -> None:
    # rmdir refuses a folder that has gained other files, which is what we want.
    with contextlib.suppress(OSError, CodedError):
        writer.path(step.key, step.name).with_name(STAGING).unlink(missing_ok=True)
    for folder in reversed(step.new_folders):
        with contextlib.suppress(OSError):
            os.rmdir(os.path.join(writer.catalog.root, folder))

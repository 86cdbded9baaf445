"""Carrying out an import's steps. Each file is checked against the plan, journalled, and then written."""

import contextlib
import errno
import os
import posixpath
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from zcode_memory.changes.write import Change, Writing
from zcode_memory.enums import Action, Actor, ChangeKind, Choice, ErrorCode, PlanAction
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.index.merge import line_ids
from zcode_memory.format.names import INDEX, is_markdown, is_name
from zcode_memory.format.references import Reference, find_references
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.importer.index import imported_index
from zcode_memory.importer.plan import Item, ProjectPlan
from zcode_memory.importer.steps import Copy, KeepOurs, ProjectSteps, Remove, Skip, Step
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.journal import Journal, JournalError
from zcode_memory.store.layout import MemoryRef

# After one of these, every further file would fail in the same way.
_HOPELESS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
# No other call runs during a batch, so its size follows the speed of the disk.
_BATCH_SECONDS = 0.03
_BATCH_BYTES = 2 << 20
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 128
# Noting what was brought costs several flushes, so small new projects share one note.
_NOTE_SECONDS = 0.25


@dataclass(slots=True)
class Outcome:
    journal: Journal | None = None
    copied_projects: list[str] = field(default_factory=list)
    copied_files: int = 0
    """Into projects that existed."""
    skipped_files: int = 0
    merged: list[tuple[str, int]] = field(default_factory=list)
    conflicts: list[tuple[str, Item]] = field(default_factory=list)
    resolved: list[tuple[str, Copy]] = field(default_factory=list)
    replaced: list[MemoryRef] = field(default_factory=list)
    removed: list[MemoryRef] = field(default_factory=list)
    warnings: list[tuple[MemoryRef, Reference]] = field(default_factory=list)
    """In the files as they were written."""
    errors: list[str] = field(default_factory=list)
    stopped: bool = False


class _StopError(Exception):
    pass


class Importer:
    def __init__(self, writing: Writing, journal: Journal, job: Job) -> None:
        self._outcome = Outcome(journal)
        self._writing = writing
        self._journal = journal
        self._job = job
        self._brought: list[tuple[MemoryRef, str]] = []
        self._kept_out: list[tuple[MemoryRef, str]] = []
        self._done = self._total = 0
        self._batch_size = _SMALLEST_BATCH
        self._next_note = 0.0

    def run(self, projects: list[ProjectSteps]) -> Outcome:
        """The caller marks the journal as finished."""
        self._total = sum(len(steps.project.items) for steps in projects)
        try:
            for steps in projects:
                self._project(steps)
        except _StopError:
            self._outcome.stopped = True
            self._outcome.errors.append("The import stopped there. Remove the cause and run it again to finish.")
        except CodedError as error:
            error.details["importId"] = self._journal.id
            raise
        finally:
            self._note_decisions()
        return self._outcome

    def _project(self, steps: ProjectSteps) -> None:
        project, errors_before = steps.project, len(self._outcome.errors)
        done: list[Step] = []
        for batch in self._batches(steps.files):
            self._job.pause()
            new = [step for step in batch if isinstance(step, Copy) and step.over is None]
            if len(new) < 2 or not self._new_files(project, new, done):
                for step in self._job.paced(batch, every=1):
                    with self._reporting(MemoryRef(project.key, step.item.name)):
                        self._file(project, step)
                        done.append(step)
            self._advance(len(batch))
        self._job.pause()
        with self._reporting(MemoryRef(project.key, INDEX)):
            self._index(project, steps.their_index, done)
        if steps.their_index:
            self._advance()
        self._writing.sync()
        if not project.exists and len(self._outcome.errors) == errors_before and not project.count(PlanAction.CONFLICT):
            self._outcome.copied_projects.append(project.key)
        if project.exists or time.monotonic() >= self._next_note:
            self._job.pause()
            self._note_decisions()
            self._next_note = time.monotonic() + _NOTE_SECONDS

    def _batches(self, steps: list[Step]) -> Iterator[list[Step]]:
        """In order: runs of new files of one folder, and each other step alone."""
        for folder, run in groupby(steps, _folder_if_new):
            batch: list[Step] = []
            size = 0
            for step in run:
                size += step.item.size
                if batch and (folder is None or len(batch) >= self._batch_size or size > _BATCH_BYTES):
                    yield batch
                    batch, size = [], step.item.size
                batch.append(step)
            yield batch

    def _new_files(self, project: ProjectPlan, steps: list[Copy], done: list[Step]) -> bool:
        """False, with nothing done, if one differs from the plan. Taken singly, each then gets its own report."""
        started, targets = time.monotonic(), {MemoryRef(project.key, step.saved_as): step for step in steps}
        try:
            copies = {target: _theirs(project, step.item) for target, step in targets.items()}
        except (CodedError, OSError):
            return False
        try:
            with self._writing.locked(sync=False):
                if not self._writing.are_free(list(targets)):
                    return False
                failures = self._writing.create(copies, self._journal)
        except (CodedError, OSError) as error:
            failures = dict.fromkeys(targets, error)
        for target, step in targets.items():
            if target not in failures:
                self._copied(project, step, copies[target].data)
                done.append(step)
        for target, failure in failures.items():
            with self._reporting(MemoryRef(project.key, targets[target].item.name)):
                raise failure
        fitting = int(len(steps) * _BATCH_SECONDS / max(time.monotonic() - started, 0.001))
        self._batch_size = max(_SMALLEST_BATCH, min(fitting, 2 * self._batch_size, _LARGEST_BATCH))
        return True

    def _file(self, project: ProjectPlan, step: Step) -> None:
        ref, version = MemoryRef(project.key, step.item.name), str(step.item.theirs)
        match step:
            case Skip():
                self._outcome.skipped_files += 1
            case KeepOurs(item, refused):
                self._outcome.conflicts.append((project.key, item))
                if refused:
                    message = "ours is not a plain file of that name; keep both instead"
                    raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
                self._kept_out.append((ref, version))
            case Remove(item):
                with self._writing.locked():
                    self._write(ref, self._ours(ref, item.ours), None, None)
                self._outcome.removed.append(ref)
            case Copy(item, saved_as, over):
                target, theirs = MemoryRef(project.key, saved_as), _theirs(project, item)
                with self._writing.locked(sync=over is not None):
                    self._write(target, self._ours(target, over), theirs.data, theirs.stat)
                self._copied(project, step, theirs.data)

    def _copied(self, project: ProjectPlan, step: Copy, data: bytes) -> None:
        item = step.item
        ref, target = MemoryRef(project.key, item.name), MemoryRef(project.key, step.saved_as)
        self._brought += [(each, str(item.theirs)) for each in {ref, target}]
        self._warn(target, find_references(data) if item.references is None else item.references)
        if item.action == PlanAction.REPLACE and step.choice == Choice.THEIRS:
            self._outcome.replaced.append(ref)
        elif step.choice:
            self._outcome.resolved.append((project.key, step))
        elif project.exists:
            self._outcome.copied_files += 1

    def _index(self, project: ProjectPlan, item: Item | None, done: list[Step]) -> None:
        ref, changed = MemoryRef(project.key, INDEX), any(isinstance(step, Copy | Remove) for step in done)
        if item and item.action == PlanAction.SKIP_IDENTICAL:
            self._outcome.skipped_files += 1
        is_idle = item is None or item.theirs == item.ours
        if is_idle and not (changed or any(step.item.twin for step in done) or self._writing.summaries.of(project.key)):
            return
        theirs = _theirs(project, item) if item else None
        with self._writing.locked(sync=item is None or item.ours is not None):
            try:
                old = self._writing.read(ref) if is_idle else self._ours(ref, item and item.ours)
            except CodedError:
                if is_idle:  # Ours is a link or a folder, which the plan has reported.
                    return
                raise
            ours, pairings = old.data if old else None, self._writing.summaries.of(project.key)
            data, added = imported_index(self._writing, project, ours, theirs.data if theirs else None, done, pairings)
            if data != (ours if item else ours or b""):
                self._write(ref, old, data, theirs.stat if theirs and data == theirs.data else None)
                self._warn(ref, _new_references(ours or b"", data))
            pairings.save()
        if theirs and self._journal.id:
            self._brought += [(ref, line) for line in line_ids(theirs.data) - project.offered_lines]
        if old and added:
            self._outcome.merged.append((project.key, added))
        elif item and project.exists and not old:
            self._outcome.copied_files += 1

    def _ours(self, ref: MemoryRef, expected: str | None) -> files.Contents | None:
        file = self._writing.read(ref)
        if version_if_any(file.data if file else None) != expected:
            message = "our file changed since the scan and was left as it is; scan again"
            raise CodedError(ErrorCode.FILE_CHANGED, message)
        return file

    def _write(
        self, ref: MemoryRef, old: files.Contents | None, data: bytes | None, like: os.stat_result | None
    ) -> None:
        is_memory = ref.name != INDEX and is_name(ref.name)
        change = Change(ref, old, data, Action.IMPORT, Actor.IMPORT, like, in_history=is_memory)
        self._writing.commit(change, self._journal)

    def _warn(self, ref: MemoryRef, references: Iterable[Reference]) -> None:
        if self._journal.kind == ChangeKind.IMPORT and is_markdown(ref.name):
            self._outcome.warnings += [(ref, found) for found in references]

    def _note_decisions(self) -> None:
        brought, kept_out = ([row for row in rows if _is_text(row[0].name)] for rows in (self._brought, self._kept_out))
        self._brought, self._kept_out = [], []
        if brought or kept_out:
            try:
                self._writing.history.note_import(self._journal.id or "", brought, kept_out)
            except (CodedError, OSError) as error:
                self._outcome.errors.append(describe(error))

    def _advance(self, count: int = 1) -> None:
        self._done += count
        self._job.report(self._done, self._total)

    @contextlib.contextmanager
    def _reporting(self, ref: MemoryRef) -> Iterator[None]:
        """One file's failure is reported, and the others go on."""
        try:
            yield
        except CodedError as error:
            if error.code == ErrorCode.REQUEST_CANCELLED:
                raise
            self._outcome.errors.append(f"{ref}: {error.message}")
            if error.code == ErrorCode.STORE_BUSY or isinstance(error, JournalError):
                raise _StopError from None
        except OSError as error:
            self._outcome.errors.append(f"{ref}: {describe(error)}")
            if error.errno in _HOPELESS:
                raise _StopError from None


def _folder_if_new(step: Step) -> str | None:
    return posixpath.dirname(step.saved_as) if isinstance(step, Copy) and step.over is None else None


def _new_references(old: bytes, new: bytes) -> Iterator[Reference]:
    there = {found.snippet for found in find_references(old)}
    yield from (found for found in find_references(new) if found.snippet not in there)


def _is_text(name: str) -> bool:
    return well_formed(name) == name


def _theirs(project: ProjectPlan, item: Item) -> files.Contents:
    file = project.source.read(item.name)
    if file is None or version_of(file.data) != item.theirs:
        raise CodedError(ErrorCode.FILE_CHANGED, "the source file changed since the scan; scan again")
    return file

"""Carrying out an import's steps. Each file is checked against the plan, journalled, and then written."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from zcode_memory.app.writing import Change, Writing
from zcode_memory.enums import Action, ErrorCode, PlanAction
from zcode_memory.errors import CodedError, describe
from zcode_memory.format import frontmatter, index_merge
from zcode_memory.format.index_edit import Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.names import INDEX, is_name
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.journal import Journal
from zcode_memory.store.layout import MemoryRef
from zcode_memory.transfer.plan import Item, ProjectPlan
from zcode_memory.transfer.steps import Copy, IndexStep, KeepOurs, ProjectSteps, Skip, Step

# After one of these, every further file would fail in the same way.
_HOPELESS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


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
    errors: list[str] = field(default_factory=list)


class _StopError(Exception):
    pass


class Importer:
    def __init__(self, writing: Writing, start_journal: Callable[[], Journal], job: Job) -> None:
        self._outcome = Outcome()
        self._writing = writing
        self._start_journal = start_journal
        self._job = job
        self._arrived: list[tuple[MemoryRef, str]] = []
        self._done = self._total = 0

    def run(self, projects: list[ProjectSteps]) -> Outcome:
        self._total = sum(len(steps.project.items) for steps in projects)
        try:
            for steps in projects:
                self._project(steps)
        except _StopError:
            self._outcome.errors.append("The import stopped there. Remove the cause and run it again to finish.")
        except CodedError as error:
            error.details["importId"] = self._outcome.journal.id if self._outcome.journal else None
            raise
        finally:
            self._note_arrivals()
        return self._outcome

    def _project(self, steps: ProjectSteps) -> None:
        project, errors_before = steps.project, len(self._outcome.errors)
        for step in self._job.paced(steps.files, every=1):
            with self._reporting(MemoryRef(project.key, step.item.name)):
                self._file(project, step)
            self._advance()
        self._job.pause()
        with self._reporting(MemoryRef(project.key, INDEX)):
            self._index(project, steps.index_step)
        if steps.index_step.theirs:
            self._advance()
        self._writing.sync()
        if not project.exists and len(self._outcome.errors) == errors_before and not project.count(PlanAction.CONFLICT):
            self._outcome.copied_projects.append(project.key)
        self._note_arrivals()

    def _file(self, project: ProjectPlan, step: Step) -> None:
        match step:
            case Skip():
                self._outcome.skipped_files += 1
            case KeepOurs(item, refused):
                self._outcome.conflicts.append((project.key, item))
                if refused:
                    message = "ours is not a plain file of that name; keep both instead"
                    raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
            case Copy(item, saved_as, over, choice):
                ref, theirs = MemoryRef(project.key, saved_as), _theirs(project, item)
                with self._writing.locked(sync=False):
                    self._write(ref, theirs.data, self._ours(ref, over), theirs.stat)
                self._arrived.append((ref, item.theirs))
                if choice:
                    self._outcome.resolved.append((project.key, step))
                elif project.exists:
                    self._outcome.copied_files += 1

    def _index(self, project: ProjectPlan, step: IndexStep) -> None:
        ref, item = MemoryRef(project.key, INDEX), step.theirs
        theirs = _theirs(project, item) if item else None
        if not (theirs or step.link):
            return
        with self._writing.locked():
            old = self._ours(ref, item.ours) if item else self._writing.read(ref)
            ours = old.data if old else None
            data, added = index_merge.merge(ours, theirs.data, step.without) if theirs else (ours or b"", 0)
            index = Index(data)
            linked = {entry.name for entry in index.entries()} if step.link else set()
            for name in step.link:
                if name not in linked and (text := self._writing.current(MemoryRef(project.key, name))) is not None:
                    index.append(entry_line(name, frontmatter.parse(decode(text).text).description or ""))
                    added += 1
            data = index.to_bytes()
            if data != (ours if item else ours or b""):
                self._write(ref, data, old, theirs.stat if theirs and data == theirs.data else None)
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

    def _write(self, ref: MemoryRef, data: bytes, old: files.Contents | None, like: os.stat_result | None) -> None:
        new_folders = self._writing.missing_folders(ref)
        try:
            # Started on first use: an import with nothing to do leaves no trace.
            self._outcome.journal = self._outcome.journal or self._start_journal()
            self._outcome.journal.record(ref, old, data, new_folders)
        except OSError as error:
            self._outcome.errors.append(f"{ref}: its backup or undo record failed: {describe(error)}")
            raise _StopError from None
        is_memory = ref.name != INDEX and is_name(ref.name)
        self._writing.commit(Change(ref, old.data if old else None, data, Action.IMPORT, like, not is_memory))

    def _note_arrivals(self) -> None:
        arrived, self._arrived = [(ref, version) for ref, version in self._arrived if is_name(ref.name)], []
        if self._outcome.journal and arrived:
            try:
                self._writing.history.note_imported(self._outcome.journal.id, arrived)
            except (CodedError, OSError) as error:
                self._outcome.errors.append(describe(error))

    def _advance(self) -> None:
        self._done += 1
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
            if error.code == ErrorCode.STORE_BUSY:
                raise _StopError from None
        except OSError as error:
            self._outcome.errors.append(f"{ref}: {describe(error)}")
            if error.errno in _HOPELESS:
                raise _StopError from None


def _theirs(project: ProjectPlan, item: Item) -> files.Contents:
    file = files.read(os.path.join(project.source_dir, item.name))
    if file is None or version_of(file.data) != item.theirs:
        raise CodedError(ErrorCode.FILE_CHANGED, "the source file changed since the scan; scan again")
    return file

"""Carrying out an import's steps, in batches. Each file is checked against the plan before it is staged."""

import contextlib
import errno
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from zcode_memory.changes.entries import Described, may_have_entry, present_entry
from zcode_memory.changes.schema import Seen
from zcode_memory.changes.write import Change, LedgerError
from zcode_memory.enums import Action, ChangeKind, ErrorCode, PlanAction
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX, is_markdown
from zcode_memory.format.references import Reference, find_references
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.importer.entries import with_true_entries
from zcode_memory.importer.index import merged_index
from zcode_memory.importer.lineage import Offer, note_offers
from zcode_memory.importer.plan import Item, ProjectPlan
from zcode_memory.importer.steps import Copy, KeepOurs, ProjectSteps, Remove, Skip, Step
from zcode_memory.store import files
from zcode_memory.store.layout import MemoryRef

# After one of these, every further file would fail in the same way.
_HOPELESS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
# No other call runs during a batch, so its size follows the speed of the disk.
_BATCH_SECONDS = 0.04
_BATCH_BYTES = 2 << 20
_SMALLEST_BATCH, _LARGEST_BATCH = 48, 256


@dataclass(slots=True)
class Outcome:
    change: Change | None = None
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


class _Write(NamedTuple):
    """`stage` stages the file `ref`, and returns what to do once that is written."""

    ref: MemoryRef
    size: int
    stage: Callable[[], Callable[[], None]]


class Importer:
    def __init__(self, change: Change) -> None:
        self._change, self._job = change, change.call.job
        self._outcome = Outcome(change)
        self._done: dict[str, list[Step]] = {}
        self._failed: set[str] = set()
        """Both go by the project's key."""
        self._offers: list[tuple[MemoryRef, Offer]] = []
        self._index_bases: list[bytes] = []
        self._sources: dict[str, str] = {}
        self._progress = self._total = 0
        self._batch_size = _SMALLEST_BATCH

    def run(self, projects: list[ProjectSteps]) -> Outcome:
        """The caller finishes the change."""
        self._total = sum(len(steps.project.items) for steps in projects)
        try:
            for group in _groups(projects):
                self._import(group)
        except _StopError:
            self._outcome.stopped = True
            self._outcome.errors.append("The import stopped there. Remove the cause and run it again to finish.")
        except CodedError as error:
            error.details["importId"] = self._change.id if self._change.is_recorded else None
            raise
        finally:
            self._note_offers()
        return self._outcome

    def _import(self, group: list[ProjectSteps]) -> None:
        writes = []
        for project, steps, _, _ in group:
            self._done[project.key] = []
            self._sources[project.key] = self._change.call.settings.portable(
                well_formed(os.path.abspath(project.source_dir))
            )
            for step in self._job.paced(steps, every=256):
                if isinstance(step, Copy | Remove):
                    ref = MemoryRef(project.key, step.saved_as if isinstance(step, Copy) else step.item.name)
                    writes.append(_Write(ref, step.item.size, partial(self._stage_file, project, step, ref)))
                else:
                    self._pass_over(project, step)
        self._write(writes)
        indexes = filter(self._may_change_index, group)
        self._write(
            [_Write(MemoryRef(s.project.key, INDEX), 0, partial(self._stage_index, s)) for s in indexes], counted=False
        )
        self._advance(sum(steps.their_index is not None for steps in group))
        for project, *_ in group:
            if not (project.exists or project.key in self._failed or project.count(PlanAction.CONFLICT)):
                self._outcome.copied_projects.append(project.key)
        self._note_offers()

    def _write(self, writes: list[_Write], counted: bool = True) -> None:
        position = 0
        while position < len(writes):
            self._job.pause()
            started, size, staged = time.monotonic(), 0, dict[MemoryRef, Callable[[], None]]()
            batch = writes[position : position + self._batch_size]
            batch = [write for write in batch if (size := size + write.size) - write.size <= _BATCH_BYTES]
            failures: dict[MemoryRef, CodedError | OSError] = {}
            try:
                with self._change.locked():
                    for ref, _, stage in batch:
                        try:
                            staged[ref] = stage()
                        except (CodedError, OSError) as error:
                            failures[ref] = error
                    failures |= self._change.commit(independent=True)
            except (CodedError, OSError) as error:
                if isinstance(error, CodedError) and error.code == ErrorCode.REQUEST_CANCELLED:
                    raise
                cause = f"its backup failed: {describe(error)}" if isinstance(error, LedgerError) else describe(error)
                self._fail(batch[0].ref, cause)
                raise _StopError from None
            for ref, written in staged.items():
                if ref not in failures:
                    written()
            for ref, failure in failures.items():
                self._fail(ref, describe(failure))
                if isinstance(failure, OSError) and failure.errno in _HOPELESS:
                    raise _StopError
            position += len(batch)
            self._advance(len(batch) * counted)
            fitting = int(len(batch) * _BATCH_SECONDS / max(time.monotonic() - started, 0.001))
            if len(batch) == self._batch_size:
                self._batch_size = max(_SMALLEST_BATCH, min(fitting, 2 * self._batch_size, _LARGEST_BATCH))

    def _pass_over(self, project: ProjectPlan, step: Skip | KeepOurs) -> None:
        item = step.item
        self._advance(1)
        if isinstance(step, Skip):
            self._outcome.skipped_files += 1
            if item.action == PlanAction.SKIP_IDENTICAL:
                self._offer(project, item, Seen.IMPORTED)
        else:
            self._outcome.conflicts.append((project.key, item))
            if step.refused:
                self._fail(
                    MemoryRef(project.key, item.name), "ours is not a plain file of that name; keep both instead"
                )
                return
            self._offer(project, item, Seen.DECLINED)
        self._done[project.key].append(step)

    def _stage_file(self, project: ProjectPlan, step: Copy | Remove, ref: MemoryRef) -> Callable[[], None]:
        change, item, outcome = self._change, step.item, self._outcome
        theirs = _theirs(project, item) if isinstance(step, Copy) else None
        old, entry = self._ours(ref, step.over if isinstance(step, Copy) else item.ours), None
        if old is not None and may_have_entry(ref):
            with contextlib.suppress(CodedError, OSError):  # The text is worth keeping even without its entry.
                entry = present_entry(change, change.index(ref.key), ref, Described.of(old, change.call.guard))
        change.put(
            ref, theirs.data if theirs else None, Action.IMPORT, like=theirs.stat if theirs else None, entry=entry
        )

        def written() -> None:
            self._done[project.key].append(step)
            self._offer(project, item, Seen.IMPORTED)
            if theirs is None or isinstance(step, Remove):
                outcome.removed.append(ref)
                return
            if ref.name != item.name:
                self._offers.append((ref, Offer(ref.name, item.theirs, Seen.IMPORTED)))
            self._warn(ref, find_references(theirs.data) if item.references is None else item.references)
            if step.is_update:
                outcome.replaced.append(ref)
            elif step.choice:
                outcome.resolved.append((project.key, step))
            elif project.exists:
                outcome.copied_files += 1

        return written

    def _may_change_index(self, steps: ProjectSteps) -> bool:
        project, item = steps.project, steps.their_index
        if item and item.action == PlanAction.SKIP_IDENTICAL:
            self._outcome.skipped_files += 1
        is_new = item and (item.action != PlanAction.SKIP_IDENTICAL or not _is_base(project, item))
        has_written = any(isinstance(step, Copy | Remove) or step.item.twin for step in self._done[project.key])
        # A killed import may have left entries that are known to be outdated.
        return bool(is_new or has_written or self._change.pairings(project.key))

    def _stage_index(self, steps: ProjectSteps) -> Callable[[], None]:
        project, item, change = steps.project, steps.their_index, self._change
        ref, done = MemoryRef(project.key, INDEX), self._done[project.key]
        theirs = _theirs(project, item) if item else None
        is_idle = item is None or item.theirs == item.ours
        try:
            ours = change.read(ref) if is_idle else self._ours(ref, item and item.ours)
        except CodedError:
            if is_idle:  # Ours is a link or a folder, which the plan has reported.
                return lambda: None
            raise
        data = merged_index(project, ours, theirs.data, done, steps.index_choice)[0] if theirs else ours or b""
        data = with_true_entries(change, project, data, theirs.data if theirs else b"", done)
        if data or theirs or ours is not None:
            like = theirs.stat if theirs and data == theirs.data else None
            change.put(ref, data, Action.IMPORT, like=like, in_history=False)

        def written() -> None:
            if item and theirs:
                self._index_bases += [] if _is_base(project, item) else [theirs.data]
                self._offer(project, item, Seen.IMPORTED)
            self._warn(ref, _new_references(ours or b"", data))
            if ours is not None and data != ours:
                added = Counter(filter(bytes.strip, data.splitlines())) - Counter(ours.splitlines())
                self._outcome.merged.append((project.key, added.total()))
            elif item and project.exists and ours is None:
                self._outcome.copied_files += 1

        return written

    def _ours(self, ref: MemoryRef, expected: str | None) -> bytes | None:
        if version_if_any(data := self._change.read(ref)) != expected:
            message = "our file changed since the scan and was left as it is; scan again"
            raise CodedError(ErrorCode.FILE_CHANGED, message)
        return data

    def _offer(self, project: ProjectPlan, item: Item, kind: Seen) -> None:
        if not _is_base(project, item) or kind == Seen.DECLINED:
            # A file from a further folder of Claude Code's is not missed when that folder is not imported again.
            is_own = project.source.paths.get(item.name, project.source_dir).startswith(project.source_dir)
            offer = Offer(item.name, item.theirs, kind, self._sources[project.key] if is_own else None)
            self._offers.append((MemoryRef(project.key, item.name), offer))

    def _note_offers(self) -> None:
        offers, bases, self._offers, self._index_bases = self._offers, self._index_bases, [], []
        try:
            note_offers(self._change, offers, bases)
        except (CodedError, OSError) as error:
            self._outcome.errors.append(describe(error))

    def _warn(self, ref: MemoryRef, references: Iterable[Reference]) -> None:
        if self._change.kind == ChangeKind.IMPORT and is_markdown(ref.name):
            self._outcome.warnings += [(ref, found) for found in references]

    def _fail(self, ref: MemoryRef, cause: str) -> None:
        self._failed.add(ref.key)
        self._outcome.errors.append(f"{ref}: {cause}")

    def _advance(self, count: int) -> None:
        self._progress += count
        if count:
            self._job.report(self._progress, self._total)


def _groups(projects: list[ProjectSteps]) -> Iterator[list[ProjectSteps]]:
    """Small projects share their batches, since each commit costs several flushes."""
    group, count = list[ProjectSteps](), 0
    for steps in projects:
        group.append(steps)
        if (count := count + len(steps.files)) >= 2 * _LARGEST_BATCH or steps is projects[-1]:
            yield group
            group, count = [], 0


def _is_base(project: ProjectPlan, item: Item) -> bool:
    return item.name in project.base and project.base[item.name].version == item.theirs


def _new_references(old: bytes, new: bytes) -> Iterator[Reference]:
    there = {found.snippet for found in find_references(old)}
    yield from (found for found in find_references(new) if found.snippet not in there)


def _theirs(project: ProjectPlan, item: Item) -> files.Contents:
    file = project.source.read(item.name)
    if file is None or version_of(file.data) != item.theirs:
        raise CodedError(ErrorCode.FILE_CHANGED, "the source file changed since the scan; scan again")
    return file

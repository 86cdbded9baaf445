"""Returning a journal's files to their earlier bytes, as far as nobody has edited them since."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from zcode_memory.changes.entries import Wording, follow
from zcode_memory.changes.write import Change, Writing
from zcode_memory.enums import Action, Actor, ChangeKind
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.index import restore as index_restore
from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import INDEX, is_name
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.job import Job
from zcode_memory.store import files, layout
from zcode_memory.store.history import Earlier
from zcode_memory.store.journal import Journal, Written
from zcode_memory.store.layout import MemoryRef

_BATCH = 32


@dataclass(slots=True)
class Undone:
    restored: list[MemoryRef] = field(default_factory=list)
    removed: list[MemoryRef] = field(default_factory=list)
    left_alone: list[MemoryRef] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    root: str | None = None
    """If it was switched back."""


class TakingBack:
    def __init__(self, journal: Journal, writing: Writing, job: Job) -> None:
        self._journal = journal
        self._writing = writing
        self._job = job
        self._by = Actor.REPAIR if journal.kind == ChangeKind.REPAIR else Actor.IMPORT
        self._undone = Undone()

    def run(self, written: list[Written]) -> Undone:
        done = 0
        for key, group in groupby(written, key=lambda file: file.key):
            project = list(group)
            memories, as_before = [file for file in project if file.name != INDEX], []
            at_source = self._versions_at_source(key)
            for start in self._job.paced(range(0, len(memories), _BATCH), every=1):
                with self._writing.locked():
                    as_before += self._batch(key, memories[start : start + _BATCH], at_source)
                self._job.report(done + start, len(written))
            with self._writing.locked(), self._reporting(MemoryRef(key, INDEX)):
                index = next((file for file in project if file.name == INDEX), None)
                self._index(
                    MemoryRef(key, INDEX), index, as_before, {f.name for f in memories} - {f.name for f in as_before}
                )
            done += len(project)
            self._job.report(done, len(written))
        with self._writing.locked():
            for file in reversed(written):
                if file.new_folders or file is written[-1]:
                    self._writing.remove_folders(file.ref, file.new_folders)
        return self._undone

    def _batch(self, key: str, batch: list[Written], at_source: set[str] | None) -> list[Written]:
        """Gives those that are now as they were before."""
        as_before, untouched = [], []
        for file in batch:
            try:
                now = self._writing.read(file.ref)
            except (CodedError, OSError):
                self._undone.left_alone.append(file.ref)
                continue
            version = version_if_any(now.data if now else None)
            is_only_copy = now is not None and at_source is not None and version not in at_source
            if version == file.before:
                as_before.append(file)
            elif version != file.after or is_only_copy:
                self._undone.left_alone.append(file.ref)
            else:
                untouched.append((file, now))
        # An import's source may be gone by now, which makes these the only copies.
        texts = [Earlier(well_formed(file.name), now.data, [], now.stat) for file, now in untouched if now]
        if texts:
            self._writing.history.record(key, Action.UNDO, self._by, texts)
        for file, now in untouched:
            with self._reporting(file.ref):
                backup = self._journal.backup(file) if file.before else None
                self._commit(file.ref, now, backup.data if backup else None, backup, in_history=False)
                as_before.append(file)
        return as_before

    def _index(self, ref: MemoryRef, file: Written | None, as_before: list[Written], kept: set[str]) -> None:
        now = self._writing.read(ref)
        backup = self._journal.backup(file) if file and file.before else None
        before = backup.data if backup else None
        as_written = self._journal.index_as_written(file) if file else None
        if now is None or now.data == before:
            return
        if file is None and now.stat.st_mtime_ns // 1_000_000 <= self._journal.at_ms:
            return  # Neither the change nor anyone since has touched it.
        if file and not kept and (version_of(now.data) == file.after or now.data == as_written):
            self._commit(ref, now, before, backup, in_history=True)
            return
        if file and as_written is None:
            as_written = now.data if version_of(now.data) == file.after else before
        index, pairings = self._writing.index_of(ref, now.data), self._writing.summaries.of(ref.key)
        gone = {canonical(each.name) for each in as_before if each.before is None}
        was, became = (self._writing.index_of(ref, data) for data in (before, as_written))
        index_restore.revert(index, was, became, gone, kept)
        for each in as_before:
            if each.before and is_name(each.name):
                described = self._writing.described(self._writing.current(each.ref))
                follow(index, each.name, described, described, pairings, Wording.ASK, add=False)
        data = index.to_bytes()
        if data != now.data:
            is_spent = file is not None and file.before is None and not any(map(str.strip, index.lines))
            self._commit(ref, now, None if is_spent else data, None, in_history=True)
        elif file and not kept:
            self._undone.left_alone.append(ref)

    def _commit(
        self,
        ref: MemoryRef,
        now: files.Contents | None,
        data: bytes | None,
        like: files.Contents | None,
        in_history: bool,
    ) -> None:
        stat = like.stat if like else None
        self._writing.commit(Change(ref, now, data, Action.UNDO, self._by, stat, in_history=in_history))
        (self._undone.removed if data is None else self._undone.restored).append(ref)

    def _versions_at_source(self, key: str) -> set[str] | None:
        """After undoing a Share or an attach the user goes on with the source, so only what it has may go."""
        kind, source = self._journal.kind, self._journal.header.source_root
        if kind not in (ChangeKind.SHARE, ChangeKind.ATTACH):
            return None
        versions = set()
        for path in self._job.paced(
            list(Path(layout.memory_dir(source, key) if kind == ChangeKind.SHARE else source).rglob("*"))
        ):
            with contextlib.suppress(OSError):
                versions.add(version_of(files.read_bytes(path) or b""))
        return versions

    @contextlib.contextmanager
    def _reporting(self, ref: MemoryRef) -> Iterator[None]:
        try:
            yield
        except (CodedError, OSError) as error:
            self._undone.errors.append(f"{ref}: {describe(error)}")

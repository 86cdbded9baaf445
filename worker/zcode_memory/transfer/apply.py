"""Carrying out a plan. Each file is checked against the plan, recorded, and then written atomically."""

import contextlib
import errno
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from zcode_memory.errors import CodedError, describe
from zcode_memory.format import frontmatter, index_merge
from zcode_memory.format.index_edit import Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.names import INDEX, is_name
from zcode_memory.format.text import decode, version_of
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.editor import Editor
from zcode_memory.store.history import History
from zcode_memory.store.settings import Settings
from zcode_memory.store.writer import Writer
from zcode_memory.transfer.journal import Journal
from zcode_memory.transfer.plan import Item, Plan, ProjectPlan, stays_deleted

Choices = dict[tuple[str, str], str]

# After one of these, every further file would fail in the same way.
_HOPELESS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(slots=True)
class Outcome:
    journal: Journal | None = None
    copied_projects: list[str] = field(default_factory=list)
    copied_files: int = 0
    skipped_files: int = 0
    merged: list[tuple[str, int]] = field(default_factory=list)
    conflicts: list[tuple[str, Item]] = field(default_factory=list)
    resolved: list[tuple[str, str, str, str]] = field(default_factory=list)
    """Key, name, choice, and the name it was saved under."""
    errors: list[str] = field(default_factory=list)


class _StopError(Exception):
    pass


class Importer:
    def __init__(self, settings: Settings, writer: Writer, job: Job, plan: Plan, **journal_header: Any) -> None:
        self.outcome = Outcome()
        self._settings = settings
        self._writer = writer
        self._job = job
        self._plan = plan
        self._header = {"sourceRoot": plan.source.root, "targetRoot": plan.target_root, **journal_header}
        self._arrived: list[tuple[str, str, str]] = []
        self._done = 0
        self._total = sum(len(project.items) for project in plan.projects)

    def run(self, choices: Choices, default_choice: str = "ours") -> Outcome:
        try:
            for project in self._plan.projects:
                self._project(
                    project, {i.name: choices.get((project.key, i.name), default_choice) for i in project.items}
                )
        except _StopError:
            self.outcome.errors.append("The import stopped there. Remove the cause and run it again to finish.")
        except CodedError as error:
            error.details["importId"] = self.outcome.journal and self.outcome.journal.id
            raise
        finally:
            self._note_arrivals()
        return self.outcome

    def _journal(self) -> Journal:
        """Made on first use: an import with nothing to do leaves no trace."""
        self.outcome.journal = self.outcome.journal or Journal.create(self._settings, **self._header)
        return self.outcome.journal

    def _project(self, project: ProjectPlan, choices: dict[str, str]) -> None:
        errors_before = len(self.outcome.errors)
        absent, to_link, index = [], [], None
        for item in project.items:
            self._job.pause()
            if item.name == INDEX and item.action in ("copy", "merge"):
                index = item
                continue
            with self._reporting(project.key, item.name):
                choice = choices[item.name]
                if item.outdated or (stays_deleted(item) and choice == "ours"):
                    absent.append(item.name)
                saved_as = self._file(project, item, choice)
                if saved_as and (saved_as != item.name or stays_deleted(item)):
                    to_link.append(saved_as)
            self._advance()
        if index or to_link:
            with self._reporting(project.key, INDEX):
                self._index(project, index, absent, to_link)
            if index:
                self._advance()
        self._writer.sync()
        if not project.exists and len(self.outcome.errors) == errors_before and not project.count("conflict"):
            self.outcome.copied_projects.append(project.key)
        self._note_arrivals()

    def _file(self, project: ProjectPlan, item: Item, choice: str) -> str | None:
        """Gives the name under which their text now is, if this or an earlier import had to place it."""
        if item.action == "copy":
            self._copy(project, item, item.name, None)
            self.outcome.copied_files += project.exists
            return item.name
        if item.action == "skip-identical" or (item.action == "skip-deleted" and choice == "ours"):
            self.outcome.skipped_files += 1
            return item.twin if item.action == "skip-identical" else None
        if choice == "ours" or (choice == "theirs" and item.reason in ("case", "not-a-file")):
            self.outcome.conflicts.append((project.key, item))
            if choice == "theirs":
                raise CodedError("file/invalid-name", "ours is not a plain file of that name; keep both instead")
            return None
        if stays_deleted(item) and (item.reason or not item.twin):
            choice = "theirs"  # Nothing of ours is there to keep.
        name = item.name if choice == "theirs" else str(item.twin)
        self._copy(project, item, name, item.ours if choice == "theirs" else None)
        self.outcome.resolved.append((project.key, item.name, choice, name))
        return name

    def _copy(self, project: ProjectPlan, item: Item, name: str, over: str | None) -> None:
        theirs = self._theirs(project, item)
        with self._writer.locked(sync=False):
            self._write(project.key, name, theirs.data, self._ours(project.key, name, over), theirs.stat)
        self._arrived.append((project.key, name, item.theirs))

    def _index(self, project: ProjectPlan, item: Item | None, absent: list[str], to_link: list[str]) -> None:
        """Merge their index, less its entries for `absent`, and give each memory in `to_link` an entry."""
        theirs = self._theirs(project, item) if item else None
        to_link = [name for name in to_link if is_name(name) and not name.startswith("MEMORY.zcode")]
        if not (theirs or to_link):
            return
        with self._writer.locked():
            path = self._writer.path(project.key, INDEX)
            old = self._ours(project.key, INDEX, item.ours) if item else files.read(path)
            ours = old.data if old else None
            data, added = index_merge.merge(ours, theirs.data, absent) if theirs else (ours or b"", 0)
            index = Index(data)
            linked = {entry.name for entry in index.entries()} if to_link else set()
            for name in (name for name in to_link if name not in linked):
                text = decode(self._writer.current(project.key, name) or b"").text
                index.append(entry_line(name, frontmatter.parse(text).description or ""))
                added += 1
            if (data := index.to_bytes()) != ours:
                self._write(project.key, INDEX, data, old, theirs.stat if theirs and data == theirs.data else None)
        if old is None:
            self.outcome.copied_files += project.exists and item is not None
        elif added:
            self.outcome.merged.append((project.key, added))

    def _theirs(self, project: ProjectPlan, item: Item) -> files.Contents:
        file = files.read(os.path.join(project.source_dir, item.name))
        if file is None or version_of(file.data) != item.theirs:
            raise CodedError("file/changed", "the source file changed since the scan; scan again")
        return file

    def _ours(self, key: str, name: str, expected: str | None) -> files.Contents | None:
        file = files.read(self._writer.path(key, name))
        if (file and version_of(file.data)) != expected:
            raise CodedError("file/changed", "our file changed since the scan and was left as it is; scan again")
        return file

    def _write(self, key: str, name: str, data: bytes, old: files.Contents | None, like: os.stat_result | None) -> None:
        path, new_folders = self._writer.path(key, name), list[str]()
        for folder in path.parents:
            if os.path.lexists(folder):
                break
            new_folders.insert(0, folder.relative_to(self._plan.target_root).as_posix())
        try:
            self._journal().record(key, name, old, data, new_folders)
        except OSError as error:
            self.outcome.errors.append(f"{key}/{name}: its backup or undo record failed: {describe(error)}")
            raise _StopError from None
        if old and name != INDEX and is_name(name):
            Editor(self._settings, self._writer.catalog, self._job, key).remember(name, old.data, "import")
        self._writer.write(key, name, data, old.data if old else None, like)

    def _note_arrivals(self) -> None:
        arrived, self._arrived = [row for row in self._arrived if is_name(row[1])], []
        if self.outcome.journal and arrived:
            try:
                History(self._settings, self._plan.target_root).note_imported(self.outcome.journal.id, arrived)
            except (CodedError, OSError) as error:
                self.outcome.errors.append(describe(error))

    def _advance(self) -> None:
        self._done += 1
        self._job.report(self._done, self._total)

    @contextlib.contextmanager
    def _reporting(self, key: str, name: str) -> Iterator[None]:
        """One file's failure is reported, and the others go on."""
        try:
            yield
        except (CodedError, OSError) as error:
            if isinstance(error, CodedError) and error.code == "request/cancelled":
                raise
            self.outcome.errors.append(f"{key}/{name}: {describe(error)}")
            if error.errno in _HOPELESS if isinstance(error, OSError) else error.code == "store/busy":
                raise _StopError from None

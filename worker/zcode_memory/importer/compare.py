"""Making a plan, by comparing a source with the target. It writes nothing."""

import errno
import os
import posixpath
import re
from itertools import count

from zcode_memory.changes.schema import Seen
from zcode_memory.enums import ChangeKind, Choice, ConflictReason, LeftOutReason, PlanAction
from zcode_memory.errors import CodedError
from zcode_memory.format.index.load import load_index
from zcode_memory.format.names import INDEX, is_markdown
from zcode_memory.format.references import find_references
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.importer.gather import SourceFiles, gather
from zcode_memory.importer.index import merged_index
from zcode_memory.importer.lineage import Lineage
from zcode_memory.importer.plan import Item, Plan, ProjectPlan
from zcode_memory.importer.source_files import LeftOut, Source, SourceProject, same_folder
from zcode_memory.importer.steps import project_steps
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog

# Where the text that is kept beside ours came from.
_TWIN_MARKS = {ChangeKind.IMPORT: "zcode", ChangeKind.SHARE: "dsh", ChangeKind.ATTACH: "moved"}
_TWIN = re.compile(rf"(.*)\.(?:{'|'.join(_TWIN_MARKS.values())})(?:-\d+)?((?:\.[^./]*)?)", re.DOTALL)
_WITH_NEW_TEXT = (PlanAction.COPY, PlanAction.MERGE, PlanAction.CONFLICT, PlanAction.REPLACE)


def make_plan(source: Source, target: Catalog, kind: ChangeKind, lineage: Lineage, job: Job) -> Plan:
    plan = Plan(source, target.root, kind, same_folder(source.root, target.root))
    for project in job.paced(source.projects, every=1):
        if same_folder(project.folder, target.folder_of(project.key)):
            plan.same_store = plan.same_store or len(source.projects) == 1
        elif (theirs := gather(source, project, plan.left_out)).paths:
            plan.projects.append(_Comparison(plan, project, theirs, target, lineage).run(job))
    return plan


class _Comparison:
    """One source project against its target folder."""

    def __init__(
        self, plan: Plan, project: SourceProject, theirs: SourceFiles, target: Catalog, lineage: Lineage
    ) -> None:
        folder, names = target.folder_of(project.key), sorted(theirs.paths)
        self._plan = plan
        self._project = ProjectPlan(project.key, theirs, folder, os.path.lexists(folder), project.workspace)
        self._ours: dict[str, bool] = {}
        """Whether each path in the target is a regular file."""
        self._folders: set[str] = set()
        self._theirs = dict.fromkeys(names)
        try:
            target.memory_dir(project.key)
            self._list_target()
            self._blocked = False
        except (CodedError, OSError):
            self._blocked = True
        self._past = past = lineage.between(project.key, project.folder, folder)
        # A target with nothing left in it was lost, not weeded, and the import is its rescue. And a source that has
        # none of the notes that it had is another folder at the same path.
        notes = past.base.keys() - {INDEX}
        if self._ours and (plan.kind != ChangeKind.IMPORT or not notes or not notes.isdisjoint(names)):
            self._project.base, self._project.index_base = past.base, past.index_base
        self._project.only_ours = self._ours.keys() - self._theirs.keys()
        self._lower_case = {name.lower(): name for name in self._ours}
        self._taken = self._lower_case.keys() | {name.lower() for name in names}
        self._twins: dict[str, list[str]] = {}
        """By the name they stand beside, the files that earlier imports added to keep both sides."""
        for name in sorted(self._ours.keys() - self._theirs):
            if twin := _TWIN.fullmatch(name):
                self._twins.setdefault(twin[1] + twin[2], []).append(name)

    def run(self, job: Job) -> ProjectPlan:
        index: bytes | None = None
        for name in job.paced(list(self._theirs)):
            try:
                file = self._project.source.read(name)
            except OSError as error:
                self._leave_out(
                    name, LeftOutReason.TOO_LARGE if error.errno == errno.EFBIG else LeftOutReason.UNREADABLE
                )
                continue
            if file is None:
                continue
            data = file.data
            item = self._compare(name, data)
            if name == INDEX and item.action in (PlanAction.COPY, PlanAction.MERGE):
                index = data
            else:
                self._add(item, data)
        self._plan_removals(job)
        if index is not None:
            self._plan_index(index)
        return self._project

    def _add(self, item: Item, data: bytes) -> None:
        # What goes from us to ZCode, or stays with us, is no news.
        if item.action in _WITH_NEW_TEXT and is_markdown(item.name) and self._plan.kind == ChangeKind.IMPORT:
            item = item._replace(references=tuple(find_references(data)))
        self._project.items.append(item)

    def _compare(self, name: str, data: bytes) -> Item:
        ours, version = self._read_ours(name), version_of(data)
        if ours == data:
            return Item(name, PlanAction.SKIP_IDENTICAL, len(data), version, version)
        item = Item(name, PlanAction.COPY, len(data), version, version_if_any(ours))
        if ours is not None:
            if name == INDEX:
                return item._replace(action=PlanAction.MERGE)
            return self._differing(item, ConflictReason.CONTENT, data)
        if self._blocked or name in self._ours or self._parent_is_in_the_way(name):
            return self._differing(item, ConflictReason.NOT_A_FILE, data)
        if other := self._lower_case.get(name.lower()):
            return self._differing(
                item._replace(case_twin=other if self._ours[other] else None), ConflictReason.CASE, data
            )
        if name == INDEX or not (earlier := self._once_here(name)):
            return item
        if version in earlier:
            return item._replace(action=PlanAction.SKIP_DELETED)
        if self._plan.kind != ChangeKind.IMPORT:
            return item
        return self._differing(item, ConflictReason.DELETED, data)

    def _differing(self, item: Item, reason: ConflictReason, data: bytes) -> Item:
        base, target = self._project.base.get(item.name), self._past.target
        stem, suffix = posixpath.splitext(item.name)
        stem = stem.replace("/", "-") if self._parent_is_in_the_way(item.name) else stem
        for twin in self._twins.get(stem + suffix, ()):
            if self._read_ours(twin) == data:
                return item._replace(action=PlanAction.SKIP_IDENTICAL, twin=twin)
        item = item._replace(twin=self._reserve_twin(stem, suffix))
        if item.theirs in self._once_here(str(item.twin)):
            return item._replace(action=PlanAction.SKIP_DELETED)
        if item.theirs in target.had(item.name, Seen.DECLINED):
            return item._replace(action=PlanAction.SKIP_KEPT, reason=reason)
        if base and base.version and base.version in (item.theirs, item.ours):
            they_are_behind, we_are_behind = base.version == item.theirs, base.version == item.ours
        else:
            # A text that was edited back and forth is behind on both sides, and so is a conflict.
            they_are_behind = item.theirs in target.had(item.name, Seen.IMPORTED, "edited")
            we_are_behind = item.ours is not None and item.ours in self._left_by_source(item.name)
        if they_are_behind != we_are_behind:
            return item._replace(action=PlanAction.SKIP_KEPT if they_are_behind else PlanAction.REPLACE)
        return item._replace(action=PlanAction.CONFLICT, reason=reason)

    def _plan_removals(self, job: Job) -> None:
        """Plan to remove what the source has deleted, and we have not changed."""
        project = self._project
        if any(left.key == project.key and left.reason == LeftOutReason.UNREADABLE for left in self._plan.left_out):
            return
        # A kept copy stands for a file that the source still has under another name.
        for name in job.paced(sorted(project.only_ours - {INDEX} - {item.twin for item in project.items})):
            left = self._left_by_source(name) | ({project.base[name].version} if name in project.base else set())
            ours = self._read_ours(name) if left else None
            if ours is not None and version_of(ours) in left and not os.path.lexists(f"{project.source_dir}/{name}"):
                project.items.append(Item(name, PlanAction.REMOVE, len(ours), None, version_of(ours)))

    def _plan_index(self, theirs: bytes) -> None:
        project, ours = self._project, self._read_ours(INDEX)
        item = Item(INDEX, PlanAction.COPY, len(theirs), version_of(theirs), version_if_any(ours))
        by_default = project_steps(project, self._plan.kind, {}).files
        try:
            merged, conflicts = merged_index(project, ours, theirs, by_default, Choice.OURS)
        except CodedError:
            self._leave_out(INDEX, LeftOutReason.ENCODING)
            return
        if (loaded := load_index(merged)).truncated:
            project.index_after = loaded
        if conflicts:
            item = item._replace(action=PlanAction.CONFLICT, reason=ConflictReason.LINES, lines=tuple(conflicts))
        elif ours is not None:
            item = item._replace(action=PlanAction.SKIP_IDENTICAL if merged == ours else PlanAction.MERGE)
        self._add(item, theirs)

    def _left_by_source(self, name: str) -> set[str | None]:
        """Return the texts that our own root, as a source, has edited, deleted or decided against."""
        return self._past.source.had(name, *Seen, "edited")

    def _leave_out(self, name: str, reason: LeftOutReason) -> None:
        self._plan.left_out.append(LeftOut(self._project.key, name, reason))

    def _once_here(self, name: str) -> set[str | None]:
        return self._past.target.had(name, *(Seen if self._ours else [Seen.DELETED]))

    def _reserve_twin(self, stem: str, suffix: str) -> str:
        mark = _TWIN_MARKS[self._plan.kind]
        names = (f"{stem}.{mark}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
        twin = next(name for name in names if name.lower() not in self._taken)
        self._taken.add(twin.lower())
        return twin

    def _parent_is_in_the_way(self, name: str) -> bool:
        while name := name.rpartition("/")[0]:
            if name in self._ours and name not in self._folders:
                return True
        return False

    def _read_ours(self, name: str) -> bytes | None:
        try:
            return files.read_bytes(f"{self._project.target_dir}/{name}") if self._ours.get(name) else None
        except OSError:
            return None

    def _list_target(self) -> None:
        pending = [""] if self._project.exists else []
        while pending:
            prefix = pending.pop()
            with os.scandir(os.path.join(self._project.target_dir, prefix)) as children:
                for child in children:
                    self._ours[prefix + child.name] = child.is_file(follow_symlinks=False)
                    if child.is_dir(follow_symlinks=False) and child.name != ".git":
                        self._folders.add(prefix + child.name)
                        pending.append(f"{prefix}{child.name}/")

"""Making a plan, by comparing a source with the target. It writes nothing."""

import errno
import os
import posixpath
import re
from itertools import count

from zcode_memory.enums import ChangeKind, ConflictReason, LeftOutReason, PlanAction
from zcode_memory.errors import CodedError
from zcode_memory.format.index import merge as index_merge
from zcode_memory.format.index.load import load_index
from zcode_memory.format.names import INDEX, is_markdown
from zcode_memory.format.references import find_references
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.importer.gather import Gathered, gather
from zcode_memory.importer.lineage import Lineage
from zcode_memory.importer.plan import Item, Plan, ProjectPlan
from zcode_memory.importer.source_files import LeftOut, Source, SourceProject, same_folder
from zcode_memory.importer.steps import fates, project_steps
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef

# Where the text that is kept beside ours came from.
_TWIN_MARKS = {ChangeKind.IMPORT: "zcode", ChangeKind.SHARE: "dsh", ChangeKind.ATTACH: "moved"}
_TWIN = re.compile(rf"(.*)\.(?:{'|'.join(_TWIN_MARKS.values())})(?:-\d+)?((?:\.[^./]*)?)", re.DOTALL)
_WITH_NEW_TEXT = (PlanAction.COPY, PlanAction.MERGE, PlanAction.CONFLICT)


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

    def __init__(self, plan: Plan, project: SourceProject, theirs: Gathered, target: Catalog, lineage: Lineage) -> None:
        folder, names = target.folder_of(project.key), sorted(theirs.paths)
        self._plan = plan
        self._project = ProjectPlan(project.key, theirs, folder, os.path.lexists(folder), project.workspace)
        self._lineage = lineage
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
        if self._plan.kind != ChangeKind.IMPORT:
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
        ref, lineage = self._ref(item.name), self._lineage
        stem, suffix = posixpath.splitext(item.name)
        stem = stem.replace("/", "-") if self._parent_is_in_the_way(item.name) else stem
        for twin in self._twins.get(stem + suffix, ()):
            if self._read_ours(twin) == data:
                return item._replace(action=PlanAction.SKIP_IDENTICAL, twin=twin)
        item = item._replace(twin=self._reserve_twin(stem, suffix))
        if item.theirs in self._once_here(str(item.twin)):
            return item._replace(action=PlanAction.SKIP_DELETED)
        if item.theirs in lineage.kept_out(ref):
            return item._replace(action=PlanAction.SKIP_KEPT, reason=reason)
        # A text that was edited back and forth is behind on both sides, and so is a conflict.
        they_are_behind, we_are_behind = (
            item.theirs in lineage.behind_target(ref),
            item.ours in lineage.behind_source(ref),
        )
        if they_are_behind != we_are_behind:
            return item._replace(action=PlanAction.SKIP_KEPT if they_are_behind else PlanAction.REPLACE)
        return item._replace(action=PlanAction.CONFLICT, reason=reason)

    def _plan_removals(self, job: Job) -> None:
        """What the source deleted must not come alive again in the store that takes its place."""
        for name in job.paced(sorted(self._ours.keys() - self._theirs.keys() - {INDEX})):
            behind = self._lineage.behind_source(self._ref(name))
            ours = self._read_ours(name) if behind else None
            is_gone = not os.path.lexists(os.path.join(self._project.source_dir, name))
            if ours is not None and version_of(ours) in behind and is_gone:
                self._project.items.append(Item(name, PlanAction.REMOVE, len(ours), None, version_of(ours)))

    def _plan_index(self, theirs: bytes) -> None:
        project, ours = self._project, self._read_ours(INDEX)
        if ours is not None:
            project.offered_lines = self._lineage.target.imported.get(self._ref(INDEX), set())
            if taken := self._lineage.taken_from_target(self._ref(INDEX)):
                project.withdrawn_lines = taken - index_merge.line_ids(theirs)
        by_default = fates(project, project_steps(project, self._plan.kind, {}).files)
        try:
            merged, added = index_merge.merged(ours, theirs, project.target_dir, by_default)
        except index_merge.DoubtfulEncodingError:
            self._leave_out(INDEX, LeftOutReason.ENCODING)
            return
        if (loaded := load_index(merged)).truncated:
            project.index_after = loaded
        action = PlanAction.COPY if ours is None else PlanAction.MERGE if added else PlanAction.SKIP_IDENTICAL
        self._add(Item(INDEX, action, len(theirs), version_of(theirs), version_if_any(ours)), theirs)

    def _ref(self, name: str) -> MemoryRef:
        return MemoryRef(self._project.key, name)

    def _leave_out(self, name: str, reason: LeftOutReason) -> None:
        self._plan.left_out.append(LeftOut(self._project.key, name, reason))

    def _once_here(self, name: str) -> set[str]:
        return self._lineage.once_in_target(self._ref(name), folder_is_empty=not self._ours)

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

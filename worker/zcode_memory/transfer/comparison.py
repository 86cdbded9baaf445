"""Making a plan, by comparing a source with the target. It writes nothing."""

import errno
import os
import posixpath
import re
from itertools import count

from zcode_memory.enums import ConflictReason, LeftOutReason, PlanAction
from zcode_memory.errors import CodedError
from zcode_memory.format import index_merge
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX, is_markdown
from zcode_memory.format.references import find_references
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.job import Job
from zcode_memory.store import files, layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import Known
from zcode_memory.store.layout import MemoryRef
from zcode_memory.transfer.plan import Item, Plan, ProjectPlan
from zcode_memory.transfer.source_files import LeftOut, Source, SourceProject, list_files

_TWIN = re.compile(r"(.*)\.zcode(?:-\d+)?((?:\.[^./]*)?)", re.DOTALL)


def make_plan(source: Source, target: Catalog, known: Known, job: Job) -> Plan:
    """`known` holds the texts that once lived in the target; those that are gone stay gone."""
    plan = Plan(source, target.root, _same_folder(source.root, target.root))
    for project in job.paced(source.projects, every=1):
        if _same_folder(project.folder, layout.memory_dir(target.root, project.key)):
            plan.same_store = plan.same_store or len(source.projects) == 1
        elif names := list_files(source, project, plan.left_out):
            plan.projects.append(_Comparison(plan, project, names, target, known).run(job))
    return plan


def _same_folder(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


class _Comparison:
    """One source project against its target folder."""

    def __init__(self, plan: Plan, project: SourceProject, names: list[str], target: Catalog, known: Known) -> None:
        folder = layout.memory_dir(target.root, project.key)
        self._plan = plan
        self._project = ProjectPlan(project.key, project.folder, folder, os.path.lexists(folder))
        self._known = known
        self._ours: dict[str, bool] = {}
        """Whether each path in the target is a regular file."""
        self._folders: set[str] = set()
        self._theirs = dict.fromkeys(names)
        try:
            target.memory_dir(project.key)
            self._list_target("")
            self._blocked = False
        except (CodedError, OSError):
            self._blocked = True
        self._lower_case = {name.lower() for name in self._ours}
        self._taken = self._lower_case | {name.lower() for name in names}
        self._twins: dict[str, list[str]] = {}
        """By the name they stand beside, the files that earlier imports added to keep both sides."""
        for name in sorted(self._ours.keys() - self._theirs):
            if twin := _TWIN.fullmatch(name):
                self._twins.setdefault(twin[1] + twin[2], []).append(name)

    def run(self, job: Job) -> ProjectPlan:
        index: bytes | None = None
        for name in job.paced(list(self._theirs)):
            try:
                data = files.read_bytes(f"{self._project.source_dir}/{name}")
            except OSError as error:
                reason = LeftOutReason.TOO_LARGE if error.errno == errno.EFBIG else LeftOutReason.UNREADABLE
                self._plan.left_out.append(LeftOut(self._project.key, name, reason))
                continue
            if data is None:
                continue
            item = self._compare(name, data)
            if name == INDEX and item.action in (PlanAction.COPY, PlanAction.MERGE):
                index = data
                continue
            self._add(item, data)
        if index is not None:
            self._add(self._plan_index(index), index)
        return self._project

    def _add(self, item: Item, data: bytes) -> None:
        self._project.items.append(item)
        if item.action in (PlanAction.COPY, PlanAction.MERGE, PlanAction.CONFLICT) and is_markdown(item.name):
            self._plan.warnings += [(MemoryRef(self._project.key, item.name), found) for found in find_references(data)]

    def _compare(self, name: str, data: bytes) -> Item:
        ours, version = self._read_ours(name), version_of(data)
        if ours == data:
            return Item(name, PlanAction.SKIP_IDENTICAL, len(data), version, version)
        our_version = version_if_any(ours)
        if ours is not None:
            if name == INDEX:
                return Item(name, PlanAction.MERGE, len(data), version, our_version)
            reason = ConflictReason.CONTENT
        elif self._blocked or name in self._ours or self._parent_is_in_the_way(name):
            reason = ConflictReason.NOT_A_FILE
        elif name.lower() in self._lower_case:
            reason = ConflictReason.CASE
        elif name == INDEX or not (earlier := self._once_here(name)):
            return Item(name, PlanAction.COPY, len(data), version)
        elif version in earlier:
            return Item(name, PlanAction.SKIP_DELETED, len(data), version)
        else:
            reason = ConflictReason.DELETED
        stem, suffix = posixpath.splitext(name)
        stem = stem.replace("/", "-") if self._parent_is_in_the_way(name) else stem
        for twin in self._twins.get(stem + suffix, ()):
            if self._read_ours(twin) == data:
                return Item(name, PlanAction.SKIP_IDENTICAL, len(data), version, our_version, twin=twin)
        twin = self._reserve_twin(stem, suffix)
        if version in self._once_here(twin):
            return Item(name, PlanAction.SKIP_DELETED, len(data), version, our_version, twin=twin)
        outdated = reason == ConflictReason.CONTENT and version in self._once_here(name)
        return Item(name, PlanAction.CONFLICT, len(data), version, our_version, reason, twin, outdated)

    def _once_here(self, name: str) -> set[str]:
        file = MemoryRef(self._project.key, name)
        # A folder with nothing left in it was lost, not weeded, and the import is its rescue.
        imported = self._known.imported.get(file, set()) if self._ours else set()
        return imported | self._known.deleted.get(file, set())

    def _plan_index(self, theirs: bytes) -> Item:
        ours = self._read_ours(INDEX)
        absent = [item.name for item in self._project.items if item.deleted_here or item.outdated]
        merged, added = index_merge.merge(ours, theirs, absent)
        if (loaded := load_index(merged)).truncated:
            self._project.index_after = loaded
        action = PlanAction.COPY if ours is None else PlanAction.MERGE if added else PlanAction.SKIP_IDENTICAL
        return Item(INDEX, action, len(theirs), version_of(theirs), version_if_any(ours))

    def _reserve_twin(self, stem: str, suffix: str) -> str:
        names = (f"{stem}.zcode{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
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

    def _list_target(self, prefix: str) -> None:
        if not self._project.exists:
            return
        with os.scandir(os.path.join(self._project.target_dir, prefix)) as listed:
            children = list(listed)
        for child in children:
            self._ours[prefix + child.name] = child.is_file(follow_symlinks=False)
            if child.is_dir(follow_symlinks=False) and child.name != ".git":
                self._folders.add(prefix + child.name)
                self._list_target(f"{prefix}{child.name}/")

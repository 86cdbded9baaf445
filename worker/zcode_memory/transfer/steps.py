"""The one place where an import is decided: a plan and the user's choices give the steps. It touches no disk."""

from collections.abc import Mapping
from typing import NamedTuple

from zcode_memory.enums import Choice, PlanAction
from zcode_memory.format.names import INDEX, is_name
from zcode_memory.store.layout import MemoryRef
from zcode_memory.transfer.plan import Item, Plan, ProjectPlan

Choices = Mapping[MemoryRef, Choice]


class Copy(NamedTuple):
    item: Item
    saved_as: str
    over: str | None = None
    """The version of ours that it replaces."""
    choice: Choice | None = None


class Skip(NamedTuple):
    item: Item


class KeepOurs(NamedTuple):
    item: Item
    refused: bool
    """The user asked for a choice that this file does not allow."""


Step = Copy | Skip | KeepOurs


class IndexStep(NamedTuple):
    theirs: Item | None
    without: list[str]
    """Their entries for these names are left out."""
    link: list[str]
    """These get an entry if they have none."""


class ProjectSteps(NamedTuple):
    project: ProjectPlan
    files: list[Step]
    index_step: IndexStep


def resolve(plan: Plan, choices: Choices) -> list[ProjectSteps]:
    return [_project_steps(project, choices) for project in plan.projects]


def keeping_every_text(plan: Plan) -> Choices:
    items = ((project.key, item) for project in plan.projects for item in project.items)
    return {MemoryRef(key, item.name): item.choices[-1] for key, item in items if item.choices}


def _project_steps(project: ProjectPlan, choices: Choices) -> ProjectSteps:
    steps: list[Step] = []
    index, without, link = None, [], []
    for item in project.items:
        if item.name == INDEX and item.action in (PlanAction.COPY, PlanAction.MERGE):
            index = item
            continue
        step = _step(item, choices.get(MemoryRef(project.key, item.name), Choice.OURS))
        steps.append(step)
        if item.outdated or (item.deleted_here and not isinstance(step, Copy)):
            without.append(item.name)
        if isinstance(step, Copy) and (step.saved_as != item.name or item.deleted_here):
            link.append(step.saved_as)
        elif item.action == PlanAction.SKIP_IDENTICAL and item.twin:
            link.append(item.twin)
    link = [name for name in link if is_name(name) and not name.startswith("MEMORY.zcode")]
    return ProjectSteps(project, steps, IndexStep(index, without, link))


def _step(item: Item, choice: Choice) -> Step:
    if item.action == PlanAction.COPY:
        return Copy(item, item.name)
    if not item.choices:
        return Skip(item)
    if choice == Choice.BOTH:
        choice = item.choices[-1]  # Where nothing of ours is there to keep, that is theirs.
    if choice == Choice.OURS and item.action != PlanAction.CONFLICT:
        return Skip(item)
    if choice == Choice.OURS or choice not in item.choices:
        return KeepOurs(item, refused=choice != Choice.OURS)
    if choice == Choice.THEIRS:
        return Copy(item, item.name, item.ours, choice)
    return Copy(item, str(item.twin), None, choice)

"""The one place where an import is decided: a plan and the user's choices give the steps. It touches no disk."""

from collections.abc import Mapping
from typing import NamedTuple

from zcode_memory.enums import ChangeKind, Choice, PlanAction
from zcode_memory.format.index.merge import Fates
from zcode_memory.format.names import INDEX
from zcode_memory.importer.plan import Item, Plan, ProjectPlan
from zcode_memory.store.layout import MemoryRef

Choices = Mapping[MemoryRef, Choice]


class Copy(NamedTuple):
    item: Item
    saved_as: str
    over: str | None = None
    """The version of ours that it replaces."""
    choice: Choice | None = None


class Remove(NamedTuple):
    item: Item


class Skip(NamedTuple):
    item: Item


class KeepOurs(NamedTuple):
    item: Item
    refused: bool
    """The user asked for a choice that this file does not allow."""


Step = Copy | Remove | Skip | KeepOurs


class ProjectSteps(NamedTuple):
    project: ProjectPlan
    files: list[Step]
    their_index: Item | None
    """Unless it is handled as any other file is."""


def resolve(plan: Plan, choices: Choices) -> list[ProjectSteps]:
    return [project_steps(project, plan.kind, choices) for project in plan.projects]


def project_steps(project: ProjectPlan, kind: ChangeKind, choices: Choices) -> ProjectSteps:
    steps: list[Step] = []
    index = None
    for item in project.items:
        if item.name == INDEX and not (item.choices or item.twin):
            index = item
        else:
            steps.append(_step(item, choices.get(MemoryRef(project.key, item.name)) or item.default_in(kind)))
    return ProjectSteps(project, steps, index)


def fates(project: ProjectPlan, done: list[Step]) -> Fates:
    """For the index, after these steps. A file whose step is missing did not arrive."""
    arrived = {step.item.name: step.saved_as for step in done if isinstance(step, Copy)}
    identical = [step.item for step in done if step.item.action == PlanAction.SKIP_IDENTICAL]
    # An earlier run may have been killed between the file and the index.
    arrived |= {item.name: item.twin for item in identical if item.twin}
    rejected = {item.name for item in project.items} - arrived.keys() - {item.name for item in identical} - {INDEX}
    return Fates(arrived, rejected, project.offered_lines, project.withdrawn_lines)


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
    if item.action == PlanAction.REMOVE:
        return Remove(item)
    if choice == Choice.THEIRS:
        return Copy(item, item.name, item.ours, choice)
    return Copy(item, str(item.twin), None, choice)

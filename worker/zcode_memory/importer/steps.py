"""The one place where an import is decided: a plan and the user's choices give the steps. It touches no disk."""

from collections.abc import Mapping
from typing import NamedTuple

from zcode_memory.enums import ChangeKind, Choice, PlanAction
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

    @property
    def is_update(self) -> bool:
        """Only their side has changed the file."""
        return self.item.action == PlanAction.REPLACE and self.choice == Choice.THEIRS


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
    """None also where ours is no plain file, so that theirs is handled as any other file is."""
    index_choice: Choice
    """It settles the items that both indexes changed."""


def resolve(plan: Plan, choices: Choices) -> list[ProjectSteps]:
    return [project_steps(project, plan.kind, choices) for project in plan.projects]


def project_steps(project: ProjectPlan, kind: ChangeKind, choices: Choices) -> ProjectSteps:
    steps: list[Step] = []
    index, index_choice = None, Choice.OURS
    for item in project.items:
        choice = choices.get(MemoryRef(project.key, item.name)) or item.default_in(kind)
        if item.name == INDEX and not item.twin and (item.lines or not item.choices):
            index, index_choice = item, choice
        else:
            steps.append(_step(item, choice))
    return ProjectSteps(project, steps, index, index_choice)


def _step(item: Item, choice: Choice) -> Step:
    if item.action == PlanAction.COPY:
        return Copy(item, item.name)
    if not item.choices:
        return Skip(item)
    if choice == Choice.BOTH:
        choice = item.choices[-1]  # Where nothing of ours is there to keep, that is theirs.
    if choice == Choice.OURS and item.action in (PlanAction.SKIP_DELETED, PlanAction.SKIP_KEPT):
        return Skip(item)
    if choice == Choice.OURS or choice not in item.choices:
        return KeepOurs(item, refused=choice != Choice.OURS)
    if item.action == PlanAction.REMOVE:
        return Remove(item)
    if choice == Choice.THEIRS:
        return Copy(item, item.name, item.ours, choice)
    return Copy(item, str(item.twin), None, choice)

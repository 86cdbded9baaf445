import pytest

from zcode_memory.enums import Choice, ConflictReason, PlanAction
from zcode_memory.importer.gather import SourceFiles
from zcode_memory.importer.plan import Item, Plan, ProjectPlan
from zcode_memory.importer.source_files import Source
from zcode_memory.importer.steps import Copy, KeepOurs, resolve
from zcode_memory.store.layout import MemoryRef


def outcome(item, choice):
    plan = Plan(Source("", True, []), "", projects=[ProjectPlan("k", SourceFiles(""), "", True, items=[item])])
    [step] = resolve(plan, {MemoryRef("k", item.name): choice})[0].files
    if isinstance(step, Copy):
        return step.saved_as
    return "refused" if isinstance(step, KeepOurs) and step.refused else "left"


@pytest.mark.parametrize(
    ("action", "reason", "ours", "twin", "choices", "outcomes"),
    [
        ("conflict", "content", "1", "b.md", "ours theirs both", "left a.md b.md"),
        ("conflict", "case", None, "b.md", "ours both", "left refused b.md"),
        ("conflict", "not-a-file", None, "b.md", "ours both", "left refused b.md"),
        ("conflict", "deleted", None, "b.md", "ours theirs", "left a.md a.md"),
        ("skip-deleted", None, None, None, "ours theirs", "left a.md a.md"),
        ("skip-deleted", None, None, "b.md", "ours both", "left refused b.md"),
        ("skip-identical", None, "2", None, "", "left left left"),
        ("copy", None, None, None, "", "a.md a.md a.md"),
    ],
)
def test_what_each_file_allows_and_what_each_choice_does(action, reason, ours, twin, choices, outcomes):
    item = Item("a.md", PlanAction(action), 1, "2", ours, reason and ConflictReason(reason), twin)
    assert list(item.choices) == choices.split()
    assert [outcome(item, choice) for choice in Choice] == outcomes.split()

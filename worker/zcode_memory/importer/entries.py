"""After an import's merge, making each entry describe the text that its file now holds."""

from zcode_memory.changes.entries import Described, Wording, follow, may_have_entry
from zcode_memory.changes.write import Change
from zcode_memory.enums import PlanAction
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.revert import drop_entries
from zcode_memory.format.names import is_memory
from zcode_memory.importer.plan import ProjectPlan
from zcode_memory.importer.steps import Copy, Remove, Skip, Step
from zcode_memory.store.layout import MemoryRef


def with_true_entries(change: Change, project: ProjectPlan, data: bytes, theirs: bytes, done: list[Step]) -> bytes:
    pairings = change.pairings(project.key)
    identical = [step.item for step in done if step.item.action == PlanAction.SKIP_IDENTICAL]
    # A killed import may have written a file and not its entry.
    steps = [Copy(item, item.twin or item.name) for item in identical if item.twin or item.name in pairings]
    # Their line may have won for a text of ours that stays.
    kept = [step.item for step in done if step.item.action == PlanAction.SKIP_KEPT and isinstance(step, Skip)]
    steps += [Copy(item, item.name) for item in kept if item.name in pairings]
    steps += [step for step in done if isinstance(step, Copy) and step.choice]
    removed = [step.item for step in done if isinstance(step, Remove)]
    if not (steps or removed) or (index := Index(data, project.target_dir)).file.doubt:
        return data

    def described(data: bytes | None) -> Described:
        return Described.of(data, change.call.guard)

    gone = {canonical(item.name): described(change.ledger.text(item.ours)).description for item in removed}
    drop_entries(index, gone, written={*index.with_bytes(theirs).lines, *index.with_bytes(project.index_base).lines})
    their_index = index.with_bytes(theirs)
    for step in steps:
        item, here = step.item, step.saved_as
        if not (may_have_entry(MemoryRef(project.key, here)) and is_memory(item.name)):
            continue
        now, summary = described(change.read(MemoryRef(project.key, here))), index.summary_of(here) or ""
        pairing = pairings.outdated(here, summary, now.description)
        # Their own wording is for their text, even where ours had the same words.
        if step.choice and summary == their_index.summary_of(item.name) and not (pairing and pairing.restated):
            pairings.confirm(here, summary, now.description)
        is_chosen = bool(step.choice) and not step.is_update
        is_new_here = (here != item.name and (is_chosen or item.name not in project.base)) or (
            is_chosen and not item.ours
        )
        follow(index, here, now, now, pairings, Wording.REPLACE if is_chosen else Wording.ASK, add=is_new_here)
    return index.to_bytes()

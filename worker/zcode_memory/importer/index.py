"""A project's index after an import: their new lines, and each entry following the text that its file now holds."""

from zcode_memory.changes.entries import Wording, follow
from zcode_memory.changes.summaries import Pairings
from zcode_memory.changes.write import Writing
from zcode_memory.enums import PlanAction
from zcode_memory.format.index import merge as index_merge
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import is_memory, is_name
from zcode_memory.importer.plan import ProjectPlan
from zcode_memory.importer.steps import Copy, Remove, Step, fates
from zcode_memory.store.layout import MemoryRef


def imported_index(
    writing: Writing,
    project: ProjectPlan,
    ours: bytes | None,
    theirs: bytes | None,
    done: list[Step],
    pairings: Pairings,
) -> tuple[bytes, int]:
    """With the lock held and the files written. Gives the number of lines that came too."""
    after, folder = fates(project, done), project.target_dir
    # Chosen texts, and those whose entry a killed import left outdated.
    chosen = {step.item.name: step.saved_as for step in done if isinstance(step, Copy) and step.choice}
    chosen |= {name: here for name, here in after.arrived.items() if name != here}
    identical = [
        step.item.name for step in done if step.item.action == PlanAction.SKIP_IDENTICAL and not step.item.twin
    ]
    chosen |= {name: name for name in _outdated(writing, project, ours, identical, pairings)}

    data, added = ours or b"", 0
    if theirs is not None:
        data, added = index_merge.merged(ours, theirs, folder, after._replace(arrived={**after.arrived, **chosen}))
    removed = {canonical(step.item.name) for step in done if isinstance(step, Remove)}
    if not (chosen or removed):
        return data, added
    index = Index(data, folder)
    if index.file.doubt:
        return data, added
    index.remove_entries([entry for entry in index.entries() if entry.name in removed])
    vouched_for = {entry.name for entry in Index(theirs or b"", folder).entries() if entry.link.words}
    for name, here in chosen.items():
        if not (is_name(here) and is_memory(name)):
            continue
        now = writing.described(writing.current(MemoryRef(project.key, here)))
        if canonical(name) in vouched_for and (entry := index.own_entry(here)):
            summary = index.summary(entry)
            pairing = pairings.outdated(here, summary, now.description)
            # Their own wording is for their text, even where ours had the same words.
            if not (pairing and pairing.restated):
                pairings.confirm(here, summary, now.description)
        is_new_here = here != name or all(item.ours is None for item in project.items if item.name == name)
        if follow(index, here, now, now, pairings, Wording.REPLACE, add=is_new_here).written:
            added += 1
    return index.to_bytes(), added


def _outdated(
    writing: Writing, project: ProjectPlan, ours: bytes | None, names: list[str], pairings: Pairings
) -> list[str]:
    known = {canonical(name): name for name in names if name in pairings}
    if not known:
        return []
    index = Index(ours or b"", project.target_dir)
    outdated = []
    for entry in index.entries():
        if entry.link.words and (name := known.get(entry.name)):
            now = writing.described(writing.current(MemoryRef(project.key, name)))
            if pairings.outdated(name, index.summary(entry), now.description):
                outdated.append(name)
    return outdated

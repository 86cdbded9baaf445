"""A project's index after an import: the merge of both sides, with the entries of the texts that are here."""

from collections.abc import Collection, Mapping

from zcode_memory.enums import Choice, ErrorCode, PlanAction
from zcode_memory.errors import CodedError
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.merge import Conflict, merge
from zcode_memory.format.names import INDEX
from zcode_memory.importer.plan import ProjectPlan
from zcode_memory.importer.steps import Copy, Remove, Skip, Step


def merged_index(
    project: ProjectPlan, ours: bytes | None, theirs: bytes, done: list[Step], choice: Choice
) -> tuple[bytes, list[Conflict]]:
    """Return the index after these steps, and the conflicts that `choice` settled."""
    copies = [step for step in done if isinstance(step, Copy)]
    # An earlier run may have kept both texts, and been killed before the index.
    identical = [step.item for step in done if step.item.action == PlanAction.SKIP_IDENTICAL]
    twins = {item.name: item.twin for item in identical if item.twin}
    twins |= {copy.item.name: copy.saved_as for copy in copies if copy.saved_as != copy.item.name}
    in_step = {step.item.name for step in done if isinstance(step, Copy | Remove) or _is_same_note(project, step)}
    # An entry describes a text, so it does not come without it, and does not go while our text stays.
    stay_ours = ({item.name for item in project.items} | project.only_ours) - in_step - {INDEX}
    if ours is None and not (stay_ours or twins):
        return theirs, []
    chosen = {canonical(copy.item.name) for copy in copies if not copy.is_update}
    index, conflicts = Index(ours or b"", project.target_dir), list[Conflict]()
    base = _offered(index, project.index_base if ours is not None else b"", {*stay_ours, *chosen}, twins)
    other = _offered(index, theirs, stay_ours, twins)

    def decide(conflict: Conflict) -> Choice:
        if chosen.intersection(conflict.names):
            return Choice.THEIRS
        conflicts.append(conflict)
        return choice

    return merge(base, index, other, decide), conflicts


def _offered(ours: Index, data: bytes, left_out: Collection[str], renamed: Mapping[str, str]) -> Index:
    """Return their index without the entries that are `left_out`, and with the names that their files get here."""
    index, unwanted = ours.with_bytes(data), set(map(canonical, left_out))
    if ours.lines and (ours.file.doubt or index.file.doubt):
        raise CodedError(ErrorCode.IO_FAILED, "the encoding of one of the two indexes is in doubt; save it as UTF-8")
    index.remove_entries(
        [entry for entry in index.entries() if entry.name in unwanted and entry.link.words] if unwanted else []
    )
    index.relink(renamed)
    return index


def _is_same_note(project: ProjectPlan, step: Step) -> bool:
    """Tell whether a file that is not copied is the same note on both sides, so that its entry is merged."""
    is_edited_here = (
        step.item.action == PlanAction.SKIP_KEPT and not step.item.reason and step.item.name in project.base
    )
    return isinstance(step, Skip) and (is_edited_here or step.item.action == PlanAction.SKIP_IDENTICAL)

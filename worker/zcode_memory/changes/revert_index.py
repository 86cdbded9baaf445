"""The index after an undo, where it has changed since and so cannot simply get its earlier bytes."""

from zcode_memory.changes.earlier_entries import renamed, with_earlier_wording, with_entries_back
from zcode_memory.changes.entries import Described, Wording, follow
from zcode_memory.changes.schema import Record
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import restates
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.revert import drop_entries, revert
from zcode_memory.format.names import INDEX
from zcode_memory.store.layout import MemoryRef


def reverted_index(
    change: Change, key: str, writes: list[Record], reverted: dict[Record, bytes | None], spared: set[str]
) -> bytes | None:
    """Return the project's index without these `writes` of it, and with entries that follow the `reverted` notes.

    Each note comes with the text that the undo takes away. The entries of the `spared` names stay as they are.
    """
    ledger, present = change.ledger, change.read(MemoryRef(key, INDEX))
    was = {record: Described.of(data, change.call.guard) for record, data in reverted.items()}
    index = change.index(key, {each.cited_as: record.ref.name for record, each in was.items() if each.cited_as})
    if index.file.doubt:
        return present
    staying = [record for record in was if record.before and record.after and record.ref.key == record.old_ref.key]
    edited = {record: was[record] for record in staying if record.action != Action.RELINK}
    back = [record for record in was if record.before and record.old_ref.key == key and record not in staying]
    gone = [r for r in was if r.ref.key == key and r not in staying and change.read(r.ref) is None]

    index = _under_old_names(index, staying)
    for record, described in edited.items():
        name = record.old_ref.name
        change.pairings(key).seen(name, index.summary_of(name) or "", described.description)
    if back:
        index = with_entries_back(ledger, index, back)
    written, earlier = set[str](), None
    for write in writes:
        earlier, after = (index.with_bytes(ledger.text(each) or b"") for each in (write.before, write.after))
        if write.after and ledger.text(write.after) is None:
            after = earlier  # Without the text that was written, nothing tells that change from later ones.
        index = revert(index, earlier, _under_old_names(after, staying), spared)
        written.update(after.lines)
    descriptions = {canonical(record.ref.name): was[record].description for record in gone}
    drop_entries(index, _brought_by_the_change(descriptions, index, earlier), written)
    for record, described in edited.items():
        index = _following(change, index, record, described, has_its_wording=bool(writes))

    was_absent = writes[-1].before is None if writes else present is None
    return None if was_absent and not any(map(str.strip, index.lines)) else index.to_bytes()


def _under_old_names(index: Index, records: list[Record]) -> Index:
    for record in records:
        index = renamed(index, record.ref.name, record.old_ref.name)
    return index


def _brought_by_the_change(descriptions: dict[str, str], index: Index, earlier: Index | None) -> dict[str, str]:
    """Pick the notes whose entries go with them. If the change wrote no entry, those repeat the text that goes."""
    if earlier:
        listed = earlier.listed()
        return {name: text for name, text in descriptions.items() if name not in listed}
    return {name: text for name, text in descriptions.items() if text and restates(index.summary_of(name) or "", text)}


def _following(change: Change, index: Index, record: Record, was: Described, has_its_wording: bool) -> Index:
    """Return the index with an entry that describes the text which this note has got back."""
    ref = record.old_ref
    now = Described.of(change.read(ref), change.call.guard)
    if now.description != was.description:
        if not has_its_wording:
            index = with_earlier_wording(change.ledger, index, record, ref.name, was.description)
        follow(index, ref.name, was, now, change.pairings(ref.key), Wording.ASK, add=False)
    return index

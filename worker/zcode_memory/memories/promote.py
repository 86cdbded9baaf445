"""Moving a memory to global memory, which only the user may ask for."""

from zcode_memory.changes.entries import Described, Wording, follow, index_for, present_entry
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX, check_new_name, is_index
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_of
from zcode_memory.memories.names import existing
from zcode_memory.memories.save import Expected, Saved, read_existing
from zcode_memory.projects.scope import Scope
from zcode_memory.store.layout import GLOBAL


def promote(change: Change, scope: Scope, name: str, expected: Expected, replaces: str | None) -> Saved:
    source = existing(scope, change.catalog, scope.with_suffix(name), sure=True)
    target = existing(Scope.of_key(GLOBAL), change.catalog, source.name)
    if is_index(source.name) or source == target:
        problem = "is in global memory already" if source == target else f"is an index, as {INDEX} is"
        raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{source.name} {problem}.")
    check_new_name(target.name)
    with change.locked():
        data = read_existing(change, source, expected)
        change.check_case(target)
        there, replaced = change.read(target), change.memory_at(target)
        if there is not None and there != data and version_of(there) != replaces:
            message = f"Global memory has another {target.name}. Nothing was changed."
            raise CodedError(ErrorCode.FILE_EXISTS, message, content=decode(there).text, version=version_of(there))
        before, now = (Described.of(text, change.call.guard) for text in (there, data))
        old_index, new_index = index_for(change, source, now), index_for(change, target, now)
        change.put(target, None, Action.MOVE, entry=present_entry(change, new_index, target, before))
        entry = present_entry(change, old_index, source, now)
        change.put(target, data, Action.MOVE, like=change.stat(source), moved_from=source, entry=entry)
        old_index.remove(source.name)
        followed = follow(new_index, target.name, before, now, change.pairings(GLOBAL), Wording.REPLACE, add=True)
        change.put_index(source.key, old_index, Action.MOVE)
        change.put_index(GLOBAL, new_index, Action.MOVE)
    if replaced:
        change.note_successors({replaced: target})
    return Saved(target, version_of(data), followed)

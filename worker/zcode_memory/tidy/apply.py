"""Making the rewrites that the user accepted, as one change."""

from typing import NamedTuple

from zcode_memory.changes.entries import Wording, put_memory
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import check_key, check_name, is_index
from zcode_memory.format.note_links import differ_in_links_only
from zcode_memory.format.text import decode
from zcode_memory.memories.save import check_version, encoded_alike
from zcode_memory.store.layout import MemoryRef


class Rewrite(NamedTuple):
    ref: MemoryRef
    expected: str
    content: str | None


def apply(change: Change, rewrites: list[Rewrite]) -> None:
    """A proposal lists the note that it keeps before those that it merges into that note."""
    refs = [MemoryRef(check_key(each.ref.key), check_name(each.ref.name)) for each in rewrites]
    if len(set(refs)) < len(refs) or any(is_index(ref.name) for ref in refs):
        raise CodedError(ErrorCode.FILE_INVALID_NAME, "Each rewrite must name another memory, and none the index.")
    kept = next((each.ref for each in rewrites if each.content is not None), None)
    successors: dict[str, MemoryRef] = {}
    with change.locked():
        for ref, expected, content in rewrites:
            change.check_case(ref)
            check_version(ref, old := change.read(ref), expected)
            if content is None or old is None:
                successors |= {str(change.memory_at(ref)): kept} if kept else {}
                put_memory(change, ref, None, Action.DELETE)
                continue
            kept, earlier = ref, decode(old).text
            if content != earlier and differ_in_links_only(earlier, content):
                change.put(ref, encoded_alike(ref, content, old), Action.RELINK, like=change.stat(ref))
            elif content != earlier:
                put_memory(change, ref, encoded_alike(ref, content, old), Action.SAVE, Wording.REPLACE)
    change.note_successors(successors)

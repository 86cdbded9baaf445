"""Merging two indexes by lines."""

from collections.abc import Iterator

from zcode_memory.format import frontmatter, markdown
from zcode_memory.format.index_edit import Index
from zcode_memory.format.text import Editable, decode


def merge(ours: bytes | None, theirs: bytes, without: list[str]) -> tuple[bytes, int]:
    """The merged index and the number of lines added. Their entries for the names in `without` are left out."""
    if without:
        names = set(without)
        source = Index(decode(theirs).raw.encode())
        source.remove_entries([entry for entry in source.entries() if entry.name in names])
        theirs = source.to_bytes()
    if ours is None:
        return theirs, 0
    merged, added = Index(ours), _new_lines(ours, theirs)
    for line in added:
        merged.append(line)
    return merged.to_bytes(), len(added)


def _new_lines(ours: bytes, theirs: bytes) -> list[str]:
    """The lines to append to `ours`: all of `theirs` but frontmatter, blank lines and exact repeats."""
    target = Editable(ours)
    seen = {line.rstrip() for line in decode(ours).text.split("\n")} | {""}
    added = []
    for unit in _units(decode(theirs).text):
        stored = {target.as_stored(line).rstrip() for line in unit}
        if not stored <= seen:
            seen |= stored
            added += unit
    return added


def _units(text: str) -> Iterator[list[str]]:
    """Single lines; but a code block or comment is one unit, since half of one would swallow what follows."""
    text = text[frontmatter.extent(text) :]
    lines = text.replace("\ufeff", "").split("\n")
    position = 0
    for start, end, _ in [*markdown.literal_blocks(text), (len(lines), len(lines), False)]:
        yield from ([line] for line in lines[position:start])
        yield lines[start:end]
        position = end

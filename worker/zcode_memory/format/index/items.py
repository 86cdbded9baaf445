"""An index as the items that a merge compares: headings, entries with their sub-lines, plain lines and blocks."""

from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.outline import Section, indent, item_end

Key = tuple[Hashable, ...]
"""What identifies an item in every version of an index."""
Lines = tuple[str, ...]
OUTLINE: Key = ("outline",)
"""The parent of every heading."""
TOP: Key = ("top",)
"""The parent of what stands under no heading but the title."""
TITLE: Key = ("title",)
_MOST_COMPARED = 20


class Item(NamedTuple):
    parent: Key
    text: Lines
    depth: int
    """The level of a heading, or the indentation of anything else."""
    gap: Lines = ()
    """The blank lines before it."""
    details: Lines = ()
    """The sub-lines of an entry, or the blank line after a heading."""
    names: tuple[str, ...] = ()
    """The memories whose entry it is."""


class Items(NamedTuple):
    frontmatter: Lines
    by_key: dict[Key, Item]
    """In the order of the file."""
    last_gap: Lines


def aligned(base: Index, ours: Index, theirs: Index) -> list[Items]:
    """Split three versions of an index, so that an item has the same key in each, even if it was reworded."""
    indexes = (base, ours, theirs)
    split = [list(_split(index)) for index in indexes]
    counts = (Counter(_words(item) for key, item in items if key is None) for items in split)
    repeated = {words for count in counts for words in count if count[words] > 1}
    entry_keys: dict[str, Key] = {}
    was, mine, yours = (_keyed(items, entry_keys, repeated) for items in split)
    keyed = [was, _with_rewordings(was, mine, yours), _with_rewordings(was, yours, mine)]
    return [
        Items(tuple(index.lines[: index.outline.sections[0].body]), items, _last_gap(index))
        for index, items in zip(indexes, keyed, strict=True)
    ]


def _split(index: Index) -> Iterator[tuple[Key | None, Item]]:
    """Yield every item. Only headings have their key yet."""
    lines, taken, paths = index.lines, index.outline.sections[0].body, Counter[tuple[str, ...]]()
    for section in index.outline.sections:
        parent = TOP
        if section.headings:
            is_title = section is index.outline.home()
            paths[section.path] += 1
            key = TITLE if is_title else ("heading", section.path, paths[section.path])
            text, gap = tuple(lines[section.start : section.body]), tuple(lines[taken : section.start])
            has_content = any(map(str.strip, lines[section.body : section.end]))
            blank = tuple(line for line in lines[section.body : section.body + has_content] if not line.strip())
            yield key, Item(TOP if is_title else OUTLINE, text, section.headings[-1].level, gap, blank)
            parent, taken = TOP if is_title else key, section.body + len(blank)
        for number in range(section.body, section.end):
            if number >= taken and lines[number].strip():
                item = _item_at(index, section, number)
                yield None, item._replace(parent=parent, gap=tuple(lines[taken:number]))
                taken = number + len(item.text) + len(item.details)


def _item_at(index: Index, section: Section, number: int) -> Item:
    lines, depth = index.lines, indent(index.lines[number])
    names = index.owners(number)
    if not names:
        # Half of a code block or a comment would swallow the rest of the file.
        return Item(TOP, tuple(lines[number : index.outline.literal_blocks.get(number, number + 1)]), depth)
    wrapped_end = index.wrapped_end(number)
    below = range(wrapped_end, min(item_end(lines, number), section.end))
    details = [lines[each] for each in takewhile(lambda each: not index.owners(each), below)]
    while details and not details[-1].strip():
        details.pop()
    return Item(TOP, tuple(lines[number:wrapped_end]), depth, details=tuple(details), names=names)


def _last_gap(index: Index) -> Lines:
    return tuple(takewhile(lambda line: not line.strip(), reversed(index.lines)))[::-1]


def _words(item: Item) -> str:
    return "\n".join(item.text).strip()


def _keyed(items: list[tuple[Key | None, Item]], entry_keys: dict[str, Key], repeated: set[str]) -> dict[Key, Item]:
    """An entry is known by its memories, and a plain line by its words. Repeats are numbered."""
    keyed: dict[Key, Item] = {}
    seen = Counter[Key]()
    for key, item in items:
        if key is None:
            key = next((entry_keys[n] for n in item.names if n in entry_keys and entry_keys[n] not in keyed), None)
        if key is None:
            place = item.parent if _words(item) in repeated else None
            stem: Key = ("entry", item.names) if item.names else ("plain", _words(item), place)
            while (*stem, seen[stem]) in keyed:
                seen[stem] += 1
            key = (*stem, seen[stem])
        for name in item.names:
            entry_keys.setdefault(name, key)
        keyed[key] = item
    return keyed


def _with_rewordings(base: dict[Key, Item], side: dict[Key, Item], other: dict[Key, Item]) -> dict[Key, Item]:
    """Give a new plain line the key of the one whose place it took."""
    gone, renamed = _plain_runs(base, side), dict[Key, Key]()
    for place, run in _plain_runs(side, base).items():
        old, new = gone.get(place, []), [key for key in run if key not in other]
        if len(old) == len(new):
            renamed |= zip(new, old, strict=True)
        elif max(len(old), len(new)) <= _MOST_COMPARED:
            unpaired = {_words(base[key])[:300]: key for key in old}
            for key in new:
                for match in get_close_matches(_words(side[key])[:300], unpaired, 1):
                    renamed[key] = unpaired.pop(match)
    return {renamed.get(key, key): item for key, item in side.items()}


def _plain_runs(items: dict[Key, Item], other: dict[Key, Item]) -> dict[Key, list[Key]]:
    """Return the plain lines that `other` lacks, by the last item before them that it has."""
    runs: dict[Key, list[Key]] = {}
    place = TOP
    for key in items:
        if key in other:
            place = key
        elif key[0] == "plain":
            runs.setdefault(place, []).append(key)
    return runs

"""The three-way merge of an index. Import, Share, attach, undo and restore all use it.

A change on one side wins, whether it adds, rewords, moves or removes an item. For example, if we reworded an entry and
they moved it, it is reworded and moved. If both reworded it, that is a conflict, which the caller decides.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from zcode_memory.enums import Choice
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.items import OUTLINE, TITLE, TOP, Item, Key, Lines, aligned
from zcode_memory.format.index.line import entry_line
from zcode_memory.format.index.order import merged_order

T = TypeVar("T")


class Conflict(NamedTuple):
    names: tuple[str, ...]
    """The memories whose entry it is; none for a plain line."""
    ours: str
    theirs: str
    """Empty where that side removed the item."""


def merge(
    base: Index, ours: Index, theirs: Index, decide: Callable[[Conflict], Choice], theirs_first: bool = False
) -> bytes:
    """Return our index with the changes that turned `base` into `theirs`, in our encoding and line ends."""
    if ours.to_bytes() == base.to_bytes():
        return theirs.to_bytes()
    if theirs.lines == base.lines:
        return ours.to_bytes()
    return _Merge(base, ours, theirs, decide, theirs_first).run()


def _changed(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


class _Merge:
    def __init__(
        self, base: Index, ours: Index, theirs: Index, decide: Callable[[Conflict], Choice], theirs_first: bool
    ) -> None:
        self._indexes = base, ours, theirs
        self._sides = aligned(*self._indexes)
        self._decide = decide
        self._theirs_first = theirs_first
        self._on_shared_lines: list[str] = []
        """The memories on lines that both sides changed, whose entries are merged one by one."""

    def run(self) -> bytes:
        was, mine, yours = (side.by_key for side in self._sides)
        merged = {key: self._item(key, was.get(key), mine.get(key), yours.get(key)) for key in mine | yours}
        items = {key: item for key, item in merged.items() if item}
        # A heading that one side removed stays for what the other side put under it.
        for parent in {item.parent for item in items.values()} - items.keys() - {TOP, OUTLINE}:
            items[parent] = mine.get(parent) or yours[parent]
        result = self._indexes[1].with_lines(self._lines(items))
        shared = (item.names for side in (mine, yours) for item in side.values() if item.names[1:])
        for name in dict.fromkeys(name for names in shared for name in names):
            self._keep_one_entry(result, name)
        for name in dict.fromkeys(self._on_shared_lines):
            self._merge_summary(result, name)
        return result.to_bytes()

    def _item(self, key: Key, base: Item | None, ours: Item | None, theirs: Item | None) -> Item | None:
        versions = [item for item in (base, ours, theirs) if item]
        texts = [item and item.text for item in (base, ours, theirs)]
        both_changed = len(set(texts)) == len(texts)
        if both_changed and any(item.names[1:] for item in versions):
            self._on_shared_lines += [name for item in versions for name in item.names]
            return ours
        if ours is None or theirs is None:
            left = versions[-1]
            if base is None:
                return left
            if (left.parent, left.text, left.details) == (base.parent, base.text, base.details) or key[0] == "heading":
                return None
            if left.names and _is_on_shared_line(self._indexes[2 if ours else 1], left.names[0]):
                return left
            return {Choice.OURS: ours, Choice.THEIRS: theirs, Choice.BOTH: left}[self._ask(ours, theirs)]
        # Without a base, nothing says who moved an item, and another title or case in a heading is no news.
        old = base or theirs
        item = ours._replace(
            parent=_changed(old.parent, ours.parent, theirs.parent),
            gap=_changed(old.gap, ours.gap, theirs.gap),
            text=_changed(old.text, ours.text, theirs.text),
            depth=_changed(old.depth, ours.depth, theirs.depth),
            details=self._details(base, ours, theirs),
        )
        both_reworded = both_changed and "".join(ours.text).strip() != "".join(theirs.text).strip()
        if key[0] in ("entry", "plain") and both_reworded:
            return self._reworded(item, theirs, self._ask(ours, theirs))
        if len({old.parent, ours.parent, theirs.parent}) == 3 and self._ask(ours, theirs) == Choice.THEIRS:
            return item._replace(parent=theirs.parent)
        return item

    def _ask(self, ours: Item | None, theirs: Item | None) -> Choice:
        names = next(item.names for item in (ours, theirs) if item)
        return self._decide(Conflict(names, *("\n".join(item.text) if item else "" for item in (ours, theirs))))

    def _reworded(self, item: Item, theirs: Item, choice: Choice) -> Item:
        if choice == Choice.THEIRS:
            return item._replace(text=theirs.text, depth=theirs.depth)
        summary = item.names and self._indexes[2].summary_of(item.names[0])
        # A memory has one entry, so their words go below ours.
        added = (f"{' ' * item.depth}  - {summary}",) if summary else () if item.names else theirs.text
        is_wanted = choice == Choice.BOTH and not set(added) <= set(item.details)
        return item._replace(details=added + item.details) if is_wanted else item

    def _details(self, base: Item | None, ours: Item, theirs: Item) -> Lines:
        if not ours.names:
            return _changed((base or theirs).details, ours.details, theirs.details)
        was, mine, yours = (_numbered(item.details if item else ()) for item in (base, ours, theirs))
        kept = (set(mine) & set(yours)) | (set(mine + yours) - set(was))
        return tuple(line for line, _ in merged_order(was, mine, yours, dict.fromkeys(kept, 0), self._theirs_first))

    def _keep_one_entry(self, result: Index, name: str) -> None:
        """One side has put an entry on a shared line, and the other has changed it where it was. There it stays."""
        ours, theirs, merged = (
            [entry for entry in index.entries(name) if entry.link.words] for index in (*self._indexes[1:], result)
        )
        if len(merged) > max(len(ours), len(theirs)):
            result.remove_entries([min(merged, key=lambda entry: entry.link.alone)])
            summary, entry = self._indexes[1].summary_of(name), result.own_entry(name)
            if entry and summary and summary != result.summary(entry):
                result.set_summary(entry, summary, sure=True)
            self._on_shared_lines.append(name)

    def _merge_summary(self, result: Index, name: str) -> None:
        base, ours, theirs = (index.summary_of(name) for index in self._indexes)
        if theirs in (base, ours):
            return
        choice = Choice.THEIRS if ours == base else self._decide(Conflict((name,), ours or "", theirs or ""))
        entry = result.own_entry(name)
        if choice == Choice.OURS or (theirs is None and choice == Choice.BOTH):
            return
        if theirs is None:
            result.remove(name)
        elif entry is None:
            result.add([entry_line(name, theirs)])
        elif choice == Choice.BOTH or not result.set_summary(entry, theirs, sure=True):
            result.insert({entry.line + 1: [f"  - {theirs}"]})

    def _lines(self, items: dict[Key, Item]) -> list[str]:
        base, ours, theirs = self._sides
        children = [_children(side.by_key) for side in self._sides]
        merged = _children(items)

        def in_order(parent: Key) -> list[Key]:
            depths = {key: items[key].depth for key in merged.get(parent, ())}
            was, mine, yours = (side.get(parent, []) for side in children)
            return merged_order(was, mine, yours, depths, self._theirs_first)

        keys = in_order(TOP)
        if TITLE in items and TITLE not in ours.by_key:
            keys.sort(key=lambda key: key != TITLE)
        for heading in in_order(OUTLINE):
            keys += [heading, *in_order(heading)]
        # Their frontmatter is about their file, so it does not come with a first import.
        lines = [*(_changed(*(side.frontmatter for side in self._sides)) if base.by_key else ours.frontmatter)]
        for key in keys:
            lines += [*items[key].gap, *items[key].text, *items[key].details]
        return [*lines, *(_changed(base.last_gap, ours.last_gap, theirs.last_gap) if base.by_key else ours.last_gap)]


def _is_on_shared_line(index: Index, name: str) -> bool:
    entry = index.own_entry(name)
    return entry is not None and len(index.owners(entry.line)) > 1


def _children(items: dict[Key, Item]) -> dict[Key, list[Key]]:
    children: dict[Key, list[Key]] = {}
    for key, item in items.items():
        children.setdefault(item.parent, []).append(key)
    return children


def _numbered(lines: Lines) -> list[tuple[str, int]]:
    counts, numbered = Counter[str](), []
    for line in lines:
        counts[line] += 1
        numbered.append((line, counts[line]))
    return numbered

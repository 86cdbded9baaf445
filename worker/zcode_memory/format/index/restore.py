"""Putting entries back into an index that has changed since they left it."""

from collections import Counter
from collections.abc import Collection

from zcode_memory.format.index import line as index_line
from zcode_memory.format.index.edit import Index, Removal
from zcode_memory.format.index.line import entry_line
from zcode_memory.format.index.links import canonical, file_links
from zcode_memory.format.index.outline import Heading, Section, indent


def put_back(index: Index, name: str, removals: list[Removal]) -> None:
    """Undo `Index.remove`, or return the memory's own item to what it was."""
    if index.own_entry(name):
        replace_item(index, name, _own_item(index, name, removals))
        return
    for run in _runs(removals):
        if not _unedit(index, run) and any(removal.after is None for removal in run):
            _insert(index, run[0], [removal.before for removal in run if removal.after is None])
    if not any(index.entries(name)) and removals:
        index.add(_own_item(index, name, removals) or [entry_line(name, "")])


def replace_item(index: Index, name: str, item: list[str]) -> bool:
    """Put `item` where the memory's own list item is. False when either is no list item."""
    entry = index.own_entry(name)
    if not (item and entry and entry.link.alone):
        return False
    line = index.lines[entry.line]
    if line.lstrip().startswith("|") != item[0].lstrip().startswith("|"):
        return False
    margin, depth = line.removesuffix(line.lstrip()), len(item[0]) - len(item[0].lstrip())
    own = [removal.line for removal in index.removals(name) if removal.after is None]
    stale = [n for n in own if entry.line < n < entry.line + len(index.item(entry))]
    first, *rest = (margin + text[depth:] if text.strip() else text for text in item)
    index.rewrite({entry.line: first} | dict.fromkeys(stale))
    if rest:
        index.insert({entry.line + 1: rest})
    return True


def own_item(index: Index, name: str) -> list[str]:
    """The memory's list item, without other memories' entries that are nested in it."""
    return _own_item(index, name, index.removals(name))


def revert(index: Index, before: Index, after: Index, gone: Collection[str], kept: Collection[str]) -> None:
    """Take back what turned `before` into `after`, from an index that has been edited since.

    The files in `gone` are no longer there, and those in `kept` keep the text that `after` describes.
    """
    gone, kept = set(map(canonical, gone)), set(map(canonical, kept))
    was, became, now = _items(before), _items(after), _items(index)
    changed = [name for name in was | became if was.get(name) != became.get(name) and name not in kept]
    undone = {name for name in changed if now.get(name) == became.get(name)}
    added = {name for name in undone | gone if name not in was}
    _remove_added_prose(index, before, after)
    _free_later_lines(index, after, added)
    index.remove_entries([entry for entry in index.entries() if entry.name in added and entry.link.words])
    for name in changed:
        if name in undone and name in was:
            if len(was[name]) > len(now.get(name, ())):
                index.remove(name)
            put_back(index, name, before.removals(name))
    _remove_added_headings(index, before, after)


def _items(index: Index) -> dict[str, list[str]]:
    items: dict[str, list[str]] = {}
    for entry in index.entries():
        if entry.link.words:
            items.setdefault(entry.name, []).append(
                "\n".join(index.item(entry)) if entry.link.alone else index.summary(entry)
            )
    return items


def _remove_added_prose(index: Index, before: Index, after: Index) -> None:
    """By whole items and blocks, and under their own headings: a fence or a rule may well stand elsewhere too."""

    def prose(of: Index) -> list[tuple[tuple[object, ...], range]]:
        return [((section.path, *of.lines[unit.start : unit.stop]), unit) for section, unit in of.prose()]

    added = Counter(text for text, _ in prose(after)) - Counter(text for text, _ in prose(before))
    doomed: list[int] = []
    for text, unit in reversed(prose(index)):
        if added[text] > 0:
            added[text] -= 1
            doomed += unit
    index.rewrite(dict.fromkeys(doomed))


def _free_later_lines(index: Index, after: Index, names: set[str]) -> None:
    """What was written under these entries since does not go with them."""
    theirs = set(after.lines)
    later: dict[int, list[int]] = {}
    for entry in index.entries():
        if entry.name in names and entry.link.alone:
            below = range(entry.line + 1, entry.line + len(index.item(entry)))
            later[entry.line] = [n for n in below if index.lines[n].strip() and index.lines[n] not in theirs]
    for start, numbers in sorted(later.items(), reverse=True):
        if lines := [index.lines[number].strip() for number in numbers]:
            index.rewrite(dict.fromkeys(numbers))
            index.insert({start: lines})


def _remove_added_headings(index: Index, before: Index, after: Index) -> None:
    for added in reversed(after.outline.sections[1:]):
        section = None if before.outline.find(added.headings) else index.outline.find(added.headings)
        if section and not any(map(str.strip, index.lines[section.body : index.outline.end_of_branch(section)])):
            is_last = section.end == len(index.lines)
            start = (
                section.start - 1 if is_last and section.start and not index.lines[section.start - 1] else section.start
            )
            index.rewrite(dict.fromkeys(range(start, section.end)))


def _own_item(index: Index, name: str, removals: list[Removal]) -> list[str]:
    for first, *rest in _runs(removals):
        links = file_links(first.before, index.names)
        if links and links[0].alone and links[0].name == canonical(name):
            return [first.before, *(removal.before for removal in rest if removal.after is None)]
        for link in links:
            if link.name == canonical(name) and link.words:
                return [entry_line(name, index_line.summary_of(first.before, link))]
    return []


def _runs(removals: list[Removal]) -> list[list[Removal]]:
    """One list for each item."""
    runs: list[list[Removal]] = []
    for removal in removals:
        is_inside = runs and (not removal.before.strip() or indent(removal.before) > indent(runs[-1][0].before))
        if is_inside and removal.line <= runs[-1][-1].line + 2:
            runs[-1].append(removal)
        else:
            runs.append([removal])
    return runs


def _unedit(index: Index, run: list[Removal]) -> bool:
    """Where the lines that were left still stand together, the whole run replaces them."""
    left = [removal.after for removal in run if removal.after is not None]
    starts = [n for n, line in enumerate(index.lines) if left[:1] == [line] and index.lines[n : n + len(left)] == left]
    if not starts:
        return False
    start = min(starts, key=lambda number: abs(number - run[0].line))
    index.rewrite({start: run[0].before} | dict.fromkeys(range(start + 1, start + len(left))))
    if run[1:]:
        index.insert({start + 1: [removal.before for removal in run[1:]]})
    return True


def _insert(index: Index, first: Removal, lines: list[str]) -> None:
    outline = index.outline
    if first.headings is None:
        index.insert({outline.boundary_from(min(first.line, len(index.lines))): lines})
        return
    section = outline.find(first.headings)
    if section is None:
        position, headings = new_section(index, first.headings)
        index.insert({position: headings + lines})
        return
    position = section.body + first.offset
    if position > section.end:
        position = outline.end_of_content(section)
    # Only a nested item may go among deeper lines.
    nested = indent(lines[0]) > 0 and position not in outline.literal
    index.insert({position if nested else outline.boundary_from(position): lines})


def new_section(index: Index, headings: tuple[Heading, ...], made: int = 0) -> tuple[int, list[str]]:
    """Where a section that the index lacks goes, and its heading lines less the first `made`."""
    outline = index.outline
    parents = (outline.find(headings[:depth]) for depth in range(len(headings) - 1, 0, -1))
    parent: Section | None = next(filter(None, parents), None)
    depth = len(parent.headings) if parent else 0
    position = outline.end_of_branch(parent) if parent else len(index.lines)
    # A deeper heading than its new neighbours would become a part of the last of them.
    neighbours = [s for s in outline.sections[1:] if len(s.headings) == depth + 1 and s is not outline.home()]
    level = min([headings[depth].level, *(section.headings[-1].level for section in neighbours[-1:])])
    level = max(level, parent.headings[-1].level + 1 if parent else 1)
    lines = [f"{'#' * min(6, level + step)} {heading.text}" for step, heading in enumerate(headings[depth:])]
    gap = [""] if position and index.lines[position - 1].strip() else []
    return position, gap + lines[max(0, made - depth) :]

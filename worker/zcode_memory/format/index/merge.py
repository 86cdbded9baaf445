"""Bringing another index's lines into ours, under the same headings. Our lines keep their bytes and order."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.index import line as index_line
from zcode_memory.format.index import restore as index_restore
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.outline import Section
from zcode_memory.format.text import Editable, decode
from zcode_memory.format.versions import version_of


class Fates(NamedTuple):
    """What became of their files, which decides what becomes of their entries."""

    arrived: Mapping[str, str]
    """By their name, the name that the text now has here."""
    rejected: Collection[str] = ()
    offered: Collection[str] = ()
    """The `line_id` of lines that an earlier import brought. Those that are not here now were removed."""
    withdrawn: Collection[str] = ()
    """The ids of our lines that the source once took from us, and has since corrected or removed."""


class DoubtfulEncodingError(CodedError):
    def __init__(self) -> None:
        super().__init__(ErrorCode.IO_FAILED, "the encoding of one of the two indexes is in doubt; save it as UTF-8")


def line_id(line: str) -> str:
    return version_of(line.strip().encode("utf-8", "replace"))


def line_ids(index: bytes) -> set[str]:
    return {line_id(line) for line in decode(index).text.split("\n") if line.strip()}


def merged(ours: bytes | None, theirs: bytes, folder: str, fates: Fates) -> tuple[bytes, int]:
    """The index, and the number of lines that changed in an index that was there."""
    if ours is None:
        return _first_copy(theirs, folder, fates), 0
    index = Index(ours, folder)
    if index.file.doubt or Editable(theirs).doubt:
        raise DoubtfulEncodingError
    added = _merge(index, theirs, folder, fates)
    return index.to_bytes(), added


def _first_copy(theirs: bytes, folder: str, fates: Fates) -> bytes:
    """For a project with no index: theirs, byte for byte but for entries whose text did not come."""
    renamed = {name: here for name, here in fates.arrived.items() if name != here}
    if not (fates.rejected or renamed):
        return theirs
    index = Index(theirs, folder)
    _apply_fates(index, set(map(canonical, fates.rejected)), renamed)
    return index.to_bytes()


def _merge(ours: Index, theirs: bytes, folder: str, fates: Fates) -> int:
    source = Index(decode(theirs).text.replace("\ufeff", "").encode(), folder)
    spent = (
        [unit for _, unit in ours.prose() if all(line_id(ours.lines[n]) in fates.withdrawn for n in unit)]
        if fates.withdrawn
        else []
    )
    ours.rewrite(dict.fromkeys(number for unit in spent for number in unit))
    arrived = {canonical(name): here for name, here in fates.arrived.items()}
    listed = {entry.name for entry in ours.entries() if entry.link.words}
    taken_over = [name for name, here in arrived.items() if canonical(here) == name and name in listed]
    replaced = sum(_take_over(ours, source, name) for name in taken_over)

    wanted = {name for name, here in arrived.items() if canonical(here) not in listed}
    known = {line.strip() for line in ours.lines} | {""}

    def is_here(line: str) -> bool:
        return ours.file.as_stored(line).strip() in known

    settled: list[int] = []
    for _, unit in source.units():
        names = {link.name for number in unit for link in source.links(number) if link.words}
        lines = (source.lines[number] for number in unit)
        if not names & wanted and all(is_here(line) or line_id(line) in fates.offered for line in lines):
            settled += unit
    source.rewrite(dict.fromkeys(settled))
    unwanted = (listed | set(arrived) | set(map(canonical, fates.rejected))) - wanted
    _apply_fates(source, unwanted, {name: arrived[name] for name in wanted if canonical(arrived[name]) != name})

    new: dict[Section, list[str]] = {}
    for section, unit in source.units():
        lines_of_unit = source.lines[unit.start : unit.stop]
        if not all(map(is_here, lines_of_unit)):
            known.update(ours.file.as_stored(line).strip() for line in lines_of_unit)
            new.setdefault(section, []).extend(lines_of_unit)
    return len(spent) + replaced + _place(ours, new)


def _take_over(ours: Index, source: Index, name: str) -> int:
    """Their text is now under our name, so their entry takes the place of ours."""
    mine, their_entry = ours.own_entry(name), source.own_entry(name)
    if mine is None or their_entry is None or ours.summary(mine) == source.summary(their_entry):
        return 0
    if index_restore.replace_item(ours, name, index_restore.own_item(source, name)):
        return 1
    return int(ours.set_summary(mine, source.summary(their_entry), sure=False))


def _apply_fates(index: Index, unwanted: set[str], renamed: Mapping[str, str]) -> None:
    if unwanted:
        index.remove_entries([entry for entry in index.entries() if entry.name in unwanted and entry.link.words])
    for name, here in renamed.items():
        for entry in reversed([entry for entry in index.entries(name) if entry.link.words]):
            index.rewrite({entry.line: index_line.relinked(index.lines[entry.line], entry.link, here)})


def _place(ours: Index, new: dict[Section, list[str]]) -> int:
    outline, last_made = ours.outline, tuple[str, ...]()
    into_sections: dict[int, list[str]] = {}
    new_sections: dict[int, list[str]] = {}
    for section, lines in new.items():
        if target := outline.find(section.headings) if section.headings else outline.home():
            into_sections.setdefault(outline.end_of_content(target), []).extend(lines)
            continue
        shared = (depth for depth in range(len(section.path) - 1, 0, -1) if section.path[:depth] == last_made[:depth])
        position, headings = index_restore.new_section(ours, section.headings, next(shared, 0))
        new_sections.setdefault(position, []).extend(headings + lines)
        last_made = section.path
    for position, lines in new_sections.items():
        into_sections.setdefault(position, []).extend(lines)
    ours.insert(into_sections)
    return sum(bool(line) for lines in into_sections.values() for line in lines)

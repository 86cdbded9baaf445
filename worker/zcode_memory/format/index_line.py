"""One line of MEMORY.md: which part of it belongs to which memory."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from zcode_memory.format import markdown
from zcode_memory.format.text import one_line

_ENTRY_LENGTH = 200
_MIN_SUMMARY_LENGTH = 80
# A longer line is pasted data, on which the parser is slow.
_USUAL_LINE, _LONGEST_LINE = 300, 25_000

# A bullet, then perhaps a checkbox, an emoji or a short label, and then the link.
_LEAD = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?(?:[^\w|]{0,8}|[^:：|]{1,40}[:：]\W{0,4}))?[*_]{0,3}")
_SUMMARY_START = re.compile(r"[*_]*\s*[—–:：-]")
_SEPARATORS = ";,·/、，；"


class FileLink(NamedTuple):
    name: str
    title: str
    start: int
    end: int


def entry_line(name: str, description: str) -> str:
    title = re.sub(r"[\\\[\]`<]", r"\\\g<0>", one_line(name[:-3].rpartition("/")[2], _ENTRY_LENGTH))
    path = re.sub(r"[\s\x00-\x1f\x7f()<>&`:]|%(?=[0-9A-Fa-f]{2})", lambda match: quote(match[0]), name)
    return _with_summary(f"- [{title}]({path})", description)


def file_links(line: str) -> tuple[FileLink, ...]:
    """The links to files of this project."""
    if "](" not in line or len(line) > _LONGEST_LINE:
        return ()
    return (_remembered_links if len(line) <= _USUAL_LINE else _parse_links)(line)


def is_item(line: str, link: FileLink) -> bool:
    """The line is about this memory alone."""
    return len(file_links(line)) == 1 and bool(_LEAD.fullmatch(line, 0, link.start))


def with_new_summary(line: str, link: FileLink, description: str) -> str | None:
    """None when the link has no summary of its own, as in prose, a table or a bare row of links."""
    following = next((other.start for other in file_links(line) if other.start > link.start), None)
    if not (is_item(line, link) or _SUMMARY_START.match(line, link.end)):
        return None
    emphasis_end = len(line) - len(line[link.end :].lstrip("*_"))
    end = _summary_end(line, link, following)
    return _with_summary(line[:emphasis_end], description) + (" " if end == following else "") + line[end:]


def without(line: str, doomed: set[FileLink]) -> str | None:
    """The line without these entries and their summarys; None when it was about them alone."""
    links, is_row = file_links(line), line.lstrip().startswith("|")
    if len(doomed) == len(links) and (is_row or _LEAD.fullmatch(line, 0, links[0].start)):
        return None
    following: int | None = None  # The start of the nearest link to the right that stays.
    for link in reversed(links):
        if link not in doomed:
            following = link.start
            continue
        head, tail, length = line[: link.start], line[link.end : following], len(line)
        if tail.strip(f"{_SEPARATORS} ") and not _SUMMARY_START.match(tail):
            line = head + link.title + line[link.end :]
        elif following:
            line = head + line[_summary_end(line, link, following) :].lstrip(f"{_SEPARATORS} ")
        elif head.rstrip().endswith(tuple(_SEPARATORS)):
            line = head.rstrip()[:-1].rstrip()
        else:
            line = head + link.title + line[_summary_end(line, link, None) :]
        following = following and following - (length - len(line))
    return line


def _summary_end(line: str, link: FileLink, following: int | None) -> int:
    """A summary runs to the end of its line or table cell, or to the last separator before the next link."""
    cell_end = line.find("|", link.end, following) if line.lstrip().startswith("|") else -1
    if cell_end >= 0:
        return cell_end
    if following is None:
        return len(line)
    separator = max(line.rfind(mark, link.end, following) for mark in _SEPARATORS)
    return separator if separator >= 0 else following


def _with_summary(start: str, description: str) -> str:
    summary = one_line(description, max(_MIN_SUMMARY_LENGTH, _ENTRY_LENGTH - len(start) - 3))
    # A link in the summary would count as a second entry.
    return f"{start} — {summary.replace('](', '] (')}" if summary else start


def _parse_links(line: str) -> tuple[FileLink, ...]:
    found = ((markdown.local_file(link.href), link) for link in markdown.links(line))
    return tuple(FileLink(name, link.title, link.start, link.end) for name, link in found if name)


# An index is parsed again after every edit, and an edit changes one line.
_remembered_links = lru_cache(maxsize=12_000)(_parse_links)

"""Reading one line of MEMORY.md: which files it links to, and which words belong to which link."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from zcode_memory.format import markdown
from zcode_memory.format.names import is_markdown
from zcode_memory.format.text import normalized

SEPARATORS = ";,·/、，；"
SUMMARY_START = re.compile(r"\s*[—–:：-]+\s*")

# A longer line is pasted data, on which the parser is slow.
_USUAL_LINE, _LONGEST_LINE = 300, 25_000
_LONGEST_LEAD = 200
# A bullet, then perhaps a checkbox, an emoji or a short label, and then the link.
_LEAD = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?(?:[^\w|]{0,8}|[^:：|]{1,40}[:：]\W{0,4}))?[*_]{0,3}")
_HAS_SUMMARY = re.compile(r"[*_]{0,3} {0,3}[—–:：(（-]")
_EMPHASIS = re.compile(r"[*_]{0,3}")


class Names(NamedTuple):
    """This holds what is needed to tell which file a link means."""

    folder: str = ""
    """The end of the project's path, by which an absolute link is known."""
    defined: markdown.Definitions = frozenset()
    cited: frozenset[tuple[str, str]] = frozenset()
    """A frontmatter `name` and its file, for `[[name]]`."""


class FileLink(NamedTuple):
    name: str
    """The name is in NFC, since macOS and its users spell one name in two ways."""
    title: str
    start: int
    end: int
    words: tuple[int, int] | None = None
    """The span of the words about it. None when it is only mentioned, in prose or in another's summary."""
    alone: bool = False
    """The line is this memory's entry, and no other's."""
    cites: bool = False


def canonical(name: str) -> str:
    return normalized(name, "NFC")


def is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def file_links(line: str, names: Names, wrapped: bool = False) -> tuple[FileLink, ...]:
    """Return the links to files of this project. On a `wrapped` line of a list item, a [[name]] is only a mention."""
    if "]" not in line or len(line) > _LONGEST_LINE:
        return ()
    return (_remembered_links if len(line) <= _USUAL_LINE else _parse_links)(line, names, wrapped)


def _parse_links(line: str, names: Names, wrapped: bool) -> tuple[FileLink, ...]:
    if names.defined and markdown.DEFINITION.match(line):
        return ()
    links: list[FileLink] = []
    owners: list[int] = []
    for link in markdown.links(line, names.defined):
        if not (wrapped and link.cites) and (name := _file_of(link, names)):
            owns = _has_own_words(line, link, links[-1] if links else None, owners[-1:] == [len(links) - 1])
            if owns:
                owners.append(len(links))
            # Elsewhere a citation may dangle, and is only text.
            if owns or not link.cites:
                links.append(FileLink(name, link.title, link.start, link.end, cites=link.cites))
    alone = owners == [0] and (is_row(line) or _leads(line, links[0].start))
    for number, following in zip(owners, [*owners[1:], None], strict=False):
        end = len(line) if following is None else len(line[: links[following].start].rstrip(f"{SEPARATORS} *_"))
        links[number] = links[number]._replace(words=_words(line, links[number], end), alone=alone)
    return tuple(links)


# An index is parsed again after every edit, and an edit changes one line.
_remembered_links = lru_cache(maxsize=12_000)(_parse_links)


def _file_of(link: markdown.Link, names: Names) -> str | None:
    href = link.href
    if link.cites:
        href = _citations(names.cited).get(href) or (href if is_markdown(href) else f"{href}.md")
        return canonical(href)
    if names.folder:
        _, inside, below = unquote(href).replace("\\", "/").partition(f"/{names.folder}/")
        href = below if inside else href
    name = markdown.local_file(href)
    return name and canonical(name)


@lru_cache(maxsize=2)
def _citations(cited: frozenset[tuple[str, str]]) -> dict[str, str]:
    return dict(sorted(cited))


def _leads(line: str, start: int) -> bool:
    return start <= _LONGEST_LEAD and bool(_LEAD.fullmatch(line, 0, start))


def _has_own_words(line: str, link: markdown.Link, previous: FileLink | None, previous_owns: bool) -> bool:
    has_summary = bool(_HAS_SUMMARY.match(line, link.end))
    if previous is None:
        return is_row(line) or _leads(line, link.start) or (has_summary and not link.cites)
    gap = line[previous.end : link.start].strip(" *_")
    if not gap.endswith((*SEPARATORS, "|")):
        return False
    return has_summary or (previous_owns and not gap.strip(f"{SEPARATORS}| "))


def _words(line: str, link: FileLink, end: int) -> tuple[int, int]:
    emphasis = _EMPHASIS.match(line, link.end)
    start = emphasis.end() if emphasis else link.end
    if is_row(line) and (cell_end := line.find("|", start, end)) >= 0:
        end = len(line[:cell_end].rstrip())
    return start, max(start, end)

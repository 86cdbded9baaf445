"""A note's links to other notes, outside its frontmatter, code and comments."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from zcode_memory.format import frontmatter, markdown
from zcode_memory.format.index.line import link_path, link_title
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.outline import BULLET
from zcode_memory.format.names import is_markdown
from zcode_memory.format.text import with_lf

_LINE_END = re.compile(r"(\r\n?|\n)")
_MAY_LINK = re.compile(r"\[\[|\][(:].{0,1000}?\.md", re.IGNORECASE)
_DESTINATION = re.compile(r"\][(:]\s*<?(.*?\.md)(?=[#>)\s]|$)", re.IGNORECASE)
_ANY_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\](?:\([^()\n]*\)|: *\S+)")
# A longer line is pasted data, on which the parser is slow.
_LONGEST_LINE = 25_000


class NoteLink(NamedTuple):
    line: int
    """Lines count from 0."""
    start: int
    end: int
    """The span of the name or path as it is written."""
    target: str
    """What `[[…]]` holds, or else the name of the file."""
    cites: bool
    title_start: int | None = None


def note_links(raw: str, name: str, wanted: Callable[[NoteLink], bool], project: str = "") -> list[NoteLink]:
    """Return the wanted links. `project` is the end of the memory folder's path, by which absolute links are known."""
    if not _MAY_LINK.search(raw):
        return []
    text = with_lf(raw)
    lines, folder = text.split("\n"), posixpath.dirname(name)
    first = text.count("\n", 0, frontmatter.extent(text))
    found = [
        link
        for number, line in enumerate(lines[first:], first)
        if len(line) <= _LONGEST_LINE and _MAY_LINK.search(line)
        for link in _on_line(number, line, folder, project)
        if wanted(link)
    ]
    code = _code_lines(lines, first) if found else set()
    return [link for link in found if link.line not in code]


def relinked(raw: str, name: str, moved: Callable[[NoteLink], str | None], project: str = "", to: str = "") -> str:
    """`moved` gives the file that a link should lead to now, or None to leave it. `to` is the note's own new name."""
    parts = _LINE_END.split(raw)
    for link in reversed(note_links(raw, name, lambda link: moved(link) is not None, project)):
        line, new = parts[2 * link.line], moved(link) or ""
        before, written = line[: link.start], line[link.start : link.end]
        if link.cites:
            target = new if is_markdown(written) else new[:-3]
        else:
            path = posixpath.relpath(f"/{new}", f"/{posixpath.dirname(to or name)}")
            target = ("./" if written.startswith("./") and not path.startswith("../") else "") + link_path(path)
            before = _retitled(before, link, new)
        parts[2 * link.line] = before + target + line[link.end :]
    return "".join(parts)


def differ_in_links_only(one: str, other: str) -> bool:
    return _ANY_LINK.sub("", one) == _ANY_LINK.sub("", other)


def _retitled(before: str, link: NoteLink, new: str) -> str:
    """A title that only repeats the file's name follows it."""
    if link.title_start is None:
        return before
    title, bracket, rest = before[link.title_start :].rpartition("](")
    titles = {link_title(link.target) + suffix: link_title(new) + suffix for suffix in ("", ".md")}
    return before[: link.title_start] + titles.get(canonical(title), title) + bracket + rest


def _on_line(number: int, line: str, folder: str, project: str) -> Iterator[NoteLink]:
    if defined := markdown.DEFINITION.match(line):
        path = _DESTINATION.match(line, defined.end() - 2)
        if path and " " not in path[1] and (name := _file_of(path[1], folder, project)):
            yield NoteLink(number, *path.span(1), name, cites=False)
            return
    for link in markdown.links(line, frozenset()):
        if link.cites:
            if cited := markdown.CITATION.match(line, link.start):
                yield NoteLink(number, *cited.span("name"), link.href, cites=True)
        elif (name := _file_of(link.href, folder, project)) and (
            path := _DESTINATION.match(line, link.start + 1 + len(link.title), link.end)
        ):
            yield NoteLink(number, *path.span(1), name, cites=False, title_start=link.start + 1)


def _file_of(href: str, folder: str, project: str) -> str | None:
    _, inside, below = unquote(href).replace("\\", "/").partition(f"/{project}/")
    name = markdown.local_file(below) if project and inside else markdown.local_file(href, folder)
    return name and canonical(name)


def _code_lines(lines: list[str], first: int) -> set[int]:
    code: set[int] = set()
    # Quotes are unwrapped here, since many short ones take the parser quadratic time.
    body = "\n".join(re.sub(r"^(?: {0,3}> ?)+", "", line) for line in lines[first:])
    for token in markdown.block_parser().parse(body):
        span = range(*(first + number for number in token.map or (0, 0)))
        if token.type == "fence" or (token.type == "html_block" and token.content.lstrip().startswith("<!--")):
            code.update(span)
        elif token.type == "code_block":
            # People indent a list further than CommonMark allows.
            code.update(number for number in span if not BULLET.match(lines[number]))
    return code

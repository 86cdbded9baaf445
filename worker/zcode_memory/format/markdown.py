"""Finding the comments, code and links in Markdown."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

# CommonMark wants <> around a path with spaces; people and models leave them out.
SPACED_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()<>\[\]]+\.md)\)", re.IGNORECASE)
DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]:")
# `[[name#heading|alias]]`. The `#` of `C#` starts no heading, and in a table the bar is escaped. What follows in
# parentheses is a remark, unless it is an address: `[[1]](https://example.com)` is an ordinary link.
CITATION = re.compile(
    r"\[\[ *+(?P<name>(?:[^\[\]|#\n]|(?<=\b[A-Za-z])#(?!\w)){1,200}(?<![ \\])) *+(?:#[^\[\]|\n]{0,200}+)?"
    r"(?:\\?\|(?P<alias>[^\[\]\n]{1,200}+))?\]\]"
    r"(?!\((?:[<#]|\.{0,2}/|[a-z]++://|mailto:|[^()\s]{1,1000}\.(?i:md)[#) ]))"
)
_LOCAL_FILE = re.compile(r"(?![a-z][a-z0-9+.-]*:|/)(.*\.md)(?:#.*)?", re.IGNORECASE | re.DOTALL)


class Block(NamedTuple):
    """A block is a closed comment or fenced code, given as a range of lines."""

    start: int
    end: int
    is_top_level_comment: bool


class Link(NamedTuple):
    start: int
    end: int
    title: str
    href: str
    cites: bool = False
    """It is `[[href]]`."""


Definitions = frozenset[tuple[str, str]]
"""The labels and targets of reference links."""


def literal_blocks(text: str) -> Iterator[Block]:
    """Yield the closed comments and fenced code of a text with LF line ends."""
    last_end = max(map(text.rfind, ("-->", "```", "~~~")))
    if last_end < 0:
        return
    # A comment is usually at the top, and nothing after it needs parsing.
    text = text[: text.find("\n", last_end) + 1 or None]
    for token in block_parser().parse(text):
        start, end = token.map or (0, 0)
        if token.type == "html_block" and token.content.lstrip().startswith("<!--") and "-->" in token.content:
            yield Block(start, end, token.level == 0)
        elif token.type == "fence" and token.content.count("\n") == end - start - 2 and _ends_line(token.content):
            yield Block(start, end, False)


def definitions(lines: list[str]) -> Definitions:
    found: dict[str, dict[str, dict[str, str]]] = {}
    for line in lines:
        if DEFINITION.match(line):
            _definition_parser().parse(line, found)
    return frozenset((label, target["href"]) for label, target in found.get("references", {}).items())


def links(line: str, defined: Definitions) -> list[Link]:
    found: list[Link] = []
    _inline_parser().inline.parse(line, _inline_parser(), {"links": found, "line": line, **_references(defined)}, [])
    return found


def local_file(href: str, folder: str = "") -> str | None:
    """Return the name of the project's file that a link in `folder` leads to."""
    local = _LOCAL_FILE.fullmatch(href)
    name = local and posixpath.normpath(posixpath.join(folder, unquote(local[1])))
    return name if name and not name.startswith(("../", "/")) else None


@lru_cache(maxsize=4)
def _references(defined: Definitions) -> dict[str, object]:
    return {"references": {label: {"href": href, "title": ""} for label, href in defined}} if defined else {}


def _ends_line(content: str) -> bool:
    return not content or content.endswith("\n")


@cache
def block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Deferred: most first turns need no parser.

    # Nothing in a quote concerns us, and many short quotes take the parser quadratic time.
    return MarkdownIt("commonmark").disable(["inline", "blockquote", "lheading", "reference"])


@cache
def _definition_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("reference").disable("inline")


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline

    def link_with_position(state: "StateInline", silent: bool) -> bool:
        start, first_token = state.pos, len(state.tokens)
        if not silent and (cited := CITATION.match(state.src, start, state.posMax)):
            state.pos = cited.end()
            if state.src is state.env["line"]:
                state.env["links"].append(Link(start, state.pos, cited["alias"] or cited["name"], cited["name"], True))
            return True
        if rules_inline.link(state, silent):
            opening = next((token for token in state.tokens[first_token:] if token.type == "link_open"), None)
            href = str(opening.attrs["href"]) if opening else ""
        elif spaced := SPACED_LINK.match(state.src, start, state.posMax):
            state.pos, href = spaced.end(), spaced[2]
        else:
            return False
        # An image's text is parsed on its own, with other offsets.
        if not silent and state.src is state.env["line"]:
            title_end = max(state.src.rfind("](", start, state.pos), state.src.rfind("][", start, state.pos))
            title = state.src[start + 1 : title_end if title_end > 0 else state.pos - 1]
            state.env["links"].append(Link(start, state.pos, title, href))
        return True

    parser = MarkdownIt("zero", {"html": True}).enable(["escape", "backticks", "link", "image", "html_inline"])
    parser.inline.ruler.at("link", link_with_position)
    return parser

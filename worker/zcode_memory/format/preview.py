"""A memory's Markdown as a tree of plain elements. It has no way to express HTML or an image, so it is safe to show."""

import posixpath
import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from zcode_memory.format import markdown

# Parsing cannot pause for a turn, so it is kept short. Real memories reach 59 KB.
MAX_CHARACTERS = 100_000

Node = str | dict[str, Any]
Resolver = Callable[[str], str | None]

_CITATION = re.compile(r"\[\[([^\[\]|\n]{1,200})(?:\|([^\[\]\n]{1,200}))?\]\]")
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


def _loose_link(state: StateInline, silent: bool) -> bool:
    """`[[name]]`, and links whose path has bare spaces."""
    if found := _CITATION.match(state.src, state.pos, state.posMax):
        title, meta = found[2] or found[1], {"cites": found[1].strip()}
    elif (found := markdown.SPACED_LINK.match(state.src, state.pos, state.posMax)) and " " in found[2]:
        title, meta = found[1], {"href": found[2]}
    else:
        return False
    if not silent:
        token = state.push("loose_link", "a", 0)
        token.content, token.meta = title, meta
    state.pos = found.end()
    return True


_PARSER = MarkdownIt("js-default", {"maxNesting": 20})
_PARSER.inline.ruler.before("link", "loose_link", _loose_link)


def render(body: str, name: str, by_path: Resolver, by_citation: Resolver) -> list[Node]:
    """The resolvers give the file that a path or a `[[name]]` means, if there is one."""

    def link(href: str) -> dict[str, str]:
        if _WEB.match(href):
            return {"tag": "a", "href": href}
        path = markdown.local_file(href, posixpath.dirname(name))
        return memory_link(path and by_path(path))

    def memory_link(target: str | None) -> dict[str, str]:
        return {"tag": "a", "memory": target} if target else {"tag": "a"}

    def leaf(token: Token) -> list[Node]:
        match token.type:
            case "inline":
                return tree(token.children or [])
            case "loose_link":
                meta = token.meta
                start = link(meta["href"]) if "href" in meta else memory_link(by_citation(meta["cites"]))
                return [{**start, "children": [token.content]}]
            case "image":
                return [{**link(str(token.attrs["src"])), "children": [token.content or str(token.attrs["src"])]}]
            case "fence" | "code_block" | "code_inline":
                return [{"tag": "code" if token.type == "code_inline" else "pre", "children": [token.content]}]
            case "softbreak" | "hardbreak" | "hr":
                return [{"tag": token.tag, "children": []}]
        return [token.content] if token.content else []

    def tree(tokens: list[Token]) -> list[Node]:
        stack: list[list[Node]] = [[]]
        for token in tokens:
            if token.hidden:
                continue
            if token.nesting == 0:
                stack[-1] += leaf(token)
            elif token.nesting < 0:
                stack.pop()
            elif len(stack) > 20:  # Emphasis nests without limit; JSON does not.
                stack.append(stack[-1])
            else:
                start: dict[str, Any] = link(str(token.attrs["href"])) if token.tag == "a" else {"tag": token.tag}
                children: list[Node] = []
                stack[-1].append(
                    {
                        **start,
                        **({"start": token.attrs["start"]} if "start" in token.attrs else {}),
                        "children": children,
                    }
                )
                stack.append(children)
        return stack[0]

    return tree(_PARSER.parse(body[:MAX_CHARACTERS]))

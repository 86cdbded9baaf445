"""A memory's Markdown as a tree of plain elements. It has no way to express HTML or an image, so it is safe to show."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from markdown_it.token import Token

from zcode_memory.format import markdown
from zcode_memory.format.preview_parser import PARSER

# Parsing cannot pause for a turn, so it is kept short. Real memories reach 59 KB.
MAX_CHARACTERS = 100_000
# One long address can be cited thousands of times. Past this total, links are only their text.
MAX_ADDRESS_CHARACTERS = 500_000
# Emphasis nests without limit; JSON does not.
_MAX_DEPTH = 20

Element = dict[str, Any]
Node = str | Element
Resolver = Callable[[str, bool], Element | None]
"""Given a target and whether it is a `[[name]]`, it returns the attributes that name the memory, if there is one."""

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
# ASCII only, since Chinese text follows an address without a space. Closing punctuation is the sentence's.
_BARE_ADDRESS = re.compile(r"(https?://(?:[\w#$%&+/=@~-]|[.,:;!?*']{1,3}(?=[\w#$%&+/=@~-])|\(\w*\))++)", re.ASCII)


def render(body: str, name: str, resolve: Resolver) -> list[Node]:
    builder = _Builder(posixpath.dirname(name), resolve)
    return builder.tree(PARSER.parse(body[:MAX_CHARACTERS], builder.env))


@dataclass(slots=True)
class _Builder:
    folder: str
    resolve: Resolver
    env: dict[str, Any] = field(default_factory=dict)
    address_room: int = MAX_ADDRESS_CHARACTERS

    def tree(self, tokens: list[Token]) -> list[Node]:
        stack: list[list[Node]] = [[]]
        in_link = False
        for token in tokens:
            if token.hidden:
                continue
            if token.type in ("link_open", "link_close"):
                in_link = token.nesting > 0
            if token.type == "text" and not in_link:
                stack[-1] += _with_bare_addresses(token.content)
            elif token.nesting == 0:
                stack[-1] += self._leaf(token)
            elif token.nesting < 0:
                stack.pop()
            elif len(stack) <= _MAX_DEPTH and (element := self._opening(token)):
                children: list[Node] = []
                stack[-1].append({**element, "children": children})
                stack.append(children)
            else:
                stack.append(stack[-1])
        return stack[0]

    def _opening(self, token: Token) -> Element | None:
        if token.tag == "a":
            return self._link(str(token.attrs["href"]))
        element: Element = {"tag": token.tag}
        if "start" in token.attrs:
            element["start"] = token.attrs["start"]
        if "checked" in token.meta:
            element["checked"] = token.meta["checked"]
        return element

    def _leaf(self, token: Token) -> list[Node]:
        match token.type:
            case "inline":
                return self.tree(token.children or [])
            case "loose_link" if "href" in token.meta:
                return _around(self._link(token.meta["href"]), token.content)
            case "loose_link":
                return _around(self._memory_link(self.resolve(token.meta["cites"], True)), token.content)
            case "image":
                address = str(token.attrs["src"])
                link = self._link(address)
                return _around(link, token.content or (address if link else ""))
            case "html_block":
                # Its comments go. Text after them, or after one that never closes, stays.
                _, closed, rest = token.content.partition("-->")
                shown = self.tree(PARSER.parseInline((rest if closed else token.content).strip(), self.env))
                return [{"tag": "p", "children": shown}] if shown else []
            case "fence" | "code_block" | "code_inline":
                return [{"tag": "code" if token.type == "code_inline" else "pre", "children": [token.content]}]
            case "softbreak" | "hardbreak" | "hr":
                return [{"tag": token.tag, "children": []}]
        return [token.content] if token.content else []

    def _link(self, href: str) -> Element | None:
        if not self._has_room_for(href):
            return None
        if _WEB.match(href):
            return {"tag": "a", "href": href}
        path = markdown.local_file(href, self.folder)
        return self._memory_link(self.resolve(path, False) if path else None)

    def _memory_link(self, target: Element | None) -> Element | None:
        if not target:
            return {"tag": "a"}
        return {"tag": "a", **target} if self._has_room_for(target["memory"]) else None

    def _has_room_for(self, address: str) -> bool:
        self.address_room -= len(address)
        return self.address_room >= 0


def _around(link: Element | None, text: str) -> list[Node]:
    return [{**link, "children": [text]}] if link else [text]


def _with_bare_addresses(text: str) -> list[Node]:
    # With one group in the pattern, every second part is an address.
    return [
        {"tag": "a", "href": part, "children": [part]} if position % 2 else part
        for position, part in enumerate(_BARE_ADDRESS.split(text))
        if part
    ]

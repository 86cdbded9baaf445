"""What the model gets of MEMORY.md, by ZCode's rules."""

import re
from dataclasses import dataclass
from functools import lru_cache

from zcode_memory.format import markdown
from zcode_memory.format.text import JS_WHITESPACE, decode, utf16_length

MAX_LINES = 200
MAX_UNITS = 25_000

_FRONTMATTER = re.compile(r"---[^\S\n]*\n.*?---", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|(\Z))", re.DOTALL)


@dataclass(frozen=True, slots=True)
class LoadedIndex:
    text: str
    """The part that ZCode loads."""
    whole: str
    lines: int
    units: int

    @property
    def truncated(self) -> bool:
        return self.lines > MAX_LINES or self.units > MAX_UNITS

    @property
    def loaded_lines(self) -> int:
        return _count_lines(self.text)

    @property
    def overflow(self) -> str:
        """Say in a sentence by how much the index is over ZCode's limits."""
        return (
            f"MEMORY.md has {self.lines} lines and {self.units} characters, over the limit of {MAX_LINES} lines and "
            f"{MAX_UNITS} characters: {self.lines - self.loaded_lines} lines "
            f"({self.units - utf16_length(self.text)} characters) are not loaded by ZCode, "
            "and here the context must choose."
        )


@lru_cache(maxsize=4)
def load_index(data: bytes) -> LoadedIndex:
    text = decode(data).text
    if header := _FRONTMATTER.match(text):
        text = text[header.end() :]
    text = _without_comments(text).strip(JS_WHITESPACE)
    kept = "\n".join(text[: MAX_UNITS + 1].split("\n", MAX_LINES)[:MAX_LINES])
    if utf16_length(kept) > MAX_UNITS:
        newline = _first_units(kept, MAX_UNITS + 1).rfind("\n")
        kept = kept[:newline] if newline > 0 else _first_units(kept, MAX_UNITS)
    return LoadedIndex(kept, text, _count_lines(text), utf16_length(text))


def _count_lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def _first_units(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    lines: list[str | None] = list(text.split("\n"))
    for start, end, is_top_level_comment in markdown.literal_blocks(text):
        if is_top_level_comment:
            rest = _COMMENT.sub(_drop_if_closed, "\n".join(line or "" for line in lines[start:end]))
            lines[start:end] = [rest if rest.strip() else None, *[None] * (end - start - 1)]
    return "\n".join(line for line in lines if line is not None)


def _drop_if_closed(comment: re.Match[str]) -> str:
    return "" if comment[1] is None else comment[0]

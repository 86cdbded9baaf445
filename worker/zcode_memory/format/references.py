"""Text that only makes sense under ZCode. It is reported, never rewritten."""

import re
from collections.abc import Iterator
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

import stringzilla

from zcode_memory.enums import ReferenceKind
from zcode_memory.format.text import decode, one_line

_FOLDER = r"(?<![A-Za-z0-9_.])\.zcode(?:-beta)?"
_MEMORIES = r"[\\/]++(?:cli[\\/]++)?memories"
_PROGRAM = r"zcode(?:-beta)?(?![A-Za-z0-9_/\\-]|\.(?!exe|cmd)[A-Za-z])"
_NAME = rf"(?<![A-Za-z0-9_.-]){_PROGRAM}"
_SUBCOMMANDS = "login|logout|mcp|doctor|exec|resume|install|update|upgrade|init|serve|plugins?"
# The bare word is also the product's name, so it counts only where something marks it as a command.
_COMMANDS = (
    rf"{_NAME}(?:\.exe|\.cmd|@[a-z0-9^~]| {{1,8}}(?:--?[a-z]|(?:{_SUBCOMMANDS})\b(?! (?:is|are|was|were)\b)))",
    rf"(?:(?<![A-Za-z0-9])`|\$ |\$\(|&& |bin[\\/]|(?<!\.)\.[\\/]){_PROGRAM}",
    rf"\b(?:npx|bunx|dlx|sudo|exec|which|[Rr]un|install|npm i)(?: --?[a-z]++){{0,3}} {_PROGRAM}",
    rf"[运执]行 ?{_PROGRAM}",
    rf"\b(?:command|cmd)[\"']?: {{0,8}}\[?[\"']?{_PROGRAM}",
    rf"(?<![A-Za-z0-9_])[A-Z_]++=[^\s=]{{0,200}}+ {_PROGRAM}",
)
_STARTS_WITH_PROGRAM = re.compile(rf"\s*+{_PROGRAM}")
_FENCE = re.compile(r"\s*+(?:```|~~~)[^`]*+$")
_KINDS = {
    ReferenceKind.ZCODE_MEMORY_PATH: (
        _FOLDER + _MEMORIES,
        "Link to the memory by its file name, or use the folder that `zcode-memory root` prints.",
    ),
    ReferenceKind.ZCODE_PATH: (
        rf"{_FOLDER}(?![A-Za-z0-9_-]|\.[A-Za-z]|{_MEMORIES})",
        "dsh does not read .zcode folders. Copy the file into the project or ~/.dsh, and change this path.",
    ),
    ReferenceKind.ZCODE_ENV: (
        r"(?<![A-Za-z0-9_])ZCODE_[A-Z_]+",
        "dsh does not read this variable. Name the dsh setting instead (DSH_HOME moves its folder), or drop the line.",
    ),
    ReferenceKind.ZCODE_COMMAND: (
        "|".join(_COMMANDS),
        "Replace it with the matching dsh command (see `dsh --help`), or say that it is for ZCode only.",
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, (pattern, _) in _KINDS.items()}
# Most files have none of these, and need no decoding. UTF-16 text has NUL bytes between its letters.
_CLUES = (b"zcode", b"ZCODE_", b"\0")


class Reference(NamedTuple):
    line: int
    snippet: str
    kind: ReferenceKind
    suggestion: str


def find_references(data: bytes) -> Iterator[Reference]:
    """Yield the references to ZCode, at most one of each kind on a line."""
    if not any(map(stringzilla.contains, repeat(data), _CLUES)):
        return
    in_code = False
    for number, line in enumerate(decode(data).text.split("\n"), 1):
        if _FENCE.match(line):
            in_code = not in_code
        if "zcode" in line or "ZCODE_" in line:
            for at, kind in _first_of_each_kind(line, in_code):
                yield Reference(number, one_line(line[max(0, at - 60) : at + 200], 160), kind, _KINDS[kind][1])


def _first_of_each_kind(line: str, in_code: bool) -> list[tuple[int, ReferenceKind]]:
    first = {kind: match.start() for kind, pattern in _PATTERNS.items() if (match := pattern.search(line))}
    if in_code and (command := _STARTS_WITH_PROGRAM.match(line)):
        first[ReferenceKind.ZCODE_COMMAND] = command.end()
    return sorted(((at, kind) for kind, at in first.items()), key=itemgetter(0))

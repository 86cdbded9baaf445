"""Text that only makes sense under ZCode. It is reported, never rewritten."""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import stringzilla

from zcode_memory.enums import ReferenceKind
from zcode_memory.format.text import decode, one_line

_FOLDER = r"(?<![A-Za-z0-9_.])\.zcode(?:-beta)?"
_KINDS = {
    ReferenceKind.ZCODE_MEMORY_PATH: (
        _FOLDER + r"[\\/]+(?:cli[\\/]+)?memories",
        "Link to the memory by its file name, or use the folder that `zcode-memory root` prints.",
    ),
    ReferenceKind.ZCODE_PATH: (
        _FOLDER + r"(?![A-Za-z0-9_-]|\.[A-Za-z])",
        "dsh does not read .zcode folders. Copy the file into the project or ~/.dsh, and change this path.",
    ),
    ReferenceKind.ZCODE_ENV: (
        r"(?<![A-Za-z0-9_])ZCODE_[A-Z_]+",
        "dsh does not read this variable. Name the dsh setting instead (DSH_HOME moves its folder), or drop the line.",
    ),
    ReferenceKind.ZCODE_COMMAND: (
        r"(?<![A-Za-z0-9_./\\-])zcode(?:-beta)?(?=`| +-{0,2}[a-z]|\s*$)",
        "Replace it with the matching dsh command (see `dsh --help`), or say that it is for ZCode only.",
    ),
}
_PATTERN = re.compile("|".join(f"({pattern})" for pattern, _ in _KINDS.values()))
# Most files have none of these, and need no decoding. UTF-16 text has NUL bytes between its letters.
_CLUES = (b"zcode", b"ZCODE_", b"\0")


class Reference(NamedTuple):
    line: int
    snippet: str
    kind: ReferenceKind
    suggestion: str


def find_references(data: bytes) -> Iterator[Reference]:
    """At most one of each kind on a line."""
    if not any(map(stringzilla.contains, repeat(data), _CLUES)):
        return
    kinds = list(_KINDS)
    for number, line in enumerate(decode(data).text.split("\n"), 1):
        first: dict[ReferenceKind, int] = {}
        for match in _PATTERN.finditer(line):
            first.setdefault(kinds[(match.lastindex or 1) - 1], match.start())
        for kind, at in first.items():
            yield Reference(number, one_line(line[max(0, at - 60) : at + 200], 160), kind, _KINDS[kind][1])

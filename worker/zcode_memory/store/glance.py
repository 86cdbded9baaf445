"""What choosing needs to know of every memory. Parsing each in full takes too long in a large project."""

import re
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

from zcode_memory.enums import MemoryType
from zcode_memory.format import frontmatter
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.store.listing import ListedFile

_STANDING = (MemoryType.USER, MemoryType.FEEDBACK)
_HEAD = re.compile(r"---\n(?:.*\n){0,40}?---\n")
# The shape that the tools write. Any other goes to the YAML parser.
_USUAL = re.compile(
    r"---\nname: (?P<name>[\w./-]+)\ndescription: .*\n(?:keywords: .*\n)?"
    r"(?:metadata:\n  )?(?:node_type: \w+\n  )?type: (?P<type>\w+)\n"
    r"(?: *(?:modified: (?P<modified>[\w:.+-]+)|(?!type:|modified:|metadata:)\w+: .*)\n)*---\n"
)


class Glance(NamedTuple):
    name: str | None
    is_rule: bool
    written_ms: int
    head: str
    """The start of the text, with all of the frontmatter."""

    @property
    def description(self) -> str:
        return frontmatter.parse(self.head).description or ""


@lru_cache(maxsize=12_000)
def glance(file: ListedFile) -> Glance:
    head = _head(file.read(MAX_TEXT_BYTES) or b"")
    usual = _USUAL.match(head)
    header = frontmatter.Frontmatter(usual.groupdict("")) if usual else frontmatter.parse(head)
    return Glance(header.written("name"), header.type in _STANDING, written_ms(file, header.modified), head)


def _head(data: bytes) -> str:
    text = decode(data).text
    head = _HEAD.match(text)
    return head[0] if head else text[: frontmatter.parse(text).end]


def written_ms(file: ListedFile, modified: datetime | None) -> int:
    """A clone or a copy makes every mtime new, so the recorded date counts. A bare date stands for its whole day."""
    if modified is None:
        return file.mtime_ms
    last_moment = modified.replace(hour=23, minute=59) if modified.time() == time.min else modified
    return min(file.mtime_ms, int(last_moment.timestamp() * 1000))

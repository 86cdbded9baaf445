"""What recall can find: each memory, and each stretch of MEMORY.md that is no entry."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from zcode_memory.format import frontmatter
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import restates
from zcode_memory.format.index.outline import BULLET
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import one_line

Span = tuple[int, int]

PASSAGE_CHARACTERS = 500
_LONGEST_BLOCK = 1800
_TITLE_CHARACTERS = 1000
# A closed code block, so that no command is cut; or else a line; or else a sentence of a very long one.
_PIECE = re.compile(
    rf"^[ \t]*(```|~~~)[\s\S]{{0,{_LONGEST_BLOCK}}}?\n[ \t]*\1.{{0,80}}$|^.{{0,{_LONGEST_BLOCK}}}\S.?.?$"
    rf"|\S.{{0,{PASSAGE_CHARACTERS}}}(?:[。！？]|[.!?](?= ))|\S.{{0,{PASSAGE_CHARACTERS}}}(?!\S)"
    rf"|\S.{{0,{PASSAGE_CHARACTERS}}}",
    re.MULTILINE,
)


class Document(NamedTuple):
    name: str
    text: str
    title: str
    """The title joins the memory's names, description and keywords."""
    summary: str
    """This is the memory's index entry, if that says something other than the description."""
    passages: list[Span]
    description: str
    """A part of the index is described by its headings."""

    @property
    def in_index(self) -> bool:
        return self.name == INDEX


class IndexText(NamedTuple):
    summaries: dict[str, str]
    facts: list[Document]


def of_memory(name: str, text: str, summary: str) -> Document:
    header = frontmatter.parse(text)
    fields, description = header.fields or {}, header.description or ""
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    names = dict.fromkeys(re.sub("[-_/]", " ", each) for each in (name[:-3], header.name) if each)
    labels = [_words(place.get(key)) for place in (fields, metadata) for key in ("keywords", "tags")]
    title = ". ".join(filter(None, [*names, description, *labels]))
    summary = "" if restates(summary, description) else summary
    return Document(name, text, title[:_TITLE_CHARACTERS], summary, passages(text, header.end), description)


def of_index(text: str, folder: str, masked: Callable[[str], str], pause: Callable[[], None]) -> IndexText:
    index, summaries, taken = Index(masked(text).encode(), folder), dict[str, str](), set[int]()
    for entry in index.entries():
        pause()
        if entry.link.words:
            item = index.item(entry)
            details = [line for n, line in enumerate(item[1:], entry.line + 1) if not index.links(n)]
            title = "" if entry.link.title in (entry.name, entry.name[:-3]) else entry.link.title
            words = [title, index.summary(entry), *filter(BULLET.match, details)]
            summaries.setdefault(entry.name, one_line(". ".join(filter(None, words)), _TITLE_CHARACTERS))
            taken.update(range(entry.line, entry.line + len(item)))
    for start, end in index.outline.literal_blocks.items():
        if "<!--" in index.lines[start]:  # The model is not given comments in the context either.
            taken.update(range(start, end))
    return IndexText(summaries, list(_facts(index, taken)))


def passages(text: str, start: int = 0) -> list[Span]:
    """Split a text into passages of whole lines, cutting only very long ones. A heading starts a new passage."""
    spans: list[Span] = []
    for piece in _PIECE.finditer(text, start):
        length = piece.end() - spans[-1][0] if spans else 0
        opens = piece[0].startswith("#") and length - len(piece[0]) > PASSAGE_CHARACTERS // 4
        if (
            not spans
            or opens
            or (length > PASSAGE_CHARACTERS and spans[-1][1] - spans[-1][0] > PASSAGE_CHARACTERS // 4)
        ):
            spans.append(piece.span())
        else:
            spans[-1] = spans[-1][0], piece.end()
    return spans


def _facts(index: Index, taken: set[int]) -> Iterator[Document]:
    for section in index.outline.sections:
        title = ". ".join(heading.text for heading in section.headings)
        for is_entry, run in groupby(range(section.body, section.end), key=taken.__contains__):
            text = "" if is_entry else "\n".join(index.lines[number] for number in run)
            # Each passage by itself, since a list of facts has no common subject but its heading.
            for start, end in passages(text):
                yield Document(INDEX, text[start:end], title, "", [(0, end - start)], title)


def _words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(item for item in value if isinstance(item, str))
    return value if isinstance(value, str) else ""

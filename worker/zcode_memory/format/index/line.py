"""Writing one line of MEMORY.md."""

import re
from urllib.parse import quote

from zcode_memory.format.index.links import SEPARATORS, SUMMARY_START, FileLink, is_row
from zcode_memory.format.text import one_line

_ENTRY_LENGTH = 200
_MIN_SUMMARY_LENGTH = 80
_CELL = re.compile(r"(?:[^|\\]|\\.)+")
# As in "(see also " or "; replaces ".
_POINTER = re.compile(r"(?: ?[(（]|[;,；，])[^;,；，()（）]{0,20}\Z")


def entry_line(name: str, description: str) -> str:
    start = f"- [{link_title(name)}]({link_path(name)})"
    return start + _words(description, len(start))


def link_title(name: str) -> str:
    return re.sub(r"[\\\[\]`<]", r"\\\g<0>", one_line(name[:-3].rpartition("/")[2], _ENTRY_LENGTH))


def restates(summary: str, description: str) -> bool:
    """Tell whether the summary is the description, perhaps cut short, and not someone's own wording."""
    summary, whole = summary.replace("\\|", "|").casefold(), _summary(description, len(description) + 1).casefold()
    if summary.endswith("…") and len(summary) > 1:
        return whole.startswith(summary[:-1])
    return summary.rstrip(".。") == whole.rstrip(".。")


def summary_of(line: str, link: FileLink) -> str:
    start, end = _summary_span(line, link)
    words = line[start:end]
    dash = SUMMARY_START.match(words)
    return words[dash.end() if dash else 0 :].strip()


def with_summary(line: str, links: tuple[FileLink, ...], link: FileLink, description: str, sure: bool) -> str | None:
    """Return the line with a new summary, or None if that would garble it. `sure` says the old is a description."""
    start, end = _summary_span(line, link)
    if (start, end) != link.words:
        if not sure and len(_other_cells(line, link)) > 1:
            return None
        return f"{line[:start]} {_in_cell(_summary(description, _ENTRY_LENGTH))} {line[end:]}"
    if start == end and not link.alone:
        return None
    if mentioned := [other for other in links if start <= other.start < end]:
        pointer = _POINTER.search(line, start, mentioned[0].start)
        if (
            not pointer
            or re.search(r"\w", line[mentioned[-1].end : end])
            or _opens_bracket(line[start : pointer.start()])
        ):
            return None
        end = pointer.start()
    words = _words(description, start if link.alone else 0)
    return line[:start] + (_in_cell(words) if is_row(line) else words) + line[end:]


def with_words_replaced(line: str, link: FileLink, old: str, new: str) -> str | None:
    words, plain = _summary(old, _ENTRY_LENGTH), _summary(new, _ENTRY_LENGTH)
    # Only a title that repeats the file's name is as short as one word.
    if words == link.name[:-3] or (words.isascii() and " " not in words):
        return None
    found = re.search(rf"(?:(?<=[\[*|])|(?<=[-|] )){re.escape(words)}(?=[\]*:：]| ?\|)", line)
    if found is None or (not is_row(line) and found.start() > link.end):
        return None
    escaped = re.sub(r"[\\\[\]|*]", r"\\\g<0>", plain)
    return line[: found.start()] + escaped + line[found.end() :]


def relinked(line: str, link: FileLink, name: str) -> str:
    return f"{line[: link.start]}[{link.title}]({link_path(name)}){line[link.end :]}"


def without(line: str, links: tuple[FileLink, ...], doomed: set[FileLink]) -> str | None:
    """Return the line without these links and their words, or None if it was about them alone."""
    owners = [link for link in links if link.words]
    if owners and doomed >= set(owners) and (owners[0].alone or len(owners) > 1):
        return None
    pieces, position = [], 0
    for link in links:
        if link not in doomed or link.start < position:
            continue
        pieces.append(line[position : link.start])
        position = link.words[1] if link.words else link.end
        if not link.words or len(owners) == 1 or is_row(line):
            pieces.append(link.title)
        elif link == owners[-1]:
            pieces = ["".join(pieces).rstrip(f"{SEPARATORS} *_")]
        else:
            following = owners[owners.index(link) + 1]
            pieces[-1] = pieces[-1].rstrip("*_") if line[link.end] in "*_" else pieces[-1]
            position = len(line[: following.start].rstrip("*_"))
    return "".join(pieces) + line[position:]


def _summary_span(line: str, link: FileLink) -> tuple[int, int]:
    """In a table, a link with no words beside it has them in the longest other cell."""
    start, end = link.words or (link.end, link.end)
    cells = _other_cells(line, link) if start == end and link.alone and is_row(line) else []
    return max(cells, key=lambda cell: len(line[cell[0] : cell[1]].strip()), default=(start, end))


def _other_cells(line: str, link: FileLink) -> list[tuple[int, int]]:
    cells = _CELL.finditer(line)
    return [cell.span() for cell in cells if cell[0].strip() and not cell.start() <= link.start < cell.end()]


def _opens_bracket(text: str) -> bool:
    return text.count("(") + text.count("（") > text.count(")") + text.count("）")


def _in_cell(text: str) -> str:
    return text.replace("|", "\\|")


def link_path(name: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f()<>&`:]|%(?=[0-9A-Fa-f]{2})", lambda match: quote(match[0]), name)


def _words(description: str, taken: int) -> str:
    summary = _summary(description, max(_MIN_SUMMARY_LENGTH, _ENTRY_LENGTH - taken - 3))
    return f" — {summary}" if summary else ""


def _summary(description: str, limit: int) -> str:
    # A link in the summary would count as a second entry.
    return one_line(description, limit).replace("](", "] (")

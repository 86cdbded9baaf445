"""Writing a memory file that keeps the frontmatter it already had."""

import contextlib
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import yaml

from zcode_memory.enums import MemoryType
from zcode_memory.format import frontmatter, yaml_values
from zcode_memory.format.frontmatter import Frontmatter
from zcode_memory.format.text import with_lf

_Changes = dict[tuple[str, ...], Any]
"""New values, by the keys that lead to them."""

_MODIFIED = "modified"
_LEADING_BLANKS = re.compile(r"\ufeff?(?:[ \t]*+\n)*+")
_KNOWN_KEY = re.compile(r"^(?:name|description|type|metadata):", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


def compose(
    stem: str,
    description: str,
    kind: str | None,
    body: str,
    earlier: str = "",
    today: date | None = None,
    keywords: list[str] | None = None,
) -> str:
    """Return the text of a memory, with one header.

    Keys and comments stay, from the frontmatter of `earlier` and from any that `body` starts with, whose keys win.
    Without `kind` the type is the earlier one, else the body's, else `project`.
    """
    old = frontmatter.parse(earlier)
    given, body = _split(body)
    base = given if given.fields else old
    fields = dict(base.fields or {})
    changes = _missing_from(fields, old.fields or {})
    _apply(fields, changes)

    if not fields.get("name"):
        changes[("name",)] = stem
    changes[("description",)] = description
    kind = kind or old.written("type") or given.written("type") or MemoryType.PROJECT
    changes |= dict.fromkeys(_places(fields, "type"), str(kind))
    if today:
        changes |= dict.fromkeys(_places(fields, _MODIFIED), today.isoformat())
    if keywords is not None:
        words = dict.fromkeys(" ".join(keyword.split()) for keyword in keywords)
        changes[("keywords",)] = ", ".join(filter(None, words))
    _apply(fields, changes)

    kept = set(base.source.split("\n"))
    comments = [f"{line}\n" for line in old.source.split("\n") if line.startswith("#") and line not in kept]
    with contextlib.suppress(ValueError):
        header = _edit_lines(base.source, changes) + "".join(comments)
        if yaml_values.load(header) == fields and _fits(header):
            return _assemble(header, body)
    return _assemble(_compact(fields), body)


def body_of(body: str) -> str:
    """Return `body` without the frontmatter that `compose` would take from it, and with LF line ends."""
    return _split(body)[1]


def with_date(text: str, today: date) -> str:
    """Return `text` with `today` as the value of `modified`, if it has that key. Any line ends will do."""
    header = frontmatter.parse(with_lf(text).removeprefix("\ufeff"))
    lines = _LINE.findall(text)
    for key, node in reversed(list(_date_nodes(yaml_values.tree(header.source)))):
        start, end = node.start_mark, node.end_mark
        # An alias has the position of its anchor, and an anchor may be in use elsewhere.
        line = lines[start.line + 1]
        if key.end_mark.line == start.line == end.line and "&" not in line[start.column : end.column]:
            gap = " " if line[start.column - 1] == ":" else ""
            lines[start.line + 1] = f"{line[: start.column]}{gap}{today.isoformat()}{line[end.column :]}"
    return "".join(lines)


def with_name(raw: str, name: str) -> str:
    """Return `raw` with another value for `name`, if it has that key on lines of its own. Any line ends will do."""
    header, lines = frontmatter.parse(with_lf(raw)), _LINE.findall(raw)
    for key, node in yaml_values.pairs(yaml_values.tree(header.source)) if header.fields else ():
        if key.value == "name":
            start, end = key.start_mark.line + 1, node.end_mark.line + (node.end_mark.column > 0) + 1
            ending = lines[start][len(lines[start].rstrip("\r\n")) :]
            line = f"{' ' * key.start_mark.column}name: {yaml_values.scalar(name)}{ending}"
            changed = "".join([*lines[:start], line, *lines[end:]])
            if frontmatter.parse(with_lf(changed)).fields == {**(header.fields or {}), "name": name}:
                return changed
    return raw


def with_repaired_header(raw: str, header: Frontmatter) -> str:
    """A repair keeps the number of lines, so each line keeps its own line end."""
    lines = _LINE.findall(raw)
    for number, line in enumerate(f"---\n{header.source}---".split("\n")):
        lines[number] = line + lines[number][len(lines[number].rstrip("\r\n")) :]
    return "".join(lines)


def _date_nodes(mapping: yaml.Node | None, top: bool = True) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    for key, node in yaml_values.pairs(mapping):
        if key.value == _MODIFIED and isinstance(node, yaml.ScalarNode):
            yield key, node
        elif key.value == "metadata" and top:
            yield from _date_nodes(node, top=False)


def _split(body: str) -> tuple[Frontmatter, str]:
    body = with_lf(body)
    text = _LEADING_BLANKS.sub("", body, count=1)
    header = frontmatter.parse(text)
    # "Note: ask first" between two rules is valid YAML too, but keys are single words in lower case.
    if header.fields and any(re.fullmatch(r"[a-z][\w-]*", key) for key in header.fields):
        return header, _LEADING_BLANKS.sub("", text[header.end :], count=1)
    end = frontmatter.extent(text)
    if _KNOWN_KEY.search(text, 0, end):
        # Keys that cannot be read cannot be merged, so they stay as text.
        lines = text[:end].rstrip("\n").split("\n")[1:-1]
        return Frontmatter(), "\n".join(["```yaml", *lines, "```", text[end:]])
    return Frontmatter(), body


def _missing_from(fields: dict[str, Any], earlier: dict[str, Any]) -> _Changes:
    missing: _Changes = {(key,): value for key, value in earlier.items() if key not in fields}
    ours, theirs = fields.get("metadata"), earlier.get("metadata")
    if isinstance(ours, dict) and isinstance(theirs, dict):
        missing |= {("metadata", key): value for key, value in theirs.items() if key not in ours}
    return missing


def _places(fields: dict[str, Any], key: str) -> list[tuple[str, ...]]:
    """Return where to write `key`: wherever it is already, or else under `metadata` if that is a mapping."""
    metadata = fields.get("metadata") or {}
    if not isinstance(metadata, dict):
        return [(key,)]
    if key not in fields:
        return [("metadata", key)]
    return [(key,), ("metadata", key)] if key in metadata else [(key,)]


def _apply(fields: dict[str, Any], changes: _Changes) -> None:
    for path, value in changes.items():
        fields[path[0]] = value if len(path) == 1 else {**(fields.get(path[0]) or {}), path[1]: value}


def _assemble(header: str, body: str) -> str:
    return f"---\n{header}---\n\n{body}" + ("" if body.endswith("\n") or not body else "\n")


def _fits(header: str) -> bool:
    return header.count("\n") + 2 <= frontmatter.ZCODE_LINES


def _edit_lines(source: str, changes: _Changes) -> str:
    """Change only the lines concerned. Flow style and anchors can defeat this, so the caller checks the result."""
    if len(changes) > frontmatter.ZCODE_LINES:
        raise ValueError("too many lines")
    for path, value in changes.items():
        lines = source.split("\n")[:-1]
        _set(lines, yaml_values.tree(source), path, value, end=len(lines))
        source = "".join(f"{line}\n" for line in lines)
    return source


def _set(lines: list[str], mapping: yaml.Node | None, path: tuple[str, ...], value: Any, end: int) -> None:
    pairs = yaml_values.pairs(mapping)
    indent = " " * pairs[0][0].start_mark.column if pairs else ""
    start = end
    for key, node in pairs:
        if key.value == path[0]:
            start, end = key.start_mark.line, node.end_mark.line + (node.end_mark.column > 0)
            if len(path) > 1 and isinstance(node, yaml.MappingNode):
                return _set(lines, node, path[1:], value, end)
    lines[start:end] = [indent + line for line in _block(path[0], value if len(path) == 1 else {path[1]: value})]
    return None


def _block(key: str, value: Any) -> list[str]:
    label = f"{yaml_values.scalar(key)}:"
    if isinstance(value, dict) and value:
        return [label, *(f"  {line}" for name, item in value.items() for line in _block(name, item))]
    if not isinstance(value, str):
        return [f"{label} {yaml_values.flow(value)}"]
    is_date = key == _MODIFIED and re.fullmatch(r"\d{4}-\d\d-\d\d", value)
    return [f"{label} {value if is_date else yaml_values.scalar(value)}"]


def _compact(fields: dict[str, Any]) -> str:
    """Write one line for each key or, failing that, one line in all, since ZCode reads only 30 lines."""
    header = "".join(f"{yaml_values.flow(key)}: {yaml_values.flow(value)}\n" for key, value in fields.items())
    return header if _fits(header) else f"{yaml_values.flow(fields)}\n"

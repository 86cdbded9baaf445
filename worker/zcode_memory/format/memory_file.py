"""Writing a memory file that keeps the frontmatter it already had."""

import contextlib
from typing import Any

import yaml

from zcode_memory.format import frontmatter


def compose(stem: str, description: str, kind: str, body: str, earlier: str = "") -> str:
    """The text of a memory. Keys and comments in the frontmatter of `earlier` stay, and so does its `name`."""
    old = frontmatter.parse(earlier)
    fields = dict(old.fields or {})
    metadata = fields.get("metadata")
    changes: dict[tuple[str, ...], str] = {} if fields.get("name") else {("name",): stem}
    changes[("description",)] = description
    if "type" in fields or (metadata and not isinstance(metadata, dict)):
        changes[("type",)] = kind
    if ("type",) not in changes or (isinstance(metadata, dict) and "type" in metadata):
        changes["metadata", "type"] = kind

    for path, value in changes.items():
        fields[path[0]] = value if len(path) == 1 else {**(metadata or {}), path[1]: value}
    header = _edit_lines(old.source, changes)
    with contextlib.suppress(ValueError):
        if frontmatter.load(header) == fields and _fits(header):
            return _assemble(header, body)
    return _assemble(_compact(fields), body)


def _assemble(header: str, body: str) -> str:
    body = body.replace("\r\n", "\n")
    return f"---\n{header}---\n\n{body}" + ("" if body.endswith("\n") or not body else "\n")


def _fits(header: str) -> bool:
    return header.count("\n") + 2 <= frontmatter.ZCODE_LINES


def _edit_lines(source: str, changes: dict[tuple[str, ...], str]) -> str:
    """Change only the lines concerned. Flow style and anchors can defeat this, so the caller checks the result."""
    for path, value in changes.items():
        try:
            root = yaml.compose(source, yaml.CBaseLoader)
        except yaml.YAMLError:
            break
        lines = source.split("\n")[:-1]
        _set(lines, root, path, value, end=len(lines))
        source = "".join(f"{line}\n" for line in lines)
    return source


def _set(lines: list[str], mapping: yaml.Node | None, path: tuple[str, ...], value: str, end: int) -> None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    indent = " " * pairs[0][0].start_mark.column if pairs else ""
    start = end
    for key, node in pairs:
        if key.value == path[0]:
            start, end = key.start_mark.line, node.end_mark.line + (node.end_mark.column > 0)
            if len(path) > 1 and isinstance(node, yaml.MappingNode):
                return _set(lines, node, path[1:], value, end)
    new = [f"{indent}{'  ' * depth}{name}:" for depth, name in enumerate(path)]
    new[-1] += f" {frontmatter.scalar(value)}"
    lines[start:end] = new
    return None


def _compact(fields: dict[str, Any]) -> str:
    """One line a key or, failing that, one line in all: ZCode reads only 30 lines."""
    pairs = [f"{_flow(key)}: {_flow(value)}" for key, value in fields.items()]
    header = "".join(f"{pair}\n" for pair in pairs)
    return header if _fits(header) else f"{_flow(fields)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return frontmatter.quoted(value) if set(value) & set(",[]{}?:") else frontmatter.scalar(value)

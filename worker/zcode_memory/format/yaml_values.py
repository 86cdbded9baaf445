"""YAML as npm's `yaml` reads it for ZCode, but with every scalar a string, and with bounded work."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

MAX_CHARACTERS = 65_536
NULLS = ("", "~", "null", "Null", "NULL")

_MAX_DEPTH = 20
_MAX_NODES = 5_000
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)\Z)[^\W\d_](?:(?!: | #).)*(?<![: ])", re.IGNORECASE)

# npm's parser takes these characters, and escaped surrogates, as text; libyaml refuses them or breaks the line.
# While libyaml reads, each such character or backslash is moved to the last private use plane.
_PLANE = 0x100000
_REFUSED = re.compile(
    r"\\\\|\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]"
)
_MOVED = re.compile("[\U00100000-\U0010ffff]")
_MOVED_ESCAPE = re.compile("\U0010005cu([0-9a-fA-F]{4})")


def load(source: str) -> dict[str, Any]:
    """Return the mapping that `source` holds, or raise ValueError with the reason."""
    root = tree(source)
    fields = {} if root is None else _Expansion(_shielded(source) != source).value(root, 0)
    if not isinstance(fields, dict):
        raise ValueError("the frontmatter is not a list of key: value lines")
    return fields


def tree(source: str) -> yaml.Node | None:
    """Return the nodes of `source`, which know their positions, or raise ValueError with the reason."""
    source = _shielded(source)
    try:
        # Composing recurses in C, so the depth is checked on the flat event stream first.
        depth = 0
        for event in yaml.parse(source, yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _MAX_DEPTH:
                raise ValueError("the frontmatter is nested too deeply")
        root: yaml.Node | None = yaml.compose(source, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 2}" if error.problem_mark else ""
        raise ValueError(f"invalid YAML{line}: {error.problem}") from None
    return root


def indented(source: str) -> str:
    """Indent the later lines of each quoted or bracketed value deeper than its key, as only npm demands."""
    lines = source.split("\n")
    for key, node in _closed_values(tree(source)):
        depth = key.start_mark.column + 1
        exempt = ("]", "}", "#") if isinstance(node, yaml.CollectionNode) else ()
        for number in range(node.start_mark.line + 1, node.end_mark.line + 1):
            text = lines[number].lstrip(" ")
            if text and not text.startswith(exempt) and not lines[number].startswith(" " * depth):
                lines[number] = " " * (depth + 1) + text
    return "\n".join(lines)


def pairs(mapping: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return list(mapping.value) if isinstance(mapping, yaml.MappingNode) else []


def scalar(value: str) -> str:
    """Return one line of YAML that versions 1.1 and 1.2 both read as this string."""
    return value if value.isprintable() and _PLAIN.fullmatch(value) else quoted(value)


def quoted(value: str) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def flow(value: Any) -> str:
    """Write a string, list or mapping on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return quoted(value) if set(value) & set(",[]{}?:") else scalar(value)


def _closed_values(mapping: yaml.Node | None) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Yield the values that are in quotes or brackets, with their keys."""
    if not isinstance(mapping, yaml.MappingNode) or mapping.flow_style:
        return
    for key, node in pairs(mapping):
        if node.start_mark.index < key.end_mark.index:
            continue  # An alias.
        if getattr(node, "style", None) in ("'", '"') or getattr(node, "flow_style", False):
            yield key, node
        else:
            yield from _closed_values(node)


def _shielded(source: str) -> str:
    return _REFUSED.sub(lambda match: match[0] if match[0] == "\\\\" else chr(_PLANE + ord(match[0])), source)


def _unshielded(node: yaml.ScalarNode) -> str:
    text: str = node.value
    if node.style == '"':
        text = _MOVED_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    text = _MOVED.sub(lambda match: chr(ord(match[0]) - _PLANE), text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


class _Expansion:
    """This turns nodes into plain values, and counts what aliases expand to."""

    def __init__(self, shielded: bool) -> None:
        self._shielded = shielded
        self._nodes_left = _MAX_NODES
        self._characters_left = 2 * MAX_CHARACTERS

    def value(self, node: yaml.Node, depth: int) -> Any:
        self._nodes_left -= 1
        self._characters_left -= len(node.value)
        if depth > _MAX_DEPTH or min(self._nodes_left, self._characters_left) < 0:
            raise ValueError("the frontmatter expands too far")
        if isinstance(node, yaml.ScalarNode):
            return _unshielded(node) if self._shielded else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        mapping = {}
        for key_node, item in node.value:
            key = str(self.value(key_node, depth + 1))
            if key in mapping:
                raise ValueError(f"the key {key[:80]!r} appears twice")
            mapping[key] = self.value(item, depth + 1)
        return mapping

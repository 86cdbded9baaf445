"""Reading a memory's frontmatter, and saying why ZCode could not."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from zcode_memory.enums import MemoryType

ZCODE_LINES = 30

_TYPES = {kind.value: kind for kind in MemoryType}
_MAX_CHARACTERS = 65_536
_MAX_DEPTH = 20
_MAX_NODES = 5_000
_NULLS = ("", "~", "null", "Null", "NULL")
_BLOCK = re.compile(r"---([ \t]*)\n(.*?)^---([ \t]*)$\n?", re.DOTALL | re.MULTILINE)
_TEXT_FIELD = re.compile(r"^((?:name|description): +)(\S.*)$(?!\n[ \t]+\S)", re.MULTILINE)
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)\Z)[^\W\d_](?:(?!: | #).)*(?<![: ])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Frontmatter:
    fields: dict[str, Any] | None = None
    """Scalars are strings, as written. None without readable frontmatter."""
    source: str = ""
    """The YAML that `fields` was read from."""
    end: int = 0
    """Where the body starts in the text."""
    problem: str | None = None
    repairable: bool = field(default=False, kw_only=True)
    """Writing `source` between two clean `---` lines cures the problem."""

    @property
    def description(self) -> str | None:
        value = (self.fields or {}).get("description")
        return value if isinstance(value, str) and value.strip() else None

    @property
    def type(self) -> MemoryType | None:
        fields = self.fields or {}
        metadata = fields.get("metadata")
        value = metadata.get("type", "") if isinstance(metadata, dict) else ""
        if value in _NULLS:
            value = fields.get("type")
        return _TYPES.get(value) if isinstance(value, str) else None


def parse(text: str) -> Frontmatter:
    """Read what can be read. `text` has LF line ends."""
    block = _BLOCK.match(text, 0, _MAX_CHARACTERS)
    if not block:
        opened = text.partition("\n")[0].rstrip() == "---"
        return Frontmatter(problem="the frontmatter has no closing --- line" if opened else None)
    source, problem = block[2], None
    try:
        fields = load(source)
    except ValueError as error:
        problem = str(error)
        source = _TEXT_FIELD.sub(_quote_if_broken, source)
        try:
            fields = load(source)
        except ValueError:
            return Frontmatter(problem=problem)
    if source.count("\n") + 2 > ZCODE_LINES:
        return Frontmatter(fields, source, block.end(), f"the frontmatter is longer than {ZCODE_LINES} lines")
    if block[1] or block[3]:
        problem = problem or "a --- line has spaces after it"
    return Frontmatter(fields, source, block.end(), problem, repairable=problem is not None)


def extent(text: str) -> int:
    """Where the frontmatter ends, even if it is invalid. A list between two `---` rules is not frontmatter."""
    block = _BLOCK.match(text, 0, _MAX_CHARACTERS)
    return block.end() if block and re.match(r"\s*[\w-]+:", block[2]) else parse(text).end


def load(source: str) -> dict[str, Any]:
    """The mapping that `source` holds. Raises ValueError with the reason."""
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
        root = yaml.compose(source, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 2}" if error.problem_mark else ""
        raise ValueError(f"invalid YAML{line}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError("the frontmatter holds a control character") from None
    fields = {} if root is None else _plain_value(root, 0, [_MAX_NODES, 2 * _MAX_CHARACTERS])
    if not isinstance(fields, dict):
        raise ValueError("the frontmatter is not a list of key: value lines")
    return fields


def scalar(value: str) -> str:
    """One line of YAML that versions 1.1 and 1.2 both read as this string."""
    return value if value.isprintable() and _PLAIN.fullmatch(value) else quoted(value)


def quoted(value: str) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain_value(node: yaml.Node, depth: int, budget: list[int]) -> Any:
    """`budget` is the nodes and the characters that aliases may still expand to."""
    budget[0] -= 1
    budget[1] -= len(node.value)
    if depth > _MAX_DEPTH or min(budget) < 0:
        raise ValueError("the frontmatter expands too far")
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain_value(item, depth + 1, budget) for item in node.value]
    mapping = {}
    for key_node, value in node.value:
        key = str(_plain_value(key_node, depth + 1, budget))
        if key in mapping:
            raise ValueError(f"the key {key[:80]!r} appears twice")
        mapping[key] = _plain_value(value, depth + 1, budget)
    return mapping


def _quote_if_broken(line: re.Match[str]) -> str:
    try:
        load(line[0])
    except ValueError:
        return line[1] + scalar(line[2].rstrip())
    return line[0]

"""Reading a memory's frontmatter, and saying why ZCode could not."""

import contextlib
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from zcode_memory.enums import MemoryType
from zcode_memory.format.yaml_values import MAX_CHARACTERS, NULLS, indented, load, quoted

ZCODE_LINES = 30

_TYPES = {kind.value: kind for kind in MemoryType}
_BLOCK = re.compile(r"---([ \t]*)\n((?:.*+\n)*?)---([ \t]*)$\n?", re.MULTILINE)
# A value, with the indented lines that continue it.
_TEXT_FIELD = re.compile(
    r"^(?P<key>(?:name|description):[ \t]++)(?P<value>\S.*+(?:\n[ \t]++(?![\w-]++:\s|#)\S.*+)*+)(?!\n[ \t]++[^\s#])",
    re.MULTILINE,
)
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}[ \t]*+\n")
_NULL_DESCRIPTION = re.compile(r"^description:[ \t]++(?:~|null|Null|NULL)[ \t]*+$", re.MULTILINE)
_NOT_TEXT = re.compile(
    r"(?:[Tt]rue|TRUE|[Ff]alse|FALSE|0o[0-7]++|0x[0-9a-fA-F]++"
    r"|[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)[ \t]*+\Z"
)
_SIMPLE_LINE = re.compile(
    r'^(  )?(\w{1,64}+):(?: (\w(?:[^:#\n]++|:(?=\S)|(?<! )#)*+(?<! ))| "([^"\\\n]++)"| ?)$', re.MULTILINE
)
# Valid YAML that means something else than its writer did, with what it means.
_MISREADINGS = {
    re.compile(r"#|[^\"'\[{|>].*?[ \t]#", re.DOTALL): "a # in the description starts a comment, which cuts it short",
    re.compile(r"!(?!!str )|&"): "the description's first word is taken for a YAML tag or anchor, and lost",
    _NOT_TEXT: "the description is taken for a number or a truth value, and ignored",
}


@dataclass(frozen=True, slots=True)
class Frontmatter:
    fields: dict[str, Any] | None = None
    """Scalars are strings, as written. None without readable frontmatter."""
    source: str = ""
    """The YAML that `fields` was read from. It has as many lines as the file's."""
    end: int = 0
    """Where the body starts in the text."""
    problem: str | None = None
    repairable: bool = field(default=False, kw_only=True)
    """Writing `source` between two clean `---` lines cures the problem."""

    @property
    def name(self) -> str | None:
        """Other notes may cite the memory by this name."""
        value = (self.fields or {}).get("name")
        return value if isinstance(value, str) and value else None

    @property
    def description(self) -> str | None:
        value = (self.fields or {}).get("description")
        if not isinstance(value, str) or (value in NULLS and _NULL_DESCRIPTION.search(self.source)):
            return None
        return value if value.strip() else None

    @property
    def type(self) -> MemoryType | None:
        return _TYPES.get(self.written("type") or "")

    @property
    def modified(self) -> datetime | None:
        """A date, or a time without a zone, is local."""
        try:
            moment = datetime.fromisoformat(self.written("modified") or "")
            return moment if moment.tzinfo else moment.astimezone()
        except (ValueError, OverflowError, OSError):
            return None

    def written(self, key: str) -> str | None:
        """Return the text of `key` under `metadata` or, where that is missing or null, at the top level."""
        fields = self.fields or {}
        metadata = fields.get("metadata")
        value = metadata.get(key, "") if isinstance(metadata, dict) else ""
        if value in NULLS:
            value = fields.get(key)
        return value if isinstance(value, str) and value not in NULLS else None


def parse(text: str) -> Frontmatter:
    """Read what can be read. `text` has LF line ends."""
    block = _BLOCK.match(text, 0, MAX_CHARACTERS)
    if not block:
        opened = text.partition("\n")[0].rstrip() == "---"
        return Frontmatter(problem="the frontmatter has no closing --- line" if opened else None)
    fields = None if block[1] or block[3] else _simple_fields(block[2])
    return Frontmatter(fields, block[2], block.end()) if fields else _parse_yaml(block)


def _simple_fields(source: str) -> dict[str, Any] | None:
    """Read plain `key: value` lines as YAML would, or return None. YAML is too slow for every note of a project."""
    lines = _SIMPLE_LINE.findall(source)
    if len(lines) != source.count("\n") or len(lines) + 2 > ZCODE_LINES or not source.replace("\n", "").isprintable():
        return None
    fields: dict[str, Any] = {}
    nested: dict[str, str] | None = None
    for indent, key, plain, in_quotes in lines:
        mapping = nested if indent else fields
        if mapping is None or key in mapping or (key == "description" and _NOT_TEXT.match(plain)):
            return None
        if plain or in_quotes:
            mapping[key], nested = plain or in_quotes, nested if indent else None
        elif key == "metadata" and not indent:
            nested = fields[key] = {}
        else:
            return None
    return None if fields.get("metadata") == {} else fields


def _parse_yaml(block: re.Match[str]) -> Frontmatter:
    source = block[2]
    try:
        fields, source = load(source), indented(source)
        problem = next(filter(None, map(_misreading, _TEXT_FIELD.finditer(source))), None)
        if source != block[2]:
            problem = "a value in quotes or brackets goes on in a line that is not indented"
    except ValueError as error:
        fields, problem = None, str(error)
    if problem:
        with contextlib.suppress(ValueError):
            mended = indented(_TEXT_FIELD.sub(_quote_if_needed, source))
            fields, source = load(mended), mended
    if fields is None:
        return Frontmatter(problem=problem)
    if source.count("\n") + 2 > ZCODE_LINES:
        return Frontmatter(fields, source, block.end(), f"the frontmatter is longer than {ZCODE_LINES} lines")
    if problem and source == block[2]:
        return Frontmatter(fields, source, block.end(), problem)
    if block[1] or block[3]:
        problem = problem or "a --- line has spaces after it"
    return Frontmatter(fields, source, block.end(), problem, repairable=problem is not None)


def extent(text: str) -> int:
    """Return where the frontmatter ends, even if it is invalid. A list between two `---` rules is none."""
    block = _BLOCK.match(text, 0, MAX_CHARACTERS)
    return block.end() if block and re.match(r"\s*[\w-]+:", block[2]) else parse(text).end


def _misreading(line: re.Match[str]) -> str | None:
    if line["key"].startswith("description"):
        for pattern, meaning in _MISREADINGS.items():
            if pattern.match(line["value"]):
                return meaning
    return None


def _quote_if_needed(line: re.Match[str]) -> str:
    if _BLOCK_SCALAR.match(line["value"]):
        return line[0]
    with contextlib.suppress(ValueError):
        load(line[0])
        if not _misreading(line):
            return line[0]
    parts = [quoted(part.strip(" \t"))[1:-1] for part in line["value"].split("\n")]
    return line["key"] + '"' + "\n  ".join(parts) + '"'

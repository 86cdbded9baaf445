"""What can be told from one file alone."""

from zcode_memory.doctor.findings import Check, Finding
from zcode_memory.format import frontmatter
from zcode_memory.format.names import is_index
from zcode_memory.format.references import find_references
from zcode_memory.format.text import Editable, decode

_ZCODE_ENCODINGS = ("utf-8", "utf-16le", "gb18030")


def check_file(name: str, data: bytes, writable: bool) -> Check:
    file, check = Editable(data), Check()
    decoded = decode(data) if file.damaged else file.decoded
    if decoded.encoding not in _ZCODE_ENCODINGS or file.damaged:
        message = "ZCode cannot read its encoding, and ours is a guess. Save it as UTF-8."
        check.findings.append(Finding(name, "encoding", message))
    for found in find_references(data):
        message = f"Line {found.line}: {found.snippet} ({found.suggestion})"
        check.findings.append(Finding(name, "zcode-reference", message, line=found.line, reference=found.kind))
    if is_index(name):
        return check
    header = frontmatter.parse(decoded.text)
    check.description = header.description or ""
    if header.problem:
        fixable = header.repairable and writable and not file.damaged
        check.findings.append(Finding(name, "invalid-frontmatter", f"ZCode cannot read it: {header.problem}.", fixable))
        if fixable:
            check.repair = data, file.encode(_with_header(decoded.raw, header))
    elif not header.description:
        check.findings.append(Finding(name, "missing-description", "It has no description in its frontmatter."))
    return check


def _with_header(raw: str, header: frontmatter.Frontmatter) -> str:
    """A repair keeps the number of lines, so each line can keep its own line end."""
    lines = raw.split("\n")
    for number, line in enumerate(f"---\n{header.source}---".split("\n")):
        lines[number] = line + ("\r" if lines[number].endswith("\r") else "")
    return "\n".join(lines)

"""What can be told from one file alone."""

from zcode_memory.doctor.findings import Finding, Repair, Verdict
from zcode_memory.enums import FindingKind
from zcode_memory.format import frontmatter
from zcode_memory.format.memory_file import with_repaired_header
from zcode_memory.format.names import is_index
from zcode_memory.format.references import find_references
from zcode_memory.format.text import Editable, decode

_ZCODE_ENCODINGS = ("utf-8", "utf-16le", "gb18030")


def check_file(name: str, data: bytes, writable: bool) -> Verdict:
    file, verdict = Editable(data), Verdict()
    decoded = decode(data) if file.damaged else file.decoded
    if decoded.encoding not in _ZCODE_ENCODINGS or file.damaged:
        message = "ZCode cannot read its encoding, and ours is a guess. Save it as UTF-8."
        verdict.findings.append(Finding(name, FindingKind.ENCODING, message))
    for found in find_references(data):
        message = f"Line {found.line}: {found.snippet} ({found.suggestion})"
        verdict.findings.append(
            Finding(name, FindingKind.ZCODE_REFERENCE, message, line=found.line, reference=found.kind)
        )
    if is_index(name):
        return verdict
    header = frontmatter.parse(decoded.text)
    verdict.description = header.description or ""
    if header.problem:
        fixable = header.repairable and writable and not file.damaged
        verdict.findings.append(
            Finding(name, FindingKind.INVALID_FRONTMATTER, f"ZCode cannot read it: {header.problem}.", fixable)
        )
        if fixable:
            verdict.repair = Repair(name, data, file.encode(with_repaired_header(decoded.raw, header)))
    elif not header.description:
        verdict.findings.append(
            Finding(name, FindingKind.MISSING_DESCRIPTION, "It has no description in its frontmatter.")
        )
    return verdict

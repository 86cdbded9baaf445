"""What can be told from one file alone."""

import re

from zcode_memory.doctor.findings import FileReport, Finding, Repair
from zcode_memory.enums import FindingKind
from zcode_memory.format import frontmatter
from zcode_memory.format.memory_file import with_repaired_header
from zcode_memory.format.names import is_memory, is_sync_conflict
from zcode_memory.format.references import find_references
from zcode_memory.format.secrets.scan import find_secrets, mask
from zcode_memory.format.text import Editable, decode
from zcode_memory.format.versions import version_of

_ZCODE_ENCODINGS = ("utf-8", "utf-16le", "gb18030")
_CONFLICT_START = re.compile(r"^<{7} ", re.MULTILINE)


def check_file(name: str, data: bytes, writable: bool, secrets: bool) -> FileReport:
    file, report, version = Editable(data), FileReport(), version_of(data)
    text, findings = (decode(data) if file.damaged else file.decoded).text, report.findings
    if problem := _encoding_problem(file):
        findings.append(Finding(name, FindingKind.ENCODING, f"{problem} Save it as UTF-8."))
    if is_sync_conflict(name):
        message = "A sync tool left this copy after a conflict. Merge what you need into the original, and delete it."
        findings.append(Finding(name, FindingKind.SYNC_CONFLICT, message))
    if line := conflict_line(text):
        message = f"Line {line} starts an unresolved git conflict, so the model sees both sides. Keep one."
        findings.append(Finding(name, FindingKind.CONFLICT_MARKERS, message, line=line))
    found = find_secrets(text) if secrets else []
    if found:
        line, kinds = text.count("\n", 0, found[0].start) + 1, ", ".join(dict.fromkeys(secret.kind for secret in found))
        message = f"Line {line} holds a secret ({kinds}). The model is given a mask in its place."
        findings.append(Finding(name, FindingKind.SECRET, message, line=line, version=version))
    for reference in find_references(mask(text).encode() if found else data):
        message = f"Line {reference.line}: {reference.snippet} ({reference.suggestion})"
        findings.append(
            Finding(name, FindingKind.ZCODE_REFERENCE, message, line=reference.line, reference=reference.kind)
        )
    if not is_memory(name):
        return report
    header = frontmatter.parse(text)
    report.description = mask(header.description or "") if found else header.description or ""
    report.type, report.cited_as = header.type, header.name
    if header.problem:
        fixable = header.repairable and writable and not (file.damaged or file.doubt)
        message = f"ZCode cannot read it: {header.problem}."
        findings.append(Finding(name, FindingKind.INVALID_FRONTMATTER, message, fixable, evidence=version))
        if fixable:
            report.repair = Repair(name, data, file.encode(with_repaired_header(file.decoded.raw, header)))
    elif not header.description:
        findings.append(Finding(name, FindingKind.MISSING_DESCRIPTION, "It has no description in its frontmatter."))
    return report


def conflict_line(text: str) -> int | None:
    start = _CONFLICT_START.search(text)
    return text.count("\n", 0, start.start()) + 1 if start and "\n>>>>>>> " in text[start.end() :] else None


def _encoding_problem(file: Editable) -> str | None:
    if file.doubt:
        return f"Its text cannot be trusted: {file.doubt}."
    if file.damaged:
        return "Some of its bytes are not text, and are shown as \ufffd."
    return None if file.decoded.encoding in _ZCODE_ENCODINGS else "ZCode cannot read its encoding."

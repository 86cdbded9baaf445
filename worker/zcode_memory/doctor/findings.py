"""What the doctor says of a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from zcode_memory.enums import FindingKind, ReferenceKind


class Finding(NamedTuple):
    name: str
    kind: FindingKind
    message: str
    fixable: bool = False
    line: int | None = None
    target: str | None = None
    reference: ReferenceKind | None = None


class Repair(NamedTuple):
    """A file's bytes before and after curing its fixable findings."""

    name: str
    before: bytes | None
    after: bytes


@dataclass(slots=True)
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    repair: Repair | None = None
    description: str = ""

"""What the doctor says of a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from zcode_memory.enums import FindingKind, ReferenceKind
from zcode_memory.format.versions import version_of


class Finding(NamedTuple):
    name: str
    kind: FindingKind
    message: str
    fixable: bool = False
    line: int | None = None
    target: str | None = None
    reference: ReferenceKind | None = None
    entry: str | None = None
    description: str | None = None
    version: str | None = None
    evidence: str = ""
    """What it was found in. When that changes, this is another finding."""

    def id_in(self, key: str) -> str:
        return version_of(ascii((key, self.name, str(self.kind), self.target, self.evidence or self.message)).encode())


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
    type: str | None = None
    cited_as: str | None = None

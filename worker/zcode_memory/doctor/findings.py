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
    """The finding rests on this text. When the text changes, the finding gets another id."""

    def id_in(self, key: str) -> str:
        return version_of(ascii((key, self.name, str(self.kind), self.target, self.evidence or self.message)).encode())


class Repair(NamedTuple):
    """A repair holds a file's bytes before and after its fixable findings are fixed."""

    name: str
    before: bytes | None
    after: bytes


@dataclass(slots=True)
class FileReport:
    findings: list[Finding] = field(default_factory=list)
    repair: Repair | None = None
    description: str = ""
    type: str | None = None
    cited_as: str | None = None

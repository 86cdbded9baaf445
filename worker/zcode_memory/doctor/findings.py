"""What a check gives."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Finding(NamedTuple):
    name: str
    kind: str
    message: str
    fixable: bool = False
    line: int | None = None
    target: str | None = None
    reference: str | None = None


@dataclass(slots=True)
class Check:
    findings: list[Finding] = field(default_factory=list)
    repair: tuple[bytes | None, bytes] | None = None
    """The file's bytes before and after curing the fixable findings."""
    description: str = ""

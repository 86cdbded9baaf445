"""What a project's history says: earlier descriptions, and secrets that only it still holds."""

from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger
from zcode_memory.format import frontmatter
from zcode_memory.format.secrets.scan import find_secrets
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.job import Job
from zcode_memory.memories.history import revisions
from zcode_memory.projects.scope import Scope


class HistoryReport(NamedTuple):
    """Both fields are keyed by the memory's name."""

    descriptions: dict[str, set[str]]
    secret_kinds: dict[str, set[str]]


class HistoryCheck:
    def __init__(self) -> None:
        self._last: dict[str | None, tuple[str, set[str]]] = {}
        """This caches each text's description and kinds of secret by its version."""

    def examine(self, ledger: Ledger, key: str, job: Job) -> HistoryReport:
        history, read = HistoryReport({}, {}), {}
        for record, _, ref, size in job.paced(revisions(ledger, Scope.of_key(key)), every=4):
            version = record.before if size <= MAX_TEXT_BYTES else None
            description, kinds = read[version] = self._last.get(version) or _read(ledger.text(version) or b"")
            if kinds and ledger.memories("id = ? AND key = ?", record.memory, key):
                history.secret_kinds.setdefault(ref.name, set()).update(kinds)
            history.descriptions.setdefault(ref.name, set()).add(description)
        self._last = read
        return history


def _read(data: bytes) -> tuple[str, set[str]]:
    text = decode(data).text
    return frontmatter.parse(text).description or "", {secret.kind for secret in find_secrets(text)}

"""What a project's history says: earlier descriptions, and secrets that only it still holds."""

from typing import NamedTuple

from zcode_memory.format import frontmatter
from zcode_memory.format.secrets.scan import find_secrets
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.job import Job
from zcode_memory.store.history import History, Revision


class Past(NamedTuple):
    """By name."""

    descriptions: dict[str, set[str]]
    secret_kinds: dict[str, set[str]]


class HistoryCheck:
    def __init__(self) -> None:
        self._last: dict[Revision, tuple[str, set[str]]] = {}

    def examine(self, history: History, key: str, job: Job) -> Past:
        past, read = Past({}, {}), {}
        for revision in job.paced(history.revisions(key), every=4):
            description, kinds = self._last.get(revision) or _read(history, key, revision)
            if kinds:
                past.secret_kinds.setdefault(revision.name, set()).update(kinds)
            else:  # A revision changes only by losing its secrets.
                read[revision] = description, kinds
            past.descriptions.setdefault(revision.name, set()).add(description)
        self._last = read
        return past


def _read(history: History, key: str, revision: Revision) -> tuple[str, set[str]]:
    earlier = history.get(key, revision.id) if revision.size <= MAX_TEXT_BYTES else None
    text = decode(earlier.content).text if earlier else ""
    return frontmatter.parse(text).description or "", {secret.kind for secret in find_secrets(text)}

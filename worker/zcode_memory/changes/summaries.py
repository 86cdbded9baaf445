"""Which description each index summary was written for, so that an outdated one is known. Only hashes are kept."""

import contextlib
import sqlite3
from functools import cached_property

import msgspec

from zcode_memory.changes.ledger import Ledger
from zcode_memory.errors import CodedError
from zcode_memory.format.index.line import restates
from zcode_memory.format.index.links import canonical
from zcode_memory.format.versions import version_of

_SUMMARIES_PER_MEMORY = 4


class Pairing(msgspec.Struct, array_like=True, frozen=True):
    description: str
    restated: bool
    """The summary was that description, and not someone's own wording."""


class Pairings:
    """The pairings of one project. Losing them loses no text, so a ledger that cannot be read has none."""

    def __init__(self, key: str, stored: bytes = b"") -> None:
        self._key = key
        self.stored = stored
        self.changed = False

    @classmethod
    def of(cls, ledger: Ledger, key: str) -> "Pairings":
        with contextlib.suppress(CodedError, OSError):
            return cls(
                key, ledger.remembered(dict, "SELECT key, pairings FROM summaries WHERE key = ?", key).get(key, b"")
            )
        return cls(key)

    @cached_property
    def _by_name(self) -> dict[str, dict[str, Pairing]]:
        try:
            return msgspec.json.decode(self.stored, type=dict[str, dict[str, Pairing]])
        except msgspec.DecodeError:
            return {}

    def __bool__(self) -> bool:
        return bool(self.stored)

    def __contains__(self, name: str) -> bool:
        return canonical(name) in self._by_name

    def knows(self, name: str, summary: str) -> bool:
        return _hash(summary) in self._by_name.get(canonical(name), ())

    def outdated(self, name: str, summary: str, description: str) -> Pairing | None:
        pairing = self._by_name.get(canonical(name), {}).get(_hash(summary))
        # Without a description, only a summary that repeated the old one is known to be wrong.
        is_outdated = pairing and (description or pairing.restated) and pairing.description != _hash(description)
        return pairing if is_outdated and not restates(summary, description) else None

    def seen(self, name: str, summary: str, description: str) -> None:
        """The first description that a summary is seen with is the one it was written for."""
        if not self.knows(name, summary):
            self.confirm(name, summary, description)

    def confirm(self, name: str, summary: str, description: str) -> None:
        if not (summary and description):
            return
        pairings = self._by_name.setdefault(canonical(name), {})
        pairing = Pairing(_hash(description), restates(summary, description))
        if pairings.pop(_hash(summary), None) != pairing:
            self.changed = True
        pairings[_hash(summary)] = pairing
        while len(pairings) > _SUMMARIES_PER_MEMORY:
            del pairings[next(iter(pairings))]

    def copy(self, other: "Pairings", old_name: str, new_name: str) -> None:
        """Take over the pairings of a memory that moves here."""
        if pairings := other._by_name.get(canonical(old_name)):
            self._by_name[canonical(new_name)] = dict(pairings)
            self.changed = True

    def inherit(self, other: "Pairings") -> None:
        for name, pairings in other._by_name.items():
            self._by_name[name] = {**self._by_name.get(name, {}), **pairings}
            self.changed = True

    def save(self, db: sqlite3.Connection) -> None:
        if self.changed:
            db.execute("REPLACE INTO summaries VALUES (?, ?)", (self._key, msgspec.json.encode(self._by_name)))
            self.changed = False


def _hash(text: str) -> str:
    return version_of(" ".join(text.split()).encode("utf-8", "replace"))

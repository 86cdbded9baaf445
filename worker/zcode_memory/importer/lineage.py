"""What both sides of an import had when they last met, and which texts each has moved on from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger, next_position
from zcode_memory.changes.schema import ChangeState, Seen
from zcode_memory.changes.write import Change
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import well_formed
from zcode_memory.format.versions import version_of
from zcode_memory.store import files
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings

_SEEN = f"""SELECT key, name, version, seen.kind, source, seen.position FROM seen LEFT JOIN changes ON id = change
    WHERE state IS NOT '{ChangeState.UNDONE}' ORDER BY seen.rowid"""
# An edit that a Share brought from another root says nothing of what this one has moved on from.
_EDITED = """SELECT old_key, old_name, before FROM files JOIN changes ON id = change
    WHERE action IN ('save', 'write', 'tool', 'fix', 'relink') AND before IS NOT NULL AND root = ?"""


class Offer(NamedTuple):
    """A version that a source had, and what became of it here."""

    name: str
    version: str | None
    """None where the source has removed the file."""
    kind: Seen
    source: str | None = None
    position: int = 0


@dataclass(slots=True)
class Past:
    """What one ledger knows of one project."""

    offers: list[Offer] = field(default_factory=list)
    versions: defaultdict[tuple[str, str], set[str | None]] = field(default_factory=lambda: defaultdict(set))
    """By name and by `Seen` or "edited"."""

    def had(self, name: str, *kinds: str) -> set[str | None]:
        return {version for kind in kinds for version in self.versions.get((name, kind), ())}


class Ancestry(NamedTuple):
    base: dict[str, Offer]
    """By name, what both sides had at the last import between these two folders, in either direction."""
    index_base: bytes
    target: Past
    source: Past


class Lineage:
    def __init__(
        self, settings: Settings, target: Ledger, source: Ledger | None = None, source_key: str | None = None
    ) -> None:
        """Only a Share or an attach has a `source` ledger, since there the source is our own root."""
        self._settings = settings
        self._ledgers = [target, *([source] if source else [])]
        self._target = _pasts(target)
        self._source = (
            defaultdict(Past) if source is None else self._target if source.id == target.id else _pasts(source)
        )
        self._source_key = source_key

    def between(self, key: str, source_folder: str, target_folder: str) -> Ancestry:
        target, source = self._target[key], self._source[self._source_key or key]
        offers = self._from(target, source_folder) + self._from(source, target_folder)
        base = {offer.name: offer for offer in sorted(offers, key=lambda offer: offer.position)}
        texts = (ledger.text(base[INDEX].version) for ledger in self._ledgers if INDEX in base)
        return Ancestry(base, next(filter(None, texts), b""), target, source)

    def _from(self, past: Past, folder: str) -> list[Offer]:
        sources = {offer.source for offer in past.offers if offer.source}
        same = {source for source in sources if files.is_inside(folder, self._settings.home / source)}
        return [offer for offer in past.offers if offer.source in same]


def note_offers(change: Change, offers: list[tuple[MemoryRef, Offer]], indexes: list[bytes]) -> None:
    """Remember what a source had, as the base of the next import. An index's base is kept as text."""
    rows = [(*ref, *offer[1:4]) for ref, offer in offers if well_formed(ref.name) == ref.name]
    if rows:
        with change.ledger.transaction(writes=True) as db:
            when = change.id if change.is_recorded else None, next_position(db)
            db.executemany("INSERT INTO seen VALUES (?, ?, ?, ?, ?, ?, ?)", [(*row, *when) for row in rows])
            db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", [(version_of(text), text) for text in indexes])


def _pasts(ledger: Ledger) -> defaultdict[str, Past]:
    pasts = defaultdict[str, Past](Past)
    with ledger.transaction():
        for key, *row in ledger.rows(_SEEN):
            pasts[key].offers.append(offer := Offer(*row))
            pasts[key].versions[offer.name, offer.kind].add(offer.version)
        for key, name, version in ledger.rows(_EDITED, ledger.id):
            pasts[key].versions[name, "edited"].add(version)
    return pasts

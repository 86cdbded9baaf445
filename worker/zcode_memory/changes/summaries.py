"""Which description each index summary was written for, so that an outdated one is known. Only hashes are kept."""

import contextlib
import os
from functools import cached_property
from pathlib import Path

import msgspec

from zcode_memory.format.index.line import restates
from zcode_memory.format.index.links import canonical
from zcode_memory.format.versions import version_of
from zcode_memory.store import files
from zcode_memory.store.root_ids import root_id
from zcode_memory.store.settings import Settings

_SUMMARIES_PER_MEMORY = 4


class Pairing(msgspec.Struct, array_like=True, frozen=True):
    description: str
    restated: bool
    """The summary was that description, and not someone's own wording."""


class Pairings:
    """One project's. Losing them loses no text, so no failure to read or write them fails a call."""

    def __init__(self, settings: Settings, file: Path) -> None:
        self._settings = settings
        self._file = file
        self._changed = False
        self.stored = b""
        with contextlib.suppress(OSError):
            self.stored = files.read_bytes(file) or b""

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
        is_outdated = pairing and description and pairing.description != _hash(description)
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
            self._changed = True
        pairings[_hash(summary)] = pairing
        while len(pairings) > _SUMMARIES_PER_MEMORY:
            del pairings[next(iter(pairings))]

    def inherit(self, other: "Pairings") -> None:
        for name, pairings in other._by_name.items():
            self._by_name[name] = {**self._by_name.get(name, {}), **pairings}
            self._changed = True
        self.save()

    def save(self) -> None:
        """Atomic, but not synced: after a power cut the doctor still has history to go by."""
        if self._changed:
            self._changed = False
            staging = self._file.with_name(f"{os.getpid()}.new")
            with contextlib.suppress(OSError, UnicodeError):
                self._settings.make_state_dir("summaries", self._file.parent.name)
                staging.write_bytes(msgspec.json.encode(self._by_name))
                staging.replace(self._file)


class Summaries:
    def __init__(self, settings: Settings, root: str) -> None:
        self._settings = settings
        self._root = root

    def of(self, key: str) -> Pairings:
        return Pairings(self._settings, self._folder / key)

    def inherit(self, other: "Summaries") -> None:
        for file in other._folder.glob("*"):
            self.of(file.name).inherit(other.of(file.name))

    @cached_property
    def _folder(self) -> Path:
        return self._settings.state_dir.joinpath("summaries", root_id(self._settings, self._root))


def _hash(text: str) -> str:
    return version_of(" ".join(text.split()).encode("utf-8", "replace"))

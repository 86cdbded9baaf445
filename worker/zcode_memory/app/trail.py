"""What one call leaves in the log. All that it writes is one change, which can be undone."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from zcode_memory.enums import EventKind, Via
from zcode_memory.store.activity import Activity, Event
from zcode_memory.store.layout import MemoryRef


class Occasion(NamedTuple):
    via: Via = Via.USER
    conversation: str | None = None


class Trail:
    def __init__(self, activity: Activity, occasion: Occasion) -> None:
        self.activity = activity
        self.change = os.urandom(6).hex()
        self.written: list[Event] = []
        self._occasion = occasion

    def wrote(self, ref: MemoryRef, version: str | None, revision: str | None) -> None:
        """`version` is what the file became and `revision` what it was; None stands for no file."""
        kind = EventKind.FORGOTTEN if version is None else EventKind.CHANGED if revision else EventKind.SAVED
        self.written.append(self._event(ref, kind)._replace(change=self.change, version=version, revision=revision))
        self.activity.note(self.written[-1:])

    def recalled(self, given: Iterable[tuple[MemoryRef, int]], kind: EventKind = EventKind.RECALLED) -> None:
        """Each with the characters that the model was given of it."""
        self.activity.note([self._event(ref, kind)._replace(characters=characters) for ref, characters in given])

    def asked(self, key: str, input_tokens: int, output_tokens: int) -> None:
        event = self._event(MemoryRef(key, ""), EventKind.ASKED)
        self.activity.note([event._replace(input_tokens=input_tokens, output_tokens=output_tokens)])

    def _event(self, ref: MemoryRef, kind: EventKind) -> Event:
        return Event(time.time_ns() // 1_000_000, *ref, kind, *self._occasion)

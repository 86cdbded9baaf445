"""What the user undid or deleted, and has not brought back. Learning must not save it again."""

from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.enums import EventKind, Via
from zcode_memory.format.text import decode
from zcode_memory.learning.claims import Statement
from zcode_memory.memories.likeness import gist_of
from zcode_memory.projects.scope import Scope
from zcode_memory.store.activity import WRITES, Activity, Event
from zcode_memory.store.history import History
from zcode_memory.store.layout import GLOBAL, MemoryRef

_MOST = 100


class Rejected(NamedTuple):
    name: str
    statement: Statement
    by_undo: bool


@dataclass(frozen=True, slots=True)
class Rejections:
    activity: Activity
    history: History

    def of(self, scope: Scope) -> list[Rejected]:
        """Newest first."""
        return [
            Rejected(event.name, Statement.of_note(decode(earlier.content).text), event.via == Via.UNDO)
            for event in self._events(scope)[:_MOST]
            if (earlier := self.history.get(event.key, str(event.revision)))
        ]

    def to_tell(self, scope: Scope, words: str) -> list[Rejected]:
        """The closest first. A deleted note may never have been sent to a model, so it goes only if it is related."""
        said = gist_of("", words).whole
        rated = [(len(said & gist_of(each.statement.description, "").whole), each) for each in self.of(scope)]
        return [each for shared, each in sorted(rated, key=lambda pair: -pair[0]) if shared or each.by_undo]

    def _events(self, scope: Scope) -> list[Event]:
        events = self.activity.events(key=[place.key for place in scope.with_global().places], kind=WRITES)
        # A rename, a promotion or a merge removes a file and keeps its facts.
        removing = {event.change for event in events if event.kind == EventKind.FORGOTTEN}
        moves = removing & {event.change for event in events if event.kind != EventKind.FORGOTTEN}
        moves |= {event.change for event in events if event.via == Via.TIDY}
        undone = {event.ref for event in events if event.undone and event.change not in moves}
        found, back = list[Event](), set[MemoryRef]()
        for event in events:
            is_removal = event.kind == EventKind.FORGOTTEN and event.change not in moves
            is_rejection = event.ref in undone if event.via == Via.UNDO else is_removal
            if event.kind == EventKind.SAVED:
                back.add(event.ref)
            elif event.revision and is_rejection and event.ref not in back and event.key != GLOBAL:
                found.append(event)
        return found

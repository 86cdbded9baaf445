"""Taking back what a turn, a rename or a tidy wrote, from history. A file that has changed since is left alone."""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any
from zcode_memory.memories.save import Editing
from zcode_memory.projects.scope import Scope
from zcode_memory.store.activity import Activity, Event
from zcode_memory.store.layout import MemoryRef

_MOVED_ON = (ErrorCode.FILE_CHANGED, ErrorCode.FILE_NOT_FOUND, ErrorCode.REVISION_NOT_FOUND)


class Reverted(NamedTuple):
    undone: list[MemoryRef]
    left_alone: list[MemoryRef]


@dataclass(frozen=True, slots=True)
class Reverting:
    activity: Activity
    editing: Editing

    def undo(self, changes: list[str]) -> Reverted:
        events = self.activity.events(change=changes)
        if not events:
            message = "The log no longer has that change. Earlier texts can still be restored from history."
            raise CodedError(ErrorCode.CHANGE_NOT_FOUND, message)
        outcome: dict[MemoryRef, bool] = {}
        for _, group in groupby((event for event in events if not event.undone), key=attrgetter("change")):
            change = list(group)
            may_undo = not self._is_a_move_that_has_moved_on(change)
            for event in change:
                outcome[event.ref] = outcome.get(event.ref, True) and may_undo and self._take_back(event)
        return Reverted(*([ref for ref, done in outcome.items() if done is wanted] for wanted in (True, False)))

    def _is_a_move_that_has_moved_on(self, change: list[Event]) -> bool:
        """Half of a rename or a merge would lose a note, or bring back a stale twin."""
        latest = {event.ref: event.version for event in reversed(change) if event.name != INDEX}
        if len(latest) < 2 or None not in latest.values():
            return False
        catalog, history = self.editing.catalog, self.editing.writing.history
        if not all(history.get(event.key, event.revision) for event in change if event.revision):
            return True
        catalog.refresh()
        for ref, version in latest.items():
            file = listing.file(ref.name) if (listing := catalog.find(ref.key)) else None
            if version_if_any(file.read() if file else None) != version:
                return True
        return False

    def _take_back(self, event: Event) -> bool:
        scope = Scope.of_key(event.key)
        try:
            if event.revision:
                self.editing.restore(scope, event.revision, event.version)
            else:
                self.editing.delete(scope, event.name, event.version)
        except CodedError as error:
            if error.code in _MOVED_ON:
                return False
            raise
        self.activity.mark_undone(event)
        return True

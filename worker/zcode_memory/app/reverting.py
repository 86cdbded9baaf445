"""Taking back what a turn, a rename or a tidy wrote, from history. A file that has changed since is left alone."""

from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.app.editing import Editing
from zcode_memory.app.scope import Scope
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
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
        for event in events:
            if not event.undone:
                outcome[event.ref] = outcome.get(event.ref, True) and self._take_back(event)
        return Reverted(*([ref for ref, done in outcome.items() if done is wanted] for wanted in (True, False)))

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

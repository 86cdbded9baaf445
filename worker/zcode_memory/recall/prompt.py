"""What is added to one prompt: the memories that the conversation has not seen, and word of those that have changed."""

import contextlib
from typing import NamedTuple

from zcode_memory.changes.log import Recorder
from zcode_memory.enums import EventKind, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any
from zcode_memory.projects.scope import Scope
from zcode_memory.recall import sightings
from zcode_memory.recall.find import AUTO_LIMIT, Recall
from zcode_memory.recall.message import Changed, recall_message
from zcode_memory.recall.ranking import Question
from zcode_memory.recall.recalled import Recalled
from zcode_memory.recall.sightings import GONE, HINT, NOTICE, Sighting
from zcode_memory.runtime import Call

# More are told at the next prompt.
_CHANGES = 8


class Prompt(NamedTuple):
    text: str
    previous: str | None
    visible: list[str]
    has_index: bool


class Added(NamedTuple):
    text: str
    shown: list[str]
    full: list[Recalled]
    hints: list[Recalled]


class Prompting:
    def __init__(self, call: Call, conversation: str | None) -> None:
        self.catalog, self.recall = call.catalog, Recall(call)
        self.log = Recorder(call, Via.PROMPT, conversation)

    def added_to(self, scope: Scope, prompt: Prompt) -> Added:
        every = sightings.parse(prompt.visible)
        seen = [each for each in every if not each.is_context]
        context = [each for each in every if each.is_context] if prompt.has_index else None
        found = self.recall.automatic(scope, Question(prompt.text, AUTO_LIMIT, True, prompt.previous), context)
        # Visible ones drop out after the choice, so that weaker memories do not move up in their place.
        full = [each for each in found.memories if not any(s.covers(each.best_passage) for s in _of(each, seen))]
        hints = [each for each in found.hints if not any(s.part != NOTICE for s in _of(each, seen))]
        changes = self._changes(scope, seen)[:_CHANGES]
        if not (full or hints or changes):
            return Added("", [], [], [])
        text, shown = recall_message(full, hints, [change for change, _ in changes])
        self.log.recalled((each.memory.file.ref, len(each.block)) for each in shown)
        self.log.recalled(((hint.file.ref, len(hint.name + hint.description)) for hint in hints), EventKind.HINTED)
        ids = [notice for _, notice in changes]
        ids += [Sighting.of_span(each.memory.name, each.memory.version, each.span) for each in shown]
        ids += [Sighting(hint.name, hint.version, HINT) for hint in hints]
        return Added(text, list(map(str, ids)), [each.memory for each in shown], hints)

    def _changes(self, scope: Scope, seen: list[Sighting]) -> list[tuple[Changed, Sighting]]:
        changes = []
        for name, version in {each.name: each.version for each in seen if not _is_index(scope, each.name)}.items():
            with contextlib.suppress(CodedError):  # It is no name of ours.
                ref = scope.find(self.catalog, name)
                listing = self.catalog.find(ref.key)
                file = listing.file(ref.name) if listing else None
                now = (file and version_if_any(file.read())) or GONE
                if now != version:
                    description = self.recall.read(scope, file).description if file else None
                    changes.append((Changed(name, description), Sighting(name, now, NOTICE)))
        return changes + self._changes_in_index(scope, [each for each in seen if _is_index(scope, each.name)])

    def _changes_in_index(self, scope: Scope, seen: list[Sighting]) -> list[tuple[Changed, Sighting]]:
        """A part of the index is known by the hash of its own text."""
        open_ones = [each for each in {each.version: each for each in seen}.values() if each.part != NOTICE]
        present = self.recall.index_versions(scope) if open_ones else set()
        gone = {each.version: each.name for each in open_ones if each.version not in present}
        return [(Changed(name, ""), Sighting(name, version, NOTICE)) for version, name in gone.items()]


def _is_index(scope: Scope, name: str) -> bool:
    return scope.without_label(name) == INDEX


def _of(memory: Recalled, seen: list[Sighting]) -> list[Sighting]:
    """Since its last change: a text that came back after a notice has to be given again."""
    named = [each for each in seen if each.name == memory.name]
    since = max((n for n, each in enumerate(named) if each.part == NOTICE), default=0)
    return [each for each in named[since:] if each.version == memory.version]

"""What is added to one prompt: the memories that the conversation has not seen, and word of those that have changed."""

import contextlib
from typing import NamedTuple

from zcode_memory.changes.log import Recorder
from zcode_memory.enums import EventKind, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any
from zcode_memory.projects.scope import Scope
from zcode_memory.recall.find import AUTO_LIMIT, Recall
from zcode_memory.recall.message import Changed, recall_message
from zcode_memory.recall.ranking import Question
from zcode_memory.recall.recalled import Recalled
from zcode_memory.recall.shown_ids import GONE, HINT, NOTICE, ShownId, parse_ids
from zcode_memory.runtime import Call

# More are told at the next prompt.
_CHANGES = 8


class Prompt(NamedTuple):
    text: str
    previous: str | None
    visible: list[str]
    has_index: bool


class PromptAddition(NamedTuple):
    text: str
    shown: list[str]
    full: list[Recalled]
    hints: list[Recalled]


def addition_for(call: Call, scope: Scope, prompt: Prompt, conversation: str | None) -> PromptAddition:
    recall, log = Recall(call), Recorder(call, Via.PROMPT, conversation)
    every = parse_ids(prompt.visible)
    seen = [each for each in every if not each.is_context]
    context = [each for each in every if each.is_context] if prompt.has_index else None
    found = recall.automatic(scope, Question(prompt.text, AUTO_LIMIT, True, prompt.previous), context)
    # Visible ones drop out after the choice, so that weaker memories do not move up in their place.
    full = [each for each in found.memories if not any(s.covers(each.best_passage) for s in _ids_of(each, seen))]
    hints = [each for each in found.hints if not any(s.part != NOTICE for s in _ids_of(each, seen))]
    changes = _changes(call, recall, scope, seen)[:_CHANGES]
    if not (full or hints or changes):
        return PromptAddition("", [], [], [])
    text, shown = recall_message(full, hints, [change for change, _ in changes])
    log.recalled((each.memory.file.ref, len(each.block)) for each in shown)
    log.recalled(((hint.file.ref, len(hint.name + hint.description)) for hint in hints), EventKind.HINTED)
    ids = [notice for _, notice in changes]
    ids += [ShownId.of_span(each.memory.name, each.memory.version, each.span) for each in shown]
    ids += [ShownId(hint.name, hint.version, HINT) for hint in hints]
    return PromptAddition(text, list(map(str, ids)), [each.memory for each in shown], hints)


def _changes(call: Call, recall: Recall, scope: Scope, seen: list[ShownId]) -> list[tuple[Changed, ShownId]]:
    changes = []
    for name, version in {each.name: each.version for each in seen if not _is_index(scope, each.name)}.items():
        with contextlib.suppress(CodedError):  # It is no name of ours.
            ref = scope.find(call.catalog, name)
            listing = call.catalog.find(ref.key)
            file = listing.file(ref.name) if listing else None
            now = (file and version_if_any(file.read())) or GONE
            if now != version:
                description = recall.read(scope, file).description if file else None
                changes.append((Changed(name, description), ShownId(name, now, NOTICE)))
    return changes + _changes_in_index(recall, scope, [each for each in seen if _is_index(scope, each.name)])


def _changes_in_index(recall: Recall, scope: Scope, seen: list[ShownId]) -> list[tuple[Changed, ShownId]]:
    """A part of the index is known by the hash of its own text."""
    unreported = [each for each in {each.version: each for each in seen}.values() if each.part != NOTICE]
    present = recall.index_versions(scope) if unreported else set()
    gone = {each.version: each.name for each in unreported if each.version not in present}
    return [(Changed(name, ""), ShownId(name, version, NOTICE)) for version, name in gone.items()]


def _is_index(scope: Scope, name: str) -> bool:
    return scope.without_label(name) == INDEX


def _ids_of(memory: Recalled, seen: list[ShownId]) -> list[ShownId]:
    """Return the memory's ids since its last change notice, as a text that came back has to be shown again."""
    named = [each for each in seen if each.name == memory.name]
    since = max((n for n, each in enumerate(named) if each.part == NOTICE), default=0)
    return [each for each in named[since:] if each.version == memory.version]

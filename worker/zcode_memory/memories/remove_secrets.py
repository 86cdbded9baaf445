"""Removing one memory's secrets from its file, its entry and all that we keep of it."""

from functools import partial
from typing import NamedTuple

from zcode_memory.changes import erase, retention
from zcode_memory.changes.entries import Described, Wording, follow, may_have_entry
from zcode_memory.changes.write import Change
from zcode_memory.enums import Action
from zcode_memory.format.names import check_name
from zcode_memory.format.secrets.scan import find_secrets
from zcode_memory.format.text import Editable
from zcode_memory.memories.purge import named
from zcode_memory.memories.save import check_version
from zcode_memory.projects.scope import Scope
from zcode_memory.store.layout import MemoryRef

_REMOVED = "[removed]"
_UNMISTAKABLE = 16


class Removed(NamedTuple):
    ref: MemoryRef
    values: int
    elsewhere: list[str]


def remove_secrets(change: Change, scope: Scope, name: str, expected: str | None) -> Removed:
    """Deleted memories of the same name lose theirs too, since the doctor reports them under that name."""
    ref, call = scope.find(change.catalog, check_name(name)), change.call
    found = named(call, Scope.of_key(ref.key), ref.name)
    values = {value for traces in found for text in traces.texts() for value in _secrets_in(text)}
    scrubbed, elsewhere = partial(_file_without, values), sorted({path for each in found for path in each.elsewhere()})
    with change.locked():
        check_version(ref, old := change.read(ref), expected)
        for place in dict.fromkeys([ref, ref.its_index]):
            if (data := change.read(place)) is not None:
                change.put(place, scrubbed(data), Action.FIX, like=change.stat(place), in_history=place == ref)
        if old and may_have_entry(ref):
            # The entry may have had a mask in the secret's place.
            before, now = (Described.of(text, call.guard) for text in (old, scrubbed(old)))
            index, pairings = change.index(ref.key), change.pairings(ref.key)
            pairings.seen(ref.name, index.summary_of(ref.name) or "", before.description)
            follow(index, ref.name, before, now, pairings, Wording.ASK, add=False)
            change.put_index(ref.key, index, Action.FIX)
        change.commit()
        # After a crash here, the doctor still reports the secret, in history.
        for traces in found:
            traces.memories |= {record.memory for record in change.written if record.ref == ref}
            traces.erase(partial(erase.rewrite, rewritten=scrubbed))
        with change.ledger.transaction(writes=True) as db:
            retention.drop(db, "change = ?", change.id)
    return Removed(ref, len(values), elsewhere)


def _secrets_in(data: bytes) -> set[str]:
    text = Editable(data).decoded.raw
    return {text[secret.start : secret.end] for secret in find_secrets(text)}


def _file_without(values: set[str], data: bytes) -> bytes:
    file = Editable(data)
    return file.encode(_text_without(values, file.decoded.raw))


def _text_without(values: set[str], text: str) -> str:
    """A short password may also be an ordinary word, so it goes only where it stands as a secret."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        if text[secret.start : secret.end] in values:
            pieces += [text[position : secret.start], _REMOVED]
            position = secret.end
    text = "".join(pieces) + text[position:]
    for value in values:
        text = text.replace(value, _REMOVED) if len(value) >= _UNMISTAKABLE else text
    return text

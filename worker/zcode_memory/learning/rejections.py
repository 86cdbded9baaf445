"""What the user undid or deleted, and has not brought back. Learning must not save it again."""

import json
from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import among
from zcode_memory.enums import Action, Via
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode
from zcode_memory.learning.claims import Statement
from zcode_memory.memories.likeness import gist_of
from zcode_memory.projects.scope import Scope
from zcode_memory.store.layout import GLOBAL

_MOST = 100
# A rename, a move or a merge keeps the facts of the file that it removes, so neither it nor its undo rejects any.
_REJECTED = f"""{among("key")} AND name != '{INDEX}' AND before IS NOT NULL AND kind IS NULL AND NOT undone
    AND (action = '{Action.DELETE}' AND undoes IS NULL AND via IS NOT '{Via.TIDY}' OR EXISTS (
        SELECT 1 FROM files AS first JOIN changes AS made ON made.id = first.change WHERE first.revision = files.undoes
        AND first.action IN ('{Action.SAVE}', '{Action.WRITE}', '{Action.TOOL}') AND made.via IS NOT '{Via.TIDY}'))
    AND (after IS NOT NULL OR NOT EXISTS (
        SELECT 1 FROM memories WHERE memories.key = files.key AND memories.name = files.name AND NOT deleted))"""


class Rejected(NamedTuple):
    name: str
    statement: Statement
    by_undo: bool


def rejections(ledger: Ledger, scope: Scope) -> list[Rejected]:
    """Return the memories that the user undid or deleted, newest first."""
    keys = json.dumps([place.key for place in scope.places if place.key != GLOBAL])
    with ledger.transaction():
        return [
            Rejected(record.ref.name, Statement.of_note(decode(text).text), change.via == Via.UNDO)
            for record, change in ledger.records(_REJECTED, keys, limit=_MOST)
            if (text := ledger.text(record.before))
        ]


def rejections_to_show(ledger: Ledger, scope: Scope, words: str) -> list[Rejected]:
    """Return the rejections closest to `words` first. A deleted note may be new to the model, so it must be related."""
    said = gist_of("", words).whole
    rated = [(len(said & gist_of(each.statement.description, "").whole), each) for each in rejections(ledger, scope)]
    return [each for shared, each in sorted(rated, key=lambda pair: -pair[0]) if shared or each.by_undo]

"""How much each memory is used, and what memory costs a conversation."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.agent.opening import Conversation
from zcode_memory.enums import EventKind
from zcode_memory.format.names import is_memory
from zcode_memory.memories.names import spelling
from zcode_memory.projects.scope import Scope
from zcode_memory.store.activity import MAX_EVENTS, Activity, Event, Use
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.listing import ListedFile


class Account(NamedTuple):
    context_characters: int
    recall_characters: list[int]
    """For each conversation that recalled any."""
    side_calls: list[Event]
    uses: list[tuple[ListedFile, Use | None]]


@dataclass(frozen=True, slots=True)
class Accounting:
    catalog: Catalog
    activity: Activity
    conversation: Conversation

    def log(self, scope: Scope | None, limit: int, name: str | None = None, **among: list[str] | None) -> list[Event]:
        """With a scope, also the global memories that its conversations were given."""
        keys = [place.key for place in scope.with_global().places] if scope else None
        events = self.activity.events(MAX_EVENTS if scope or name else limit, key=keys, **among)
        if scope:
            own = {place.key for place in scope.places}
            conversations = {e.conversation for e in events if e.key in own} | set(among.get("conversation") or ())
            events = [e for e in events if e.key in own or (e.conversation and e.conversation in conversations)]
        return [event for event in events if name is None or spelling(event.name) == spelling(name)][:limit]

    def account(self, scope: Scope) -> Account:
        uses = []
        for listing in scope.required_listings(self.catalog):
            counted = self.activity.uses(listing.key)
            uses += [(file, counted.get(file.name)) for file in listing.files if is_memory(file.name)]
        uses.sort(key=lambda pair: -pair[1].recalls if pair[1] else 0)
        events, recalled = self.log(scope, MAX_EVENTS), Counter[str]()
        for event in events:
            if event.characters and event.conversation:
                recalled[event.conversation] += event.characters
        context = self.conversation.open(scope.with_global(), []).text
        side_calls = [event for event in events if event.kind == EventKind.ASKED]
        return Account(len(context), list(recalled.values()), side_calls, uses)

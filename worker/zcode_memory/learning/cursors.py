"""How far learning has read each conversation. It holds the numbers of messages, and none of their text."""

from typing import NamedTuple

from zcode_memory.store.state import Kind, State


class Cursor(NamedTuple):
    seen: int
    """This is the last message that has been looked at."""
    at_ms: int
    pending: list[int]
    """No side call has answered these messages of the user's yet."""
    junk_replies: int = 0
    private_until: int = -1
    """Messages up to this one may have been typed while learning was off, so no reply to them is sent."""

    @classmethod
    def of(cls, state: State, conversation: str) -> "Cursor | None":
        return cls(*stored) if (stored := state.get(Kind.LEARNING, conversation)) else None

    def save(self, state: State, conversation: str) -> bool:
        return state.note(Kind.LEARNING, conversation, self)

"""How far learning has read each conversation. It holds the numbers of messages, and none of their text."""

from typing import NamedTuple

from zcode_memory.store.state import Kind, State


class Cursor(NamedTuple):
    seen: int
    """The last message that has been looked at."""
    at_ms: int
    pending: list[int]
    """The user's messages that no side call has answered yet."""
    junk_replies: int = 0
    private_until: int = -1
    """The last message that may have been typed while learning was off. No reply to such a message is sent."""

    @classmethod
    def of(cls, state: State, conversation: str) -> "Cursor | None":
        return cls(*stored) if (stored := state.get(Kind.LEARNING, conversation)) else None

    def save(self, state: State, conversation: str) -> bool:
        return state.note(Kind.LEARNING, conversation, self)

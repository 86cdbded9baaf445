"""Credentials stay out of what the model saves, and out of what it is given."""

from dataclasses import dataclass
from functools import lru_cache

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.secrets.scan import MASK, find_secrets, mask

_REMEMBERED_CHARACTERS = 50_000
# The same index opens every conversation, and the same notes are recalled again.
_remembered_mask = lru_cache(maxsize=64)(mask)


@dataclass(frozen=True, slots=True)
class SecretGuard:
    enabled: bool

    def masked(self, text: str) -> str:
        """Mask the secrets in a whole text. In an excerpt, a secret that was cut may not be recognised."""
        if not self.enabled:
            return text
        return _remembered_mask(text) if len(text) <= _REMEMBERED_CHARACTERS else mask(text)

    def check(self, new: str, old: str) -> None:
        """Refuse a text that brings a secret, or that would put a mask in the place of one."""
        if not self.enabled:
            return
        there = {old[secret.start : secret.end] for secret in find_secrets(old)}
        if MASK in new and (new.count(MASK) > old.count(MASK) or any(value not in new for value in there)):
            message = (
                f"Nothing was saved: the text holds {MASK}: …], which stands for a real value that saving would "
                "destroy. Change only the other lines with the edit tool, or ask the user to remove the secret."
            )
            raise CodedError(ErrorCode.WRITE_SECRET, message)
        kinds = dict.fromkeys(found.kind for found in find_secrets(new) if new[found.start : found.end] not in there)
        if kinds:
            message = (
                f"Nothing was saved: the text holds a secret ({', '.join(kinds)}). Memory is sent to the model in "
                "later conversations. Leave the value out, and note where it is kept instead, such as a variable."
            )
            raise CodedError(ErrorCode.WRITE_SECRET, message, kinds=list(kinds))

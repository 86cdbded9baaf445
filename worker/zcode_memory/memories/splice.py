"""Replacing a piece of a memory's body, for someone who may have seen masks in the place of its secrets."""

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.format.secrets.scan import MASK, find_secrets
from zcode_memory.format.text import with_lf


def spliced(text: str, old: str, new: str, guard: SecretGuard) -> str:
    """Without `old`, `new` is added at the end. No outcome depends on a secret's value, so none can be guessed."""
    old, new = with_lf(old), with_lf(new)
    secrets = [(secret.start, secret.end) for secret in find_secrets(text)] if guard.enabled else []
    if secrets and MASK in old + new:
        raise _refusal(f"{MASK}: …] stands for a real value. Edit the text before or after it")
    guard.check(new, "")
    if old:
        start = _place_of(old, text, secrets)
        end = start + len(old)
    else:
        start, end = len(text.rstrip("\n")), len(text)
        new = ("\n\n" if start else "") + new.strip("\n") + "\n"
    result = text[:start] + new + text[end:]
    shift = len(result) - len(text)
    kept = [(first, last) if first < start else (first + shift, last + shift) for first, last in secrets]
    # Without its label, a password would no longer be masked.
    if guard.enabled and [(secret.start, secret.end) for secret in find_secrets(result)] != kept:
        raise _refusal("the edit would add, alter or uncover a secret. Leave secrets and their labels as they are")
    return result


def _place_of(old: str, text: str, secrets: list[tuple[int, int]]) -> int:
    starts = [frontmatter.parse(text).end, *(end for _, end in secrets)]
    found: list[int] = []
    for start, end in zip(starts, [*(start for start, _ in secrets), len(text)], strict=True):
        at = text.find(old, max(start, starts[0]), end)
        while at >= 0 and len(found) < 2:
            found.append(at)
            at = text.find(old, at + 1, end)
    if len(found) != 1:
        problem = "is in the body more than once. Give more of it" if found else "is not in the body. Read it again"
        raise CodedError(ErrorCode.FILE_NO_MATCH, f"Nothing was changed: the text to replace {problem}.")
    return found[0]


def _refusal(reason: str) -> CodedError:
    return CodedError(ErrorCode.WRITE_SECRET, f"Nothing was changed: {reason}.")

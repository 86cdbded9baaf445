"""A unified diff that lets other calls run, and gives up on input for which difflib is slow."""

import time
from collections.abc import Callable
from difflib import Match, SequenceMatcher

_MAX_LINES = 5000
_MAX_SECONDS = 2


class _PatientMatcher(SequenceMatcher[str]):
    def __init__(self, before: list[str], after: list[str], pause: Callable[[], None]) -> None:
        super().__init__(None, before, after)
        self._pause = pause
        self._give_up = time.monotonic() + _MAX_SECONDS

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        self._pause()
        if time.monotonic() > self._give_up:
            raise TimeoutError
        return super().find_longest_match(alo, ahi, blo, bhi)


def unified_diff(old: str, new: str, labels: tuple[str, str], pause: Callable[[], None]) -> str | None:
    before, after = old.splitlines(), new.splitlines()
    if max(len(before), len(after)) > _MAX_LINES:
        return None
    try:
        hunks = list(_PatientMatcher(before, after, pause).get_grouped_opcodes())
    except TimeoutError:
        return None
    lines = [f"--- {labels[0]}", f"+++ {labels[1]}"] if hunks else []
    for hunk in hunks:
        lines.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for change, old_start, old_end, new_start, new_end in hunk:
            lines += [f"{' ' if change == 'equal' else '-'}{line}" for line in before[old_start:old_end]]
            lines += [f"+{line}" for line in after[new_start:new_end] if change != "equal"]
    return "\n".join(lines)


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"

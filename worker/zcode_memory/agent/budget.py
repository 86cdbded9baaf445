"""Sharing the room for indexes among the places of a conversation. The same input gives the same choice."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from zcode_memory.agent.index_pieces import ParsedIndex, Piece
from zcode_memory.format.blocks import as_data
from zcode_memory.format.index.load import MAX_LINES, MAX_UNITS
from zcode_memory.format.text import utf16_length

_UNLISTED, _NAMES = "Not in the index:", "By name only:"
# Free text has no name to fall back on, so some of it goes before the newest. Names get what is kept back for them.
_FREE_TEXT_SHARE, _NAMES_SHARE = 1 / 3, 1 / 5
# A longer entry counts as free text, and its memory gets a plain line.
_LONGEST_ENTRY = 1500

Recalls = tuple[tuple[str, int], ...]
"""Each pair is a memory's name and how often it was recalled."""

_Item = TypeVar("_Item")


class Selection(NamedTuple):
    text: str
    free_text: list[range] | None = None
    """These lines of free text were selected. It is None when the whole index was."""
    memories_left_out: int = 0
    lines_left_out: int = 0
    """This counts only the index lines that are no memory's entry."""


@lru_cache(maxsize=8)
def choose_all(indexes: tuple[ParsedIndex, ...], room: int) -> tuple[Selection, ...] | None:
    """Select every index and memory in full, or return None if they do not fit."""
    if not _fit(indexes, room):
        return None
    quotas = [_Quota(index, (), room, whole=True) for index in indexes]
    left = room - sum(quota.spent for quota in quotas)
    for quota in quotas:
        for name in quota.order:
            left -= quota.take_memory(name, left)
            if name not in quota.shown:
                return None
    return tuple(quota.chosen() for quota in quotas)


@lru_cache(maxsize=8)
def choose(indexes: tuple[ParsedIndex, ...], room: int, recalls: tuple[Recalls, ...]) -> tuple[Selection, ...]:
    """Select the most useful part of each index, so that the texts together fit in `room`."""
    whole = _fit(indexes, room)
    quotas = [_Quota(index, counts, room, whole) for index, counts in zip(indexes, recalls, strict=True)]

    def left() -> int:
        return room - sum(quota.spent for quota in quotas)

    def spare() -> int:
        return left() - min(int(room * _NAMES_SHARE), sum(quota.names_cost for quota in quotas))

    _round_robin(quotas, lambda quota: quota.rules, lambda quota, name: quota.take_memory(name, left()))
    kept_back = left() - int(left() * _FREE_TEXT_SHARE)
    _round_robin(
        quotas,
        lambda quota: quota.free_text,
        lambda quota, piece: quota.take_text(piece, left() - kept_back, _FREE_TEXT_SHARE),
    )
    _round_robin(quotas, lambda quota: quota.order, lambda quota, name: quota.take_recent(name, spare()))
    _round_robin(
        quotas, lambda quota: quota.free_text + quota.dead, lambda quota, piece: quota.take_text(piece, spare())
    )
    _round_robin(quotas, lambda quota: quota.order, lambda quota, name: quota.take_name(name, left()))
    return tuple(quota.chosen() for quota in quotas)


def _line_limit(room: int) -> float:
    """Return ZCode's line limit, or none if the user has asked for more room than ZCode gives."""
    return MAX_LINES if room <= MAX_UNITS else math.inf


def _fit(indexes: tuple[ParsedIndex, ...], room: int) -> bool:
    if any(len(index.written) > room or index.written.count("\n") >= _line_limit(room) for index in indexes):
        return False
    needed = sum(utf16_length(index.whole) for index in indexes)
    # One place's index must not crowd out the rules that another's omits.
    for index in indexes if len(indexes) > 1 else ():
        if rules := [name for name in index.unlisted if index.memories[name].is_rule]:
            needed += _cost(_UNLISTED) + 1 + sum(_cost(index.line_for(name)) for name in rules)
    return needed <= room


def _round_robin(
    quotas: list["_Quota"], items: Callable[["_Quota"], Iterable[_Item]], take: Callable[["_Quota", _Item], int]
) -> None:
    """The place that has had the least goes next, so a small one gets all that it asks for."""
    queues = {quota: queue for quota in quotas if (queue := deque(items(quota)))}
    had = dict.fromkeys(queues, 0)
    while queues:
        quota = min(queues, key=had.__getitem__)
        had[quota] += take(quota, queues[quota].popleft())
        if not queues[quota]:
            del queues[quota]


def _cost(line: str) -> int:
    return utf16_length(line) + 1


class _Quota:
    """A quota tracks what one place was given. Each `take_*` returns what it spent, or 0 if there was no room."""

    def __init__(self, index: ParsedIndex, recalls: Recalls, room: int, whole: bool) -> None:
        self._stock = index
        self._whole = whole
        self._line_limit = _line_limit(room)
        self._starting: dict[int, Piece] = {}
        self._entries: dict[str, Piece] = {}
        self._taken: dict[int, str] = {}
        """The selected texts of the index are keyed by their first line's number."""
        self._added: list[str] = []
        self._names: list[str] = []
        self._line_count = 0
        self._is_full = False
        self.shown: set[str] = set()
        self.spent = utf16_length(index.whole) if whole else 0
        self.free_text: list[Piece] = []
        self.dead: list[Piece] = []
        for piece in () if whole else index.pieces:
            self._classify(piece)
        self.order = self._ordered(index.unlisted if whole else list(index.memories), dict(recalls))
        self.rules = [name for name in self.order if index.memories[name].is_rule]
        self._name_costs = {name: _cost(self._bare(name)) + 1 for name in self.order}
        self.names_cost = sum(self._name_costs.values()) + _cost(_NAMES) + 1 if self.order else 0
        """This is what it would cost to name every memory that is not shown yet."""

    def take_memory(self, name: str, room: int) -> int:
        if name in self.shown:
            return 0
        if name in self._entries:
            return self._take_piece(self._entries[name], room)
        line = self._stock.line_for(name)
        cost = _cost(line) + (0 if self._added else _cost(_UNLISTED) + 1)
        if cost > room:
            return 0
        self._added.append(line)
        self._line_count += 1
        return self._spend(cost, [name])

    def take_recent(self, name: str, room: int) -> int:
        """Take memories until one does not fit, so that no older memory gets in by being short."""
        if name in self.shown or self._is_full or self._line_count >= self._line_limit:
            return 0
        cost = self.take_memory(name, room)
        self._is_full = not cost
        return cost

    def take_text(self, piece: Piece, room: int, share_of_lines: float = 1) -> int:
        allowed = min(self._line_limit, len(self.rules) + self._line_limit * share_of_lines)
        too_many = self._line_count + len(piece.lines) > allowed
        return 0 if too_many else self._take_piece(piece, room)

    def take_name(self, name: str, room: int) -> int:
        cost = self._name_costs[name] + (0 if self._names else _cost(_NAMES) + 1)
        if name in self.shown or cost > room:
            return 0
        self._names.append(self._bare(name))
        return self._spend(cost, [name])

    def chosen(self) -> Selection:
        parts = [self._stock.whole if self._whole else "\n".join(self._taken[line] for line in sorted(self._taken))]
        parts += ["\n".join([_UNLISTED, *self._added])] if self._added else []
        parts += [f"{_NAMES} {', '.join(self._names)}"] if self._names else []
        text, unnamed = "\n\n".join(filter(None, parts)), sum(name not in self.shown for name in self.order)
        if self._whole:
            return Selection(text, None, unnamed)
        given = [piece.lines for piece in self.free_text if piece.lines.start in self._taken]
        missing = sum(len(piece.lines) for piece in self.free_text + self.dead if piece.lines.start not in self._taken)
        return Selection(text, given, unnamed, missing)

    def _classify(self, piece: Piece) -> None:
        self._starting[piece.lines.start] = piece
        names = [name for name in piece.names if name in self._stock.memories]
        length = sum(map(len, self._stock.lines[piece.lines.start : piece.lines.stop]))
        if names and length <= _LONGEST_ENTRY and names[0] not in self._entries:
            for name in names:
                self._entries.setdefault(name, piece)
        else:
            (self.dead if piece.names and not names else self.free_text).append(piece)

    def _ordered(self, names: list[str], recalls: dict[str, int]) -> list[str]:
        """Put standing rules first, then alternate between the newest and the most recalled."""
        files = self._stock.memories
        newest = sorted(names, key=lambda name: (-files[name].written_ms, -files[name].mtime_ms, name))
        rank = {name: number for number, name in enumerate(newest)}
        counts = {name: count for name in newest if (count := recalls.get(files[name].name))}
        for number, name in enumerate(sorted(counts, key=lambda name: -counts[name])):
            rank[name] = min(rank[name], number)
        return sorted(newest, key=lambda name: (not files[name].is_rule, rank[name]))

    def _take_piece(self, piece: Piece, room: int) -> int:
        texts, names = {}, list[str]()
        for number in (*piece.under, piece.lines.start):
            if number not in self._taken:
                whole = self._starting.get(number)
                texts[number] = self._stock.text_of(whole) if whole else self._stock.lines[number]
                names += whole.names if whole else ()
        cost = sum(map(_cost, texts.values()))
        if cost > room:
            return 0
        self._taken |= texts
        self._line_count += sum(text.count("\n") + 1 for text in texts.values())
        return self._spend(cost, names)

    def _spend(self, cost: int, names: list[str]) -> int:
        self.names_cost -= sum(self._name_costs.get(name, 0) for name in set(names) - self.shown)
        self.shown.update(names)
        self.spent += cost
        return cost

    def _bare(self, name: str) -> str:
        return as_data(self._stock.memories[name].name)

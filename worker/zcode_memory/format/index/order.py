"""The three-way merge of an order."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def merged_order(
    base: Sequence[K], ours: Sequence[K], theirs: Sequence[K], depths: Mapping[K, int], theirs_first: bool
) -> list[K]:
    """Put the keys of `depths` in our order, but with what they added or moved after its neighbour on their side.

    Where both sides added at one place, ours come first unless `theirs_first`. Nothing is put between a key and the
    deeper ones that belong to it.
    """
    moved = _moved(base, theirs) - _moved(base, ours)
    staying = dict.fromkeys(key for key in ours if key in depths and key not in moved)
    arriving: dict[K | None, list[K]] = {}
    neighbour: K | None = None
    for key in theirs:
        if key in staying:
            neighbour = key
        elif key in depths:
            arriving.setdefault(neighbour, []).append(key)
    order, waiting, known_to_them = list[K](), arriving.get(None, []), set(theirs)
    for key in staying:
        if waiting and (key in known_to_them or depths[key] < depths[waiting[0]] + theirs_first):
            order += waiting
            waiting = []
        order.append(key)
        waiting = waiting or arriving.get(key, [])
    return order + waiting


def _moved(before: Sequence[K], after: Sequence[K]) -> set[K]:
    """Return the fewest keys whose moves explain the new order: those outside its longest rising run."""
    positions = {key: position for position, key in enumerate(before)}
    common = [key for key in after if key in positions]
    ends: list[K] = []
    previous: dict[K, K | None] = {}
    for key in common:
        length = bisect_left(ends, positions[key], key=positions.__getitem__)
        previous[key] = ends[length - 1] if length else None
        ends[length : length + 1] = [key]
    moved, last = set(common), ends[-1] if ends else None
    while last is not None:
        moved.remove(last)
        last = previous[last]
    return moved

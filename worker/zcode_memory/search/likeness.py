"""Whether two names or two texts are the same memory."""

import re

from zcode_memory.format.text import normalized
from zcode_memory.search.terms import terms


def spelling(name: str) -> str:
    """Equal for names that differ only in case, separators or Unicode form."""
    return re.sub(r"[\s_-]+", "-", normalized(name, "NFKC").casefold().removesuffix(".md")).strip("-")


def resembles(one: str, other: str) -> bool:
    """Each is a description and a body."""
    ours, theirs = set(terms(one).split()), set(terms(other).split())
    return 2 * len(ours & theirs) > len(ours | theirs)

"""How a new statement stands to one that resembles it: as a repeat, a correction, or a fact about something else."""

import re
from typing import NamedTuple

from zcode_memory.format import frontmatter
from zcode_memory.format.text import normalized
from zcode_memory.language import terms

_TOKEN = re.compile(rf"(?:{terms.WORD.pattern})(?:['\u2019]t)?|\w")
_NEGATIONS = frozenset(["not", "no", "never", "without", "instead", "avoid", "stop", *"不别没勿禁"])
_NEUTRAL = frozenset(
    terms.terms(
        "a an the and or but of on in at to for from by with as is are was were be it its this that we our i my you "
        "your s do does has have will should must always every each so now please user prefer like want use"
    ).split()
) | frozenset("的了是在和与要都每用户请把我们你再止")
_NEGATED = "!"


class Statement(NamedTuple):
    description: str
    body: str

    @classmethod
    def of_note(cls, text: str) -> "Statement":
        header = frontmatter.parse(text)
        return cls(header.description or "", text[header.end :])

    @property
    def text(self) -> str:
        return f"{self.description}\n{self.body}"


def corrects(new: Statement, quote: str, old: Statement) -> bool:
    """It gives up a part of the old claim, for a word of the user's. Merely saying more is a repeat."""
    said, meant = set(_words(quote)), set(_words(new.text))
    given_up = set(_words(old.description or old.body)) - meant - said
    return bool(given_up and (said & meant) - set(_words(old.text)))


def has_another_subject(one: Statement, other: Statement) -> bool:
    """As "staging listens on 5433" and "production listens on 5432": they start apart, meet, and part again."""
    first, second = _words(one.description), _words(other.description)
    shared = set(first) & set(second)
    places = ([at for at, word in enumerate(words) if word not in shared] for words in (first, second))
    return all(own and own[0] == 0 and own[-1] >= len(own) for own in places)


def _words(text: str) -> list[str]:
    """In order. The word after a negation is marked, since "never squash" is not "squash"."""
    words, mark = [], ""
    for token in _TOKEN.findall(normalized(text, "NFKC").casefold()):
        if token in _NEGATIONS or token.endswith(("'t", "\u2019t")):
            mark = _NEGATED
        elif (word := terms.stem(token) if token.isascii() else terms.simplified(token)) not in _NEUTRAL:
            words.append(mark + word)
            mark = ""
    return words

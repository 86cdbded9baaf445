"""How a new statement stands to one that resembles it: as a repeat, a correction, or a fact about something else."""

import re
from typing import NamedTuple

from zcode_memory.format import frontmatter
from zcode_memory.format.text import normalized
from zcode_memory.language import terms
from zcode_memory.language.filler import FILLER, NEGATIONS, UNSPACED_FILLER

_TOKEN = re.compile(rf"(?:{terms.WORD.pattern})(?:['\u2019]t)?|\w")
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
    """Tell whether `new` replaces a part of the old claim with a word of the user's. Saying more is only a repeat."""
    said, meant = set(_words(quote)), set(_words(new.text))
    given_up = set(_words(old.description or old.body)) - meant - said
    return bool(given_up and (said & meant) - set(_words(old.text)))


def has_another_subject(one: Statement, other: Statement) -> bool:
    """Tell whether two claims differ at the start and again later, as "staging uses 5433" and "prod uses 5432" do."""
    first, second = _words(one.description), _words(other.description)
    shared = set(first) & set(second)
    places = ([at for at, word in enumerate(words) if word not in shared] for words in (first, second))
    return all(own and own[0] == 0 and own[-1] >= len(own) for own in places)


def _words(text: str) -> list[str]:
    """Return the words in order. The one after a negation is marked, since "never squash" is not "squash"."""
    words, mark = [], ""
    for token in _TOKEN.findall(UNSPACED_FILLER.sub(" ", normalized(text, "NFKC").casefold())):
        if token in NEGATIONS or token.endswith(("'t", "\u2019t")):
            mark = _NEGATED
        elif (word := terms.stem(token) if token.isascii() else terms.simplified(token)) not in FILLER:
            words.append(mark + word)
            mark = ""
    return words

"""Text to search terms: stems and identifier parts for spaced scripts, characters and their pairs for CJK."""

import re
import unicodedata
from functools import lru_cache
from operator import add

import Stemmer

from zcode_memory.format.text import normalized
from zcode_memory.language import lexicon

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_KANA, _HANGUL = "\u3041-\u309f\u30a1-\u30fa\u30fc", "\uac00-\ud7a3"
# The vowel signs of Indic scripts are no word characters to Python.
WORD = re.compile(rf"(?:[^\W{_HAN}{_KANA}{_HANGUL}]|[\u0900-\u0963\u0970-\u0dff]){{1,64}}(?:\+\+|#(?!\w))?")
UNSPACED = re.compile(f"([{_HANGUL}]+)|([{_HAN}{_KANA}]+)")
KANA = re.compile(f"[{_KANA}]")
_ASCII_WORD = re.compile(r"\w{1,64}(?:\+\+|#(?!\w))?", re.ASCII)
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")

_stem = Stemmer.Stemmer("english", 0).stemWord


def terms(text: str) -> str:
    """Return the search terms of a text, with a space between them."""
    if text.isascii():
        return " ".join(map(_word_terms, _ASCII_WORD.findall(text)))
    text = normalized(text, "NFKC")
    found = list(map(_word_terms, WORD.findall(text)))
    for hangul, other in UNSPACED.findall(text):
        run = hangul or simplified(other)
        found += [*run, *pairs(run)]
    return " ".join(found)


def simplified(run: str) -> str:
    return run.translate(lexicon.to_simplified())


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def forms(word: str) -> list[str]:
    """`retryBudget` and `retry_budget` both give the whole and its parts, so `GitHub` also meets `github`."""
    parts = [] if word[-1:] in "+#" else _IDENTIFIER_PART.findall(word)
    is_compound = len(parts) > 1 and len("".join(parts)) == len(word.replace("_", ""))
    return [form.casefold() for form in (word.replace("_", ""), *(parts if is_compound else ())) if form]


def stem(form: str) -> str:
    if not form.isascii():
        form = "".join(letter for letter in unicodedata.normalize("NFD", form) if not unicodedata.combining(letter))
    stemmed: str = _stem(form)
    return stemmed


@lru_cache(maxsize=1 << 15)
def _word_terms(word: str) -> str:
    return " ".join(map(stem, forms(word)))

"""Text to search terms: stems and identifier parts for spaced scripts, character pairs for CJK."""

import re
import unicodedata
from functools import lru_cache
from operator import add

import Stemmer

from zcode_memory.format.text import normalized
from zcode_memory.search import vocabulary

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_KATAKANA, _HIRAGANA, _HANGUL = "\u30a1-\u30fa\u30fc", "\u3041-\u309f", "\uac00-\ud7a3"
_WORD = re.compile(rf"[^\W{_HAN}{_KATAKANA}{_HIRAGANA}{_HANGUL}]{{1,64}}(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"\w{1,64}(?:\+\+|#(?!\w))?", re.ASCII)
_CJK_RUN = re.compile(f"([{_HAN}]+)|([{_HANGUL}]+)|([{_KATAKANA}]+|[{_HIRAGANA}]+)")
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")
_STOP_HAN = re.compile(f"[{vocabulary.STOP_HAN}]")
_KOREAN_ENDING = re.compile(f"(?<=.)(?:{'|'.join(vocabulary.KOREAN_ENDINGS.split())})$")
# A line, or up to 400 characters of a long one, cut after a sentence where there is one.
_UNIT = re.compile(r"\S.{0,399}$|\S.{0,399}(?:[。！？]|[.!?](?= ))|\S.{0,399}(?=\s)|\S.{0,399}", re.MULTILINE)

_STOP_WORDS = frozenset(vocabulary.STOP_WORDS.split())
_BASE_FORMS = {
    form: base
    for entry in vocabulary.IRREGULAR.split()
    for base, _, forms in [entry.partition(":")]
    for form in forms.split(",")
}
_stem = Stemmer.Stemmer("english", 0).stemWord


def units(text: str) -> list[str]:
    return _UNIT.findall(text)


def terms(text: str) -> list[str]:
    if text.isascii():
        return " ".join(map(_word_terms, _ASCII_WORD.findall(text))).split()
    text = normalized(text, "NFKC")
    found = " ".join(map(_word_terms, _WORD.findall(text))).split()
    for han, hangul, kana in _CJK_RUN.findall(text):
        for run in _STOP_HAN.split(han) if han else ():
            found += run
            found += _pairs(run)
        if hangul:
            # A particle cannot be told from a word's last syllable, so a short word counts both ways.
            stem = _KOREAN_ENDING.sub("", hangul)
            found += _pairs(stem) or [stem, *_pairs(hangul)]
        found += _pairs(kana)
    return found


def specificity(term: str) -> float:
    """How much a shared term suggests a shared subject, from 0 to 1."""
    if not is_cjk(term):
        return 0.3 if term in _COMMON or len(term) == 1 or (term.isdigit() and len(term) < 3) else 1.0
    if len(term) == 1 or "\u3041" <= term[0] <= "\u309f":
        return 0.1
    # Pairs overlap, so one long word gives several.
    return 0.2 if term in _COMMON else 0.5 if "\u30a1" <= term[0] <= "\u30fc" else 0.8


def is_cjk(term: str) -> bool:
    return term[0] >= "\u3005"


def _pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


@lru_cache(maxsize=1 << 15)
def _word_terms(word: str) -> str:
    """`retryBudget` and `retry_budget` both give the whole and its parts, so `GitHub` also meets `github`."""
    if not word.isascii():
        word = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    parts = [] if word[-1:] in "+#" else _IDENTIFIER_PART.findall(word)
    forms = [word.replace("_", ""), *(parts if len(parts) > 1 else ())]
    return " ".join(_stem(_BASE_FORMS.get(form, form)) for form in map(str.casefold, forms) if form not in _STOP_WORDS)


_COMMON = frozenset(terms(vocabulary.COMMON_WORDS) + terms(vocabulary.COMMON_CJK))

"""How common a word is in its language, from wordfreq's lists.

They are read as data, because importing that package takes longer than a whole first recall.
"""

import gzip
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import msgpack

RARE = 3.0
"""The Zipf value (log10 of uses in a billion words) below which the lists end."""

_TELLING = 5.3
"""A language is recognised by its words above this value."""
_NO_EVIDENCE = 4.3
_LONGEST_WORD = 6


@lru_cache(maxsize=6)
def frequencies(language: str) -> dict[str, float]:
    return {word: zipf for zipf, words in _buckets(language) for word in words}


def language_of(words: list[str]) -> str:
    """Guess the language of words in a script with spaces: English, unless another language explains them better."""
    english, distinct = frequencies("en"), set(words)
    if all(english.get(word, 0) >= _NO_EVIDENCE for word in distinct):
        return "en"
    telling: dict[str, list[float]] = {"en": [english[word] for word in distinct if english.get(word, 0) >= _TELLING]}
    for word in distinct:
        for language, zipf in _telling_words().get(word, ()):
            telling.setdefault(language, []).append(zipf)
    # One short word, such as "ci" or "pod", is as likely to be a programmer's.
    likely = [name for name, found in telling.items() if name == "en" or len(found) > 1 or not "".join(words).isascii()]
    return max(likely, key=lambda name: sum(zipf - _NO_EVIDENCE for zipf in telling[name]))


def segments(run: str, language: str) -> list[tuple[str, float]]:
    """Return the likeliest words of a run without spaces, each with its Zipf value."""
    known = frequencies(language)
    best = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        starts = [start for start in range(max(0, end - _LONGEST_WORD), end - 1) if run[start:end] in known]
        best.append(max((best[start][0] + known.get(run[start:end], RARE) - 9, start) for start in [*starts, end - 1]))
    words, end = [], len(run)
    while end:
        start = best[end][1]
        words.append((run[start:end], known.get(run[start:end], RARE)))
        end = start
    return words[::-1]


@cache
def to_simplified() -> dict[int, str]:
    """Return the `str.translate` table from traditional to simplified Chinese."""
    table: dict[int, str] = msgpack.unpackb(
        gzip.decompress((_data() / "_chinese_mapping.msgpack.gz").read_bytes()), strict_map_key=False
    )
    return table


@cache
def _data() -> Path:
    spec = find_spec("wordfreq")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("wordfreq")
    return Path(spec.origin).with_name("data")


def _buckets(language: str) -> Iterator[tuple[float, Iterable[str]]]:
    """Yield the words, commonest first. After a header, the Nth list has those of N centibels below 1."""
    with gzip.open(_data() / f"small_{language}.msgpack.gz") as file:
        lists = msgpack.Unpacker(file, read_size=1 << 13)
        lists.read_array_header()
        for centibels, words in enumerate(islice(lists, 1, None)):
            yield 9 - centibels / 100, words


@cache
def _telling_words() -> dict[str, list[tuple[str, float]]]:
    found: dict[str, list[tuple[str, float]]] = {}
    for file in sorted(_data().glob("small_*")):
        language = file.name.removeprefix("small_").partition(".")[0]
        for zipf, words in () if language in ("en", "ja", "ko", "zh") else _buckets(language):
            if zipf < _TELLING:
                break
            for word in words:
                found.setdefault(word, []).append((language, zipf))
    return found

"""Bytes to text and back."""

import hashlib
import logging
import re
from typing import NamedTuple

from bs4 import UnicodeDammit

MAX_TEXT_BYTES = 5 * 1024 * 1024

# JavaScript's trim(), which ZCode uses, differs from str.strip() in U+FEFF, U+001C-001F and U+0085.
JS_WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

_SURROGATE = re.compile("[\ud800-\udfff]")

# It warns about every empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Decoded(NamedTuple):
    raw: str
    """Without the BOM, but with the file's own line ends."""
    encoding: str

    @property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n") if "\r" in self.raw else self.raw

    @property
    def newline(self) -> str:
        return "\r\n" if self.raw.count("\r\n") * 2 > self.raw.count("\n") else "\n"

    def encode(self, text: str) -> bytes:
        # Markdown shows a character reference as the character, so a narrow encoding loses nothing.
        return text.encode(self.encoding, "xmlcharrefreplace")


def decode(data: bytes) -> Decoded:
    guess = UnicodeDammit(data, user_encodings=["utf-8", "gb18030"])
    return Decoded(guess.unicode_markup or "", guess.original_encoding or "utf-8")


def rewrite(data: bytes, raw: str) -> bytes | None:
    """`raw` with the encoding and BOM of `data`; None when `data` does not survive decoding, so edits would harm it."""
    old = decode(data)
    encoded = old.encode(old.raw)
    bom = data[: len(data) - len(encoded)]
    return bom + old.encode(raw) if bom + encoded == data and len(bom) <= 4 else None


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def well_formed(text: str) -> str:
    """Replace lone surrogates, as JavaScript does when it encodes a string."""
    return _SURROGATE.sub("\ufffd", text)


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"

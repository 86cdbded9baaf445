"""Bytes to text and back."""

import codecs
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


def decode(data: bytes) -> Decoded:
    # An empty file from PowerShell is this BOM alone, which is too short for the library to recognise.
    if data == codecs.BOM_UTF16_LE:
        return Decoded("", "utf-16le")
    guess = UnicodeDammit(data, user_encodings=["utf-8", "gb18030"])
    return Decoded(guess.unicode_markup or "", guess.original_encoding or "utf-8")


class Editable:
    """A file's text, such that whatever an edit does not touch is written back as the same bytes."""

    def __init__(self, data: bytes) -> None:
        self.decoded = decode(data)
        # Markdown shows a character reference as the character, so a narrow encoding loses nothing.
        self._errors = "xmlcharrefreplace"
        encoded = self.decoded.raw.encode(self.decoded.encoding, self._errors)
        self._bom = data[: max(0, len(data) - len(encoded))]
        self.damaged = self._bom + encoded != data or len(self._bom) > 4
        """Some bytes are text in no encoding."""
        if self.damaged:
            self._bom, self._errors = b"", "surrogateescape"
            self.decoded = Decoded(data.decode("utf-8", self._errors), "utf-8")

    def encode(self, raw: str) -> bytes:
        return self._bom + raw.encode(self.decoded.encoding, self._errors)

    def as_stored(self, text: str) -> str:
        """`text` as it will read back from this file."""
        return text.encode(self.decoded.encoding, self._errors).decode(self.decoded.encoding, "replace")


def well_formed(text: str) -> str:
    """Replace lone surrogates, as JavaScript does when it encodes a string."""
    return _SURROGATE.sub("\ufffd", text)


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"

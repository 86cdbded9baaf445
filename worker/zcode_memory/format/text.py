"""Bytes to text and back."""

import codecs
import re
import unicodedata
from collections import defaultdict, deque
from functools import cached_property
from typing import Literal, NamedTuple

from chardet import EncodingEra
from chardet.pipeline.orchestrator import _run_pipeline_core

from zcode_memory.format.encoding_doubt import doubt_about

MAX_TEXT_BYTES = 5 * 1024 * 1024

# JavaScript's trim(), which ZCode uses, differs from str.strip() in U+FEFF, U+001C-001F and U+0085.
JS_WHITESPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_LINE_END = re.compile(r"(\r\n?|\n)")
# A piece runs on over marks and Hangul letters, which may combine with what is before them.
_PIECE = re.compile(r".{1,128}(?:[^\w\x00-\x7f]|[\u1160-\u11ff\u3131-\u318e\uff9e-\uffdc]){0,64}", re.DOTALL)
_BOM = "\ufeff"

# Given Latin-1 too, the library would choose it for UTF-8 with a stray byte, since any bytes are valid Latin-1.
ENCODINGS = frozenset({"ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"})


class Decoded(NamedTuple):
    raw: str
    """This is the text without the BOM, but with the file's own line ends."""
    encoding: str

    @property
    def text(self) -> str:
        return with_lf(self.raw)

    @property
    def newline(self) -> str:
        """Return the commonest line end."""
        crlf = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - crlf, "\r\n": crlf, "\r": self.raw.count("\r") - crlf}
        return max(counts, key=counts.__getitem__)


def decode(data: bytes) -> Decoded:
    """A byte that is not text reads as U+FFFD."""
    encoding = _encoding_of(data)
    return Decoded(data.decode(encoding, "replace").removeprefix(_BOM), encoding)


def _encoding_of(data: bytes) -> str:
    """Return a codec that keeps the BOM and reads all of `data` but for a cut-off end, or else UTF-8."""
    # The public `detect` goes on to guess the language, which takes ten times as long. Hence the pinned version.
    name = _run_pipeline_core(
        data, EncodingEra.ALL, len(data) + 1, include_encodings=ENCODINGS, no_match_encoding="utf-8-sig"
    )[0].encoding
    if name in ("utf-16", "utf-32"):
        return name + ("le" if data.startswith(codecs.BOM_LE) else "be")
    return "gb18030" if name == "gb18030" else "utf-8"


class Editable:
    """This holds a file's text so that whatever an edit does not touch is written back as the same bytes."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        encoding = _encoding_of(data)
        self._errors = "surrogateescape" if encoding == "utf-8" else "replace"
        decoder = codecs.getincrementaldecoder(encoding)(self._errors)
        raw = decoder.decode(data, final=encoding == "utf-8")
        # Half a character of a wider encoding stays last, where it cannot join up with new text.
        self._cut_off = decoder.getstate()[0]
        self._bom = _BOM if raw.startswith(_BOM) else ""
        self.decoded = Decoded(raw.removeprefix(_BOM), encoding)
        """A stray byte in UTF-8 is a lone surrogate here, which `encode` turns back."""
        self.damaged = bool(self._cut_off or _STRAY_BYTE.search(raw))
        """Some bytes are not text in this encoding."""

    def encode(self, raw: str) -> bytes:
        return (self._bom + raw).encode(self.decoded.encoding, self._errors) + self._cut_off

    def as_stored(self, text: str) -> str:
        """Return `text` as it will read back from this file."""
        return text.encode(self.decoded.encoding, self._errors).decode(self.decoded.encoding, "replace")

    @cached_property
    def doubt(self) -> str | None:
        """Say why this reading cannot be trusted, as a clause without a full stop. It may cost a second detection."""
        return doubt_about(self._data, self.decoded.encoding)


def encode_over(text: str, old: bytes | None) -> bytes:
    """Encode as UTF-8, with the line ends of `old` unless `text` has its own. Unchanged lines keep stray bytes."""
    if not old:
        return text.encode()
    file = Editable(old)
    if "\r" not in text:
        text = text.replace("\n", file.decoded.newline)
    if not file.damaged or file.decoded.encoding != "utf-8":
        return text.encode()
    stored: defaultdict[str, deque[str]] = defaultdict(deque)
    for line in filter(_STRAY_BYTE.search, file.decoded.text.split("\n")):
        stored[file.as_stored(line)].append(line)
    parts = [stored[part].popleft() if stored.get(part) else part for part in _LINE_END.split(text)]
    return file.encode("".join(parts))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def normalized(text: str, form: Literal["NFC", "NFD", "NFKC", "NFKD"]) -> str:
    """Apply `unicodedata.normalize` piece by piece, since it sorts a run of combining marks in quadratic time."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize(form, piece) for piece in _PIECE.findall(text)])


def well_formed(text: str) -> str:
    """Replace lone surrogates, as JavaScript does when it encodes a string."""
    return _SURROGATE.sub("\ufffd", text)


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"

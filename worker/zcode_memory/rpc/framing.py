"""One JSON message a line, as UTF-8 bytes whatever the locale."""

import json
from typing import Any, BinaryIO

import orjson

from zcode_memory.format.text import well_formed

MAX_LINE_BYTES = 32 * 1024 * 1024

_CHUNK_BYTES = 1024 * 1024


class LineTooLongError(ValueError):
    pass


class LineReader:
    def __init__(self, stream: BinaryIO, limit: int = MAX_LINE_BYTES) -> None:
        self._stream = stream
        self._limit = limit
        self._skipping = False

    def read(self) -> bytes | None:
        """Return the next line, or None at the end. A line is refused at the limit, and the rest is never held."""
        while self._skipping:
            rest = self._stream.readline(_CHUNK_BYTES)
            self._skipping = bool(rest) and not rest.endswith(b"\n")
        line = self._stream.readline(self._limit + 1)
        if len(line) > self._limit and not line.endswith(b"\n"):
            self._skipping = True
            raise LineTooLongError(f"The line is over {self._limit >> 20} MiB.")
        return line or None


def parse(line: bytes) -> Any:
    """Parse one message, or raise ValueError."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        # orjson refuses a BOM, which PowerShell sends, and lone surrogates, which JavaScript strings may hold.
        try:
            return orjson.loads(_scrubbed(json.loads(line.decode("utf-8-sig"))))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


def serialise(message: Any) -> bytes:
    try:
        return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        # A file name that is not UTF-8 must not break a reply.
        return _scrubbed(message) + b"\n"


def _scrubbed(value: Any) -> bytes:
    return well_formed(json.dumps(value, ensure_ascii=False, separators=(",", ":"))).encode()

"""A project's folded texts on disk, so that a new worker need not read and decode every file again."""

import contextlib
import os
import unicodedata
import zlib
from collections.abc import Callable
from typing import BinaryIO

import msgspec
import stringzilla

from zcode_memory import __version__
from zcode_memory.store import caches
from zcode_memory.store.listing import ListedFile, Listing, Stamp
from zcode_memory.store.settings import Settings

Folded = dict[ListedFile, bytes]

# The checksum starts from what made the texts, so those of another version fail it as damaged ones do.
_MAKER = zlib.crc32(f"{__version__} {stringzilla.__version__} {unicodedata.unidata_version}".encode())
_CHECKSUM_BYTES = 4
_DECODER = msgspec.msgpack.Decoder(dict[str, bytes])


def folded_texts(settings: Settings, listing: Listing, complete: Callable[[Folded], Folded]) -> Folded:
    """`complete` adds what the cache lacks. A cache that cannot be used only costs time."""
    # It is open from before any memory is read, so a purge meanwhile also removes what is written to it afterwards.
    with contextlib.ExitStack() as stack:
        cache, stored = None, {}
        with contextlib.suppress(OSError):
            cache = stack.enter_context(_open(settings, listing))
            stored = _load(cache)
        # A file that changed a moment ago may change again under the same stamp.
        keys = {file: _key(file.stamp) for file in listing.files if file.settled}
        folded = complete({file: stored[key] for file, key in keys.items() if key in stored})
        # An empty text may be that of a file whose folder was away for a moment.
        current = {key: text for file, key in keys.items() if (text := folded.get(file))}
        if cache and current.keys() != stored.keys():
            with contextlib.suppress(OSError):
                _save(cache, current)
        return folded


def _key(stamp: Stamp) -> str:
    """Return the stamp as text, since an inode or a time may be too large for MessagePack."""
    return str(stamp)


def _open(settings: Settings, listing: Listing) -> BinaryIO:
    path = caches.folded_file(settings, listing.folder)
    caches.prepare(settings, listing.folder, path)
    return open(path, "r+b", buffering=0, opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600))


def _load(cache: BinaryIO) -> dict[str, bytes]:
    checksum, body = cache.read(_CHECKSUM_BYTES), cache.read()
    return _DECODER.decode(body) if checksum == _checksum(body) else {}


def _save(cache: BinaryIO, texts: dict[str, bytes]) -> None:
    body = msgspec.msgpack.encode(texts)
    cache.seek(0)
    cache.truncate()
    cache.writelines([_checksum(body), body])


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body, _MAKER).to_bytes(_CHECKSUM_BYTES)

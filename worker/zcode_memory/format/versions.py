"""A version is a hash of a file's bytes. A change names the version that it started from."""

import hashlib

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.text import MAX_TEXT_BYTES, decode


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def version_if_any(data: bytes | None) -> str | None:
    return None if data is None else version_of(data)


class FileChangedError(CodedError):
    def __init__(self, name: str, found: bytes | None) -> None:
        self.version = version_if_any(found)
        self.content = decode(found).text if found is not None and len(found) <= MAX_TEXT_BYTES else None
        if found is None:
            message = f"{name} was deleted since it was read."
        else:
            message = f"{name} exists with a text that this change did not start from. Nothing was written."
        super().__init__(ErrorCode.FILE_CHANGED, message, content=self.content, version=self.version)

"""The one exception that callers are meant to see."""

import errno
from typing import Any

from zcode_memory.enums import ErrorCode


class CodedError(Exception):
    """A failure with a code from the contract."""

    def __init__(self, code: ErrorCode, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details

    def envelope(self) -> dict[str, Any]:
        return {"ok": False, "error": {"code": self.code, "message": self.message, "details": self.details}}


def describe(error: Exception) -> str:
    """One line for a person: what went wrong and, for a system error, on which path."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


def io_failure(error: OSError) -> CodedError:
    return CodedError(ErrorCode.IO_FAILED, describe(error), errno=errno.errorcode.get(error.errno or 0, "unknown"))

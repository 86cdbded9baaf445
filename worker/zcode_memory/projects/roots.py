"""Creating the root for a process that may write."""

import contextlib

from zcode_memory.errors import CodedError
from zcode_memory.store.settings import Settings


def create_root(settings: Settings) -> None:
    # A bad root is reported by each call that needs it; the worker must stay up so that it can be mended.
    with contextlib.suppress(CodedError, OSError):
        settings.keep_root()

"""Which root is in use, and choosing another."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from zcode_memory.errors import CodedError
from zcode_memory.projects.zcode import default_zcode_root
from zcode_memory.runtime import Call
from zcode_memory.store import layout
from zcode_memory.store.settings import Root, Settings


class Whereabouts(NamedTuple):
    root: Root
    real_root: str
    default_root: str
    home: Path
    zcode_root: str
    zcode_has_store: bool


def whereabouts(call: Call) -> Whereabouts:
    settings, zcode = call.settings, default_zcode_root()
    root = settings.root()
    call.runtime.catalog(root.path)  # This raises if the root cannot be used.
    real = os.path.realpath(root.path)
    return Whereabouts(root, real, settings.default_root, settings.home, zcode, layout.is_store(zcode))


def create_root(settings: Settings) -> None:
    # A bad root is reported by each call that needs it; the worker must stay up so that it can be mended.
    with contextlib.suppress(CodedError, OSError):
        settings.keep_root()

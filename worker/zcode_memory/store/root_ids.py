"""The name under which a root's history and other records are kept outside it."""

import hashlib
import os

from zcode_memory.store.settings import Settings


def root_id(settings: Settings, root: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(root)))).hexdigest()[:16]

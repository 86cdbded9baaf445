"""Which root is in use, and choosing another."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zcode_memory.errors import CodedError
from zcode_memory.job import Job
from zcode_memory.projects.zcode import default_zcode_root
from zcode_memory.store import layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.settings import Root, Settings


class Whereabouts(NamedTuple):
    root: Root
    real_root: str
    default_root: str
    home: Path
    zcode_root: str
    zcode_has_store: bool


@dataclass(frozen=True, slots=True)
class Roots:
    settings: Settings
    open_catalog: Callable[[str], Catalog]

    def whereabouts(self) -> Whereabouts:
        root, zcode = self._checked(), self.zcode_root()
        has_store = layout.is_store(zcode)
        real = os.path.realpath(root.path)
        return Whereabouts(root, real, self.settings.default_root, self.settings.home, zcode, has_store)

    def choose(self, typed: str, job: Job) -> Whereabouts:
        from zcode_memory.app.carrying import follow_moved_root  # Deferred: a worker starts without history.

        old = self.settings.default_root
        with contextlib.suppress(CodedError):  # Setting the root is how a broken file gets mended.
            old = self.settings.saved_root() or old
        self.settings.set_root(typed)
        chosen = self.whereabouts()
        with contextlib.suppress(CodedError, OSError):  # The root is set, whatever becomes of an old history.
            follow_moved_root(self.settings, old, chosen.root.path, job)
        return chosen

    def create(self) -> None:
        # A bad root is reported by each call that needs it; the worker must stay up so that it can be mended.
        with contextlib.suppress(CodedError, OSError):
            self.settings.keep_root()

    @staticmethod
    def zcode_root() -> str:
        return default_zcode_root()

    def _checked(self) -> Root:
        root = self.settings.root()
        self.open_catalog(root.path)
        return root

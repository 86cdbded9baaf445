"""The few parts that every feature shares. Each feature builds the rest of what it needs from a `Call`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.links import Links
from zcode_memory.store.settings import Settings
from zcode_memory.store.workspaces import Workspaces

T = TypeVar("T")
CONTEXT_CHARACTERS = 25_000


@dataclass(frozen=True, slots=True)
class Options:
    home: Path
    root: str = ""
    enabled: bool = True
    share_worktrees: bool = True
    share_subfolders: bool = True
    context_characters: int = CONTEXT_CHARACTERS
    agent_writes: bool = True
    mask_secrets: bool = True
    auto_learn: bool | None = None
    auto_recall: bool = True
    watch: bool = True
    embeddings: bool = True
    """False for a process that ends before the embedding model could load."""


class Runtime:
    """What lives as long as the worker."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.settings = Settings(options.home, options.root)
        self.guard = SecretGuard(options.mask_secrets)
        self.progress: tuple[int, int] | None = None
        """How many files of how many the running import has done."""
        self._catalog: Catalog | None = None
        self._kept: dict[object, Any] = {}

    def catalog(self, root: str) -> Catalog:
        if self._catalog is None or self._catalog.root != root:
            self._catalog = Catalog(root, self.options.watch)
        self._catalog.refresh()
        return self._catalog

    def kept(self, make: Callable[["Runtime"], T]) -> T:
        """Return what `make` built the first time. Features keep their caches between calls in this way."""
        if make not in self._kept:
            self._kept[make] = make(self)
        kept: T = self._kept[make]
        return kept


class Call:
    """One call of a method, on the root as it is when the call first needs it."""

    def __init__(self, runtime: Runtime, job: Job) -> None:
        self.runtime = runtime
        self.job = job
        self.options, self.settings, self.guard = runtime.options, runtime.settings, runtime.guard
        self.kept = runtime.kept
        self.workspaces = Workspaces(self.settings.state)

    @cached_property
    def links(self) -> Links:
        return Links(self.settings.state)

    @cached_property
    def catalog(self) -> Catalog:
        catalog = self.runtime.catalog(self.settings.root().path)
        catalog.link_folders(self.links.folders())
        return catalog

    def in_root(self, root: str) -> "Call":
        """Return the same call on another root, as a Share and its undo need."""
        other = Call(self.runtime, self.job)
        other.catalog = Catalog(root, watch=False)
        other.catalog.refresh()
        other.catalog.link_folders(self.links.folders())
        return other

    def expect_root(self, expected: str | None) -> None:
        if expected is not None and expected != (root := self.catalog.root):
            message = f"The memory root is now {root}, and this was meant for {expected}. Nothing was written."
            raise CodedError(ErrorCode.ROOT_CHANGED, message, memoryRoot=root)

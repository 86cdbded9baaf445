"""What lives as long as the worker, and what one call sees of it."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from zcode_memory.errors import CodedError
from zcode_memory.format.keys import project_key
from zcode_memory.format.names import check_key
from zcode_memory.format.text import version_of
from zcode_memory.job import Job
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.settings import Root, Settings
from zcode_memory.store.workspaces import Workspaces
from zcode_memory.store.worktrees import main_checkout

if TYPE_CHECKING:
    from zcode_memory.store.editor import Editor

T = TypeVar("T")
Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Options:
    home: Path
    root: str = ""
    share_worktrees: bool = True
    agent_writes: bool = True
    watch: bool = True


class Service:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.settings = Settings(options.home, options.root)
        self.workspaces = Workspaces(self.settings)
        self.progress: tuple[int, int] | None = None
        """Done and total of the running import."""
        self._catalog: Catalog | None = None
        self._caches: dict[object, Any] = {}

    def create_root(self) -> None:
        # A bad root is reported by each call that needs it; the worker must stay up so that it can be mended.
        with contextlib.suppress(CodedError, OSError):
            os.makedirs(self.catalog(self.settings.root().path).root, exist_ok=True)

    def catalog(self, root: str) -> Catalog:
        if self._catalog is None or self._catalog.root != root:
            self._catalog = Catalog(root, self.options.watch)
        self._catalog.refresh()
        return self._catalog

    def cache(self, kind: Callable[[], T]) -> T:
        """This worker's one instance of `kind`, made on first use so that start-up imports little."""
        if kind not in self._caches:
            self._caches[kind] = kind()
        instance: T = self._caches[kind]
        return instance


class Call:
    def __init__(self, service: Service, job: Job) -> None:
        self.service = service
        self.job = job

    @cached_property
    def root(self) -> Root:
        return self.service.settings.root()

    @cached_property
    def catalog(self) -> Catalog:
        return self.service.catalog(self.root.path)

    def editor(self, key: str) -> "Editor":
        from zcode_memory.store.editor import Editor  # Deferred: the first turn needs no locks and no SQLite.

        return Editor(self.service.settings, self.catalog, self.job, key)

    def keys(self, params: Json, remember: bool = False) -> list[str]:
        """The projects that a call is about. A linked worktree has two: the main checkout's, then its own."""
        if "key" in params:
            return [check_key(params["key"])]
        workspace = params["workspace"]
        folders = {project_key(workspace): workspace}
        if self.service.options.share_worktrees and (main := main_checkout(workspace)):
            folders = {project_key(main): main, **folders}
        for key, folder in folders.items() if remember else ():
            self.service.workspaces.seen(key, folder)
        return list(folders)

    def holder(self, keys: list[str], name: str, version: str | None = None) -> str:
        """Which of `keys` has the file, at that version if any does; the first when none has it."""
        if len(keys) == 1:
            return keys[0]
        found = {key: file for key in keys if (file := self.catalog.read(key, name, files.MAX_READ_BYTES))}
        exact = (key for key, file in found.items() if version_of(file.data) == version)
        return next(exact, next(iter(found), keys[0]))

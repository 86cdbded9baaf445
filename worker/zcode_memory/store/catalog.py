"""The one reader of a root. It is never stale: each call starts by asking what changed."""

import errno
import os
import stat
from collections.abc import Callable
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX, check_key, check_name, is_segment
from zcode_memory.format.text import MAX_TEXT_BYTES
from zcode_memory.job import Job
from zcode_memory.store import files, layout
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import Listing, Scan
from zcode_memory.store.watcher import PROJECTS, Watcher


def link_missing(target: str) -> CodedError:
    cure = "end the link on the settings page, or with `zcode-memory unlink -w FOLDER` for the project that uses it"
    message = f"{target} is not there. Bring it back, or {cure}."
    return CodedError(ErrorCode.PROJECT_LINK_MISSING, message)


class Catalog:
    def __init__(self, root: str, watch: bool = True) -> None:
        self.root = root
        self._projects = layout.projects_dir(root)
        self._watcher = Watcher(watch)
        self._identity: tuple[int, int] | None = None
        self._watching = False
        self._keys: list[str] | None = None
        self._linked: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}
        self._fresh: dict[str, Listing] = {}
        """The listings that no event has touched since their scan."""
        self._linked_identities: dict[str, tuple[int, int]] = {}

    def link_folders(self, folders: dict[str, str]) -> None:
        """Set the folders outside the root that count as projects, by their keys."""
        if folders != self._linked:
            for key in self._linked:
                self._drop(key)
            self._linked, self._keys = folders, None

    def refresh(self) -> None:
        changed = self._watcher.drain()
        identity = self._identify()
        if changed is None or identity != self._identity:
            self._identity, self._keys = identity, None
            self._fresh.clear()
            self._watcher.forget_all()
            self._watching = identity is not None and self._watcher.watch(self._projects, PROJECTS)
            return
        for key in changed:
            self._fresh.pop(key, None)
        if PROJECTS in changed or not self._watching:
            self._keys = None

    def listings(self, job: Job) -> list[Listing]:
        if self._keys is None:
            in_root = filter(is_segment, os.listdir(self._projects)) if self._identity else ()
            self._keys = sorted({*in_root, *self._linked})
            for gone in self._listings.keys() - self._keys:
                self._drop(gone)
        found = []
        for key in self._keys:
            listing = self._fresh.get(key)
            if listing is None or key in self._linked or not listing.links_still_match():
                job.pause()
                listing = self._find_or_explain(key)
            if listing is not None:
                found.append(listing)
        return found

    def find(self, key: str) -> Listing | None:
        """Return a project's listing, or None if there is no such project. One that is out of reach is an error."""
        if key.startswith(layout.LINKED):
            self._drop_if_swapped(key)
        if (listing := self._fresh.get(key)) and listing.links_still_match():
            return listing
        self._fresh.pop(key, None)
        if folder := self._linked.get(key):
            return self._scanned(key, Scan(folder, folder), lambda path: self._watcher.watch(path, key))
        project = layout.project_dir(self.root, key)
        folder = layout.memory_dir(self.root, key)
        linked = files.is_link(project)
        watched = self._watching and not linked and self._watcher.watch(project, key)
        linked = linked or files.is_link(folder)
        is_folder = os.path.isdir(folder)
        if linked or not is_folder:
            self._check_reachable(folder, linked)
        if not is_folder:
            self._drop(key)
            return None
        return self._scanned(
            key, Scan(self.root, folder), lambda path: watched and not linked and self._watcher.watch(path, key)
        )

    def require(self, key: str) -> Listing:
        if listing := self.find(key):
            return listing
        if key == layout.GLOBAL:
            return Listing(key, Scan(self.root, self.folder_of(key)), None)
        raise CodedError(ErrorCode.PROJECT_NOT_FOUND, f"There is no project {key} in {self.root}.")

    def folder_of(self, key: str) -> str:
        """Return the folder for a project's files, whether or not it can be reached."""
        return self._linked.get(key) or layout.memory_dir(self.root, key)

    def top_of(self, key: str) -> str:
        """Return the root or the linked folder, which a project's links and new folders must stay in."""
        return self._linked.get(key, self.root)

    def locate(self, path: str) -> MemoryRef | None:
        """Return the memory that a write to `path` would really change, if any."""
        if ref := layout.locate(self.root, path):
            return ref
        names = ((key, layout.name_below(folder, path)) for key, folder in self._linked.items())
        return next((MemoryRef(key, name) for key, name in names if name), None)

    def memory_dir(self, key: str) -> Path:
        if key.startswith(layout.LINKED):
            return Path(self._linked_folder(key))
        project = layout.project_dir(self.root, check_key(key))
        folder = layout.memory_dir(self.root, key)
        self._check_reachable(folder, files.is_link(project) or files.is_link(folder))
        return Path(folder)

    def has(self, ref: MemoryRef) -> bool:
        return os.path.isfile(self.memory_dir(ref.key) / check_name(ref.name))

    def read(self, ref: MemoryRef, limit: int = MAX_TEXT_BYTES) -> files.Contents | None:
        """Read a memory from the disk and never from a cache, since `stat` cannot show every change."""
        name = check_name(ref.name)
        path = self.memory_dir(ref.key) / name
        if ("/" in name or files.is_link(path)) and not files.is_inside(path, self.top_of(ref.key)):
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{name} is a link out of the root, so it is not read.")
        try:
            return files.read(path, limit)
        except OSError as error:
            if error.errno == errno.EFBIG:
                raise CodedError(
                    ErrorCode.FILE_TOO_LARGE, f"{name} is over {limit >> 20} MiB. Open it in an editor."
                ) from None
            raise

    def read_index(self, key: str) -> bytes:
        contents = self.read(MemoryRef(key, INDEX))
        return contents.data if contents else b""

    def _scanned(self, key: str, scan: Scan, watch: Callable[[str], bool]) -> Listing:
        scan.walk(watch)
        if scan.problem:
            self._check_reachable(scan.folder, linked=False)
        listing = self._listings.get(key)
        if listing is None or not listing.still_matches(scan):
            listing = self._listings[key] = Listing(key, scan, listing)
        if scan.watched:
            self._fresh[key] = listing
        return listing

    def _find_or_explain(self, key: str) -> Listing | None:
        """Return a project's listing. One that is out of reach is listed as empty, with the reason."""
        try:
            return self.find(key)
        except CodedError as error:
            scan = Scan(self.root, self.folder_of(key))
            scan.problem = error.message.removesuffix(".")
            return Listing(key, scan, None)

    def _linked_folder(self, key: str) -> str:
        folder = self._linked.get(key)
        if folder is None:
            raise CodedError(ErrorCode.PROJECT_LINK_MISSING, f"No folder is linked as {key[:300]} any more.")
        # A checkout can put a link in the folder's place, to lead our reads and writes anywhere.
        if not os.path.isdir(folder) or os.path.realpath(folder) != folder:
            raise link_missing(f"The linked folder {folder}")
        self._check_reachable(folder, linked=False)
        return folder

    def _drop_if_swapped(self, key: str) -> None:
        """No event tells of a folder above a linked one that is moved or mounted over."""
        info = os.stat(self._linked_folder(key))
        if self._linked_identities.get(key) != (info.st_dev, info.st_ino):
            self._linked_identities[key] = info.st_dev, info.st_ino
            self._drop(key)

    def _check_reachable(self, folder: str, linked: bool) -> None:
        if linked and not files.is_inside(folder, self.root):
            raise CodedError(
                ErrorCode.PROJECT_INVALID_KEY,
                f"{folder} is a link out of the root, so it is not used. Move {os.path.realpath(folder)} "
                "to where the link is, and link to it from its old place.",
            )
        try:
            os.scandir(os.path.join(folder, os.curdir)).close()
        except PermissionError:
            message = f"Permission denied: {folder}. Give your user the right to read it and the folder above it."
            raise CodedError(ErrorCode.IO_FAILED, message, errno="EACCES") from None
        except OSError:
            pass  # There is no project here, or the read that follows will name the cause.

    def _drop(self, key: str) -> None:
        self._listings.pop(key, None)
        self._fresh.pop(key, None)
        self._watcher.forget(key)

    def _identify(self) -> tuple[int, int] | None:
        """Return the device and inode of `projects`, since the root may have been swapped or removed."""
        try:
            info = os.lstat(self._projects)
        except OSError as error:
            if os.path.isfile(self.root):
                raise self._invalid("it is a file, not a folder") from None
            if error.errno != errno.ENOENT:
                raise self._invalid(describe(error)) from None
            if files.is_link(self.root) and not os.path.exists(self.root):
                raise self._invalid(f"it is a link to {os.path.realpath(self.root)}, which is not there") from None
            return None
        if files.is_link(self._projects) and not files.is_inside(self._projects, self.root):
            raise self._invalid("its projects folder is a link out of it. Make the link's parent folder the root")
        if not (stat.S_ISDIR(info.st_mode) or os.path.isdir(self._projects)):
            raise self._invalid("projects in it is not a folder")
        return info.st_dev, info.st_ino

    def _invalid(self, reason: str) -> CodedError:
        return CodedError(ErrorCode.ROOT_INVALID, f"Cannot use {self.root} as the memory root: {reason}.")

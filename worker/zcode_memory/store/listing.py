"""One project's files at one moment, and the scan that finds them."""

import os
import stat
import time
from collections.abc import Callable
from typing import NamedTuple

from zcode_memory.enums import MemoryType
from zcode_memory.errors import describe
from zcode_memory.format import frontmatter
from zcode_memory.format.names import is_markdown, is_name, is_segment
from zcode_memory.format.text import MAX_TEXT_BYTES, decode, one_line
from zcode_memory.store import files
from zcode_memory.store.layout import MemoryRef

# A second write within one tick of the file system's clock leaves `stat` unchanged. FAT's tick is the longest.
_TICK_NS = 2_000_000_000
# With a folder's descriptor, the kernel does not walk the whole path again for each file.
_SCAN_BY_DESCRIPTOR = os.scandir in os.supports_fd

Stamp = tuple[str, int, int, int, int]
"""Name, size, mtime, ctime and inode."""


class Header(NamedTuple):
    """From the frontmatter."""

    name: object
    type: MemoryType | None
    description: str | None


class ListedFile:
    """One version of one file. A change makes a new one, so it serves as a key for whatever is derived."""

    __slots__ = ("_header", "folder", "key", "mtime_ms", "name", "settled", "size", "stamp")

    def __init__(self, key: str, folder: str, stamp: Stamp, settled_before_ns: int) -> None:
        self.key = key
        self.folder = folder
        self.stamp = stamp
        self.name, self.size, mtime_ns, ctime_ns, _ = stamp
        self.mtime_ms = mtime_ns // 1_000_000
        self.settled = ctime_ns < settled_before_ns and mtime_ns < settled_before_ns
        self._header: Header | None = None

    @property
    def ref(self) -> MemoryRef:
        return MemoryRef(self.key, self.name)

    def read(self, limit: int = files.MAX_READ_BYTES) -> bytes | None:
        """None if it is unreadable or too large; empty if it has just vanished."""
        try:
            return files.read_bytes(f"{self.folder}/{self.name}", limit) or b""
        except OSError:
            return None

    def header(self) -> Header:
        if self._header is None:
            header = frontmatter.parse(decode(self.read(MAX_TEXT_BYTES) or b"").text)
            description = header.description and one_line(header.description, 300)
            self._header = Header((header.fields or {}).get("name"), header.type, description)
        return self._header


class Scan:
    """A walk of one memory folder. Like ZCode, it follows links to files and not links to folders."""

    def __init__(self, root: str, folder: str, watch: Callable[[str], bool]) -> None:
        self.folder = folder
        self.started_ns = time.time_ns()
        self.stamps: list[Stamp] = []
        self.unusable: list[str] = []
        """Markdown files that cannot be offered: links out of the root, and names that are not portable UTF-8."""
        self.problem: str | None = None
        self.watched = True
        """Every change to these files will raise an event."""
        self._root = root
        self._pending = [""]
        while self._pending:
            prefix = self._pending.pop()
            path = f"{folder}/{prefix[:-1]}" if prefix else folder
            self.watched &= watch(path)
            try:
                self._list(path, prefix)
            except OSError as error:
                self._failed(error)

    def _list(self, path: str, prefix: str) -> None:
        handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY) if _SCAN_BY_DESCRIPTOR else path
        try:
            with os.scandir(handle) as children:
                for child in children:
                    name = child.name
                    try:
                        if child.is_dir(follow_symlinks=False):
                            if name != ".git":
                                self._pending.append(f"{prefix}{name}/")
                        elif name.endswith(".md") or is_markdown(name):
                            if child.is_symlink() and not self._may_follow(prefix + name):
                                continue
                            info = child.stat()
                            if stat.S_ISREG(info.st_mode):
                                # A write through another hard link raises no event in this folder.
                                if info.st_nlink > 1:
                                    self.watched = False
                                self.stamps.append(
                                    (prefix + name, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino)
                                )
                    except OSError as error:
                        self._failed(error)
        finally:
            if isinstance(handle, int):
                os.close(handle)

    def _may_follow(self, name: str) -> bool:
        self.watched = False
        if files.is_inside(f"{self.folder}/{name}", self._root):
            return True
        self.unusable.append(name)
        return False

    def _failed(self, error: OSError) -> None:
        if error.errno not in files.ABSENT:
            self.problem, self.watched = describe(error), False


class Listing:
    """Immutable, so a long job can keep one while other calls refresh the catalog."""

    def __init__(self, key: str, scan: Scan, earlier: "Listing | None") -> None:
        self.key = key
        self.folder = scan.folder
        self.problem = scan.problem
        self.unusable = list(scan.unusable)
        self._scan = scan
        kept = {file.stamp: file for file in earlier.files if file.settled} if earlier else {}
        settled_before = scan.started_ns - _TICK_NS
        self.files: list[ListedFile] = []
        for stamp in scan.stamps:
            if file := kept.get(stamp):
                self.files.append(file)
            elif is_segment(stamp[0]) or is_name(stamp[0]):
                self.files.append(ListedFile(key, scan.folder, stamp, settled_before))
            else:
                self.unusable.append(stamp[0])
        self.files.sort(key=lambda file: (-file.mtime_ms, file.name))
        self.total_bytes = sum(file.size for file in self.files)
        self._settled = all(file.settled for file in self.files)

    def still_matches(self, scan: Scan) -> bool:
        mine = self._scan
        same_files = scan.stamps == mine.stamps and scan.unusable == mine.unusable
        return self._settled and same_files and scan.problem == mine.problem

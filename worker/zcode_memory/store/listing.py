"""One project's files at one moment, and the scan that finds them."""

import os
import stat
import sys
import time
from collections.abc import Callable
from functools import cached_property

from zcode_memory.enums import MemoryType
from zcode_memory.errors import describe
from zcode_memory.format import frontmatter
from zcode_memory.format.names import is_markdown, is_name, is_segment
from zcode_memory.format.text import MAX_TEXT_BYTES, decode, with_lf
from zcode_memory.format.versions import version_of
from zcode_memory.store import files
from zcode_memory.store.layout import MAX_DEPTH, MemoryRef

# A second write within one tick of the file system's clock leaves `stat` unchanged. FAT's tick is the longest.
_TICK_NS = 2_000_000_000
# With a folder's descriptor, the kernel does not walk the whole path again for each file.
_SCAN_BY_DESCRIPTOR = os.scandir in os.supports_fd
_RULE_TYPES = (MemoryType.USER, MemoryType.FEEDBACK)

Stamp = tuple[str, int, int, int, int]
"""Name, size, mtime, ctime and inode."""


class ListedFile:
    """This is one version of one file. A change makes a new object, so it can be the key of a cache."""

    __slots__ = ("_header", "folder", "key", "mtime_ms", "name", "seen_ns", "settled", "size", "stamp")

    def __init__(self, key: str, folder: str, stamp: Stamp, now_ns: int, seen_ns: int) -> None:
        self.key = key
        self.folder = folder
        self.stamp = stamp
        self.name, self.size, mtime_ns, _, _ = stamp
        self.mtime_ms = mtime_ns // 1_000_000
        self.seen_ns = seen_ns
        """When a scan first found this stamp."""
        # The second test is for a file server whose clock is ahead of ours.
        self.settled = _is_past(stamp, now_ns) or seen_ns < now_ns - _TICK_NS
        self._header: frontmatter.Frontmatter | None = None

    @property
    def ref(self) -> MemoryRef:
        return MemoryRef(self.key, self.name)

    def read(self, limit: int = files.MAX_READ_BYTES) -> bytes | None:
        """Return the bytes: None if the file is unreadable or too large, and empty if it has just vanished."""
        try:
            return files.read_bytes(f"{self.folder}/{self.name}", limit) or b""
        except OSError:
            return None

    def header(self) -> frontmatter.Frontmatter:
        if self._header is None:
            data = self.read(MAX_TEXT_BYTES) or b""
            head = b"".join(data.partition(b"\n---\n")[:2])
            # Telling the encoding takes longer than parsing, and ASCII needs none.
            is_plain = head.isascii() and head.startswith(b"---\n")
            self._header = frontmatter.parse(with_lf(head.decode()) if is_plain else decode(data).text)
        return self._header

    @property
    def is_rule(self) -> bool:
        """Tell whether the note holds for every task, as what the user is or has asked for does."""
        return self.header().type in _RULE_TYPES

    @property
    def written_ms(self) -> int:
        """A clone or a copy makes every mtime new, so the recorded date counts. A bare date means its whole day."""
        if (modified := self.header().modified) is None:
            return self.mtime_ms
        last_moment = modified if modified.hour or modified.minute else modified.replace(hour=23, minute=59)
        return min(self.mtime_ms, int(last_moment.timestamp() * 1000))


def _is_past(stamp: Stamp, now_ns: int) -> bool:
    """Tell whether a write from now on would give another stamp."""
    _, _, mtime_ns, ctime_ns, _ = stamp
    # An old ctime shows that a future mtime was set by hand. On Windows, ctime is the time of creation.
    set_ahead = mtime_ns > now_ns + _TICK_NS and sys.platform != "win32"
    return ctime_ns < now_ns - _TICK_NS and (mtime_ns < now_ns - _TICK_NS or set_ahead)


def _stamp(name: str, info: os.stat_result) -> Stamp:
    return name, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino


class Scan:
    """A scan walks one memory folder. Like ZCode, it follows links to files and not links to folders."""

    def __init__(self, root: str, folder: str) -> None:
        self.folder = folder
        self.started_ns = time.time_ns()
        self.stamps: list[Stamp] = []
        self.unusable: list[str] = []
        """Markdown files that cannot be offered: links out of the root, and names that are not portable UTF-8."""
        self.problem: str | None = None
        self.watched = True
        """Every change will raise an event, but for those of `linked`."""
        self.linked: dict[str, Stamp | None] = {}
        """Files that can change through another name, as they were found. None for a link that is not followed."""
        self._root = root
        self._pending = [""]

    def walk(self, watch: Callable[[str], bool]) -> None:
        while self._pending:
            prefix = self._pending.pop()
            path = f"{self.folder}/{prefix[:-1]}" if prefix else self.folder
            self.watched &= watch(path)
            try:
                self._list(path, prefix)
            except OSError as error:
                self._failed(error)

    def links_are_unchanged(self) -> bool:
        return all(self._follow(name) == stamp for name, stamp in self.linked.items())

    def _list(self, path: str, prefix: str) -> None:
        handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY) if _SCAN_BY_DESCRIPTOR else path
        try:
            with os.scandir(handle) as children:
                for child in children:
                    name = child.name
                    try:
                        if child.is_dir(follow_symlinks=False):
                            if name != ".git":
                                self._add_folder(prefix + name)
                        elif name.endswith(".md") or is_markdown(name):
                            self._add_file(prefix + name, child)
                    except OSError as error:
                        self._failed(error)
        finally:
            if isinstance(handle, int):
                os.close(handle)

    def _add_folder(self, name: str) -> None:
        if name.count("/") >= MAX_DEPTH:
            top = name.partition("/")[0]
            self.problem = f"{top} is nested more than {MAX_DEPTH} folders deep; move the notes in it higher up"
        elif not files.is_link(f"{self.folder}/{name}"):
            self._pending.append(f"{name}/")

    def _add_file(self, name: str, child: os.DirEntry[str]) -> None:
        if child.is_symlink():
            self.linked[name] = None
            if not files.is_inside(f"{self.folder}/{name}", self._root):
                self.unusable.append(name)
                return
        info = child.stat()
        if stat.S_ISREG(info.st_mode):
            self.stamps.append(stamp := _stamp(name, info))
            if info.st_nlink > 1 or name in self.linked:
                self.linked[name] = stamp

    def _follow(self, name: str) -> Stamp | None:
        path = f"{self.folder}/{name}"
        try:
            info = os.lstat(path)
            if stat.S_ISLNK(info.st_mode) and files.is_inside(path, self._root):
                info = os.stat(path)
        except OSError:
            return None
        return _stamp(name, info) if stat.S_ISREG(info.st_mode) else None

    def _failed(self, error: OSError) -> None:
        if error.errno not in files.ABSENT:
            cure = "; give your user the right to read it" if isinstance(error, PermissionError) else ""
            self.problem, self.watched = describe(error) + cure, False


class Listing:
    """A listing is immutable, so a long job can keep one while other calls refresh the catalog."""

    def __init__(self, key: str, scan: Scan, earlier: "Listing | None") -> None:
        self.key = key
        self.folder = scan.folder
        self.problem = scan.problem
        self.unusable = list(scan.unusable)
        self._scan = scan
        known = {file.stamp: file for file in earlier.files} if earlier else {}
        now_ns = scan.started_ns
        self.files: list[ListedFile] = []
        for stamp in scan.stamps:
            file = known.get(stamp)
            if file and file.settled:
                self.files.append(file)
            elif is_segment(stamp[0]) or is_name(stamp[0]):
                self.files.append(ListedFile(key, scan.folder, stamp, now_ns, file.seen_ns if file else now_ns))
            else:
                self.unusable.append(stamp[0])
        self.files.sort(key=lambda file: (-file.mtime_ms, file.name))
        self.newest_ms = self.files[0].mtime_ms if self.files else 0
        self.total_bytes = sum(file.size for file in self.files)
        self._settled = all(file.settled for file in self.files)
        self._links_settled = all(file.settled for file in self.files if file.name in scan.linked)

    def links_still_match(self) -> bool:
        """Tell whether linked files are unchanged. Nothing else needs a look while no event has come."""
        return self._links_settled and (not self._scan.linked or self._scan.links_are_unchanged())

    def file(self, name: str) -> ListedFile | None:
        return self._by_name.get(name)

    @cached_property
    def version(self) -> str:
        """Return a hash of the files' names and bytes, so that a copy has the same version."""
        parts = sorted(file.name + version_of(file.read() or b"") for file in self.files)
        return version_of("\0".join(parts).encode())

    @cached_property
    def _by_name(self) -> dict[str, ListedFile]:
        return {file.name: file for file in self.files}

    def still_matches(self, scan: Scan) -> bool:
        mine = self._scan
        same_files = scan.stamps == mine.stamps and scan.unusable == mine.unusable and scan.linked == mine.linked
        return self._settled and same_files and scan.problem == mine.problem

"""Where dsh's home and the memory root are."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from zcode_memory.enums import ErrorCode, RootSource
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.text import decode
from zcode_memory.store import files, layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.state import Kind, State

_QUOTES = ('""', "''", "“”")


class Root(NamedTuple):
    path: str
    source: RootSource


def dsh_home(given: str | None = None) -> Path:
    chosen = given or os.environ.get("DSH_HOME", "").strip() or "~/.dsh"
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def typed_path(text: str, code: ErrorCode) -> str:
    """Return the absolute path that a person typed or pasted. A relative one fails with `code`."""
    path = text.strip()
    if len(path) > 1 and path[0] + path[-1] in _QUOTES:
        path = path[1:-1]
    if "\0" in path or not Path(path := os.path.expanduser(path)).is_absolute():
        raise CodedError(code, f"Give an absolute path, such as ~/notes, not {text[:300]!r}.")
    return os.path.normpath(path)


def existing_folder(typed: str) -> str:
    workspace = typed_path(typed, ErrorCode.WORKSPACE_RELATIVE)
    if not os.path.isdir(workspace):
        raise CodedError(ErrorCode.WORKSPACE_NOT_FOUND, f"There is no folder {workspace}.")
    return workspace


def path_id(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def read_json(path: str | Path) -> dict[str, Any]:
    """Return a JSON object that a person may have edited, empty if absent. Raise ValueError or OSError."""
    data = files.read_bytes(path)
    value = {} if data is None else orjson.loads(decode(data).raw)
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def write_json(path: Path, value: object, mode: int = 0o600) -> None:
    files.replace(path, orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE), mode)


class Settings:
    def __init__(self, home: Path, pinned_root: str = "") -> None:
        self.home = home
        self.state_dir = home / "dsh-zcode-memory"
        self.state = State(self.state_dir)
        self.default_root = str(home / "memories")
        self._file = str(home / "dsh-zcode-memory.json")
        self._pinned_root = pinned_root.strip()
        self._keeps_root = False

    def root(self) -> Root:
        """Return the root, read anew on every call, since another process may have changed the setting.

        A custom root is created once, when it is set. If it is missing later, its drive is away or it was moved,
        and an empty one in its place would hide that.
        """
        root = self._chosen_root()
        if os.path.lexists(root.path):
            return root
        if root.source == RootSource.SETTINGS:
            raise _away(root, "choose a root on the settings page or with `zcode-memory root PATH`")
        if root.source == RootSource.CONFIG and self.state.get(Kind.PINNED_ROOT, path_id(root.path)):
            raise _away(root, "change the memoryRoot config (or --root). To start afresh there, create the folder")
        if self._keeps_root:
            with contextlib.suppress(OSError):  # The call that needs the root will name the cause.
                os.makedirs(root.path, exist_ok=True)
        return root

    def keep_root(self) -> None:
        """Create the root now and whenever it is missing, if that is allowed. Only a process that writes asks."""
        self._keeps_root = True
        root = self.root()
        # Nothing tells us when the config is edited, so a pinned root counts as set when it is first used.
        is_pinned = root.source == RootSource.CONFIG and os.path.isdir(root.path)
        if is_pinned and not self.state.get(Kind.PINNED_ROOT, path_id(root.path)):
            self.state.note(Kind.PINNED_ROOT, path_id(root.path), True)

    def portable(self, path: str) -> str:
        """Return a path in the form in which it is stored: relative if it is in the home, so that it moves along."""
        return Path(path).relative_to(self.home).as_posix() if Path(path).is_relative_to(self.home) else path

    def saved_root(self) -> str:
        """A root inside the home moves with it, so that a copy of the home does not work on the original's."""
        saved = self.saved()
        root, home = str(saved.get("memoryRoot") or "").strip(), saved.get("home")
        if home and isinstance(home, str) and Path(root).is_relative_to(home):
            return str(self.home / Path(root).relative_to(home))
        return root

    def saved(self) -> dict[str, Any]:
        try:
            saved = read_json(self._file)
            if not isinstance(saved.get("memoryRoot") or "", str):
                raise ValueError("memoryRoot is not a string")
        except (ValueError, OSError) as error:
            message = f"Cannot read {self._file}: {describe(error)}. Mend the file, or set the root again."
            raise CodedError(ErrorCode.SETTINGS_INVALID, message) from None
        return saved

    def save(self, name: str, value: object) -> None:
        """Store a setting, or remove it if the value is None."""
        write_json(
            Path(self._file), {key: each for key, each in (self.saved() | {name: value}).items() if each is not None}
        )

    def check_not_pinned(self) -> None:
        if self._pinned_root:
            raise CodedError(
                ErrorCode.ROOT_PINNED, "The memoryRoot config (or --root) fixes the root. Change it there."
            )

    def set_root(self, text: str) -> None:
        self.check_not_pinned()
        root = typed_path(text, ErrorCode.ROOT_RELATIVE) if text.strip() else ""
        try:
            saved = read_json(self._file)
        except (ValueError, OSError):
            saved = {}  # Setting the root is how a broken file gets mended.
        saved["memoryRoot"] = root
        saved.pop("home", None)
        if Path(root).is_relative_to(self.home):
            saved["home"] = str(self.home)
        try:
            Catalog(root or self.default_root, watch=False).refresh()
            os.makedirs(root or self.default_root, exist_ok=True)
            if root:
                _check_writable(root)
            write_json(Path(self._file), saved)
        except CodedError as error:
            raise CodedError(ErrorCode.ROOT_WRITE_FAILED, error.message) from None
        except OSError as error:
            raise CodedError(ErrorCode.ROOT_WRITE_FAILED, f"Cannot set the root: {describe(error)}.") from None

    def make_state_dir(self, *below: str) -> Path:
        # History and backups hold the text of memories.
        self.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.state_dir.joinpath(*below)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _chosen_root(self) -> Root:
        if self._pinned_root:
            return Root(
                self._stored_path(self._pinned_root, ErrorCode.ROOT_INVALID, "The memoryRoot config"), RootSource.CONFIG
            )
        if saved := self.saved_root():
            return Root(
                self._stored_path(saved, ErrorCode.SETTINGS_INVALID, f"memoryRoot in {self._file}"), RootSource.SETTINGS
            )
        return Root(self.default_root, RootSource.DEFAULT)

    @staticmethod
    def _stored_path(text: str, code: ErrorCode, where: str) -> str:
        try:
            return typed_path(text, code)
        except CodedError:
            raise CodedError(code, f"{where} must be an absolute path, not {text[:300]!r}.") from None


def _away(root: Root, cure: str) -> CodedError:
    message = f"The memory root {root.path} is not there. Connect its drive, or {cure}."
    return CodedError(ErrorCode.ROOT_INVALID, message)


def _check_writable(root: str) -> None:
    """Try a write, since a mode does not show an ACL or a read-only mount."""
    for folder in (root, layout.projects_dir(root)):
        if os.path.isdir(folder):
            with files.staged(Path(folder), b""):
                pass

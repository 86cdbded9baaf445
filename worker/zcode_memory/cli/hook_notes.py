"""What a conversation's hooks have given it. Each hook is a process of its own, so this is kept on disk."""

import contextlib
import hashlib
import os
import time

import msgspec

from zcode_memory.errors import CodedError
from zcode_memory.store.settings import Settings, read_json, write_json

_FOLDER = "hooks"
_KEPT_SECONDS = 7 * 86_400


class Note(msgspec.Struct):
    shown: list[str] = []
    has_index: bool = False


class Notes:
    """A note that is lost only makes a memory come twice, so no failure here is reported."""

    def __init__(self, settings: Settings, conversation: str, folder: str) -> None:
        self._settings = settings
        self._folder = settings.state_dir / _FOLDER
        name = hashlib.sha256(os.fsencode(f"{conversation}\n{folder}")).hexdigest()[:32]
        self._file = self._folder / f"{name}.json" if conversation else None

    def read(self) -> Note:
        with contextlib.suppress(CodedError, OSError, ValueError, msgspec.ValidationError):
            if self._file:
                return msgspec.convert(read_json(self._file), Note)
        return Note()

    def write(self, note: Note) -> None:
        with contextlib.suppress(CodedError, OSError, TypeError):
            if self._file:
                self._settings.make_state_dir(_FOLDER)
                write_json(self._file, msgspec.to_builtins(note))

    def prune(self) -> None:
        with contextlib.suppress(OSError):
            for file in self._folder.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

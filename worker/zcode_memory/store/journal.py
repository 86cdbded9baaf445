"""The record of one import, written ahead of each change so that even a killed import can be undone."""

import contextlib
import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.versions import version_of
from zcode_memory.store import files, layout
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.settings import Settings

_BACKUPS = "import-backup"
_FILE = "journal.jsonl"
_UNDONE = "undone"
_ID_FORMAT = "%Y-%m-%dT%H-%M-%S-%fZ"
_ID = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{6}Z")


class JournalHeader(msgspec.Struct, rename="camel", frozen=True):
    source_root: str
    target_root: str
    attached: str | None = None
    """The key that was attached to another."""
    earlier_root: str | None = None
    """The saved root before a Share."""
    format: int = 1


class Written(NamedTuple):
    key: str
    name: str
    before: str | None
    after: str
    new_folders: list[str]
    """Below the root, outermost first."""

    @property
    def ref(self) -> MemoryRef:
        return MemoryRef(self.key, self.name)


class Journal:
    """The first line is the header, and each further one a file written."""

    def __init__(self, folder: Path, header: JournalHeader) -> None:
        self.folder = folder
        self.header = header
        self.has_backups = False

    @classmethod
    def create(cls, settings: Settings, header: JournalHeader) -> "Journal":
        folder = settings.make_state_dir(_BACKUPS, datetime.now(UTC).strftime(_ID_FORMAT))
        journal = cls(folder, header)
        fields = {name: value for name, value in msgspec.to_builtins(header).items() if value is not None}
        files.replace(folder / _FILE, json.dumps(fields).encode())
        return journal

    @classmethod
    def open(cls, settings: Settings, import_id: str) -> "Journal":
        folder = settings.state_dir / _BACKUPS / import_id
        if _ID.fullmatch(import_id):
            with contextlib.suppress(FileNotFoundError, ValueError), (folder / _FILE).open("rb") as file:
                return cls(folder, msgspec.convert(json.loads(file.readline()), JournalHeader))
        raise CodedError(ErrorCode.IMPORT_NOT_FOUND, f"There is no import {import_id[:80]!r} in {folder.parent}.")

    @classmethod
    def all(cls, settings: Settings) -> list["Journal"]:
        """Newest first."""
        journals = []
        for file in sorted((settings.state_dir / _BACKUPS).glob(f"*/{_FILE}"), reverse=True):
            with contextlib.suppress(CodedError):
                journals.append(cls.open(settings, file.parent.name))
        return journals

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def at_ms(self) -> int:
        return int(datetime.strptime(self.id, _ID_FORMAT).replace(tzinfo=UTC).timestamp() * 1000)

    @property
    def undone(self) -> bool:
        return (self.folder / _UNDONE).exists()

    def mark_undone(self) -> None:
        (self.folder / _UNDONE).touch()

    def backup_path(self, ref: MemoryRef) -> Path:
        return Path(layout.memory_dir(self.folder, ref.key), ref.name)

    def record(self, ref: MemoryRef, old: files.Contents | None, new: bytes, new_folders: list[str]) -> None:
        if old:
            backup = self.backup_path(ref)
            files.replace(backup, old.data, old.stat.st_mode)
            os.utime(backup, ns=(old.stat.st_mtime_ns, old.stat.st_mtime_ns))
            self.has_backups = True
        written = Written(*ref, version_of(old.data) if old else None, version_of(new), new_folders)
        with (self.folder / _FILE).open("ab") as file:
            # The line end comes first, so a line cut short by a full disk cannot spoil the next one.
            file.write(b"\n" + json.dumps(written).encode())
            if old:
                file.flush()
                os.fsync(file.fileno())

    def written(self) -> list[Written]:
        written = []
        for line in (self.folder / _FILE).read_bytes().split(b"\n")[1:]:
            with contextlib.suppress(ValueError):  # Cut short, so its change was never made.
                written.append(Written(*json.loads(line)))
        return written

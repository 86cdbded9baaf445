"""The record of one change of several files, written ahead of each so that even a killed change can be undone."""

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from zcode_memory.enums import ChangeKind, ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.store import files, layout
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.root_ids import was_default_root
from zcode_memory.store.settings import Settings

_FORMAT = 2
_JOURNALS = "import-backup"
_FILE = "journal.jsonl"
_ID_FORMAT = "%Y-%m-%dT%H-%M-%S-%fZ"
_ID = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{6}Z")
# Empty files beside the journal.
_FINISHED, _UNDOING, _UNDONE = "finished", "undoing", "undone"


class JournalHeader(msgspec.Struct, rename="camel", frozen=True, omit_defaults=True):
    source_root: str
    target_root: str
    kind: ChangeKind | None = None
    attached: str | None = None
    """The key that was attached to another."""
    earlier_root: str | None = None
    """The saved root before a Share."""
    at_ms: int | None = None
    format: int = 1
    home: str | None = None
    real_home: str | None = None
    """Where the home was. Paths inside it move with it."""


class Intended(NamedTuple):
    ref: MemoryRef
    old: files.Contents | None
    new: bytes | None


class Written(NamedTuple):
    key: str
    name: str
    before: str | None
    after: str | None
    new_folders: list[str]
    """Below the root, outermost first."""

    @property
    def ref(self) -> MemoryRef:
        return MemoryRef(self.key, self.name)


class JournalError(CodedError):
    def __init__(self, error: OSError) -> None:
        super().__init__(ErrorCode.IO_FAILED, f"its backup or undo record failed: {describe(error)}")


class Journal:
    """The first line is the header, and each further one a file written. A new one is on disk once it is started."""

    def __init__(self, settings: Settings, header: JournalHeader, journal_id: str | None = None) -> None:
        self.header = header
        self.id = journal_id
        self.has_backups = False
        self._settings = settings

    @classmethod
    def open(cls, settings: Settings, journal_id: str) -> "Journal":
        file = settings.state_dir / _JOURNALS / journal_id / _FILE
        if not (_ID.fullmatch(journal_id) and file.is_file()):
            message = f"There is no import {journal_id[:80]!r} in {settings.state_dir / _JOURNALS}."
            raise CodedError(ErrorCode.IMPORT_NOT_FOUND, message)
        try:
            with file.open("rb") as lines:
                header = msgspec.convert(json.loads(lines.readline()), JournalHeader)
            if header.format > _FORMAT:
                raise ValueError("a newer release wrote it")
        except (ValueError, msgspec.ValidationError) as error:
            message = f"Cannot read {file}: {error}. Mend its first line, or remove its folder to give up that undo."
            raise CodedError(ErrorCode.IMPORT_NOT_FOUND, message) from None
        return cls(settings, _in_this_home(settings, header), journal_id)

    @classmethod
    def all(cls, settings: Settings) -> list["Journal"]:
        """Newest first. One that cannot be read has no roots, and must not be passed over in silence."""
        journals = []
        for journal_id in _ids(settings):
            try:
                journals.append(cls.open(settings, journal_id))
            except CodedError:
                journals.append(cls(settings, JournalHeader("", ""), journal_id))
        return journals

    @property
    def folder(self) -> Path:
        return self._settings.state_dir / _JOURNALS / str(self.id)

    @property
    def kind(self) -> ChangeKind:
        if self.header.earlier_root is not None:
            return ChangeKind.SHARE
        return ChangeKind.ATTACH if self.header.attached else self.header.kind or ChangeKind.IMPORT

    @property
    def was_made_here(self) -> bool:
        """False in a copy of the home, and where an earlier release did not say."""
        return self.header.real_home == os.path.realpath(self._settings.home)

    @property
    def at_ms(self) -> int:
        return self.header.at_ms or int(_time_of(str(self.id)).timestamp() * 1000)

    @property
    def finished(self) -> bool:
        return self.header.format == 1 or (self.folder / _FINISHED).exists()

    @property
    def undo_has_begun(self) -> bool:
        return (self.folder / _UNDOING).exists()

    @property
    def undone(self) -> bool:
        return (self.folder / _UNDONE).exists()

    def start(self) -> str:
        if self.id is None:
            # Ids give the order of changes, so they rise even when the clock is set back.
            after_newest = [_time_of(newest) + timedelta(microseconds=1) for newest in _ids(self._settings)[:1]]
            journal_id = max([datetime.now(UTC), *after_newest]).strftime(_ID_FORMAT)
            self.header = msgspec.structs.replace(
                self.header,
                at_ms=time.time_ns() // 1_000_000,
                format=_FORMAT,
                home=str(self._settings.home),
                real_home=os.path.realpath(self._settings.home),
            )
            folder = self._settings.make_state_dir(_JOURNALS, journal_id)
            files.replace(folder / _FILE, json.dumps(msgspec.to_builtins(self.header)).encode())
            self.id = journal_id
        return self.id

    def finish(self) -> None:
        if self.id:
            (self.folder / _FINISHED).touch()

    def begin_undo(self) -> None:
        (self.folder / _UNDOING).touch()

    def finish_undo(self) -> None:
        (self.folder / _UNDONE).touch()

    def record(self, changes: Sequence[Intended], new_folders: list[str]) -> Path:
        """`new_folders` are those that the first of them makes. Gives the file, flushed only if a text is replaced."""
        try:
            self.start()
            lines = [self._line(change, [] if number else new_folders) for number, change in enumerate(changes)]
            with (self.folder / _FILE).open("ab") as file:
                # The line end comes first, so a line cut short by a full disk cannot spoil the next one.
                file.write(b"".join(b"\n" + line for line in lines))
                if any(change.old for change in changes):
                    file.flush()
                    files.flush(file.fileno())
        except OSError as error:
            raise JournalError(error) from None
        return self.folder / _FILE

    def written(self) -> tuple[list[Written], list[int]]:
        """The files, and the numbers of the lines that are damaged."""
        written, damaged = [], []
        lines = self._lines()
        for number, line in enumerate(lines[1:], 2):
            try:
                written.append(_parsed(line))
            except (ValueError, msgspec.ValidationError):
                # A last line that was cut short is of a change that was never made.
                was_cut = number == len(lines) and not (self.folder / _FINISHED).exists()
                damaged += [] if was_cut or not line.strip() else [number]
        return written, damaged

    def file_count(self) -> int:
        return len(self._lines()) - 1

    def backup(self, file: Written) -> files.Contents:
        backup = files.read(self._backup_path(file.ref))
        if backup is None or version_of(backup.data) != file.before:
            raise CodedError(ErrorCode.IO_FAILED, "its backup is missing or was changed")
        return backup

    def index_as_written(self, file: Written) -> bytes | None:
        """Format 1 did not keep it."""
        return files.read_bytes(self._index_path(file.ref))

    def amend(self, ref: MemoryRef, amended: Callable[[bytes], bytes]) -> None:
        """Change the copies that the journal holds of one file."""
        if ref.name == INDEX and (index := files.read_bytes(self._index_path(ref))) and amended(index) != index:
            self._index_path(ref).write_bytes(amended(index))
        backup = files.read(self._backup_path(ref))
        if backup and (data := amended(backup.data)) != backup.data:
            _keep(self._backup_path(ref), backup._replace(data=data))
            old, new = (json.dumps([*ref, version_of(text)])[:-1].encode() for text in (backup.data, data))
            files.replace(self.folder / _FILE, b"\n".join(self._lines()).replace(old, new))

    def _line(self, change: Intended, new_folders: list[str]) -> bytes:
        """Keeps the copies that undoing it needs."""
        ref, old, new = change
        if old:
            _keep(self._backup_path(ref), old)
            self.has_backups = True
        if ref.name == INDEX and new is not None:
            self._index_path(ref).parent.mkdir(exist_ok=True)
            self._index_path(ref).write_bytes(new)
        return json.dumps(
            Written(*ref, version_of(old.data) if old else None, version_if_any(new), new_folders)
        ).encode()

    def _lines(self) -> list[bytes]:
        return (self.folder / _FILE).read_bytes().split(b"\n")

    def _backup_path(self, ref: MemoryRef) -> Path:
        return Path(layout.memory_dir(self.folder, ref.key), ref.name)

    def _index_path(self, ref: MemoryRef) -> Path:
        return self.folder / "indexes" / ref.key


def _in_this_home(settings: Settings, header: JournalHeader) -> JournalHeader:
    """A copied home's journals are about the copy."""
    if header.home == str(settings.home):
        return header
    if header.home and header.real_home:
        homes = [header.home, header.real_home]
    else:
        roots = (header.target_root, header.source_root)
        homes = [os.path.dirname(root) for root in roots if _is_named_as_default(settings, root)]

    def moved(path: str) -> str:
        home = next(filter(Path(path).is_relative_to, homes), None)
        return str(settings.home / Path(path).relative_to(home)) if home else path

    return msgspec.structs.replace(
        header,
        source_root=moved(header.source_root),
        target_root=moved(header.target_root),
        earlier_root=header.earlier_root and moved(header.earlier_root),
    )


def _is_named_as_default(settings: Settings, root: str) -> bool:
    return os.path.basename(root) == os.path.basename(settings.default_root) and was_default_root(settings, root)


def _keep(path: Path, file: files.Contents) -> None:
    files.replace(path, file.data, file.stat.st_mode)
    os.utime(path, ns=(file.stat.st_mtime_ns, file.stat.st_mtime_ns))


def _parsed(line: bytes) -> Written:
    written = msgspec.convert(json.loads(line), Written)
    if any(".." in path.split("/") or os.path.isabs(path) for path in (written.name, *written.new_folders)):
        raise ValueError("it leads out of the root")
    return written


def _ids(settings: Settings) -> list[str]:
    ids = []
    for file in (settings.state_dir / _JOURNALS).glob(f"*/{_FILE}"):
        with contextlib.suppress(ValueError):
            _time_of(file.parent.name)
            ids.append(file.parent.name)
    return sorted(ids, reverse=True)


def _time_of(journal_id: str) -> datetime:
    return datetime.strptime(journal_id, _ID_FORMAT).replace(tzinfo=UTC)

"""Reading the old histories, logs and journals, and finding the root that each belongs to."""

import contextlib
import json
import os
import sqlite3
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from zcode_memory.changes.ledger import FOLDER, place_of
from zcode_memory.enums import ChangeKind, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.store import files, layout
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.links import Links
from zcode_memory.store.settings import Settings, path_id, read_json, typed_path

Row = dict[str, Any]
_HISTORY_FORMAT = 3
_JOURNAL_FORMAT = 2


class Header(msgspec.Struct, rename="camel"):
    """The first line of a journal."""

    source_root: str
    target_root: str
    kind: ChangeKind | None = None
    attached: str | None = None
    earlier_root: str | None = None
    at_ms: int | None = None
    format: int = 1
    home: str | None = None
    real_home: str | None = None


class Written(NamedTuple):
    key: str
    name: str
    before: str | None
    after: str | None
    new_folders: list[str]


class Journal(NamedTuple):
    folder: Path
    started_ms: int
    header: Header
    written: list[Written]


@dataclass(frozen=True)
class OldRoot:
    settings: Settings
    path: str | None
    """None if the root is away, or only the hash of its path is known."""
    tables: defaultdict[str, list[Row]]
    """Those of its history and of its log."""
    journals: list[Journal]
    summaries: list[Path]

    def present(self, ref: MemoryRef) -> bytes | None:
        folder = Links(self.settings.state).folders().get(ref.key) or (
            self.path and layout.memory_dir(self.path, ref.key)
        )
        return read_if_possible(Path(folder, ref.name)) if folder else None


class OldHome:
    def __init__(self, settings: Settings, pinned_root: str) -> None:
        self._settings, self._folder = settings, settings.state_dir
        self._damaged = set(self._folder.glob("history/*.damaged-*"))
        journals = list(filter(None, map(self._journal, sorted(self._folder.glob("import-backup/*/journal.jsonl")))))
        stores = [path.parent for depth in (1, 2, 3) for path in settings.home.glob("*/" * depth + layout.PROJECTS)]
        roots = [settings.default_root, *map(str, stores)]
        with contextlib.suppress(CodedError):
            roots += [typed_path(pinned_root, ErrorCode.ROOT_INVALID)] if pinned_root else []
            roots += [typed_path(settings.saved_root(), ErrorCode.ROOT_INVALID)]
        self._by_hash = {_hash(root): place_of(settings, root) for root in roots} | self._named_in_the_original()
        self._journals = defaultdict[str, list[Journal]](list)
        for journal in journals:
            header = self._in_this_home(journal.header)
            self._journals[place_of(settings, header.target_root)].append(journal._replace(header=header))
            roots += [header.target_root, *([header.source_root] if header.earlier_root is not None else [])]
        self._by_hash = {_hash(root): place_of(settings, root) for root in roots} | self._by_hash
        self._files = defaultdict[str, list[Path]](list)
        for pattern in ("history/*.sqlite", "activity/*.db", "summaries/*"):
            for path in sorted(set(self._folder.glob(pattern)) - {self._folder / "activity/learning.db"}):
                name = path.stem
                self._files[name if "-" in name else self._by_hash.get(name, f"outside-{name}")].append(path)
        paths = {place_of(settings, root): root for root in roots if os.path.isdir(root)}
        self.paths = {place: paths[place] for place in self.places() if place in paths}

    def places(self) -> list[str]:
        return sorted({*self._files, *self._journals})

    def read(self, place: str) -> OldRoot:
        tables, summaries = defaultdict[str, list[Row]](list), list[Path]()
        for path in self._files[place]:
            if path.parent.name == "summaries":
                summaries += [file for file in path.glob("*") if file.suffix != ".new"]
                continue
            try:
                for table, rows in rows_of(path).items():
                    tables[table] += rows
            except ValueError:
                self._damaged.add(path)
        return OldRoot(self._settings, self.paths.get(place), tables, self._journals[place], summaries)

    def set_damaged_aside(self) -> None:
        for path in sorted(self._damaged):
            suffix = "" if ".damaged-" in path.name else f".damaged-{time.time_ns() // 1_000_000}"
            os.rename(path, self._settings.make_state_dir(FOLDER) / f"{path.name}{suffix}")

    def _journal(self, file: Path) -> Journal | None:
        first, *lines = file.read_bytes().split(b"\n")
        try:
            started = datetime.strptime(file.parent.name, "%Y-%m-%dT%H-%M-%S-%fZ").replace(tzinfo=UTC)
            header = msgspec.convert(json.loads(first), Header)
            if header.format > _JOURNAL_FORMAT or "\0" in header.source_root + header.target_root:
                raise ValueError
        except (ValueError, msgspec.ValidationError):
            self._damaged.add(file.parent)
            return None
        written = []
        for number, line in enumerate(lines, 1):
            try:
                each = msgspec.convert(json.loads(line), Written)
                if ".." in f"{each.key}/{each.name}".split("/") or os.path.isabs(each.name):
                    raise ValueError
                written.append(each)
            except (ValueError, msgspec.ValidationError):
                # A last line that was cut short is of a write that was never made.
                if line.strip() and (number < len(lines) or file.with_name("finished").exists()):
                    self._damaged.add(file.parent)
        return Journal(file.parent, int(started.timestamp() * 1000), header, written)

    def _named_in_the_original(self) -> dict[str, str]:
        """Return the places of roots whose files are named by the path that they had before the home was copied."""
        settings, found = self._settings, dict[str, str]()
        names = [path.stem for path in self._folder.glob("history/*.sqlite") if "-" not in path.stem]
        with contextlib.suppress(ValueError, CodedError):
            # The only history of a home that never had another root is the default root's, if it fits its projects.
            if len(names) == 1 and not ("memoryRoot" in settings.saved() or (self._folder / "pinned-roots").exists()):
                tables = rows_of(self._folder / "history" / f"{names[0]}.sqlite")
                keys = {row["key"] for table in ("revisions", "known") for row in tables.get(table, [])}
                if any(os.path.isdir(layout.project_dir(settings.default_root, key)) for key in keys):
                    found[names[0]] = place_of(settings, settings.default_root)
        with contextlib.suppress(ValueError):
            noted = read_json(self._folder / "root-ids.json")
            found |= {str(name): f"home-{path_id(inside)}" for inside, name in noted.items()}
        return found

    def _in_this_home(self, header: Header) -> Header:
        """A copied home's journals are about the copy."""
        default = Path(self._settings.default_root)
        homes = [home for home in (header.home, header.real_home) if home] or [
            os.path.dirname(root)
            for root in (header.target_root, header.source_root)
            if Path(root).name == default.name
            and self._by_hash.get(_hash(root)) == place_of(self._settings, str(default))
        ]

        def moved(path: str) -> str:
            home = next(filter(Path(path).is_relative_to, homes), None)
            return str(self._settings.home / Path(path).relative_to(home)) if home else path

        header.source_root, header.target_root = moved(header.source_root), moved(header.target_root)
        header.earlier_root = header.earlier_root and moved(header.earlier_root)
        return header


def rows_of(path: Path) -> dict[str, list[Row]]:
    """Return every table of a database. Damage is a ValueError, and a failure that may pass is a CodedError."""
    if not path.is_file():
        return {}
    try:
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.row_factory = sqlite3.Row
            if db.execute("PRAGMA user_version").fetchone()[0] > _HISTORY_FORMAT:
                raise ValueError("a newer release wrote it")
            names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            tables = names & {"revisions", "known", "inherited", "events", "uses", "cursors"}
            return {table: list(map(dict, db.execute(f"SELECT * FROM {table}"))) for table in tables}
    except sqlite3.Error as error:
        # An error without a name is Python's own, about a text that is not UTF-8.
        if (reason := getattr(error, "sqlite_errorname", None)) in ("SQLITE_NOTADB", "SQLITE_CORRUPT", None):
            raise ValueError(error) from None
        raise CodedError(ErrorCode.IO_FAILED, f"Cannot use {path}: {error}.", errno=reason) from None


def read_if_possible(path: Path) -> bytes | None:
    with contextlib.suppress(OSError, CodedError):
        return files.read_bytes(path)
    return None


def _hash(root: str) -> str:
    return path_id(os.path.normcase(os.path.realpath(root)))

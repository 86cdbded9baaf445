"""The files of a source project. Several folders that go into one project are made one, with nothing lost."""

import contextlib
import os
import posixpath
from dataclasses import dataclass, field
from itertools import count

from zcode_memory.enums import Choice
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.merge import merge
from zcode_memory.format.names import INDEX
from zcode_memory.importer.source_files import LeftOut, Source, SourceProject, list_files
from zcode_memory.store import files


@dataclass(slots=True)
class SourceFiles:
    folder: str
    paths: dict[str, str] = field(default_factory=dict)
    """This maps the name that each file is offered under to its path."""
    more_indexes: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    """The path of each further folder's index, and the new names of its files."""

    def read(self, name: str) -> files.Contents | None:
        file = files.read(self.paths[name]) if name in self.paths else None
        if file is None or name != INDEX:
            return file
        data = file.data
        for path, renamed in self.more_indexes:
            data = self._joined(data, path, renamed)
        return file._replace(data=data)

    def add(self, folder: str, names: list[str]) -> None:
        taken = {part.lower() for name in self.paths for part in (name, *_parents(name))}
        file_names = {name.lower() for name in self.paths}
        reserved = taken | {name.lower() for name in names}
        renamed: dict[str, str] = {}
        for name in sorted(names, key=lambda name: name == INDEX):
            path = os.path.join(folder, name)
            is_blocked = any(parent.lower() in file_names for parent in _parents(name))
            if name.lower() not in taken and not is_blocked:
                self.paths[name] = path
            elif not (self._has_same(name, path) or (name == INDEX and self._join_index(path, renamed))):
                renamed[name] = _free_name(name.replace("/", "-") if is_blocked else name, reserved)
                reserved.add(renamed[name].lower())
                self.paths[renamed[name]] = path

    def _has_same(self, name: str, path: str) -> bool:
        with contextlib.suppress(OSError):
            return name in self.paths and files.read_bytes(self.paths[name]) == files.read_bytes(path)
        return False

    def _join_index(self, path: str, renamed: dict[str, str]) -> bool:
        with contextlib.suppress(OSError):
            if so_far := self.read(INDEX):
                self._joined(so_far.data, path, renamed)
                self.more_indexes.append((path, renamed))
                return True
        return False

    def _joined(self, index: bytes, path: str, renamed: dict[str, str]) -> bytes:
        ours, theirs = Index(index, self.folder), Index(files.read_bytes(path) or b"", self.folder)
        if ours.file.doubt or theirs.file.doubt:
            raise OSError(f"The encoding of {path} is in doubt")
        theirs.relink(renamed)
        return merge(Index(b""), ours, theirs, lambda _: Choice.BOTH)


def gather(source: Source, project: SourceProject, left_out: list[LeftOut]) -> SourceFiles:
    gathered = SourceFiles(project.folder)
    for folder in (project.folder, *project.more_folders):
        top = folder if project.workspace else source.root
        gathered.add(folder, list_files(top, project._replace(folder=folder), left_out))
    return gathered


def _parents(name: str) -> list[str]:
    return [name[:position] for position, character in enumerate(name) if character == "/"]


def _free_name(name: str, taken: set[str]) -> str:
    stem, suffix = posixpath.splitext(name)
    names = (f"{stem}.claude{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(each for each in names if each.lower() not in taken)

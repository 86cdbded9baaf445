"""Claude Code's projects, each with the known folders that it may belong to. A name is never decoded."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from zcode_memory.importer import claude
from zcode_memory.importer.source_files import LeftOut, SourceProject, list_files, whole_store
from zcode_memory.job import Job
from zcode_memory.projects.repositories import repository_of
from zcode_memory.store import layout

# A session names its folder in its first messages, and may run to gigabytes.
_SESSION_HEAD_BYTES = 1 << 20


class ClaudeProject(NamedTuple):
    name: str
    folder: str
    file_count: int
    matches: list[str]
    """These are the real paths of the folders that it may belong to. Some may be gone."""


def claude_projects(config: str, known: Iterable[str], job: Job) -> list[ClaudeProject]:
    """Return Claude Code's projects that hold any file."""
    folders = {project.key: project.folder for project in whole_store(config).projects}
    own = {name: set(_session_folders(layout.project_dir(config, name), job)) for name in folders}
    paths = set(filter(_is_path, [*known, *_opened_folders(config)]))
    by_name: dict[str, set[str]] = {}
    for path in job.paced(sorted(paths)):
        for name, workspace in _names_of(path):
            by_name.setdefault(name, set()).add(workspace)
    matches: dict[str, set[str]] = {}
    for name, folder in job.paced(list(folders.items())):
        wanted = os.path.normcase(name)
        in_sessions = {workspace for path in own[name] for each, workspace in _names_of(path) if each == wanted}
        matches[folder] = by_name.get(wanted, set()) | in_sessions
        if not in_sessions:
            matches[folder] |= {other for match in matches[folder] for other in _namesakes(match)}
    names = {folder: name for name, folder in folders.items()}
    chosen = [(claude.local_choice(path), path) for path in job.paced(sorted(paths.union(*own.values())))]
    # The folder that all projects have in common belongs to none of them.
    for choice, opened in [*chosen, (claude.user_choice(config), None)]:
        if choice:
            names.setdefault(choice, claude.name_of(choice))
            matches.setdefault(choice, set()).update([os.path.realpath(opened)] if opened else [])
    counted = ((folder, _file_count(folder)) for folder in job.paced(sorted(names, key=names.__getitem__)))
    return [ClaudeProject(names[at], at, count, sorted(matches[at])) for at, count in counted if count]


def _names_of(path: str) -> Iterator[tuple[str, str]]:
    """Yield each name that Claude Code may have given a path, with the folder to work in."""
    real, named = os.path.realpath(path), claude.named_after(path)
    repository = repository_of(real)
    checkout = repository.top if repository and named == repository.git_dir else named
    # Its earlier releases named a project after the working folder, also in a repository.
    for spelling, workspace in ((named, checkout), (real, real), (path, real)):
        yield os.path.normcase(claude.name_of(spelling)), workspace


def _namesakes(path: str) -> Iterator[str]:
    """Yield the sibling folders that Claude Code names alike, as it does any two Chinese names of one length."""
    with contextlib.suppress(OSError):
        for other in Path(path).parent.iterdir():
            if claude.name_of(other.name) == claude.name_of(Path(path).name) and other.is_dir():
                yield os.path.realpath(other)


def _opened_folders(config: str) -> Iterator[str]:
    for folder in (config, os.path.expanduser("~")):
        projects = claude.settings_in(os.path.join(folder, ".claude.json")).get("projects")
        if isinstance(projects, dict):
            yield from projects


def _session_folders(project: str, job: Job) -> Iterator[str]:
    for file in job.paced(list(filter(os.path.isfile, Path(project).glob("*.jsonl")))):
        if folder := _first_folder(file):
            yield folder


def _first_folder(session: Path) -> str | None:
    left = _SESSION_HEAD_BYTES
    with contextlib.suppress(OSError), session.open("rb") as lines:
        while line := lines.readline(left):
            left -= len(line)
            with contextlib.suppress(ValueError):
                match orjson.loads(line):
                    case {"cwd": str(folder)} if _is_path(folder):
                        return folder
    return None


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text) and Path(text).is_absolute()
    except ValueError:
        return False


def _file_count(folder: str) -> int:
    """What cannot be read counts too, so that the plan names it."""
    left_out: list[LeftOut] = []
    return len(list_files(folder, SourceProject(layout.MEMORY, folder), left_out)) or len(left_out)

"""Giving each of Claude Code's projects to one of ours, or else to the user to place."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX
from zcode_memory.importer.claude import config_dir
from zcode_memory.importer.claude_projects import ClaudeProject, claude_projects
from zcode_memory.importer.source_files import Source, SourceProject, Unplaced, same_folder
from zcode_memory.projects.locate import scope_of
from zcode_memory.runtime import Call
from zcode_memory.store import layout
from zcode_memory.store.settings import existing_folder, typed_path


class ClaudeRequest(NamedTuple):
    config_dir: str | None
    workspaces: Sequence[str]
    placements: Mapping[str, str]
    """This maps a project's name to the folder that the user chose for it."""


def claude_source(call: Call, request: ClaudeRequest) -> Source:
    config = _config(request.config_dir)
    known = [typed_path(typed, ErrorCode.WORKSPACE_RELATIVE) for typed in request.workspaces]
    known += [each.path for each in call.workspaces.known().values() if each.path]
    placed = {name: os.path.realpath(existing_folder(typed)) for name, typed in request.placements.items()}
    found = claude_projects(config, known, call.job)
    if unknown := sorted(placed.keys() - {project.name for project in found}):
        message = f"Claude Code has no project {unknown[0][:300]!r} with memories in {config}."
        raise CodedError(ErrorCode.IMPORT_NOTHING_TO_IMPORT, message)
    by_key: dict[str, SourceProject] = {}
    unplaced = []
    for project in call.job.paced(found):
        workspace = placed.get(project.name) or _only_match(call, project)
        if workspace is None:
            # A folder that is linked already needs no place.
            if call.catalog.locate(os.path.join(project.folder, INDEX)) is None:
                candidates = list(filter(os.path.isdir, project.matches))
                unplaced.append(Unplaced(project.name, project.folder, project.file_count, candidates))
            continue
        key = scope_of(call, workspace).saves_to.key
        if same_folder(project.folder, call.catalog.folder_of(key)):
            continue
        first = by_key.get(key)
        by_key[key] = (
            first._replace(more_folders=(*first.more_folders, project.folder))
            if first
            else SourceProject(key, project.folder, workspace)
        )
    return Source(config, bool(found) or os.path.isdir(config), list(by_key.values()), unplaced, bool(found))


def _only_match(call: Call, project: ClaudeProject) -> str | None:
    """Several folders of one project of ours leave nothing to guess. One that is gone may be the true owner."""
    if not all(map(os.path.isdir, project.matches)):
        return None
    keys = {scope_of(call, folder).saves_to.key for folder in project.matches}
    return project.matches[0] if len(keys) == 1 else None


def _config(typed: str | None) -> str:
    if not (typed and typed.strip()):
        return config_dir()
    folder = typed_path(typed, ErrorCode.IMPORT_RELATIVE)
    is_projects = os.path.basename(folder) == layout.PROJECTS and not layout.is_store(folder)
    return os.path.dirname(folder) if is_projects else folder

"""The root, lists, literal search and reading."""

from __future__ import annotations

import os
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from zcode_memory import __version__
from zcode_memory.api import params, rows
from zcode_memory.api.scopes import named_scope
from zcode_memory.format import keys
from zcode_memory.format.text import one_line
from zcode_memory.memories.browse import search_everywhere, search_scope, sorted_projects
from zcode_memory.memories.read import open_file, render
from zcode_memory.projects.folders import nearest_folder
from zcode_memory.projects.locate import locate
from zcode_memory.projects.zcode import default_zcode_root
from zcode_memory.runtime import Call
from zcode_memory.store.layout import is_store
from zcode_memory.store.listing import ListedFile

if TYPE_CHECKING:
    from zcode_memory.api import results

Row = TypeVar("Row", "results.File", "results.Hit")

_NEWEST = itemgetter("lastModifiedMs")


def status(call: Call, given: params.StatusParams) -> results.Status:
    root, zcode_root = call.settings.root(), default_zcode_root()
    call.runtime.catalog(root.path)  # This raises if the root cannot be used.
    return {
        "memoryRoot": root.path,
        "realRoot": os.path.realpath(root.path),
        "source": root.source,
        "defaultRoot": call.settings.default_root,
        "dshHome": str(call.settings.home),
        "zcodeRoot": zcode_root,
        "zcodeRootExists": is_store(zcode_root),
        "version": __version__,
    }


def set_root(call: Call, given: params.SetRootParams) -> results.Status:
    call.settings.set_root(given.memory_root)
    return status(call, params.StatusParams())


def list_projects(call: Call, given: params.ListProjectsParams) -> results.ListProjectsResult:
    found = sorted_projects(call, [locate(call, workspace) for workspace in given.workspaces or []])
    return {"memoryRoot": call.catalog.root, "projects": [rows.project(listing, origin) for listing, origin in found]}


def list_folders(call: Call, given: params.ListFoldersParams) -> results.ListFoldersResult:
    path, children, truncated = nearest_folder(given.path)
    return {
        "path": str(path),
        "parent": str(path.parent) if path.parents else None,
        "folders": [{"name": child.name, "path": str(child)} for child in children],
        "truncated": truncated,
    }


def list_files(call: Call, given: params.ListFilesParams) -> results.ListFilesResult:
    scope, parts = named_scope(call, given), {}
    for listing in scope.required_listings(call.catalog):
        plain = rows.files(listing)
        parts[listing.key] = _detailed(call, plain, listing.files) if given.details else plain
    return {"key": scope.saves_to.key, "files": _merged(scope.saves_to.key, parts)}


def search_files(call: Call, given: params.SearchFilesParams) -> results.SearchFilesResult:
    scope, parts, unsearched = named_scope(call, given), {}, []
    for key, hits in search_scope(call, scope, given.query).items():
        parts[key] = _detailed(call, rows.hits(hits), hits.files) if given.details else rows.hits(hits)
        unsearched += hits.unsearched
    key = scope.saves_to.key
    result: results.SearchFilesResult = {"key": key, "files": _merged(key, parts), "query": given.query}
    if unsearched:
        result["unsearched"] = rows.refs(unsearched)
    return result


def search_all(call: Call, given: params.SearchAllParams) -> results.SearchAllResult:
    total, hits = search_everywhere(call, given.query, given.limit)
    found = _detailed(call, rows.hits(hits), hits.files) if given.details else rows.hits(hits)
    result: results.SearchAllResult = {
        "total": total,
        "files": [{**row, "key": file.key} for row, file in zip(found, hits.files, strict=True)],
    }
    if hits.unsearched:
        result["unsearched"] = rows.refs(hits.unsearched)
    return result


def read_file(call: Call, given: params.ReadFileParams) -> results.ReadFileResult:
    opened = open_file(call, named_scope(call, given).with_global(), given.name)
    result: results.ReadFileResult = {
        "key": opened.ref.key,
        "name": opened.ref.name,
        "content": opened.text,
        "lastModifiedMs": opened.mtime_ms,
        "version": opened.version,
        "encoding": opened.encoding,
        "frontmatter": opened.header.fields,
        "frontmatterProblem": opened.header.problem,
        "bodyLine": opened.body_line,
        "type": opened.header.type,
        "description": opened.header.description,
    }
    if given.render:
        nodes, truncated = render(call, opened)
        result["rendered"] = {"nodes": nodes, "truncated": truncated}
    if opened.as_index:
        result["index"] = rows.index_usage(opened.as_index)
    return result


def project_key(call: Call, given: params.ProjectKeyParams) -> results.ProjectKeyResult:
    return {"key": keys.project_key(given.path, given.identity or "", given.platform or keys.THIS_PLATFORM)}


def _detailed(call: Call, plain: list[Row], listed: list[ListedFile]) -> list[Row]:
    return [
        {**row, "type": header.type, "description": header.description and one_line(header.description, 300)}
        for row, header in zip(plain, map(ListedFile.header, call.job.paced(listed)), strict=True)
    ]


def _merged(key: str, parts: dict[str, list[Row]]) -> list[Row]:
    """Merge the rows of several projects, and add a key to those that are not from `key`."""
    own = parts.pop(key, [])
    others: list[Row] = [{**row, "key": other} for other, part in parts.items() for row in part]
    return sorted(own + others, key=_NEWEST, reverse=True) if others else own

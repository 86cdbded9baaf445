"""The root, lists, literal search and reading."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from zcode_memory import __version__
from zcode_memory.api import params, rows
from zcode_memory.api.scopes import scope_of
from zcode_memory.app.wiring import UseCases
from zcode_memory.format import keys
from zcode_memory.format.text import one_line
from zcode_memory.projects.folders import nearest_folder
from zcode_memory.projects.roots import Whereabouts
from zcode_memory.store.listing import ListedFile

if TYPE_CHECKING:
    from zcode_memory.api import results

Row = TypeVar("Row", "results.File", "results.Hit")

_NEWEST = itemgetter("lastModifiedMs")


def status(use: UseCases, given: params.StatusParams) -> results.Status:
    return _status(use.roots.whereabouts())


def set_root(use: UseCases, given: params.SetRootParams) -> results.Status:
    return _status(use.roots.choose(given.memory_root, use.job))


def list_projects(use: UseCases, given: params.ListProjectsParams) -> results.ListProjectsResult:
    found = use.browsing().projects([use.locating().scope_of(workspace) for workspace in given.workspaces or []])
    return {"memoryRoot": use.root, "projects": [rows.project(listing, origin) for listing, origin in found]}


def list_folders(use: UseCases, given: params.ListFoldersParams) -> results.ListFoldersResult:
    path, children, truncated = nearest_folder(given.path)
    return {
        "path": str(path),
        "parent": str(path.parent) if path.parents else None,
        "folders": [{"name": child.name, "path": str(child)} for child in children],
        "truncated": truncated,
    }


def list_files(use: UseCases, given: params.ListFilesParams) -> results.ListFilesResult:
    scope, parts = scope_of(use, given), {}
    for listing in use.browsing().listings(scope):
        plain = rows.files(listing)
        parts[listing.key] = _detailed(use, plain, listing.files) if given.details else plain
    return {"key": scope.saves_to.key, "files": _merged(scope.saves_to.key, parts)}


def search_files(use: UseCases, given: params.SearchFilesParams) -> results.SearchFilesResult:
    scope, parts, unsearched = scope_of(use, given), {}, []
    for key, hits in use.browsing().search_in(scope, given.query).items():
        parts[key] = _detailed(use, rows.hits(hits), hits.files) if given.details else rows.hits(hits)
        unsearched += hits.unsearched
    key = scope.saves_to.key
    result: results.SearchFilesResult = {"key": key, "files": _merged(key, parts), "query": given.query}
    if unsearched:
        result["unsearched"] = rows.refs(unsearched)
    return result


def search_all(use: UseCases, given: params.SearchAllParams) -> results.SearchAllResult:
    total, hits = use.browsing().search_everywhere(given.query, given.limit)
    found = _detailed(use, rows.hits(hits), hits.files) if given.details else rows.hits(hits)
    result: results.SearchAllResult = {
        "total": total,
        "files": [{**row, "key": file.key} for row, file in zip(found, hits.files, strict=True)],
    }
    if hits.unsearched:
        result["unsearched"] = rows.refs(hits.unsearched)
    return result


def read_file(use: UseCases, given: params.ReadFileParams) -> results.ReadFileResult:
    opened = use.reading().open(scope_of(use, given).with_global(), given.name)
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
        rendered = use.reading().render(opened)
        result["rendered"] = {"nodes": rendered.nodes, "truncated": rendered.truncated}
    if opened.as_index:
        result["index"] = rows.index_usage(opened.as_index)
    return result


def project_key(use: UseCases, given: params.ProjectKeyParams) -> results.ProjectKeyResult:
    return {"key": keys.project_key(given.path, given.identity or "", given.platform or keys.THIS_PLATFORM)}


def _status(found: Whereabouts) -> results.Status:
    return {
        "memoryRoot": found.root.path,
        "realRoot": found.real_root,
        "source": found.root.source,
        "defaultRoot": found.default_root,
        "dshHome": str(found.home),
        "zcodeRoot": found.zcode_root,
        "zcodeRootExists": found.zcode_has_store,
        "version": __version__,
    }


def _detailed(use: UseCases, plain: list[Row], listed: list[ListedFile]) -> list[Row]:
    return [
        {**row, "type": header.type, "description": header.description and one_line(header.description, 300)}
        for row, header in zip(plain, use.browsing().headers(listed), strict=True)
    ]


def _merged(key: str, parts: dict[str, list[Row]]) -> list[Row]:
    """One list, in which only the rows of other projects name theirs."""
    own = parts.pop(key, [])
    others: list[Row] = [{**row, "key": other} for other, part in parts.items() for row in part]
    return sorted(own + others, key=_NEWEST, reverse=True) if others else own

"""The root, lists, literal search and reading."""

import os
from functools import cache
from operator import itemgetter

from zcode_memory import __version__
from zcode_memory.errors import CodedError
from zcode_memory.format import frontmatter, keys
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode, version_of
from zcode_memory.job import Job
from zcode_memory.search.literal import LiteralSearch, needle_of
from zcode_memory.service import Call, Json
from zcode_memory.store.listing import Entry, Listing
from zcode_memory.transfer.sources import zcode_root_if_known

_NEWEST = itemgetter("lastModifiedMs")


def status(call: Call, params: Json) -> Json:
    zcode_root = zcode_root_if_known()
    return {
        "memoryRoot": call.catalog.root,
        "realRoot": os.path.realpath(call.catalog.root),
        "source": call.root.source,
        "defaultRoot": call.service.settings.default_root,
        "dshHome": str(call.service.settings.home),
        "zcodeRoot": zcode_root,
        "zcodeRootExists": zcode_root is not None and os.path.isdir(os.path.join(zcode_root, "projects")),
        "version": __version__,
    }


def set_root(call: Call, params: Json) -> Json:
    call.service.settings.set_root(params["memoryRoot"])
    return status(call, {})


def list_projects(call: Call, params: Json) -> Json:
    known = call.service.workspaces.known()
    projects = []
    for listing in call.catalog.listings(call.job):
        row = listing.derived(_project_row)
        if record := known.get(listing.key):
            row = row | record
            if "workspace" in record:
                row["workspaceMissing"] = not os.access(record["workspace"], os.F_OK)
        projects.append(row)
    projects.sort(key=_NEWEST, reverse=True)
    return {"memoryRoot": call.catalog.root, "projects": projects}


def list_files(call: Call, params: Json) -> Json:
    project_keys = call.keys(params)
    parts = {}
    for listing in call.catalog.require(project_keys):
        rows = listing.derived(_file_rows)
        parts[listing.key] = _detailed(rows, listing.entries, call.job) if params.get("details") else rows
    return _merged(project_keys[0], parts)


def search_files(call: Call, params: Json) -> Json:
    project_keys, needle = call.keys(params), needle_of(params["query"])
    parts, unsearched = {}, []
    for listing in call.catalog.require(project_keys):
        entries, rows, missed = call.service.cache(LiteralSearch).in_project(listing, needle, call.job)
        parts[listing.key] = _detailed(rows, entries, call.job) if params.get("details") else rows
        unsearched += missed
    result = _merged(project_keys[0], parts) | {"query": params["query"]}
    return result | {"unsearched": unsearched} if unsearched else result


def search_all(call: Call, params: Json) -> Json:
    total, entries, rows, unsearched = call.service.cache(LiteralSearch).everywhere(
        call.catalog.listings(call.job), needle_of(params["query"]), int(params.get("limit", 100)), call.job
    )
    result = {"total": total, "files": _detailed(rows, entries, call.job) if params.get("details") else rows}
    return result | {"unsearched": unsearched} if unsearched else result


def read_file(call: Call, params: Json) -> Json:
    project_keys, name = call.keys(params), params["name"]
    key = call.holder(project_keys, name)
    file = call.catalog.read(key, name)
    if file is None:
        call.catalog.require(project_keys)
        raise CodedError("file/not-found", f"There is no file {name} in {key}.")
    decoded = decode(file.data)
    text = decoded.text
    header = frontmatter.parse(text)
    result = {
        "key": key,
        "name": name,
        "content": text,
        "lastModifiedMs": file.stat.st_mtime_ns // 1_000_000,
        "version": version_of(file.data),
        "encoding": decoded.encoding,
        "frontmatter": header.fields,
        "frontmatterProblem": header.problem,
        "bodyLine": text.count("\n", 0, header.end - 1) + 1 if header.end else 0,
        "type": header.type,
        "description": header.description,
    }
    if params.get("render"):
        result["rendered"] = _rendered(call, key, name, text[header.end :])
    return result | {"index": load_index(file.data).usage()} if name == INDEX else result


def project_key(call: Call, params: Json) -> Json:
    return {"key": keys.project_key(**params)}


def _project_row(listing: Listing) -> Json:
    row = {
        "key": listing.key,
        "slug": keys.slug_of(listing.key),
        "memoryCount": len(listing.entries),
        "indexPresent": any(entry.name == INDEX for entry in listing.entries),
        "totalBytes": listing.total_bytes,
        "lastModifiedMs": listing.entries[0].mtime_ms if listing.entries else 0,
    }
    return row | {"unreadable": listing.problem} if listing.problem else row


def _file_rows(listing: Listing) -> list[Json]:
    return [
        {"name": entry.name, "sizeBytes": entry.size, "lastModifiedMs": entry.mtime_ms} for entry in listing.entries
    ]


def _detailed(rows: list[Json], entries: list[Entry], job: Job) -> list[Json]:
    summaries = map(Entry.summary, job.paced(entries))
    return [
        {**row, "type": summary.type, "description": summary.description}
        for row, summary in zip(rows, summaries, strict=True)
    ]


def _rendered(call: Call, key: str, name: str, body: str) -> Json:
    from zcode_memory.format import preview  # Deferred: only the page needs the parser.

    entries = {entry.name: entry for listing in call.catalog.require([key]) for entry in listing.entries}

    @cache
    def by_frontmatter_name() -> dict[str, str]:
        return {str(entry.summary().name): entry.name for entry in call.job.paced(list(entries.values()))}

    def by_path(path: str) -> str | None:
        return path if path in entries else None

    def by_citation(cited: str) -> str | None:
        return by_path(f"{cited}.md") or by_path(cited) or by_frontmatter_name().get(cited)

    return {"nodes": preview.render(body, name, by_path, by_citation), "truncated": len(body) > preview.MAX_CHARACTERS}


def _merged(key: str, parts: dict[str, list[Json]]) -> Json:
    """One list for a worktree's two projects."""
    rows = parts.pop(key, [])
    for other, other_rows in parts.items():
        rows = sorted([*rows, *(row | {"key": other} for row in other_rows)], key=_NEWEST, reverse=True)
    return {"key": key, "files": rows}

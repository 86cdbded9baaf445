"""Lists and literal search."""

import os
from typing import NamedTuple

from zcode_memory.memories.search import Hits, LiteralSearch, needle_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store.layout import GLOBAL
from zcode_memory.store.listing import Listing
from zcode_memory.store.workspaces import Workspace


class Origin(NamedTuple):
    """An origin says which folder a project belongs to, and whether that folder still exists."""

    workspace: str | None
    missing: bool
    attached_to: str | None


def sorted_projects(call: Call, open_scopes: list[Scope]) -> list[tuple[Listing, Origin | None]]:
    """List global memory first, then the projects of the open folders in their order, then the rest newest first."""
    known = call.workspaces.known()
    open_folders = {place.key: place.workspace for scope in open_scopes for place in scope.places}
    for key, workspace in open_folders.items():
        if workspace:
            known[key] = known.get(key, Workspace())._replace(path=workspace)
    origins = {
        key: Origin(workspace, bool(workspace and not os.access(workspace, os.F_OK)), attached_to)
        for key, (workspace, attached_to, _) in known.items()
    }
    ranks = {key: rank for rank, key in enumerate([GLOBAL, *open_folders])}

    def order(listing: Listing) -> tuple[int, int]:
        return ranks.get(listing.key, len(ranks)), -listing.newest_ms

    return [(listing, origins.get(listing.key)) for listing in sorted(call.catalog.listings(call.job), key=order)]


def search_scope(call: Call, scope: Scope, query: str) -> dict[str, Hits]:
    """Return the hits in each of the scope's projects, by project key."""
    search, needle = call.kept(_literal_search), needle_of(query)
    return {
        listing.key: search.in_project(listing, needle, call.job) for listing in scope.required_listings(call.catalog)
    }


def search_everywhere(call: Call, query: str, limit: int) -> tuple[int, Hits]:
    """Return the number of matching files in all projects, and the newest `limit` of them."""
    return call.kept(_literal_search).everywhere(call.catalog.listings(call.job), needle_of(query), limit, call.job)


def _literal_search(runtime: Runtime) -> LiteralSearch:
    return LiteralSearch(runtime.settings)

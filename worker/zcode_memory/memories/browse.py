"""Lists and literal search."""

import os
from typing import NamedTuple

from zcode_memory.format.frontmatter import Frontmatter
from zcode_memory.memories.search import Hits, LiteralSearch, needle_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store.layout import GLOBAL
from zcode_memory.store.listing import ListedFile, Listing
from zcode_memory.store.workspaces import Workspace


class Origin(NamedTuple):
    """What is known of a project's folder."""

    workspace: str | None
    missing: bool
    attached_to: str | None


class Browsing:
    def __init__(self, call: Call) -> None:
        self.catalog, self.workspaces, self.job = call.catalog, call.workspaces, call.job
        self.search = call.kept(_literal_search)

    def projects(self, open_scopes: list[Scope]) -> list[tuple[Listing, Origin | None]]:
        """Global memory, then those of the open folders, in their order; then the newest first."""
        known = self.workspaces.known()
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

        return [(listing, origins.get(listing.key)) for listing in sorted(self.catalog.listings(self.job), key=order)]

    def listings(self, scope: Scope) -> list[Listing]:
        return scope.required_listings(self.catalog)

    def headers(self, listed: list[ListedFile]) -> list[Frontmatter]:
        return list(map(ListedFile.header, self.job.paced(listed)))

    def search_in(self, scope: Scope, query: str) -> dict[str, Hits]:
        """By key."""
        needle = needle_of(query)
        return {listing.key: self.search.in_project(listing, needle, self.job) for listing in self.listings(scope)}

    def search_everywhere(self, query: str, limit: int) -> tuple[int, Hits]:
        """The number of matching files, and the newest of them."""
        return self.search.everywhere(self.catalog.listings(self.job), needle_of(query), limit, self.job)


def _literal_search(runtime: Runtime) -> LiteralSearch:
    return LiteralSearch(runtime.settings)

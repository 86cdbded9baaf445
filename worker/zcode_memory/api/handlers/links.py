"""Linking a folder to another project's memory, or to a folder of memories."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.importer.claude import claude_memory_dir
from zcode_memory.projects.link import ProjectLinks
from zcode_memory.projects.locate import locate
from zcode_memory.runtime import Call
from zcode_memory.store.links import Link

if TYPE_CHECKING:
    from zcode_memory.api import results


def link_project(call: Call, given: params.LinkProjectParams) -> results.Link:
    return _link(ProjectLinks(call).link(given.workspace, given.key, given.folder), missing=False)


def unlink_project(call: Call, given: params.UnlinkProjectParams) -> results.UnlinkProjectResult:
    links = ProjectLinks(call)
    link = links.unlink(given.workspace)
    return {
        "key": locate(call, given.workspace).saves_to.key,
        "removed": _link(link, links.is_missing(link)) if link else None,
    }


def list_links(call: Call, given: params.ListLinksParams) -> results.ListLinksResult:
    links = ProjectLinks(call)
    return {
        "links": [_link(link, links.is_missing(link)) for link in call.links.by_key.values()],
        "folders": [_folder(call, workspace) for workspace in given.workspaces or []],
    }


def _folder(call: Call, workspace: str) -> results.FolderMemory:
    scope, links = locate(call, workspace), ProjectLinks(call)
    row: results.FolderMemory = {
        "workspace": workspace,
        "key": scope.saves_to.key,
        "projectFolder": str(scope.home),
        "sameRemote": links.same_remote(scope),
    }
    if scope.link:
        row["link"] = _link(scope.link, links.is_missing(scope.link))
    if os.path.isdir(claude := claude_memory_dir(workspace)):
        row["claudeFolder"] = str(claude)
    if committed := links.committed_folder(scope):
        row["committedFolder"] = committed
    return row


def _link(link: Link, missing: bool) -> results.Link:
    row: results.Link = {"workspace": link.workspace, "key": link.key, "missing": missing}
    if link.folder:
        row["folder"] = link.folder
    return row

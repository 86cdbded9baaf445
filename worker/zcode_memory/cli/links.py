"""Commands that say which memory a folder uses."""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Session, absolute, project_options
from zcode_memory.format.names import is_segment

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()


@commands.command()
@click.argument("target", metavar="[KEY_OR_DIR]", required=False)
@project_options
def link(target: str | None) -> None:
    """Use another project's memory here, or a folder of memories. Alone, show the link and suggest one."""
    session = Session()
    if target is None:
        session.show(session.call(params.ListLinksParams(workspaces=[session.workspace])), _print_link_status)
        return
    keys = {project["key"] for project in session.call(params.ListProjectsParams())["projects"]}
    is_key = target in keys or (is_segment(target) and not os.path.lexists(absolute(target)))
    given = params.LinkProjectParams(
        workspace=session.workspace, key=target if is_key else None, folder=None if is_key else absolute(target)
    )
    session.show(session.call(given), lambda link: say(_describe(link)))


@commands.command()
@project_options
def unlink() -> None:
    """Go back to this folder's own memory. No file is changed."""

    def report(value: results.UnlinkProjectResult) -> None:
        was = value["removed"]
        say(f"Unlinked. The memories stay in {was.get('folder', was['key'])}." if was else "This folder has no link.")

    session = Session()
    session.show(session.call(params.UnlinkProjectParams(workspace=session.workspace)), report)


def _print_link_status(value: results.ListLinksResult) -> None:
    folder = value["folders"][0]
    if "link" in folder:
        say(_describe(folder["link"]))
        return
    say(f"{folder['projectFolder']} has no link, and saves to {folder['key']}.")
    for key in folder["sameRemote"]:
        say(f"A project with the same git remote has memories: zcode-memory link {key}")
    if committed := folder.get("committedFolder"):
        say(f"This folder has memories checked in: zcode-memory link {shlex.quote(committed)}")
    if claude := folder.get("claudeFolder"):
        say(f"To share Claude Code's memory: zcode-memory link {shlex.quote(claude)}")


def _describe(link: results.Link) -> str:
    missing = ", which is not there" if link["missing"] else ""
    return f"{link['workspace']} uses the memory of {link.get('folder', link['key'])}{missing}."

"""The command that takes a change back."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import print_table, say, when
from zcode_memory.cli.session import Session, confirm, project_options, yes_option

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()
LATEST = "latest"


@commands.command("undo")
@click.argument("change_id", metavar="[ID]", default=LATEST)
@click.option("--list", "only_list", is_flag=True, help="List what can be undone, in every project.")
@yes_option
@project_options
def undo_change(change_id: str, only_list: bool, yes: bool) -> None:
    """Name this project's latest change and ask to take it back; or take back the change with that ID."""

    def table(value: results.ListChangesResult) -> None:
        rows = [
            (row["changeId"], when(row["atMs"]), _kind(row), row["fileCount"], row.get("sourceRoot") or _files(row))
            for row in value["changes"]
        ]
        print_table(("Id", "When", "Kind", "Files", "What"), rows, "There is nothing to undo.")

    session = Session()
    everywhere = session.call(params.ListChangesParams(limit=1000))
    if only_list:
        session.show(everywhere, table)
        return
    if change_id == LATEST:
        own = session.call(params.ListChangesParams(**session.project, limit=1))["changes"]
        row = next(iter(own or [row for row in everywhere["changes"] if "kind" in row]), None)
        if row is None:
            raise click.ClickException("This project has no change to undo. `undo --list` shows those of the others.")
    else:
        row = next((row for row in everywhere["changes"] if row["changeId"] == change_id), None)
    if row and "kind" in row:
        _undo_transfer(session, row["changeId"], f"the {_kind(row)} of {when(row['atMs'])}", row["fileCount"], yes)
        return
    if row and change_id == LATEST:
        confirm(f"Undo this change of {when(row['atMs'])}: {_files(row)}?", yes)
    session.show(session.call(params.UndoChangesParams(change_ids=[row["changeId"] if row else change_id])), _report)


def undo_import(session: Session, import_id: str, yes: bool) -> None:
    listed = session.call(params.ListImportsParams(all=import_id != LATEST))["imports"]
    row = next((row for row in listed if import_id in (LATEST, row["importId"])), None)
    if row:
        _undo_transfer(session, row["importId"], f"the {row['kind']} of {when(row['atMs'])}", row["fileCount"], yes)
    elif import_id == LATEST:
        raise click.ClickException("There is no import to undo. For another change, run `undo`.")
    else:
        _undo_transfer(session, import_id, "", 0, yes=True)


def exit_on_errors(errors: list[str]) -> None:
    for error in errors:
        say(f"Error: {error}", err=True)
    if errors:
        sys.exit(1)


def _undo_transfer(session: Session, import_id: str, what: str, file_count: int, yes: bool) -> None:
    def report(value: results.UndoImportResult) -> None:
        say(f"Restored: {len(value['restored'])}. Removed: {len(value['removed'])}.")
        for file in value["leftAlone"]:
            say(f"Left alone, because it was edited since or is the only copy: {file['key']}/{file['name']}")
        if "memoryRoot" in value:
            say(f"The root is {value['memoryRoot']} again. What was saved meanwhile is in ZCode's store;")
            say("`zcode-memory import` brings it over.")

    confirm(f"Undo {what}, which wrote {file_count} files?", yes or not sys.stdin.isatty())
    with session.progress_bar():
        undone = session.call(params.UndoImportParams(import_id=import_id))
    session.show(undone, report)
    exit_on_errors(undone["errors"])


def _report(value: results.UndoChangesResult) -> None:
    lines = [f"Undone: {ref['name']}" for ref in value["undone"]]
    lines += [f"Left alone, as it has changed since: {ref['name']}" for ref in value["leftAlone"]]
    lines += [f"Back from global memory: {ref['name']}. Undo again for the rest." for ref in value.get("movedBack", ())]
    say("\n".join(lines) or "That change was undone before.")
    exit_on_errors(value.get("errors", []))


def _kind(row: results.ListedChange) -> str:
    kind = row.get("kind") or row["memories"][0]["kind"]
    return kind if row["finished"] else f"unfinished {kind}"


def _files(row: results.ListedChange) -> str:
    named = [f"{each['kind']} {moved_name(each)}" for each in row["memories"]]
    more = row["fileCount"] - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")


def moved_name(file: results.ChangedMemory | results.Event) -> str:
    """Return a file's name, and for a rename or a move both of its places."""
    if "from" not in file:
        return file["name"]
    is_renamed = file["from"]["key"] == file["key"]
    return f"{file['from']['name']} to {file['name'] if is_renamed else file['key']}"

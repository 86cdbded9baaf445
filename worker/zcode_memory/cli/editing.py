"""Commands that change memories, and history."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING, BinaryIO

import click
from msgspec import UNSET
from msgspec.structs import replace

from zcode_memory.api import params
from zcode_memory.cli.browsing import file_name
from zcode_memory.cli.output import print_table, print_text, say, size, when
from zcode_memory.cli.session import Session, confirm, project_options, yes_option
from zcode_memory.enums import Action, MemoryType

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()

_expected_version = click.option(
    "--expected-version", metavar="VERSION", help="Replace this version, from `show --json`. Without it, only create."
)


@commands.command()
@click.argument("name")
@click.option("-d", "--description", required=True, help="One line, used to judge relevance.")
@click.option(
    "-t",
    "--type",
    "kind",
    type=click.Choice(MemoryType, case_sensitive=False),
    help="Default: the type it has, or project.",
)
@click.option("-b", "--body", help="The text. Default: read it from stdin.")
@_expected_version
@project_options
def save(name: str, description: str, kind: MemoryType | None, body: str | None, expected_version: str | None) -> None:
    """Save the memory NAME and its index line."""
    session = Session()
    text = _read(sys.stdin.buffer) if body is None else body
    given = params.SaveMemoryParams(
        **session.project,
        name=name,
        description=description,
        type=kind,
        body=text,
        expected_version=expected_version or None,
    )
    session.show(session.call(given), report_saved)


@commands.command()
@click.argument("name")
@click.argument("file", type=click.File("rb"), default="-")
@_expected_version
@project_options
def write(name: str, file: BinaryIO, expected_version: str | None) -> None:
    """Replace the whole text of NAME with FILE, or with stdin."""
    session = Session()
    given = params.WriteFileParams(
        **session.project, name=file_name(name), content=_read(file), expected_version=expected_version
    )
    session.show(session.call(given), report_saved)


@commands.command()
@click.argument("name")
@click.option("--purge", is_flag=True, help="Erase its history too. This cannot be undone.")
@click.option("--revision", help="With --purge, where a name fits several memories: a revision of the one you mean.")
@click.option("--expected-version", metavar="VERSION", help="Delete only this version, from `show --json`.")
@yes_option
@project_options
def delete(name: str, purge: bool, revision: str | None, expected_version: str | None, yes: bool) -> None:
    """Delete the memory NAME and its index line."""

    def report(value: results.DeleteMemoryResult) -> None:
        if not purge:
            say(f"Deleted. To undo: zcode-memory restore {value['revision']} -k {value['key']}")
            return
        say(f"Purged {_what_goes(value)}.")
        say_unreached(value["erased"]["elsewhere"])

    session = Session()
    given = params.DeleteMemoryParams(
        **session.project, name=name, purge=purge, revision=revision, expected_version=expected_version or UNSET
    )
    if purge and sys.stdin.isatty() and not yes:
        confirm(f"Erase {_what_goes(session.call(replace(given, dry_run=True)))}, for good?", yes)
    session.show(session.call(given), report)


@commands.command()
@click.argument("name")
@click.option(
    "--replace", "replaced", metavar="VERSION", help="Replace this version of the global memory of that name."
)
@project_options
def promote(name: str, replaced: str | None) -> None:
    """Move the memory NAME to global memory, which every project reads."""
    session = Session()
    moved = session.call(params.PromoteMemoryParams(**session.project, name=name, replaces=replaced))
    session.show(moved, lambda value: say(f"{value['name']} is now in global memory."))


@commands.command()
@click.argument("name", required=False)
@project_options
def history(name: str | None) -> None:
    """List the earlier texts of a project, or of the memory NAME."""

    def table(value: results.HistoryResult) -> None:
        rows = [
            (r["revision"], when(r["atMs"]), r["action"], r["name"], size(r["sizeBytes"]), r["by"])
            for r in value["revisions"]
        ]
        print_table(("Revision", "When", "Replaced by", "Name", "Size", "Who"), rows, "No history.")

    session = Session()
    session.show(session.call(params.HistoryParams(**session.project, name=name or None)), table)


@commands.command()
@click.argument("revision")
@project_options
def diff(revision: str) -> None:
    """Show what changed between REVISION and now."""

    def text(value: results.ReadRevisionResult) -> None:
        if value["diff"] is None:
            say("Too long to compare; this is the earlier text.", err=True)
            print_text(value["content"])
        elif value["diff"]:
            print_text(value["diff"] + "\n")
        else:
            say("The same text as now.", err=True)

    session = Session()
    session.show(session.call(params.ReadRevisionParams(**session.project, revision=revision)), text)


@commands.command()
@click.argument("revision")
@yes_option
@project_options
def restore(revision: str, yes: bool) -> None:
    """Put an earlier text back. What it replaces goes into history."""
    session = Session()
    given = params.RestoreParams(**session.project, revision=revision)
    if sys.stdin.isatty() and not yes:
        revisions = session.call(params.HistoryParams(**session.project))["revisions"]
        if any(row["revision"] == revision and row["action"] == Action.DELETE for row in revisions):
            now = session.call(params.ReadRevisionParams(**session.project, revision=revision))
            given.expected_version = now["version"]
            confirm(f"There is a new {now['name']} since that one was deleted. Replace it?", not now["exists"])
    session.show(
        session.call(given),
        lambda value: say(f"Restored {value['name']}."),
    )


def _what_goes(value: results.DeleteMemoryResult) -> str:
    erased = value["erased"]
    what = (
        f"{erased['name']} in {value['key']}" if erased["exists"] else f"the deleted {erased['name']} of {value['key']}"
    )
    names = f", also as {', '.join(erased['earlierNames'])}" if erased["earlierNames"] else ""
    return f"{what}, with its earlier texts ({erased['revisions']}){names}"


def say_unreached(paths: list[str]) -> None:
    for path in paths:
        say(f"A copy may remain in {path}")
    say("dsh's own conversation logs are beyond this, and may still hold the text.")


def _read(stream: BinaryIO) -> str:
    from zcode_memory.format.text import MAX_TEXT_BYTES, decode

    if stream.isatty():
        say("Type the text, and end it with Ctrl-D (Ctrl-Z on Windows).", err=True)
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise click.ClickException("The text is over 5 MiB.")
    return decode(data).text


def report_saved(value: results.Saved) -> None:
    say(f"Saved {value['name']} (version {value['version']}).")
    for other in value.get("similar", ()):
        label = "global:" if other["key"] == "global" != value["key"] else ""
        say(f"It resembles {label}{other['name']}: {other['description']}", err=True)
    if outdated := value.get("outdatedEntry"):
        say(
            f"Its index entry still says: {outdated['entry']}\nIts description is now: {outdated['description']}",
            err=True,
        )
        say(f"To answer: zcode-memory settle {shlex.quote(value['name'])} -k {value['key']} [--keep]", err=True)

"""Commands that change memories, and history."""

import sys
from typing import BinaryIO

import click

from zcode_memory.cli.browsing import file_name
from zcode_memory.cli.output import print_table, print_text, say, size, when
from zcode_memory.cli.session import Json, Session, confirm, project_options, yes_option

commands = click.Group()

_expected_version = click.option(
    "--expected-version", metavar="VERSION", help="Replace this version, from `show --json`. Without it, only create."
)


@commands.command()
@click.argument("name")
@click.option("-d", "--description", required=True, help="One line, used to judge relevance.")
@click.option(
    "-t", "--type", "kind", type=click.Choice(["user", "feedback", "project", "reference"]), default="project"
)
@click.option("-b", "--body", help="The text. Default: read it from stdin.")
@_expected_version
@project_options
def save(name: str, description: str, kind: str, body: str | None, expected_version: str | None) -> None:
    """Save the memory NAME and its index line."""
    session = Session()
    text = _read(sys.stdin.buffer) if body is None else body
    params = session.project | {"name": name, "description": description, "type": kind, "body": text}
    if expected_version:
        params["expectedVersion"] = expected_version
    session.show(session.call("saveMemory", params), _saved)


@commands.command()
@click.argument("name")
@click.argument("file", type=click.File("rb"), default="-")
@_expected_version
@project_options
def write(name: str, file: BinaryIO, expected_version: str | None) -> None:
    """Replace the whole text of NAME with FILE, or with stdin."""
    session = Session()
    params = {"name": file_name(name), "content": _read(file), "expectedVersion": expected_version}
    session.show(session.call("writeFile", session.project | params), _saved)


@commands.command()
@click.argument("name")
@click.option("--purge", is_flag=True, help="Erase its history too. This cannot be undone.")
@yes_option
@project_options
def delete(name: str, purge: bool, yes: bool) -> None:
    """Delete the memory NAME and its index line."""
    if purge and sys.stdin.isatty():
        confirm(f"Erase {name} and all its history for good?", yes)

    def report(value: Json) -> None:
        say("Purged." if purge else f"Deleted. To undo: zcode-memory restore {value['revision']} -k {value['key']}")

    session = Session()
    session.show(session.call("deleteMemory", session.project | {"name": name, "purge": purge}), report)


@commands.command()
@click.argument("name", required=False)
@project_options
def history(name: str | None) -> None:
    """List the earlier texts of a project, or of the memory NAME."""

    def table(value: Json) -> None:
        rows = [
            (r["revision"], when(r["atMs"]), r["action"], r["name"], size(r["sizeBytes"])) for r in value["revisions"]
        ]
        print_table(("Revision", "When", "Replaced by", "Name", "Size"), rows, "No history.")

    session = Session()
    session.show(session.call("history", session.project | ({"name": name} if name else {})), table)


@commands.command()
@click.argument("revision")
@project_options
def diff(revision: str) -> None:
    """Show what changed between REVISION and now."""

    def text(value: Json) -> None:
        if value["diff"] is None:
            say("Too long to compare; this is the earlier text.", err=True)
            print_text(value["content"])
        elif value["diff"]:
            print_text(value["diff"] + "\n")
        else:
            say("The same text as now.", err=True)

    session = Session()
    session.show(session.call("readRevision", session.project | {"revision": revision}), text)


@commands.command()
@click.argument("revision")
@project_options
def restore(revision: str) -> None:
    """Put an earlier text back. What it replaces goes into history."""
    session = Session()
    session.show(
        session.call("restore", session.project | {"revision": revision}),
        lambda value: say(f"Restored {value['name']}."),
    )


def _read(stream: BinaryIO) -> str:
    from zcode_memory.format.text import MAX_TEXT_BYTES, decode

    if stream.isatty():
        say("Type the text, and end it with Ctrl-D (Ctrl-Z on Windows).", err=True)
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise click.ClickException("The text is over 5 MiB.")
    return decode(data).text


def _saved(value: Json) -> None:
    say(f"Saved {value['name']} (version {value['version']}).")

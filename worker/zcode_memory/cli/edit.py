"""Commands that change memories."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING, BinaryIO

import click
from msgspec import UNSET
from msgspec.structs import replace

from zcode_memory.api import params
from zcode_memory.cli.browse import file_name
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Session, confirm, project_options, yes_option
from zcode_memory.enums import MemoryType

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
        say(f"Purged {_describe_purge(value)}.")
        warn_of_copies(value["erased"]["elsewhere"])

    session = Session()
    given = params.DeleteMemoryParams(
        **session.project, name=name, purge=purge, revision=revision, expected_version=expected_version or UNSET
    )
    if purge and sys.stdin.isatty() and not yes:
        confirm(f"Erase {_describe_purge(session.call(replace(given, dry_run=True)))}, for good?", yes)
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
@click.argument("name")
@click.option("--old", metavar="TEXT", help="A piece that stands in the body exactly once.")
@click.option("--new", metavar="TEXT", help="What takes its place. Without --old, it is added at the end.")
@click.option("-d", "--description", help="A new description.")
@click.option("-t", "--type", "kind", type=click.Choice(MemoryType, case_sensitive=False), help="A new type.")
@project_options
def edit(name: str, old: str | None, new: str | None, description: str | None, kind: MemoryType | None) -> None:
    """Change a part of the memory NAME or, with no option, open it in $EDITOR."""
    session = Session()
    if old is not None and new is None:
        raise click.UsageError("--old needs --new. To remove the text, give --new ''.")
    if (new, description, kind) == (None, None, None):
        _in_editor(session, name)
        return
    given = params.EditMemoryParams(
        **session.project, name=name, old_text=old, new_text=new, description=description, type=kind
    )
    session.show(session.call(given), report_saved)


@commands.command()
@click.argument("name")
@click.argument("new_name")
@project_options
def rename(name: str, new_name: str) -> None:
    """Rename the memory NAME, with its index entry and the links to it."""

    def report(value: results.RenameMemoryResult) -> None:
        say(f"Renamed to {value['name']}. To undo: zcode-memory undo {value['changeId']}")
        if value["relinked"]:
            say(f"Links were updated in {', '.join(note['name'] for note in value['relinked'])}.")

    session = Session()
    renamed = session.call(params.RenameMemoryParams(**session.project, name=name, new_name=new_name))
    session.show(renamed, report)


def _in_editor(session: Session, name: str) -> None:
    import tempfile

    from zcode_memory.format.names import is_index
    from zcode_memory.format.text import decode

    if not is_index(name := file_name(name)):
        # An empty edit changes nothing, and finds the memory under any spelling.
        found = session.call(params.EditMemoryParams(**session.project, name=name))
        file = session.call(params.ReadFileParams(key=found["key"], name=found["name"]))
    else:
        file = session.call(params.ReadFileParams(**session.project, name=name))
    # Without `require_save`, since an editor can be quicker than the file system's clock.
    typed = click.edit(file["content"].encode(), extension=".md", require_save=False) or b""
    text = decode(typed).text
    if text == file["content"] or not text.strip():
        say("Nothing was changed.", err=True)
        return
    given = params.WriteFileParams(key=file["key"], name=file["name"], content=text, expected_version=file["version"])
    try:
        saved = session.call(given)
    except BaseException:
        with tempfile.NamedTemporaryFile(prefix="zcode-memory-", suffix=".md", delete=False) as kept:
            kept.write(typed)
        say(f"Your text was not saved. It is in {kept.name}, which `write` takes.", err=True)
        raise
    session.show(saved, report_saved)


def _describe_purge(value: results.DeleteMemoryResult) -> str:
    erased = value["erased"]
    what = (
        f"{erased['name']} in {value['key']}" if erased["exists"] else f"the deleted {erased['name']} of {value['key']}"
    )
    names = f", also as {', '.join(erased['earlierNames'])}" if erased["earlierNames"] else ""
    return f"{what}, with its earlier texts ({erased['revisions']}){names}"


def warn_of_copies(paths: list[str]) -> None:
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

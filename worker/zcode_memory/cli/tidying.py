"""Commands that edit, rename and tidy."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.browsing import file_name
from zcode_memory.cli.editing import report_saved
from zcode_memory.cli.output import print_table, say
from zcode_memory.cli.session import Session, project_options
from zcode_memory.enums import MemoryType

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()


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


@commands.command()
@project_options
def tidy() -> None:
    """List twins, dead [[links]] and old memories that were never recalled. It changes nothing."""

    def table(value: results.TidyResult) -> None:
        rows = [
            ("same name" if twin["sameName"] else "twin", *(note["name"] for note in twin["memories"]))
            for twin in value["twins"]
        ]
        rows += [("dead link", row["name"], f"line {row['line']}: [[{row['target']}]]") for row in value["deadLinks"]]
        rows += [("unused", row["name"], f"{row['ageDays']} days old") for row in value["unused"]]
        print_table(("Finding", "Name", "Detail"), rows, "No twins, dead links or unused memories.")

    session = Session()
    session.show(session.call(params.TidyParams(**session.project)), table)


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

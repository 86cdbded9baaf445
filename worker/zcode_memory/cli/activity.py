"""Commands that say what memory has done."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import print_table, say, size, when
from zcode_memory.cli.session import Session, project_options
from zcode_memory.cli.undo import moved_name
from zcode_memory.enums import Via

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()


@commands.command()
@click.argument("name", required=False)
@click.option("--all", "everywhere", is_flag=True, help="Of every project.")
@click.option("--conversation", metavar="ID", help="Of this conversation only.")
@click.option("--limit", default=50, show_default=True, help="The most lines to show.")
@project_options
def log(name: str | None, everywhere: bool, conversation: str | None, limit: int) -> None:
    """List what was recalled, written and imported, newest first; or only what happened to NAME."""

    def row(event: results.Event) -> tuple[object, ...]:
        is_learnt = event["via"] == Via.LEARNING and "name" in event
        what = ("learnt" if is_learnt else event["kind"]) + (" (undone)" if event.get("undone") else "")
        if "name" in event:
            subject = moved_name(event)
        else:
            subject = _tokens(event["usage"]) if "usage" in event else f"files: {event['fileCount']}"
        if everywhere or event["key"] == "global":
            subject = f"{event['key']}/{subject}"
        return when(event["atMs"]), what, subject, event["via"], event.get("conversation"), event.get("changeId")

    def table(value: results.LogResult) -> None:
        headings = ("When", "What", "Memory", "By", "Conversation", "Id")
        print_table(headings, map(row, value["events"]), "Nothing has happened yet.")

    session = Session()
    given = params.LogParams(name=name, conversation=conversation, limit=limit)
    if not everywhere:
        given.key, given.workspace = session.project["key"], session.project["workspace"]
    session.show(session.call(given), table)


@commands.command()
@project_options
def stats() -> None:
    """Show how often each memory is recalled, and what memory costs a conversation."""

    def report(value: results.StatsResult) -> None:
        rows = [
            (m["name"], m["recalls"], when(m["lastRecalledMs"] or 0), size(m["sizeBytes"])) for m in value["memories"]
        ]
        print_table(("Name", "Recalls", "Last recalled", "Size"), rows, "No memories yet.")
        say(f"Context: {value['contextCharacters']:,} characters. Tools: {value['toolCharacters']:,}.")
        say(f"Recall: {value['recallCharacters']:,} characters on average, in {value['conversations']} conversations.")
        say(f"Learning and tidying: {value['sideCalls']} side calls, {_tokens(value['usage'])}.")

    session = Session()
    session.show(session.call(params.StatsParams(**session.project)), report)


def _tokens(usage: results.Usage) -> str:
    return f"{usage['inputTokens']:,} tokens in, {usage['outputTokens']:,} out"

"""Commands that show what memory has done, and bring earlier texts back."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import print_table, print_text, say, size, when
from zcode_memory.cli.session import Session, confirm, project_options, yes_option
from zcode_memory.cli.undo import moved_name
from zcode_memory.enums import Action, Via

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
    session.show(session.call(given), lambda value: say(f"Restored {value['name']}."))


def _tokens(usage: results.Usage) -> str:
    return f"{usage['inputTokens']:,} tokens in, {usage['outputTokens']:,} out"

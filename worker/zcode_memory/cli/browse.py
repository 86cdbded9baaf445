"""Commands that read."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import print_table, print_text, say, size, when
from zcode_memory.cli.session import Session, absolute, context_option, project_options, store_options
from zcode_memory.enums import Platform
from zcode_memory.format.names import is_markdown

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()


@commands.command()
@store_options
def projects() -> None:
    """List the projects, newest first."""

    def folder(project: results.Project) -> str:
        if "linkedFolder" in project:
            return f"linked folder {project['linkedFolder']}"
        if "attachedTo" in project:
            return f"attached to {project['attachedTo']}"
        return f"{project.get('workspace', '')}{' (gone)' if project.get('workspaceMissing') else ''}"

    def table(value: results.ListProjectsResult) -> None:
        rows = [
            (p["key"], p["memoryCount"], size(p["totalBytes"]), when(p["lastModifiedMs"]), folder(p))
            for p in value["projects"]
        ]
        print_table(("Key", "Files", "Size", "Changed", "Folder"), rows, f"No projects in {value['memoryRoot']}.")
        for project in value["projects"]:
            if "unreadable" in project:
                say(f"{project['key']}: {project['unreadable']}.", err=True)

    session = Session()
    session.show(session.call(params.ListProjectsParams()), table)


@commands.command("list")
@project_options
def list_files() -> None:
    """List a project's memories, newest first."""

    def table(value: results.ListFilesResult) -> None:
        rows = [
            (_name(file), file["type"], when(file["lastModifiedMs"]), file["description"]) for file in value["files"]
        ]
        print_table(("Name", "Type", "Changed", "Description"), rows, "No memories yet.")

    session = Session()
    session.show(session.call(params.ListFilesParams(**session.project, details=True)), table)


@commands.command()
@click.argument("name")
@project_options
def show(name: str) -> None:
    """Print the memory NAME."""

    def text(file: results.ReadFileResult) -> None:
        if file["encoding"] != "utf-8":
            say(f"Read as {file['encoding']}.", err=True)
        print_text(file["content"])

    session = Session()
    session.show(session.call(params.ReadFileParams(**session.project, name=file_name(name))), text)


@commands.command()
@click.argument("query")
@click.option("--all", "everywhere", is_flag=True, help="Search every project.")
@click.option("--limit", default=100, show_default=True, help="With --all, the most files to show.")
@project_options
def search(query: str, everywhere: bool, limit: int) -> None:
    """Find literal text in names and contents, ignoring case."""

    def table(value: results.SearchFilesResult | results.SearchAllResult) -> None:
        rows = [(_name(file), file["matchCount"], file["firstSnippet"]) for file in value["files"]]
        print_table(("Name", "Matches", "First match"), rows, "No matches.")
        for file in value.get("unsearched", ()):
            say(f"Not searched (unreadable or over 64 MiB): {_name(file)}", err=True)

    def newest(value: results.SearchAllResult) -> None:
        table(value)
        if value["total"] > len(value["files"]):
            say(f"Showing {len(value['files'])} of {value['total']} files; raise --limit for more.", err=True)

    session = Session()
    if everywhere:
        session.show(session.call(params.SearchAllParams(query=query, limit=limit)), newest)
    else:
        session.show(session.call(params.SearchFilesParams(**session.project, query=query)), table)


@commands.command()
@click.argument("query")
@click.option("--limit", default=10, show_default=True, help="The most memories to show.")
@click.option("--auto", is_flag=True, help="Show only what this prompt would bring by itself.")
@click.option("--previous", metavar="PROMPT", help="The prompt before, with which a short one is read.")
@click.option("--no-wait", is_flag=True, help="Go by words, instead of waiting for the model to load.")
@project_options
def recall(query: str, limit: int, auto: bool, previous: str | None, no_wait: bool) -> None:
    """Rank a project's memories for a question."""

    def table(value: results.RecallResult) -> None:
        rows = [(_labelled(m), m["score"], m["description"], m["excerpt"][:160]) for m in value["memories"]]
        print_table(("Name", "Score", "Description", "Excerpt"), rows, "Nothing recalled.")
        for hint in value["hints"]:
            say(f"As a hint: {_labelled(hint)}: {hint['description']}", err=True)

    session = Session()
    given = params.RecallParams(
        **session.project, query=query, limit=limit, auto=auto, previous=previous, wait=not no_wait
    )
    session.show(session.call(given), table)


@commands.command()
@context_option
@project_options
def context() -> None:
    """Print what the model is given when a conversation starts."""
    session = Session()
    given = params.ContextParams(workspace=os.path.realpath(session.workspace))
    session.show(session.call(given), lambda value: print_text(value["text"] + "\n"))


@commands.command()
@click.argument("path", default=".")
@click.option("--identity", help="A remote workspace's identity.")
@click.option(
    "--platform", type=click.Choice(Platform, case_sensitive=False), help="Take PATH as written on that system."
)
@store_options
def key(path: str, identity: str | None, platform: Platform | None) -> None:
    """Print the key that ZCode gives a folder."""
    given = params.ProjectKeyParams(path=path if platform else absolute(path), identity=identity, platform=platform)
    session = Session()
    found = session.call(given)
    session.show(found, lambda value: say(value["key"]))
    if not (identity or platform) and (saved_to := session.conversation_key(given.path)) != found["key"]:
        say(f"Conversations in this folder save to {saved_to}.", err=True)


@commands.command()
@click.argument("path", required=False)
@click.option("--reset", is_flag=True, help="Go back to the default root.")
@store_options
def root(path: str | None, reset: bool) -> None:
    """Print the memory root, or set it to PATH. Memories are not moved."""
    if reset and path:
        raise click.UsageError("Give PATH or --reset, not both.")
    session = Session()
    changing = reset or path is not None
    status = (
        session.call(params.SetRootParams(memory_root=path or "")) if changing else session.call(params.StatusParams())
    )
    session.show(status, lambda value: say(value["memoryRoot"]))


def file_name(name: str) -> str:
    return name if is_markdown(name) else f"{name}.md"


def _labelled(memory: results.RecallResultMemory | results.RecallResultHint) -> str:
    return f"global:{memory['name']}" if memory["key"] == "global" else memory["name"]


def _name(file: results.File | results.Hit | results.KeyedHit | results.MemoryRef) -> str:
    return f"{file['key']}/{file['name']}" if "key" in file else file["name"]

"""Commands that move memories between stores and projects."""

import sys

import click

from zcode_memory.cli import import_output
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Json, Session, absolute, confirm, project_options, store_options, yes_option

commands = click.Group()

_LATEST = "latest"
_DIFF_LINES = 40


@commands.command("import")
@click.argument("source", required=False)
@click.option(
    "--from",
    "origin",
    metavar="zcode|claude|DIR",
    default="zcode",
    help="ZCode's whole store (the default), or Claude Code's folder for this project, or any folder of memories.",
)
@click.option(
    "--conflicts",
    type=click.Choice(["ours", "theirs", "both", "ask"]),
    help="What to keep when a name has two texts. Default: ask for each, or ours with --yes.",
)
@click.option("--bring-back", is_flag=True, help="Also copy memories that were deleted here.")
@click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
@click.option("--undo", is_flag=False, flag_value=_LATEST, metavar="[ID]", help="Undo the latest import, or import ID.")
@yes_option
@project_options
def import_memories(
    source: str | None, origin: str, conflicts: str | None, bring_back: bool, dry_run: bool, undo: str | None, yes: bool
) -> None:
    """Show what an import would do, ask, and do it.

    SOURCE is ZCode's folder, if it is not in the usual place.
    """
    session = Session()
    if undo:
        if dry_run:
            raise click.UsageError("--undo has no dry run.")
        _undo(session, undo)
        return
    if origin == "zcode":
        method, params = "importZcodeExecute", {"sourceRoot": absolute(source)} if source else {}
        plan = session.call("importZcodeScan", params)
    elif source:
        raise click.UsageError("SOURCE is for ZCode's store only. Use --from DIR for one folder.")
    else:
        from zcode_memory.transfer.sources import claude_memory_dir

        folder = str(claude_memory_dir(session.workspace)) if origin == "claude" else absolute(origin)
        method, params = "importProject", {"sourceDir": folder, "workspace": session.workspace}
        plan = session.call(method, params | {"dryRun": True})
    if dry_run:
        session.show(plan, import_output.plan)
        return
    if not session.as_json and plan["sourceExists"]:
        import_output.plan(plan)
    policy = conflicts or ("ask" if sys.stdin.isatty() and not yes else "ours")
    resolutions = _resolutions(session, plan, policy, bring_back)
    if resolutions or any(project["copyCount"] or project["mergeCount"] for project in plan["projects"]):
        confirm("Import?", yes)
    _run(session, method, params | {"planId": plan["planId"], "resolutions": resolutions})


@commands.command()
@click.argument("store", required=False)
@yes_option
@store_options
def adopt(store: str | None, yes: bool) -> None:
    """Share ZCode's store: copy our memories into it, then use it as the root."""
    confirm("Copy our memories into ZCode's store and use that store from now on?", yes)
    _run(Session(), "adoptZcodeStore", {"storeRoot": absolute(store)} if store else {})


@commands.command()
@click.argument("key")
@click.argument("folder", default=".")
@store_options
def attach(key: str, folder: str) -> None:
    """Give FOLDER the memory of the project KEY, after a rename or a move."""
    _run(Session(), "attachProject", {"key": key, "workspace": absolute(folder)})


def _resolutions(session: Session, plan: Json, policy: str, bring_back: bool) -> list[Json]:
    resolutions = []
    for project in plan["projects"]:
        for file in project["files"]:
            choice = "ours"
            if bring_back and (file["action"] == "skip-deleted" or file.get("reason") == "deleted"):
                choice = "both"
            elif file["action"] == "conflict":
                choice = _choice(
                    session,
                    {"planId": plan["planId"], "key": project["key"], "name": file["name"]},
                    file["reason"],
                    policy,
                )
            if choice != "ours":
                resolutions.append({"key": project["key"], "name": file["name"], "choice": choice})
    return resolutions


def _choice(session: Session, file: Json, reason: str, policy: str) -> str:
    choices = ["ours", "theirs", "both"] if reason in ("content", "deleted") else ["ours", "both"]
    if policy != "ask":
        return policy if policy in choices else "ours"
    say(f"\n{file['key']}/{file['name']}: {import_output.REASONS[reason]}", err=True)
    diff = (session.call("importDiff", file)["diff"] or "").splitlines()
    say("\n".join(diff[:_DIFF_LINES] + ["…"] * (len(diff) > _DIFF_LINES)), err=True)
    return str(click.prompt("  Keep", type=click.Choice(choices), default="ours", err=True))


def _with_progress(session: Session, method: str, params: Json) -> Json:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task("Working", total=None)
        return session.call(method, params, lambda done, total: progress.update(bar, completed=done, total=total))


def _run(session: Session, method: str, params: Json) -> None:
    report = _with_progress(session, method, params)
    session.show(report, import_output.report)
    _exit_on_errors(report)


def _undo(session: Session, import_id: str) -> None:
    if import_id == _LATEST:
        imports = session.call("listImports", {})["imports"]
        if not imports:
            raise click.ClickException("There is no import to undo.")
        import_id = imports[0]["importId"]
    undone = _with_progress(session, "undoImport", {"importId": import_id})
    session.show(undone, import_output.undone)
    _exit_on_errors(undone)


def _exit_on_errors(value: Json) -> None:
    for error in value["errors"]:
        say(f"Error: {error}", err=True)
    if value["errors"]:
        sys.exit(1)

"""Commands that move memories between stores and projects."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, cast

import click
from msgspec.structs import replace

from zcode_memory.api import params
from zcode_memory.cli import import_output
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Session, absolute, confirm, project_options, store_options, yes_option
from zcode_memory.enums import Choice, ConflictReason, PlanAction

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()

_ASK = "ask"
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
    type=click.Choice([*map(str, Choice), _ASK]),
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
    given: params.ImportZcodeExecuteParams | params.ImportProjectParams
    if origin == "zcode":
        given = params.ImportZcodeExecuteParams(source_root=absolute(source) if source else None)
        plan = session.call(params.ImportZcodeScanParams(source_root=given.source_root))
    elif source:
        raise click.UsageError("SOURCE is for ZCode's store only. Use --from DIR for one folder.")
    else:
        from zcode_memory.transfer.sources import claude_memory_dir

        folder = str(claude_memory_dir(session.workspace)) if origin == "claude" else absolute(origin)
        given = params.ImportProjectParams(source_dir=folder, workspace=session.workspace)
        plan = cast("results.Plan", session.call(replace(given, dry_run=True)))
    if dry_run:
        session.show(plan, import_output.plan)
        return
    if not session.as_json and plan["sourceExists"]:
        import_output.plan(plan)
    policy = conflicts or (_ASK if sys.stdin.isatty() and not yes else Choice.OURS)
    given.plan_id, given.resolutions = plan["planId"], _resolutions(session, plan, policy, bring_back)
    if given.resolutions or any(project["copyCount"] or project["mergeCount"] for project in plan["projects"]):
        confirm("Import?", yes)
    with session.progress_bar():
        report = cast("results.Report", session.call(given))
    session.show(report, import_output.report)
    _exit_on_errors(report["errors"])


@commands.command()
@click.argument("store", required=False)
@yes_option
@store_options
def adopt(store: str | None, yes: bool) -> None:
    """Share ZCode's store: copy our memories into it, then use it as the root."""
    confirm("Copy our memories into ZCode's store and use that store from now on?", yes)
    session = Session()
    with session.progress_bar():
        report = session.call(params.AdoptZcodeStoreParams(store_root=absolute(store) if store else None))
    session.show(report, import_output.shared)


@commands.command()
@click.argument("key")
@click.argument("folder", default=".")
@store_options
def attach(key: str, folder: str) -> None:
    """Give FOLDER the memory of the project KEY, after a rename or a move."""
    session = Session()
    with session.progress_bar():
        report = session.call(params.AttachProjectParams(key=key, workspace=absolute(folder)))
    session.show(report, import_output.report)
    _exit_on_errors(report["errors"])


def _resolutions(session: Session, plan: results.Plan, policy: str, bring_back: bool) -> list[params.Resolution]:
    resolutions = []
    for project in plan["projects"]:
        for file in project["files"]:
            deleted = file["action"] == PlanAction.SKIP_DELETED or file.get("reason") == ConflictReason.DELETED
            if bring_back and deleted:
                choice = file["choices"][-1]
            elif file["action"] != PlanAction.CONFLICT:
                continue
            elif policy == _ASK:
                choice = _ask(session, plan["planId"], project["key"], file)
            else:
                choice = _allowed(Choice(policy), file["choices"])
            if choice != Choice.OURS:
                resolutions.append(params.Resolution(key=project["key"], name=file["name"], choice=choice))
    return resolutions


def _allowed(wish: Choice, choices: list[Choice]) -> Choice:
    if wish == Choice.BOTH:
        return choices[-1]
    return wish if wish in choices else choices[0]


def _ask(session: Session, plan_id: str, key: str, file: results.PlanFile) -> Choice:
    say(f"\n{key}/{file['name']}: {import_output.REASONS[file['reason']]}", err=True)
    diff = session.call(params.ImportDiffParams(plan_id=plan_id, key=key, name=file["name"]))["diff"]
    lines = (diff or "").splitlines()
    say("\n".join([*lines[:_DIFF_LINES], "…"] if len(lines) > _DIFF_LINES else lines), err=True)
    choices = list(map(str, file["choices"]))
    return Choice(click.prompt("  Keep", type=click.Choice(choices), default=choices[0], err=True))


def _undo(session: Session, import_id: str) -> None:
    if import_id == _LATEST:
        imports = session.call(params.ListImportsParams())["imports"]
        if not imports:
            raise click.ClickException("There is no import to undo.")
        import_id = imports[0]["importId"]
    with session.progress_bar():
        undone = session.call(params.UndoImportParams(import_id=import_id))
    session.show(undone, import_output.undone)
    _exit_on_errors(undone["errors"])


def _exit_on_errors(errors: list[str]) -> None:
    for error in errors:
        say(f"Error: {error}", err=True)
    if errors:
        sys.exit(1)

"""Commands that move memories between stores and projects."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple, cast

import click
from msgspec.structs import replace

from zcode_memory.api import params
from zcode_memory.cli import import_output
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Session, absolute, confirm, project_options, store_options, yes_option
from zcode_memory.cli.undo import LATEST, exit_on_errors, undo_import
from zcode_memory.enums import ChangeKind, Choice, ConflictReason, Difference, PlanAction

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()

Request = (
    params.ImportZcodeExecuteParams
    | params.ImportProjectParams
    | params.ImportClaudeParams
    | params.AttachProjectParams
    | params.AdoptZcodeStoreParams
)

_ASK = "ask"
_DIFF_LINES = 40
_WRITES: Final = ("copyProjects", "copyFiles", "replaceFiles", "removeFiles")
_ONLY_THEIRS_CHANGED = (PlanAction.REPLACE, PlanAction.REMOVE)
_dry_run = click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")


class _Flags(NamedTuple):
    dry_run: bool
    yes: bool
    conflicts: str | None = None
    bring_back: bool = False


@commands.command("import")
@click.argument("source", required=False)
@click.option(
    "--from",
    "origin",
    metavar="zcode|claude|DIR",
    default="zcode",
    help="ZCode's whole store (the default), or Claude Code's folder for this project, or any folder of memories.",
)
@click.option("--all", "every_project", is_flag=True, help="With --from claude: every project, as one change.")
@click.option(
    "--place",
    "places",
    metavar="NAME=DIR",
    multiple=True,
    help="With --all: the folder that Claude Code's project NAME belongs to. May be repeated.",
)
@click.option(
    "--conflicts",
    type=click.Choice([*map(str, Choice), _ASK]),
    help="What to keep where both sides changed, also where ours was kept before. Default: ask, or ours with --yes. "
    "Given as ours, it also keeps ours where only their side changed.",
)
@click.option("--bring-back", is_flag=True, help="Also copy memories that were deleted here.")
@_dry_run
@click.option("--undo", is_flag=False, flag_value=LATEST, metavar="[ID]", help="Undo the latest import, or import ID.")
@yes_option
@project_options
def import_memories(
    *,
    source: str | None,
    origin: str,
    every_project: bool,
    places: tuple[str, ...],
    conflicts: str | None,
    bring_back: bool,
    dry_run: bool,
    undo: str | None,
    yes: bool,
) -> None:
    """Show what an import would do, ask, and do it.

    SOURCE is ZCode's folder, or with --all Claude Code's, if it is not in the usual place.
    """
    session = Session()
    if undo:
        if dry_run:
            raise click.UsageError("--undo has no dry run.")
        undo_import(session, undo, yes)
        return
    if every_project and origin != "claude":
        raise click.UsageError("--all goes with --from claude.")
    if places and not every_project:
        raise click.UsageError("--place goes with --from claude --all.")
    given: Request
    if every_project:
        given = params.ImportClaudeParams(
            config_dir=absolute(source) if source else None,
            workspaces=[session.workspace, os.getcwd()],
            placements=list(map(_placement, places)),
        )
        plan = _claude_plan(session, given, may_ask=sys.stdin.isatty() and not (yes or dry_run))
    elif origin == "zcode":
        given = params.ImportZcodeExecuteParams(source_root=absolute(source) if source else None)
        plan = session.call(params.ImportZcodeScanParams(source_root=given.source_root))
    elif source:
        raise click.UsageError(
            "SOURCE is for ZCode's store, or for --from claude --all. Use --from DIR for one folder."
        )
    else:
        from zcode_memory.importer.claude import claude_memory_dir

        folder = str(claude_memory_dir(session.workspace)) if origin == "claude" else absolute(origin)
        given = params.ImportProjectParams(**session.project, source_dir=folder)
        plan = cast("results.Plan", session.call(replace(given, dry_run=True)))
    _review_and_run(session, plan, given, _Flags(dry_run, yes, conflicts, bring_back), "Import?")


@commands.command()
@click.argument("store", required=False)
@_dry_run
@yes_option
@store_options
def adopt(store: str | None, dry_run: bool, yes: bool) -> None:
    """Share ZCode's store: show the plan, ask, copy our memories into it, and use it as the root."""
    session, given = Session(), params.AdoptZcodeStoreParams(store_root=absolute(store) if store else None)
    plan = cast("results.Plan", session.call(replace(given, dry_run=True)))
    question = "Copy our memories into ZCode's store and use that store from now on?"
    _review_and_run(session, plan, given, _Flags(dry_run, yes), question)


@commands.command()
@click.argument("key")
@click.argument("folder", default=".")
@_dry_run
@yes_option
@store_options
def attach(key: str, folder: str, dry_run: bool, yes: bool) -> None:
    """Give FOLDER the memory of the project KEY, after a rename or a move. A terminal is asked first."""
    session, given = Session(), params.AttachProjectParams(key=key, workspace=absolute(folder))
    plan = cast("results.Plan", session.call(replace(given, dry_run=True)))
    _review_and_run(session, plan, given, _Flags(dry_run, yes or not sys.stdin.isatty()), "Attach?")


def _placement(text: str) -> params.Placement:
    name, _, folder = text.partition("=")
    if not (name and folder):
        raise click.BadParameter(f"{text!r} is not NAME=DIR.", param_hint="--place")
    return params.Placement(name=name, workspace=absolute(folder))


def _claude_plan(session: Session, given: params.ImportClaudeParams, may_ask: bool) -> results.Plan:
    """Plan the import, asking where unplaced projects belong. The answers are added to `given`."""
    plan = cast("results.Plan", session.call(replace(given, dry_run=True)))
    answers = [
        params.Placement(name=project["name"], workspace=folder)
        for project in plan["unplaced"]
        if may_ask and (folder := _ask_folder(project))
    ]
    given.placements = [*(given.placements or ()), *answers]
    return _claude_plan(session, given, may_ask=False) if answers else plan


def _ask_folder(project: results.Unplaced) -> str | None:
    say(f"\n{import_output.unplaced(project)}", err=True)
    while typed := click.prompt("  Its folder (Enter skips it)", default="", show_default=False, err=True).strip():
        if os.path.isdir(folder := absolute(typed)):
            return folder
        say(f"  There is no folder {folder}.", err=True)
    return None


def _review_and_run(session: Session, plan: results.Plan, given: Request, flags: _Flags, question: str) -> None:
    if flags.dry_run:
        session.show(plan, import_output.plan)
        return
    if not session.as_json and plan["sourceExists"]:
        import_output.plan(plan)
    given.plan_id, given.resolutions = plan["planId"], _resolutions(session, plan, flags)
    has_work = (
        given.resolutions
        or any(plan["totals"][count] for count in _WRITES)
        or any(project["mergeCount"] for project in plan["projects"])
    )
    if has_work or (plan["kind"] != ChangeKind.IMPORT and not plan["sameStore"]):
        confirm(question, flags.yes)
    with session.progress_bar():
        report = cast("Callable[[Request], results.Report]", session.call)(given)
    session.show(report, lambda value: import_output.report(value, plan))
    exit_on_errors(report["errors"])


def _resolutions(session: Session, plan: results.Plan, flags: _Flags) -> list[params.Resolution]:
    """Return the user's choices that differ from the plan's defaults."""
    policy = flags.conflicts or (_ASK if sys.stdin.isatty() and not flags.yes else None)
    resolutions = []
    for project in plan["projects"]:
        for file in project["files"]:
            deleted = file["action"] == PlanAction.SKIP_DELETED or file.get("reason") == ConflictReason.DELETED
            is_open = file["action"] == PlanAction.CONFLICT or (flags.conflicts and "reason" in file)
            is_open = is_open or (flags.conflicts == Choice.OURS and file["action"] in _ONLY_THEIRS_CHANGED)
            if flags.bring_back and deleted:
                choice = file["choices"][-1]
            elif not (is_open and policy):
                continue
            elif policy == _ASK:
                choice = _ask(session, plan, project["key"], file)
            else:
                choice = _allowed(Choice(policy), file)
            if choice != file["choice"]:
                resolutions.append(params.Resolution(key=project["key"], name=file["name"], choice=choice))
    return resolutions


def _allowed(preferred: Choice, file: results.PlanFile) -> Choice:
    if preferred == Choice.BOTH:
        return file["choices"][-1]
    return preferred if preferred in file["choices"] else file["choice"]


def _ask(session: Session, plan: results.Plan, key: str, file: results.PlanFile) -> Choice:
    say(f"\n{key}/{file['name']}: {import_output.REASONS[file['reason']]}", err=True)
    say(import_output.SIDES[plan["kind"]], err=True)
    compared = session.call(params.ImportDiffParams(plan_id=plan["planId"], key=key, name=file["name"]))
    if compared["difference"] == Difference.TEXT:
        lines = (compared["diff"] or "Too long to compare.").splitlines()
        say("\n".join([*lines[:_DIFF_LINES], "…"] if len(lines) > _DIFF_LINES else lines), err=True)
    else:
        say(import_output.DIFFERENCES[compared["difference"]], err=True)
    choices = click.Choice(list(map(str, file["choices"])))
    return Choice(click.prompt("  Keep", type=choices, default=str(file["choice"]), err=True))

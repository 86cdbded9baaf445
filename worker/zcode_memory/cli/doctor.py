"""Commands that check the installation and the memories, and act on what is found."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.browse import file_name
from zcode_memory.cli.edit import warn_of_copies
from zcode_memory.cli.output import print_json, print_table, say
from zcode_memory.cli.session import CommandError, Session, command_errors, confirm, project_options, yes_option
from zcode_memory.cli.setup import dsh_option, profile_option
from zcode_memory.enums import ErrorCode, FindingKind

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()


@commands.command()
@click.option("--all", "everywhere", is_flag=True, help="Check every project.")
@click.option("--fix", is_flag=True, help="Make the safe repairs, as one change that `undo` takes back.")
@profile_option
@dsh_option
@project_options
def doctor(everywhere: bool, fix: bool, profile: str, dsh: str | None) -> None:
    """Check the installation and a project's memories. Exits with 1 if anything is wrong."""
    from zcode_memory.host.checks import check_installation

    session = Session()
    given = params.DoctorParams(fix=fix) if everywhere else params.DoctorParams(**session.project, fix=fix)
    result: results.DoctorResult = {"findings": [], "fixed": [], "revisions": []}
    try:
        result = session.call(given)
    except CommandError as failure:
        # Outside any project, the installation is still worth checking.
        if failure.error.code != ErrorCode.PROJECT_NOT_FOUND or given.key:
            raise
        say("This folder has no memory yet; --all checks every project.", err=True)
    root = session.call(params.StatusParams())["memoryRoot"]
    with command_errors():
        checks = check_installation(session.options().home, profile, dsh, root)
    if session.as_json:
        print_json({**result, "installation": [check._asdict() for check in checks]})
    else:
        rows = [(check.check, "ok" if check.ok else "PROBLEM", check.message) for check in checks]
        print_table(("Check", "State", "Detail"), rows)
        _print_findings(result, everywhere)
    if result["findings"] or not all(check.ok for check in checks):
        sys.exit(1)


@commands.command("remove-secrets")
@click.argument("name")
@yes_option
@project_options
def remove_secrets(name: str, yes: bool) -> None:
    """Replace the secrets in NAME with [removed], also in its history. This cannot be undone."""
    session = Session()
    findings = session.call(params.DoctorParams(**session.project))["findings"]
    found = next((f for f in findings if f["kind"] == FindingKind.SECRET and f["name"] == file_name(name)), None)
    if found is None:
        file = session.call(params.ReadFileParams(**session.project, name=file_name(name)))
        given = params.RemoveSecretsParams(key=file["key"], name=file["name"], expected_version=file["version"])
        question = f"The doctor finds no secret under that name. Clear {file['name']} and its cached copies of any"
    else:
        given = params.RemoveSecretsParams(key=found["key"], name=found["name"], expected_version=found.get("version"))
        question = f"{found['message']} Remove it"
    confirm(f"{question} for good?", yes)
    if not (value := session.call(given))["removed"]:
        raise click.ClickException(f"There is no secret in {given.name}. Its cached copies were removed.")
    session.show(value, lambda _: say(f"Removed: {value['removed']}. Replace each with its issuer too."))
    if not session.as_json:
        warn_of_copies(value["elsewhere"])


@commands.command("settle")
@click.argument("name")
@click.option("--keep", is_flag=True, help="The entry is still true; keep its words.")
@project_options
def settle(name: str, keep: bool) -> None:
    """Put the description of NAME into its outdated index entry."""
    session = Session()
    findings = session.call(params.DoctorParams(**session.project))["findings"]
    found = next((f for f in findings if "entry" in f and f["target"] == file_name(name)), None)
    if found is None:
        raise click.ClickException(f"The entry of {file_name(name)} is not outdated.")
    given = params.SettleEntryParams(key=found["key"], name=found["target"], entry=found["entry"], keep=keep)
    session.show(session.call(given), lambda _: say(f"Its entry says: {found['entry' if keep else 'description']}"))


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


def _print_findings(result: results.DoctorResult, with_keys: bool) -> None:
    def name(finding: results.Finding) -> str:
        return f"{finding['key']}/{finding['name']}" if with_keys else finding["name"]

    rows = [(name(f), f["kind"], f["message"], "yes" if f["fixable"] else "") for f in result["findings"]]
    print_table(("File", "Finding", "Detail", "Fixable"), rows, "No problems in the memories.")
    for finding in result["findings"]:
        if finding["kind"] == FindingKind.SECRET:
            say(f"To remove it: zcode-memory remove-secrets {shlex.quote(finding['name'])} -k {finding['key']}")
        elif finding["kind"] == FindingKind.STALE_ENTRY and not finding["fixable"]:
            say(f"To answer: zcode-memory settle {shlex.quote(finding['target'])} -k {finding['key']} [--keep]")
    for finding in result["fixed"]:
        say(f"Was {finding['kind']}: {name(finding) or 'history'}: {finding['message']}")
    for file in result["revisions"]:
        say(f"Repaired {file['name']}.")
    if "importId" in result:
        say(f"To undo: zcode-memory undo {result['importId']}")

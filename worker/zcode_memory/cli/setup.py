"""Commands about dsh itself: installing, starting and checking."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from zcode_memory.api import params
from zcode_memory.cli.output import print_json, print_table, say
from zcode_memory.cli.session import CommandError, Session, home_option, project_options
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, io_failure

if TYPE_CHECKING:
    from zcode_memory.api import results

commands = click.Group()

_profile = click.option(
    "--profile", default="web", show_default=True, help="The dsh profile, such as web, desktop or sdk."
)
_dsh = click.option(
    "--dsh", metavar="PATH", help="The dsh program. Default: the one on PATH, or else the PyPI wheel's."
)


@commands.command()
@_profile
@_dsh
@home_option
def install(profile: str, dsh: str | None) -> None:
    """Add the plugin to a dsh profile. Run it again after an upgrade."""
    from zcode_memory.host.profile import Profile

    with _reported():
        target = Profile(Session().options().home, profile)
        target.install(dsh)
    say(f"Installed in {target.folder}. Restart dsh to load it.")
    if profile == "web":
        say("`zcode-memory web` starts its web UI.")


@commands.command()
@_profile
@_dsh
@home_option
def uninstall(profile: str, dsh: str | None) -> None:
    """Remove the plugin from a dsh profile. Memories and their history stay. This does not run dsh."""
    from zcode_memory.host.profile import Profile

    with _reported():
        target = Profile(Session().options().home, profile)
        removed = target.uninstall()
    say(
        f"Removed from {target.folder}. Your memories are untouched."
        if removed
        else f"Not installed in {target.folder}."
    )


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("dsh_args", nargs=-1, type=click.UNPROCESSED)
@_dsh
@home_option
def web(dsh_args: tuple[str, ...], dsh: str | None) -> None:
    """Install if needed, and start dsh's web UI. Other arguments, such as --port, go to dsh."""
    from zcode_memory.host.web import start_web

    with _reported():
        start_web(Session().options().home, dsh, dsh_args)


@commands.command()
@click.option("--all", "everywhere", is_flag=True, help="Check every project.")
@click.option("--fix", is_flag=True, help="Make the safe repairs. Each can be undone with `restore`.")
@_profile
@_dsh
@project_options
def doctor(everywhere: bool, fix: bool, profile: str, dsh: str | None) -> None:
    """Check the installation and a project's memories. Exits with 1 if anything is wrong."""
    from zcode_memory.host.checks import check_installation

    session = Session()
    result: results.DoctorResult = {"findings": [], "fixed": [], "revisions": []}
    try:
        result = session.call(
            params.DoctorParams(fix=fix) if everywhere else params.DoctorParams(**session.project, fix=fix)
        )
    except CommandError as failure:
        # Outside any project, the installation is still worth checking.
        if failure.error.code != ErrorCode.PROJECT_NOT_FOUND or session.project["key"]:
            raise
        say("This folder has no memory yet; --all checks every project.", err=True)
    root = session.call(params.StatusParams())["memoryRoot"]
    with _reported():
        checks = check_installation(session.options().home, profile, dsh, root)
    if session.as_json:
        print_json({**result, "installation": [check._asdict() for check in checks]})
    else:
        rows = [(check.check, "ok" if check.ok else "PROBLEM", check.message) for check in checks]
        print_table(("Check", "State", "Detail"), rows)
        _print_findings(result, everywhere)
    if result["findings"] or not all(check.ok for check in checks):
        sys.exit(1)


def _print_findings(result: results.DoctorResult, with_keys: bool) -> None:
    rows = [
        (f"{f['key']}/{f['name']}" if with_keys else f["name"], f["kind"], f["message"], "yes" if f["fixable"] else "")
        for f in result["findings"]
    ]
    print_table(("File", "Finding", "Detail", "Fixable"), rows, "No problems in the memories.")
    for file in result["revisions"]:
        undo = f" To undo: zcode-memory restore {file['revision']} -k {file['key']}" if file["revision"] else ""
        say(f"Repaired {file['name']}.{undo}")


@contextlib.contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except CodedError as error:
        raise CommandError(error) from None
    except OSError as error:
        raise CommandError(io_failure(error)) from None

"""Commands about dsh itself: installing and starting."""

from __future__ import annotations

import click

from zcode_memory.cli.model import offer_model
from zcode_memory.cli.output import say
from zcode_memory.cli.session import Session, command_errors, home_option

commands = click.Group()

profile_option = click.option(
    "--profile", default="web", show_default=True, help="The dsh profile, such as web, desktop or sdk."
)
dsh_option = click.option(
    "--dsh", metavar="PATH", help="The dsh program. Default: the one on PATH, or else the PyPI wheel's."
)


@commands.command()
@profile_option
@dsh_option
@home_option
def install(profile: str, dsh: str | None) -> None:
    """Add the plugin to a dsh profile. Run it again after an upgrade."""
    from zcode_memory.host.profile import Profile

    with command_errors():
        target = Profile(Session().options().home, profile)
        target.install(dsh)
    say(f"Installed in {target.folder}. Restart dsh to load it.")
    if profile == "web":
        say("`zcode-memory web` starts its web UI.")
    offer_model(even_if_declined=True)


@commands.command()
@profile_option
@dsh_option
@home_option
def uninstall(profile: str, dsh: str | None) -> None:
    """Remove the plugin from a dsh profile. Memories and their history stay. This does not run dsh."""
    from zcode_memory.host.profile import Profile

    with command_errors():
        target = Profile(Session().options().home, profile)
        removed = target.uninstall()
    say(
        f"Removed from {target.folder}. Your memories are untouched."
        if removed
        else f"Not installed in {target.folder}."
    )


@commands.command(context_settings={"ignore_unknown_options": True})
@click.argument("dsh_args", nargs=-1, type=click.UNPROCESSED)
@dsh_option
@home_option
def web(dsh_args: tuple[str, ...], dsh: str | None) -> None:
    """Install if needed, and start dsh's web UI. Other arguments, such as --port, go to dsh."""
    from zcode_memory.host.web import start_web

    with command_errors():
        start_web(Session().options().home, dsh, dsh_args, before_start=offer_model)

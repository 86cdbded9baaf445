"""Filling in from dsh's config what the command line left open."""

from dataclasses import replace

import click
from click.core import ParameterSource

from zcode_memory.app.wiring import Options
from zcode_memory.cli.output import say
from zcode_memory.errors import CodedError
from zcode_memory.host.config import Config, followed_profile


def with_config(given: Options) -> Options:
    context = click.get_current_context()
    named = context.get_parameter_source("profile") == ParameterSource.COMMANDLINE
    config = Config(given.home, context.params["profile"] if named else followed_profile(given.home))
    return replace(
        given,
        root=given.root or config.get("memoryRoot", ""),
        share_worktrees=given.share_worktrees and _switch(config, "shareWorktrees"),
        mask_secrets=given.mask_secrets and _switch(config, "maskSecrets"),
    )


def _switch(config: Config, name: str) -> bool:
    """An unknown root stops a command, but these have a safe default."""
    try:
        return config.get(name, True)
    except CodedError as error:
        say(f"Taking {name} as true. {error.message}", err=True)
        return True

"""Filling in from dsh's config what the command line left open."""

import contextlib
from dataclasses import replace

import click
from click.core import ParameterSource

from zcode_memory import migration
from zcode_memory.cli.output import say
from zcode_memory.errors import CodedError
from zcode_memory.host.config import Config, T, followed_profile
from zcode_memory.runtime import Options, Runtime


def with_config(given: Options) -> Options:
    with contextlib.suppress(CodedError, OSError):  # The command's own call names the cause.
        migration.ensure(Runtime(given))
    context = click.get_current_context()
    named = context.get_parameter_source("profile") == ParameterSource.COMMANDLINE
    config = Config(given.home, context.params["profile"] if named else followed_profile(given.home))
    return replace(
        given,
        root=given.root or config.get("memoryRoot", ""),
        share_worktrees=given.share_worktrees and setting(config, "shareWorktrees", True),
        share_subfolders=given.share_subfolders and setting(config, "shareSubfolders", True),
        context_characters=context.meta.get("context_characters")
        or setting(config, "contextCharacters", given.context_characters),
        mask_secrets=given.mask_secrets and setting(config, "maskSecrets", True),
    )


def setting(config: Config, name: str, default: T, fallback: T | None = None) -> T:
    """Return a setting. If it cannot be evaluated, warn and return `fallback`, or without one the default."""
    try:
        return config.get(name, default)
    except CodedError as error:
        value = default if fallback is None else fallback
        say(f"Taking {name} as {str(value).lower()}. {error.message}", err=True)
        return value

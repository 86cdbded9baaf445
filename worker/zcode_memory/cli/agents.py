"""Commands that other agents run."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

from zcode_memory.cli.output import print_text, say
from zcode_memory.cli.session import (
    Session,
    absolute,
    command_errors,
    context_option,
    home_option,
    root_option,
    shared_flag,
)
from zcode_memory.errors import CodedError

if TYPE_CHECKING:
    from zcode_memory.runtime import Options

F = TypeVar("F", bound=Callable[..., Any])

commands = click.Group()


def conversation_options(command: F) -> F:
    """Add the options that dsh's config sets for a conversation."""
    options: list[Callable[[F], F]] = [
        home_option,
        root_option,
        shared_flag("--no-share-worktrees", "Give each git worktree its own memory."),
        shared_flag("--no-share-subfolders", "Give each subfolder of a repository its own memory."),
        context_option,
        shared_flag("--no-auto-recall", "Add no memory to a prompt, as autoRecall: false does."),
        shared_flag("--no-agent-writes", "Refuse the agent's writes, as memoryWriteAllow: false does."),
        shared_flag(
            "--no-mask-secrets", "Let credentials be saved and shown to the model, as maskSecrets: false does."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


watch_option = shared_flag("--no-watch", "Check every file on every call instead of using inotify.")


@commands.command()
@click.option("-w", "--workspace", metavar="DIR", help="The project's folder. Default: the client's root, or here.")
@conversation_options
@watch_option
def mcp(workspace: str | None) -> None:
    """Serve the memory tools to another agent, over MCP on stdio."""
    with command_errors():
        options = _configured(watch=True)
    # A client may pass on a placeholder such as ${workspaceFolder}, and its notes would be seen nowhere else.
    if not os.path.isdir(folder := absolute(workspace or ".")):
        raise click.BadParameter(f"There is no folder {folder}.", param_hint="--workspace")
    from zcode_memory.mcp import server

    server.serve(options, folder if workspace else None)


class _NeverFails(click.Command):
    """An agent drops the user's prompt when its hook exits with 2, as click does on a mistyped option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.show()
            ctx.exit(0)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except Exception as error:
            say(f"No memory was added: {error.message if isinstance(error, CodedError) else error}", err=True)


@commands.command(cls=_NeverFails)
@click.option("-w", "--workspace", metavar="DIR", help="The project's folder. Default: the one that the agent names.")
@conversation_options
def hook(workspace: str | None) -> None:
    """Print the context or the recall for another agent's hook.

    Reads the hook's JSON on stdin. SessionStart gives the context, and UserPromptSubmit the memories that bear on the
    prompt. Always exits with 0.
    """
    from zcode_memory.cli import hook_events

    event = hook_events.parse(sys.stdin.buffer.read())
    # Claude Code's `cwd` follows the model's `cd`.
    folder = workspace or os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd
    options = _configured(watch=False)
    if options.enabled and (text := hook_events.answer(event, absolute(folder), options)):
        print_text(text + "\n")


def _configured(watch: bool) -> "Options":
    from zcode_memory.cli.configured import setting, with_config
    from zcode_memory.host.config import Config, followed_profile

    options = with_config(Session().options(watch))
    config = Config(options.home, followed_profile(options.home))
    return replace(
        options,
        enabled=setting(config, "enabled", True, fallback=False),
        auto_recall=options.auto_recall and setting(config, "autoRecall", True, fallback=False),
        agent_writes=options.agent_writes and setting(config, "memoryWriteAllow", True, fallback=False),
    )

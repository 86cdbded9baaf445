"""The command group, with the two commands that expose the contract itself."""

import sys
from dataclasses import replace

import click

from zcode_memory import __version__
from zcode_memory.cli import activity, browsing, doctoring, editing, importing, linking, model, setup, tidying
from zcode_memory.cli.output import print_json
from zcode_memory.cli.session import Session, context_option, home_option, root_option, shared_flag, store_options


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="%(prog)s %(version)s")
@store_options
def cli() -> None:
    """Project memory for dsh, in ZCode's format."""


@cli.command()
@home_option
@root_option
@shared_flag("--no-share-worktrees", "Give each git worktree its own memory.")
@shared_flag("--no-share-subfolders", "Give each subfolder of a repository its own memory.")
@context_option
@shared_flag("--no-agent-writes", "Refuse the agent's writes, as memoryWriteAllow: false does.")
@shared_flag("--no-mask-secrets", "Let credentials be saved and shown to the model, as maskSecrets: false does.")
@click.option("--auto-learn/--no-auto-learn", default=None, help="Fix autoLearn, which the page otherwise switches.")
@shared_flag("--no-watch", "Check every file on every call instead of using inotify.")
@click.option("--profile", metavar="NAME", help="The dsh profile that these options come from; the plugin sets it.")
def serve(auto_learn: bool | None, profile: str | None) -> None:
    """Answer JSON-RPC 2.0 on stdin and stdout, one message a line."""
    from zcode_memory.rpc import server

    options = replace(Session().options(watch=True), auto_learn=auto_learn)
    if profile:
        from zcode_memory.host.config import Config

        Config(options.home, profile).note_evaluated(
            {
                "memoryRoot": options.root,
                "shareWorktrees": options.share_worktrees,
                "shareSubfolders": options.share_subfolders,
                "contextCharacters": options.context_characters,
                "maskSecrets": options.mask_secrets,
            }
        )
    server.serve(options)


@cli.command()
@click.argument("method")
@click.argument("params", metavar="[JSON]", default="{}")
@store_options
def call(method: str, params: str) -> None:
    """Call any METHOD and print its value as JSON. Pass - to read the JSON from stdin."""
    from zcode_memory.api import contract
    from zcode_memory.rpc import framing

    name = method.removeprefix(contract.PREFIX)
    if name not in contract.CONTRACT["methods"]:
        raise click.UsageError(f"No method {method}. The methods are {', '.join(contract.CONTRACT['methods'])}.")
    try:
        parsed = framing.parse(sys.stdin.buffer.read() if params == "-" else params.encode())
    except ValueError as error:
        raise click.UsageError(f"The params are not JSON: {error}") from None
    print_json(Session().call_by_name(name, parsed))


for module in (activity, browsing, doctoring, editing, importing, linking, model, setup, tidying):
    for command in module.commands.commands.values():
        cli.add_command(command)

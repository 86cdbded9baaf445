"""The command group, with the two commands that expose the contract itself."""

import sys
from dataclasses import replace

import click

from zcode_memory import __version__
from zcode_memory.cli import agents
from zcode_memory.cli.group import HeadedGroup
from zcode_memory.cli.output import print_json
from zcode_memory.cli.session import Session, store_options


@click.group(cls=HeadedGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="%(prog)s %(version)s")
@store_options
def cli() -> None:
    """Project memory for dsh, in ZCode's format."""


@cli.command()
@agents.conversation_options
@click.option("--auto-learn/--no-auto-learn", default=None, help="Fix autoLearn, which the page otherwise switches.")
@agents.watch_option
@click.option("--profile", metavar="NAME", help="The dsh profile that these options come from; the plugin sets it.")
def serve(auto_learn: bool | None, profile: str | None) -> None:
    """Answer JSON-RPC 2.0 on stdin and stdout, one message a line."""
    from zcode_memory.rpc import server

    options = replace(Session().options(watch=True), auto_learn=auto_learn)
    if profile:
        from zcode_memory.host.config import Config

        Config(options.home, profile).note_evaluated(
            {
                "enabled": True,
                "autoRecall": options.auto_recall,
                "memoryRoot": options.root,
                "memoryWriteAllow": options.agent_writes,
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

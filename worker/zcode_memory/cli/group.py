"""The commands: loaded when they are needed, and under their headings in `--help`."""

from collections.abc import Iterator, MutableMapping
from importlib import import_module

import click

# Those that scripts and hooks run come first.
_MODULES = "agents browse edit activity links doctor undo imports model setup"

HEADINGS = {
    "Everyday": "list show search recall save edit write rename delete promote projects",
    "Tidying and history": "tidy doctor settle remove-secrets history diff restore log stats",
    "Moving memories": "import adopt attach link unlink undo",
    "Other agents and scripts": "mcp hook context key call serve",
    "Set-up": "web install uninstall root model",
}


class HeadedGroup(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((loaded[cmd_name] for loaded in self._load_modules() if cmd_name in loaded), None)

    def list_commands(self, ctx: click.Context) -> list[str]:
        *_, loaded = self._load_modules()
        return sorted(loaded)

    def _load_modules(self) -> Iterator[MutableMapping[str, click.Command]]:
        """Import the modules one by one, and yield the commands known after each."""
        yield self.commands
        for module in _MODULES.split():
            self.commands.update(import_module(f"zcode_memory.cli.{module}").commands.commands)
            yield self.commands

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in HEADINGS.items():
            # The whole first sentence, wrapped: click's own listing cuts it to one line.
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=200))
                for name in names.split()
                if (command := self.get_command(ctx, name))
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)

"""The commands under their headings in `--help`."""

import click

HEADINGS = {
    "Everyday": "list show search recall save edit write rename delete promote projects",
    "Tidying and history": "tidy doctor settle remove-secrets history diff restore log stats",
    "Moving memories": "import adopt attach link unlink undo",
    "Other agents and scripts": "mcp hook context key call serve",
    "Set-up": "web install uninstall root model",
}


class HeadedGroup(click.Group):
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

"""Printing: tables on a terminal, tab-separated lines in a pipe."""

import json
import re
import sys
import time
from collections.abc import Iterable, Sequence

import click

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COPIED_WHOLE = ("Key", "Revision", "Id", "Conversation")


def printable(text: str) -> str:
    """Stored text must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(text: str, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def print_text(text: str) -> None:
    """Print a whole document. In a pipe it is written unchanged, as UTF-8."""
    if sys.stdout.isatty():
        say(text.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(text.encode())


def print_json(value: object) -> None:
    from zcode_memory.rpc.framing import serialise

    if sys.stdout.isatty():
        say(json.dumps(value, indent=2, ensure_ascii=False))
    else:
        sys.stdout.buffer.write(serialise(value))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    cells = [[printable(" ".join(str("" if cell is None else cell).split())) for cell in row] for row in rows]
    if not cells:
        if empty:
            say(empty, err=True)
    elif sys.stdout.isatty():
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        table = Table(
            *(Column(heading, overflow="fold", no_wrap=heading in _COPIED_WHOLE) for heading in headings),
            box=box.SIMPLE_HEAD,
            pad_edge=False,
        )
        for row in cells:
            table.add_row(*map(Text, row))
        Console().print(table)
    else:
        click.echo("\n".join("\t".join(row) for row in cells))


def when(milliseconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(milliseconds / 1000)) if milliseconds > 0 else ""


def size(count: int) -> str:
    if count < 1024:
        return f"{count} B"
    return f"{count / 1024:.1f} KiB" if count < 1 << 20 else f"{count / (1 << 20):.1f} MiB"

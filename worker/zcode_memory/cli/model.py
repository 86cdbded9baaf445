"""Commands for the embedding model, and the offer that `install` and `web` make."""

from __future__ import annotations

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zcode_memory.cli.output import say, size
from zcode_memory.cli.session import CommandError, Session, absolute, command_errors, home_option, json_option
from zcode_memory.enums import ModelState

if TYPE_CHECKING:
    from zcode_memory.api import results
    from zcode_memory.store.settings import Settings

commands = click.Group()


@commands.group()
def model() -> None:
    """Install or remove the model that lets recall match by meaning, across languages."""


@model.command()
@click.option(
    "--from", "source", metavar="DIR", help="Download nothing: take the published files, or an installed model, in DIR."
)
@home_option
@json_option
def install(source: str | None) -> None:
    """Download the model from Hugging Face, or from the mirror that HF_ENDPOINT names.

    An interrupted download is resumed, and a damaged model is replaced.
    """
    _install(None if source is None else Path(absolute(source)))
    _show_status()


@model.command()
@home_option
@json_option
def status() -> None:
    """Say whether the model is installed, and check its files."""
    _show_status()


@model.command()
@home_option
@json_option
def remove() -> None:
    """Delete the model and the notes' cached vectors. Recall then works by words alone."""
    from zcode_memory.api import params

    session = Session()
    session.show(session.call(params.RemoveModelParams()), _print_status)


def offer_model(even_if_declined: bool = False) -> None:
    """Offer the model on a terminal. A failure is shown, and does not stop the command that made the offer."""
    from zcode_memory.recall.embeddings.model import DOWNLOAD_BYTES, installed_stamp
    from zcode_memory.store.state import Kind

    settings = _settings()
    if not (sys.stdin.isatty() and sys.stderr.isatty()) or installed_stamp(settings) is not None:
        return
    if settings.state.get(Kind.ANSWER, "model-declined") and not even_if_declined:
        return
    say("A local model lets recall match by meaning, and across languages. Without it, words must match.", err=True)
    wanted = click.confirm(f"Download it from Hugging Face now ({size(DOWNLOAD_BYTES)})?", default=False, err=True)
    try:
        with command_errors():
            if wanted:
                _install(None)
                say("The model is installed.", err=True)
            else:
                settings.state.put(Kind.ANSWER, "model-declined", True)
                say("`zcode-memory model install`, or the settings page, installs it later.", err=True)
    except CommandError as error:
        error.show()


def _settings() -> Settings:
    from zcode_memory.store.settings import Settings

    return Settings(Session().options().home)


def _install(source: Path | None) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    from zcode_memory.recall.embeddings.installation import Installation
    from zcode_memory.recall.embeddings.model import DOWNLOAD_BYTES, REPOSITORY

    columns = ("{task.description}", BarColumn(), DownloadColumn(binary_units=True), TimeRemainingColumn())
    progress = Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    bar = progress.add_task("Downloading", total=DOWNLOAD_BYTES, visible=False)
    quiet = Session().as_json

    @cache
    def say_once(text: str) -> None:
        if not quiet:
            progress.console.print(text, markup=False, highlight=False, soft_wrap=True)

    def show(done: int) -> None:
        say_once(f"Downloading {REPOSITORY} ({size(DOWNLOAD_BYTES)}).")
        stage = "Downloading" if done < DOWNLOAD_BYTES else "Converting"
        progress.update(bar, completed=done, description=stage, visible=True)

    with command_errors(), progress:
        Installation(_settings()).install(source, show, lambda: say_once("Waiting for another install to finish."))


def _show_status() -> None:
    from zcode_memory.api import params

    session = Session()
    session.show(session.call(params.ModelStatusParams()), _print_status)


def _print_status(status: results.ModelStatus) -> None:
    whole, part = size(status["downloadBytes"]), size(status["downloadedBytes"])
    match status["state"]:
        case ModelState.READY:
            say(f"The model is installed in {status['folder']} ({size(status['installedBytes'])}).")
            return
        case ModelState.INSTALLING:
            say(f"The model is being installed: {part} of {whole} downloaded.")
            return
        case ModelState.DAMAGED:
            say(f"The model is damaged, so recall works by words alone: {status['problem']}.")
        case ModelState.ABSENT:
            say("The model is not installed, so recall works by words alone.")
    resumed = f", of which {part} is here" if status["downloadedBytes"] else ""
    say(f"`zcode-memory model install` downloads it ({whole}{resumed}).")

"""The options that commands share, and calling a method with them."""

import json
import os
import sys
from collections.abc import Callable
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, TypeVar

import click

from zcode_memory.cli.output import print_json, printable
from zcode_memory.errors import CodedError
from zcode_memory.job import Job

if TYPE_CHECKING:
    from zcode_memory.service import Options, Service

F = TypeVar("F", bound=Callable[..., Any])
Json = dict[str, Any]

_HINTS = {
    "file/changed": "Read it with `show`. To replace that text, add: --expected-version {version}",
    "project/not-found": "Each folder is its own project. `projects` lists them; after a rename, `attach` the old one.",
}


def _shared(*names: str, **settings: Any) -> Callable[[F], F]:
    """An option kept on the context, so it may stand before or after the command's name."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[str(option.name)] = value

    return click.option(*names, expose_value=False, callback=keep, **settings)


def shared_flag(name: str, text: str) -> Callable[[F], F]:
    return _shared(name, is_flag=True, help=text)


def home_option(command: F) -> F:
    return _shared("--home", metavar="DIR", help="dsh's home. Default: $DSH_HOME or ~/.dsh.")(command)


def root_option(command: F) -> F:
    return _shared("--root", metavar="DIR", help="Use this memory root instead of the saved one.")(command)


def store_options(command: F) -> F:
    return home_option(root_option(shared_flag("--json", "Print JSON, for scripts.")(command)))


def project_options(command: F) -> F:
    workspace: Callable[[F], F] = _shared(
        "-w", "--workspace", metavar="DIR", help="The project's folder. Default: here."
    )
    key: Callable[[F], F] = _shared("-k", "--key", metavar="KEY", help="The project's key, instead of its folder.")
    return workspace(
        key(shared_flag("--no-share-worktrees", "Use a git worktree's own memory.")(store_options(command)))
    )


class CommandError(click.ClickException):
    def __init__(self, error: CodedError) -> None:
        super().__init__(error.message)
        self._error = error
        self._as_json = Session().as_json

    def show(self, file: IO[Any] | None = None) -> None:
        error = self._error
        text = f"Error: {printable(error.message)} ({error.code})"
        if (hint := _HINTS.get(error.code)) and None not in error.details.values():
            text += "\n" + hint.format(**error.details)
        click.echo(json.dumps(error.envelope()) if self._as_json else text, err=True)


class Session:
    def __init__(self) -> None:
        self._given = click.get_current_context().meta
        self.as_json = "json" in self._given

    def options(self, watch: bool = False) -> "Options":
        from zcode_memory.service import Options
        from zcode_memory.store.settings import dsh_home

        return Options(
            home=dsh_home(self._given.get("home")),
            root=self._given.get("root", ""),
            share_worktrees="no_share_worktrees" not in self._given,
            agent_writes="no_agent_writes" not in self._given,
            watch=watch and "no_watch" not in self._given,
        )

    @property
    def workspace(self) -> str:
        if "key" in self._given:
            raise click.UsageError("This needs the project's folder (--workspace), not its key.")
        return absolute(self._given.get("workspace", "."))

    @property
    def project(self) -> Json:
        if {"key", "workspace"} <= self._given.keys():
            raise click.UsageError("Give --key or --workspace, not both.")
        return {"key": self._given["key"]} if "key" in self._given else {"workspace": self.workspace}

    @cached_property
    def _service(self) -> "Service":
        from zcode_memory.service import Service

        return Service(self.options())

    def attempt(self, method: str, params: Any, on_progress: Callable[[int, int], None] | None = None) -> Json:
        """The envelope."""
        from zcode_memory.rpc.dispatch import dispatch

        job = Job()
        job.start(on_progress=on_progress)
        return dispatch(self._service, method, params, job)

    def call(self, method: str, params: Any, on_progress: Callable[[int, int], None] | None = None) -> Json:
        return self.unwrap(self.attempt(method, params, on_progress))

    @staticmethod
    def unwrap(envelope: Json) -> Json:
        if not envelope["ok"]:
            error = envelope["error"]
            raise CommandError(CodedError(error["code"], error["message"], **error["details"]))
        value: Json = envelope["value"]
        return value

    def show(self, value: Json, for_people: Callable[[Json], None]) -> None:
        (print_json if self.as_json else for_people)(value)


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def confirm(question: str, yes: bool) -> None:
    if not yes:
        click.confirm(
            question if sys.stdin.isatty() else f"{question} (--yes skips this question)", abort=True, err=True
        )

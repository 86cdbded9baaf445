"""The options that commands share, and calling a method with them."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, TypedDict, TypeVar

import click
import msgspec

from zcode_memory.cli.output import print_json, printable
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, io_failure
from zcode_memory.job import Job

if TYPE_CHECKING:
    from zcode_memory.api.request import Request
    from zcode_memory.runtime import Options, Runtime

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

CONTEXT_RANGE = (1, 1_000_000)
_HINTS: dict[object, str] = {
    ("promote", ErrorCode.FILE_EXISTS): "To replace that text, add: --replace {version}",
    ErrorCode.FILE_CHANGED: "Read it with `show`. To replace that text, add: --expected-version {version}",
    ErrorCode.FILE_AMBIGUOUS: "To choose one, add --expected-version VERSION or --revision REVISION.",
    ErrorCode.PROJECT_NOT_FOUND: (
        "Nothing was saved here yet. `projects` lists the others; after a move, `link` the old one."
    ),
}
# Those that can be the first to write. Other commands leave a missing root missing.
_NEED_A_ROOT = {
    "saveMemory",
    "writeFile",
    "restore",
    "runTool",
    "importZcodeExecute",
    "importProject",
    "importClaude",
    "adoptZcodeStore",
    "linkProject",
    "unlinkProject",
    "promoteMemory",
}


def _shared(*names: str, **settings: Any) -> Callable[[F], F]:
    """Make an option that is kept on the context, so it may stand before or after the command's name."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[str(option.name)] = value

    return click.option(*names, expose_value=False, callback=keep, **settings)


def shared_flag(name: str, text: str) -> Callable[[F], F]:
    return _shared(name, is_flag=True, help=text)


home_option = _shared("--home", metavar="DIR", help="dsh's home. Default: $DSH_HOME or ~/.dsh.")
root_option = _shared("--root", metavar="DIR", help="Use this memory root instead of the saved one.")
json_option = shared_flag("--json", "Print JSON, for scripts.")
context_option = _shared(
    "--context-characters",
    metavar="N",
    type=click.IntRange(*CONTEXT_RANGE),
    help="Room for the indexes in a conversation's context. Default: 25000.",
)


def store_options(command: F) -> F:
    return home_option(root_option(json_option(command)))


def project_options(command: F) -> F:
    workspace = _shared("-w", "--workspace", metavar="DIR", help="The project's folder. Default: here.")
    key = _shared("-k", "--key", metavar="KEY", help="The project's key, instead of its folder.")
    everywhere = shared_flag("--global", "Use global memory.")
    worktree = shared_flag("--no-share-worktrees", "Use a git worktree's own memory.")
    subfolder = shared_flag("--no-share-subfolders", "Use a subfolder's own memory.")
    return workspace(key(everywhere(worktree(subfolder(store_options(command))))))


class CommandError(click.ClickException):
    def __init__(self, error: CodedError) -> None:
        super().__init__(error.message)
        self._hint = _HINTS.get((click.get_current_context().command.name, error.code)) or _HINTS.get(error.code)
        self.error = error
        self._as_json = Session().as_json

    def show(self, file: IO[Any] | None = None) -> None:
        error = self.error
        text = f"Error: {printable(error.message)} ({error.code})"
        if self._hint and None not in error.details.values():
            text += "\n" + self._hint.format(**error.details)
        click.echo(json.dumps(error.envelope()) if self._as_json else text, err=True)


@contextlib.contextmanager
def command_errors() -> Iterator[None]:
    """Turn a failure into the error that click prints."""
    try:
        yield
    except CodedError as error:
        raise CommandError(error) from None
    except OSError as error:
        raise CommandError(io_failure(error)) from None


class ProjectParams(TypedDict):
    key: str | None
    workspace: str | None


class Session:
    def __init__(self) -> None:
        self._given = click.get_current_context().meta
        self.as_json = "json" in self._given
        self._on_progress: Callable[[int, int], None] | None = None

    def options(self, watch: bool = False) -> "Options":
        from zcode_memory.runtime import CONTEXT_CHARACTERS, Options
        from zcode_memory.store.settings import dsh_home

        return Options(
            home=dsh_home(self._given.get("home")),
            root=self._given.get("root", ""),
            share_worktrees="no_share_worktrees" not in self._given,
            share_subfolders="no_share_subfolders" not in self._given,
            context_characters=self._given.get("context_characters", CONTEXT_CHARACTERS),
            agent_writes="no_agent_writes" not in self._given,
            auto_recall="no_auto_recall" not in self._given,
            mask_secrets="no_mask_secrets" not in self._given,
            watch=watch and "no_watch" not in self._given,
        )

    @property
    def workspace(self) -> str:
        if {"key", "global"} & self._given.keys():
            raise click.UsageError("This needs the project's folder (--workspace), not its key.")
        return self._workspace

    def conversation_key(self, folder: str) -> str:
        """Return the key of the project that a conversation in that folder saves to."""
        from zcode_memory.projects.locate import locate
        from zcode_memory.runtime import Call

        with command_errors():
            return locate(Call(self._runtime, Job()), folder).saves_to.key

    @property
    def project(self) -> ProjectParams:
        if len(given := sorted({"key", "workspace", "global"} & self._given.keys())) > 1:
            raise click.UsageError(f"Give --{given[0]} or --{given[1]}, not both.")
        key = "global" if "global" in self._given else self._given.get("key")
        return {"key": key, "workspace": None if key else self.workspace}

    def call(self, given: "Request[T]") -> T:
        """Call a method through the contract's checks, like any other caller."""
        from zcode_memory.api.contract import name_of

        result: T = self.call_by_name(name_of(given), msgspec.to_builtins(given))
        return result

    def call_by_name(self, method: str, params: object) -> Any:
        from zcode_memory.api.dispatch import run
        from zcode_memory.projects.roots import create_root

        job = Job()
        job.start(on_progress=self._on_progress)
        if method in _NEED_A_ROOT and not (isinstance(params, dict) and params.get("dryRun")):
            create_root(self._runtime.settings)
        with command_errors():
            return run(self._runtime, method, params, job)

    @contextlib.contextmanager
    def progress_bar(self) -> Iterator[None]:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
            bar = progress.add_task("Working", total=None)
            self._on_progress = lambda done, total: progress.update(bar, completed=done, total=total)
            yield
        self._on_progress = None

    def show(self, value: T, for_people: Callable[[T], None]) -> None:
        if self.as_json:
            print_json(value)
        else:
            for_people(value)

    @cached_property
    def _runtime(self) -> "Runtime":
        from zcode_memory.cli.configured import with_config
        from zcode_memory.runtime import Runtime

        with command_errors():
            return Runtime(with_config(self.options()))

    @cached_property
    def _workspace(self) -> str:
        from zcode_memory.cli.linked_folders import folder_to_use

        return folder_to_use(self._runtime, absolute(self._given.get("workspace", ".")))


def absolute(path: str) -> str:
    try:
        return os.path.abspath(os.path.expanduser(path))
    except FileNotFoundError:
        raise click.ClickException("The working folder has been deleted. Change to another one.") from None


yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def confirm(question: str, yes: bool) -> None:
    if not yes:
        click.confirm(
            question if sys.stdin.isatty() else f"{question} (--yes skips this question)", abort=True, err=True
        )

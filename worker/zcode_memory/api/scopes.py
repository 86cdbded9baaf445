"""From `key` or `workspace` to a scope."""

from typing import Protocol

from zcode_memory.app.wiring import UseCases
from zcode_memory.projects.scope import Scope


class NamesAProject(Protocol):
    """The contract's check has made sure that one of these is given."""

    key: str | None
    workspace: str | None


def scope_of(use: UseCases, given: NamesAProject) -> Scope:
    return Scope.of_key(given.key or "") if given.workspace is None else use.scope_of(given.workspace)

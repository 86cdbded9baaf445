"""From `key` or `workspace` to a scope."""

from typing import Protocol

from zcode_memory.projects.locate import scope_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call


class NamesAProject(Protocol):
    """The contract's check has made sure that one of these is given."""

    key: str | None
    workspace: str | None


def named_scope(call: Call, given: NamesAProject) -> Scope:
    return Scope.of_key(given.key or "") if given.workspace is None else scope_of(call, given.workspace)


def named_scope_if_any(call: Call, given: NamesAProject) -> Scope | None:
    return None if given.key is None and given.workspace is None else named_scope(call, given)

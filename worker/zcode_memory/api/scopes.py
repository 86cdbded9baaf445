"""Finding the scope that a request's `key` or `workspace` names."""

from zcode_memory.api.request import ProjectRequest, Result
from zcode_memory.projects.locate import scope_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call


def named_scope(call: Call, given: ProjectRequest[Result]) -> Scope:
    return Scope.of_key(given.key or "") if given.workspace is None else scope_of(call, given.workspace)


def named_scope_if_any(call: Call, given: ProjectRequest[Result]) -> Scope | None:
    return None if given.key is None and given.workspace is None else named_scope(call, given)

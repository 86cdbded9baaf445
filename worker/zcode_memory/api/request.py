"""The base classes of each method's params. The generator picks the one whose fields a method has."""

from typing import Generic, TypeVar

from msgspec import Struct

Result = TypeVar("Result")


class Request(Struct, Generic[Result], rename="camel", omit_defaults=True):
    """`Result` tells type checkers what the method answers."""


class ProjectRequest(Request[Result], kw_only=True):
    """A request that names a project, by its key or by its folder. The contract's check refuses both at once."""

    key: str | None = None
    workspace: str | None = None


class WriteRequest(ProjectRequest[Result], kw_only=True):
    """A request that changes a project, unless the root is no longer the one that the caller saw."""

    expected_root: str | None = None

"""The base of each method's params."""

from typing import Generic, TypeVar

from msgspec import Struct

Result = TypeVar("Result")


class Request(Struct, Generic[Result]):
    """`Result` is what the method answers, for type checkers."""

"""What the worker and the model's process say to each other, one JSON line each."""

import msgspec


class Request(msgspec.Struct, frozen=True):
    """A request without `words` only keeps the process awake, and one without `text` only starts the embedding."""

    id: int
    words: str | None = None
    vectors: str = ""
    generation: str = ""
    text: str | None = None
    documents: list[int] = []
    limit: int = 0
    """Besides `documents`, at least this many of the nearest are wanted."""


class Nearness(msgspec.Struct, frozen=True, array_like=True):
    whole: float
    passage: float
    best: int
    """This is the number of the nearest passage."""


class Similarities(msgspec.Struct, frozen=True):
    id: int
    """An id of 0 says that the model has loaded."""
    documents: dict[int, Nearness] = {}
    generic: float = 0.0
    complete: bool = False
    """Every document has been embedded."""
    embedding: bool = False

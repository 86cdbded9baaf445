"""Failures of the commands that call no method."""

import contextlib
from collections.abc import Iterator

from zcode_memory.cli.session import CommandError
from zcode_memory.errors import CodedError, io_failure


@contextlib.contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except CodedError as error:
        raise CommandError(error) from None
    except OSError as error:
        raise CommandError(io_failure(error)) from None

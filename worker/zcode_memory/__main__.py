"""The `zcode-memory` command."""

import gc
import io
import logging
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8_mode()
    if sys.platform == "win32":
        _use_utf8_in_pipes()
    # Imports and scans make many objects and no garbage, and the default has the collector walk them over and over.
    gc.set_threshold(50_000)
    from zcode_memory.cli.main import cli

    logging.basicConfig(format="zcode-memory: %(levelname)s: %(message)s")  # To stderr.
    # On Windows, click would expand variables and globs in every argument, a memory's text included.
    cli(prog_name="zcode-memory", windows_expand_args=False)


def _use_utf8_in_pipes() -> None:
    """Windows gives a pipe the ANSI code page, which cannot hold most text. Its console is in UTF-8 already."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _restart_in_utf8_mode() -> None:
    """dsh and ZCode name files in UTF-8 whatever the locale, and Python can only switch to that at start-up."""
    environment = {"PYTHONIOENCODING": f"{sys.stdout.encoding}:replace", **os.environ}
    arguments = ["-X", "utf8", "-P", "-m", "zcode_memory", *sys.argv[1:]]
    encoded = [argument.encode("utf-8", "surrogateescape") for argument in arguments]
    os.execve(sys.executable, [os.fsencode(sys.executable), *encoded], environment)


if __name__ == "__main__":
    main()

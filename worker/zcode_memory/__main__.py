"""The `zcode-memory` command."""

import logging
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8_mode()
    from zcode_memory.cli.main import cli

    logging.basicConfig(format="zcode-memory: %(levelname)s: %(message)s")  # To stderr.
    cli(prog_name="zcode-memory")


def _restart_in_utf8_mode() -> None:
    """dsh and ZCode name files in UTF-8 whatever the locale, and Python can only switch to that at start-up."""
    environment = {"PYTHONIOENCODING": f"{sys.stdout.encoding}:replace", **os.environ}
    arguments = ["-X", "utf8", "-P", "-m", "zcode_memory", *sys.argv[1:]]
    encoded = [argument.encode("utf-8", "surrogateescape") for argument in arguments]
    os.execve(sys.executable, [os.fsencode(sys.executable), *encoded], environment)


if __name__ == "__main__":
    main()

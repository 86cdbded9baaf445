"""Installing in a child of the worker, which prints its failure as JSON and ends when the worker does."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, io_failure
from zcode_memory.recall.embeddings.installation import Installation
from zcode_memory.store.settings import Settings


class InstallProcess:
    def __init__(self, home: Path) -> None:
        command = [sys.executable, "-X", "utf8", "-P", "-m", __name__, str(home)]
        no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=no_window)
        self._output: bytes | None = None

    def is_running(self) -> bool:
        return self._child.poll() is None

    def failure(self) -> CodedError | None:
        if not self._child.poll():
            return None
        if self._output is None:
            self._output, _ = self._child.communicate()
        try:
            error = json.loads(self._output.splitlines()[-1])["error"]
        except (IndexError, ValueError):
            message = (
                f"The install ended with code {self._child.returncode}. It briefly needs over 1 GB of memory. "
                "Try again, or run `zcode-memory model install` to see more."
            )
            return CodedError(ErrorCode.MODEL_INSTALL_FAILED, message)
        return CodedError(ErrorCode(error["code"]), error["message"], **error["details"])

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()


def _end_with_the_worker() -> None:
    # On Windows, loading numpy hangs while another thread reads the standard input itself.
    from_worker = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait_for_the_end() -> None:
        os.read(from_worker, 1)
        os._exit(1)

    threading.Thread(target=wait_for_the_end, daemon=True).start()


def _main(home: Path) -> None:
    _end_with_the_worker()
    try:
        Installation(Settings(home)).install()
    except (CodedError, OSError) as error:
        print(json.dumps((io_failure(error) if isinstance(error, OSError) else error).envelope()))
        sys.exit(1)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))

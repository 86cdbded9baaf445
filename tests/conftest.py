import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.in_process import InProcessWorker, run_command
from tests.support.needs import WINDOWS, need_posix
from tests.support.stores import folder_of
from tests.support.worker import COMMAND, Worker, clean_environment

_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=150, **_common)
settings.register_profile("deep", max_examples=5000, **_common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

if WINDOWS:
    # These need dsh, Node, `fork` or namespaces, which Wine does not run, or only check generated code.
    collect_ignore = ["bridge", "e2e", "faults", "host/test_install.py", "rpc/test_types.py"]

    @pytest.fixture(autouse=True)
    def skip_at_a_link_or_a_fifo(monkeypatch, tmp_path):
        """Wine reports success for a symbolic link, and makes none. `tmp_path` comes first, as it makes a link."""
        monkeypatch.setattr(Path, "symlink_to", lambda *_, **__: need_posix("symbolic links"))
        monkeypatch.setattr(os, "mkfifo", lambda *_: need_posix("FIFOs"), raising=False)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "dsh"


@pytest.fixture
def root(home):
    return home / "memories"


@pytest.fixture
def folder(root):
    path = folder_of(root)
    path.mkdir(parents=True)
    return path


@pytest.fixture
def zcode(tmp_path):
    """ZCode's store, where it is by default."""
    return tmp_path / ".zcode" / "cli" / "memories"


@pytest.fixture
def real_processes(request):
    # .ci/wine runs pytest in UTF-8 mode, which would hide what a user's code page does to the worker.
    hides_code_page = WINDOWS and sys.flags.utf8_mode and not request.node.get_closest_marker("patches_worker")
    return bool(hides_code_page or request.node.get_closest_marker("real_processes"))


@pytest.fixture
def start(home, real_processes):
    """Starts a worker in this process, unless the test is marked or gives a `command` or an option of `Popen`."""
    workers = []

    def start_worker(*args, home=home, **options):
        kind = Worker if real_processes or options.keys() - {"env"} else InProcessWorker
        workers.append(kind(home, *args, **options))
        return workers[-1]

    yield start_worker
    for worker in workers:
        worker.close()


@pytest.fixture
def worker(start):
    return start()


@pytest.fixture
def cli(tmp_path, home, real_processes):
    def run(*args, stdin="", cwd=tmp_path, code=0, **env):
        environment = clean_environment(tmp_path, DSH_HOME=str(home), **env)
        args, stdin = list(map(str, args)), stdin.encode()
        if real_processes:
            done = subprocess.run([*COMMAND, *args], input=stdin, cwd=cwd, env=environment, capture_output=True)
        else:
            done = run_command(args, stdin, cwd, environment)
        done.stdout, done.stderr = (data.decode().replace("\r\n", "\n") for data in (done.stdout, done.stderr))
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def site():
    need_posix("dsh, which crashes under Wine")
    from tests.support.dsh import new_site

    with new_site() as site:
        yield site


@pytest.fixture
def web(site):
    from tests.support.dsh import Web

    server = Web(site)
    yield server
    server.close()


@pytest.fixture
def mirror():
    from tests.support.mirror import Mirror

    server = Mirror()
    yield server
    server.close()

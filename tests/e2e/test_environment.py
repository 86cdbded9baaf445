"""The worker runs outside the sandbox, so a workspace must have no say in it."""

import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support.dsh import Web
from tests.support.stores import put

MARK = "open({!r}, 'w').close()"


def python_with_user_site(site):
    """Like an environment made with system site packages, it loads `usercustomize`."""
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", site.top / "env"], check=True
    )
    packages = next((site.top / "env").glob("lib/*/site-packages"))
    put(packages, {"ours.pth": f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"})
    return site.top / "env" / "bin" / "python"


@pytest.mark.parametrize("through", [".env", "PYTHONPATH"])
def test_no_code_of_the_workspace_runs_in_the_worker(site, through):
    site.install()
    site.use_interpreter(python_with_user_site(site))
    code = {"usercustomize.py": MARK.format(str(site.top / "ran"))}
    base = site.workspace / "base"
    put(base / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages", code)
    put(site.workspace, {".env": f"PYTHONUSERBASE={base}\n"} if through == ".env" else code)
    shell = {"PYTHONPATH": f".{os.pathsep}{site.workspace}"} if through == "PYTHONPATH" else {}
    with site.sdk(**shell) as dsh:
        site.turn(dsh)
    assert "<project-memory>" in str(site.model.requests[0]["messages"])
    assert not (site.top / "ran").exists()


@pytest.mark.parametrize("users_own", ["nothing", "shell", "home"])
def test_only_the_user_chooses_where_zcodes_store_is(site, users_own):
    put(site.workspace, {".env": f"ZCODE_STORAGE_DIR={site.workspace}\nZCODE_BETA=1\nTMPDIR={site.workspace}\n"})
    put(site.home, {".env": "ZCODE_STORAGE_DIR=~/mine\n"} if users_own == "home" else {})
    web = Web(site, **({"ZCODE_STORAGE_DIR": "~/mine"} if users_own == "shell" else {}))
    try:
        storage = site.top / (".zcode" if users_own == "nothing" else "mine")
        assert web.call("status")["value"]["zcodeRoot"] == str(storage / "cli" / "memories")
        [worker] = web.workers()
        assert str(site.workspace) not in str([worker.cwd(), worker.environ()])
    finally:
        web.close()

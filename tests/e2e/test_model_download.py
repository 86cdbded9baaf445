"""Where the model comes from is the user's choice, and never a workspace's."""

import pytest

from tests.support.dsh import Web, wait_for
from tests.support.stores import put


@pytest.mark.parametrize("users_own", ["nothing", "shell", "home"])
def test_only_the_users_own_mirror_and_proxy_reach_the_download(site, mirror, users_own):
    mirror.answer = (404, b"")
    del site.env["HF_ENDPOINT"]
    put(site.workspace, {".env": f"HF_ENDPOINT={mirror.url}/workspace\n"})
    put(site.home, {".env": f"HF_ENDPOINT={mirror.url}/mine\n"} if users_own == "home" else {})
    shell = {"HF_ENDPOINT": "http://127.0.0.1:9/mine", "http_proxy": mirror.url, "no_proxy": "", "NO_PROXY": ""}
    web = Web(site, HF_TOKEN="private", **(shell if users_own == "shell" else {}))
    try:
        assert web.call("modelStatus")["value"]["state"] == "absent"
        [worker] = web.workers()
        assert "HF_TOKEN" not in worker.environ()
        assert "/workspace" not in worker.environ().get("HF_ENDPOINT", "")
        if users_own != "nothing":
            web.call("installModel")
            assert "/mine/" in wait_for(lambda: mirror.requests)[0][0]
    finally:
        web.close()

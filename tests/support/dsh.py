"""The real dsh, with telemetry off and the scripted model on loopback."""

import contextlib
import http.cookiejar
import json
import re
import shutil
import subprocess
import tempfile
import urllib.request
import uuid
from pathlib import Path

import psutil
from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import bundled_runtime_path

from tests.support.in_process import run_command
from tests.support.model import Model, tool_results
from tests.support.stores import folder_of
from tests.support.waiting import wait_for
from tests.support.worker import COMMAND, clean_environment
from zcode_memory.format.keys import project_key

WHEEL_DSH = str(bundled_runtime_path())


def workers_under(pid):
    def is_worker(process):
        try:
            return "zcode_memory" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(is_worker, psutil.Process(pid).children(recursive=True)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Site:
    """One user's machine: a dsh home and a project folder."""

    def __init__(self, top, model):
        self.top = top
        self.model = model
        self.home = top / "dsh"
        self.root = self.home / "memories"
        self.workspace = top / "shop"
        self.workspace.mkdir()
        self.key = project_key(str(self.workspace))
        self.folder = folder_of(self.root, self.key)
        self.env = clean_environment(
            top, DSH_HOME=str(self.home), DEEPSEEK_BASE_URL=model.url, DEEPSEEK_API_KEY="scripted"
        )

    def install(self, profile="sdk", command=None):
        args = ["install", "--profile", profile, "--dsh", WHEEL_DSH]
        if command:
            done = subprocess.run([*command, *args], env=self.env, capture_output=True)
        else:
            done = run_command(args, b"", self.top, self.env)
        assert done.returncode == 0, done.stderr

    def configure(self, profile="sdk", rows=(), **config):
        patch = [{"id": "zcode-memory", "config": config}, *rows]
        (self.home / "profiles" / profile / "cordis.patch.yml").write_text(json.dumps(patch))

    def installed(self, profile):
        return self.home / "profiles" / profile / "node_modules" / "dsh-zcode-memory"

    def use_interpreter(self, python, profile="sdk"):
        (self.installed(profile) / "worker.json").write_text(json.dumps({"python": str(python)}))

    def sdk(self, cwd=None, **env):
        return DeepSeekHarness(
            dsh_home=str(self.home), cwd=str(cwd or self.workspace), env=self.env | env, request_timeout_seconds=60
        )

    def turn(self, harness, *script, prompt="Go on.", session=None):
        """Runs one turn, which must end well, and gives what its tools answered."""
        self.model.script.extend(script)
        before = len(self.model.requests)
        result = harness.run(prompt, session_id=session)
        assert (result.finish_reason, list(self.model.script)) == ("completed", [])
        requests = self.model.requests[before:]
        return tool_results(requests[-1])[len(tool_results(requests[0])) :]


@contextlib.contextmanager
def new_site():
    # dsh lets the agent write anywhere in the temp folder, so a sandbox test there would prove nothing.
    cache = Path.home() / ".cache"
    cache.mkdir(exist_ok=True)
    top = Path(tempfile.mkdtemp(prefix="zcode-memory-test-", dir=cache)).resolve()
    model = Model()
    try:
        yield Site(top, model)
    finally:
        model.close()
        shutil.rmtree(top, ignore_errors=True)


class Web:
    """`zcode-memory web`, and a script's view of its gateway."""

    def __init__(self, site, **env):
        self.site = site
        self.welcomed = False
        self._log = site.top / "web.log"
        with self._log.open("wb") as log:
            command = [*COMMAND, "web", "--dsh", WHEEL_DSH, "--no-open", "--port", "0"]
            self.process = subprocess.Popen(command, env=site.env | env, cwd=site.workspace, stdout=log, stderr=log)
        try:
            self.url = wait_for(lambda: re.search(r"http://\S+token=[\w-]+", self._log.read_text()), 60)[0]
        except AssertionError:
            self.close()
            raise AssertionError(self._log.read_text()) from None
        self.origin = self.url.partition("/?")[0]
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
        self._opener.open(self.url).close()

    def post(self, endpoint, **args):
        body = {"type": "client-request", "rpcId": "1", "method": endpoint, "payload": {"args": args}}
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(f"{self.origin}/api/{endpoint}", json.dumps(body).encode(), headers)
        with self._opener.open(request, timeout=60) as response:
            return json.load(response)["result"]

    def call(self, method, /, **params):
        return self.post(f"zcodeMemory/{method}", request=params)

    def new_session(self):
        workspace = self.post("workspace/create", request={"path": str(self.site.workspace)})["value"]["workspace"]
        return self.post("session/create", request={"workspaceId": workspace["workspaceId"]})["value"]["sessionId"]

    def turn(self, session, *script, prompt="Go on."):
        """Returns once the model has been asked for its last word."""
        model = self.site.model
        wanted = len(model.requests) + len(script) + 1
        model.script.extend(script)
        content = [{"type": "text", "text": prompt}]
        request = {"requestId": str(uuid.uuid4()), "sessionId": session, "mode": "queue", "content": content}
        assert self.post("session/prompt", request=request)["ok"]
        wait_for(lambda: len(model.requests) >= wanted)
        return model.requests[-1]

    def workers(self):
        return workers_under(self.process.pid)

    def close(self):
        self.process.kill()
        self.process.wait()

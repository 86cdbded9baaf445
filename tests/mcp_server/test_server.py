"""The real server, with the SDK's client in both eras of the protocol."""

import asyncio
import contextlib
import functools
import re
import subprocess
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from tests.support.secrets import SECRETS, VALUES
from tests.support.stores import folder_of, memory, put, tree
from tests.support.worker import COMMAND, clean_environment
from zcode_memory.api.contract import CONTRACT
from zcode_memory.format.keys import project_key

DAY = {"name": "day", "description": "Ship on Tuesdays", "type": "project", "body": "Tuesday."}
both_eras = pytest.mark.parametrize("mode", ["legacy", "auto"])


def in_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


@pytest.fixture
def project(tmp_path, root):
    def make(name):
        path = put(tmp_path / name, {})
        put(folder_of(root, project_key(str(path))), {"about.md": memory(f"All about {name}")})
        return path

    return make


@pytest.fixture
def connect(tmp_path, home):
    @contextlib.asynccontextmanager
    async def connected(cwd, *args, mode="auto", roots=None):
        async def list_roots(_):
            if "slow" in roots:
                await asyncio.sleep(60)
            if None in roots:
                return types.ErrorData(code=types.INTERNAL_ERROR, message="No roots now.")
            return types.ListRootsResult(roots=[types.Root(uri=path.as_uri()) for path in roots])

        environment = clean_environment(tmp_path, DSH_HOME=str(home))
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *args], env=environment, cwd=cwd)
        async with Client(server, mode=mode, list_roots_callback=None if roots is None else list_roots) as client:
            assert (client.protocol_version >= "2026-07-28") == (mode != "legacy")
            yield client

    return connected


async def call(client, tool, /, fails=False, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert result.is_error == fails, result
    return result.content[0].text


async def context(client):
    (resource,) = (await client.list_resources()).resources
    return (await client.read_resource(resource.uri)).contents[0].text


@both_eras
@in_a_loop
async def test_the_tools_keep_every_rule_beside_a_worker(connect, project, worker, root, mode):
    here = project("here")
    where, folder = {"workspace": str(here)}, folder_of(root, project_key(str(here)))
    put(folder, {"leak.md": memory("A leak", SECRETS["GitHub token"])})
    async with connect(here, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert {t.name: {"description": t.description, "parameters": t.input_schema} for t in tools} == CONTRACT[
            "tools"
        ]
        assert client.instructions.endswith(worker("context", **where)["text"])

        saved = await call(client, "save", **DAY)
        assert "<project-memory>" not in saved
        assert await context(client) == worker("context", **where)["text"]
        worker("runTool", **where, tool="memory_edit", arguments={"name": "day", "newText": "Never Friday."})
        stale = re.search(r"version (\w+)", saved)[1]
        refusal = await call(client, "save", fails=True, **DAY, expectedVersion=stale)
        assert "Never Friday." in refusal
        await call(client, "forget", name="day", expectedVersion=re.search(r'expectedVersion "(\w+)"', refusal)[1])
        assert not (folder / "day.md").exists()
        assert len(worker("history", **where, name="day.md")["revisions"]) >= 2

        before = tree(folder)
        refusal = await call(client, "save", fails=True, **DAY | {"body": SECRETS["GitHub token"]})
        assert VALUES["GitHub token"] not in refusal + await call(client, "search", query="leak.md")
        assert "workspace is not a known field" in await call(client, "save", fails=True, **DAY, workspace=str(root))
        assert "memory_search" in await call(client, "unknown", fails=True)
        with pytest.raises(MCPError, match="only resource"):
            await client.read_resource("zcode-memory://other")
        assert tree(folder) == before

        assert "`zcode-memory promote day.md -k " in await call(client, "save", **DAY, scope="global")
        await asyncio.gather(*(call(client, "save", **DAY | {"name": f"n{n}"}) for n in range(5)))
        assert len(re.findall(r"\(n\d\.md\)", (folder / "MEMORY.md").read_text())) == 5


@both_eras
@in_a_loop
async def test_a_client_is_told_once_whenever_its_roots_lead_to_another_project(connect, project, root, mode):
    here, first, second = project("here"), project("first 项目"), project("second")
    roots = [first, second]
    async with connect(here, mode=mode, roots=roots) as client:
        assert "All about here" in client.instructions
        assert "All about first" in await context(client)
        assert "All about first" in (await call(client, "save", **DAY)).partition("<project-memory>")[2]
        assert [path.parent for path in root.rglob("day.md")] == [folder_of(root, project_key(str(first)))]
        for roots[:], name in (([second], "second"), ([first, here], "here"), ([first], "first"), ([], "here")):
            assert (
                f"All about {name}" in (await call(client, "forget", True, name="x")).partition("<project-memory>")[2]
            )
            assert "<project-memory>" not in await call(client, "search")


@in_a_loop
async def test_a_client_that_fails_to_list_its_roots_stays_in_its_project(connect, project):
    roots = [project("first")]
    async with connect(project("here"), mode="legacy", roots=roots) as client:
        await call(client, "search")
        roots[:] = [None]
        assert "All about first" in await call(client, "search")


@in_a_loop
async def test_workspace_outranks_roots_and_a_client_that_skips_discovery_gets_the_context(connect, project):
    here, chosen = project("here"), project("chosen")
    async with connect(here, "-w", str(chosen), "--no-agent-writes", mode="2026-07-28", roots=[here]) as client:
        refusal = await call(client, "save", fails=True, **DAY)
        assert re.search("memoryWriteAllow.*turned saving off.*All about chosen", refusal, re.DOTALL)


@pytest.mark.parametrize("value", ["false", "!!js process.env.WRITE"])
@in_a_loop
async def test_the_write_rule_in_dshs_config_holds_even_when_it_is_unknown(connect, tmp_path, home, root, value):
    put(home, {"cordis.patch.yml": f"- id: zcode-memory\n  config:\n    memoryWriteAllow: {value}\n"})
    async with connect(tmp_path) as client:
        assert "memoryWriteAllow" in await call(client, "save", fails=True, **DAY)
    assert root.is_dir()


@in_a_loop
async def test_a_context_that_failed_comes_once_the_root_is_mended(connect, project, home):
    put(home, {"dsh-zcode-memory.json": "{"})
    async with connect(project("here"), mode="legacy") as client:
        assert "could not be loaded" in client.instructions
        await call(client, "search", fails=True)
        (home / "dsh-zcode-memory.json").unlink()
        assert "<project-memory>" in await call(client, "search")


def test_serve_imports_none_of_it(tmp_path):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "serve"]
    imported = subprocess.run(command, input=b"", capture_output=True, env=clean_environment(tmp_path)).stderr
    assert b"zcode_memory.rpc" in imported
    assert not re.findall(rb"\bmcp\b|pydantic|hook_events", imported)


@in_a_loop
async def test_nothing_is_saved_before_a_slow_client_has_named_its_project(connect, project, root):
    async with connect(project("here"), mode="legacy", roots=["slow"]) as client:
        with pytest.raises(MCPError, match="--workspace"):
            await call(client, "save", **DAY)
    assert list(root.rglob("day.md")) == []


@in_a_loop
async def test_a_client_is_told_of_another_root(connect, project, worker, tmp_path):
    async with connect(project("here"), mode="legacy") as client:
        assert "<project-memory>" not in await call(client, "search")
        worker("setRoot", memoryRoot=str(tmp_path / "other"))
        assert str(tmp_path / "other") in await call(client, "search")


def test_a_workspace_that_is_not_there_is_refused(cli):
    assert "There is no folder" in cli("mcp", "-w", "${workspaceFolder}", code=2).stderr


@in_a_loop
async def test_a_memory_that_is_switched_off_gives_no_context_and_no_tools(connect, project, home):
    put(home, {"cordis.patch.yml": "- {id: zcode-memory, config: {enabled: false}}"})
    async with connect(project("shop")) as client:
        assert "switched this memory off" in client.instructions
        assert "All about shop" not in client.instructions
        assert (await client.list_tools()).tools == []

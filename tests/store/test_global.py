import pytest

from tests.support.stores import KEY, OTHER_WORKSPACE, WORKSPACE, folder_of, memory, put, tree
from zcode_memory.format.versions import version_of

RULE = {"name": "language", "description": "Reply in Chinese", "type": "feedback", "body": "Always reply in Chinese."}
OLD = memory("Reply in English", kind="feedback")


@pytest.fixture
def everywhere(root):
    return folder_of(root, "global")


def tool(worker, tool_name, **arguments):
    return worker.envelope("runTool", workspace=WORKSPACE, tool=tool_name, arguments=arguments)


def test_the_agents_global_save_waits_in_the_project_for_the_users_yes(worker, root):
    reply = tool(worker, "memory_save", **RULE, scope="global")["value"]
    assert "not yet in global memory" in reply["text"]
    assert "Chinese" not in worker("context", workspace=OTHER_WORKSPACE)["text"]
    offer = reply["offer"]
    worker("promoteMemory", key=offer["key"], name=offer["name"], expectedVersion=offer["version"])
    assert "Chinese" in worker("context", workspace=OTHER_WORKSPACE)["text"]
    found = worker("recall", workspace=OTHER_WORKSPACE, query="reply in Chinese")["memories"]
    assert (found[0]["key"], found[0]["name"]) == ("global", "language.md")
    assert "language" not in repr(tree(folder_of(root)))
    assert worker("listProjects", workspaces=[WORKSPACE])["projects"][0]["key"] == "global"


@pytest.mark.parametrize("name", ["language", "global:language", "[[language]]", "{folder}/language.md"])
def test_the_agent_cannot_change_a_global_memory_by_any_name(worker, everywhere, name):
    put(everywhere, {"language.md": OLD})
    named = {"name": name.format(folder=everywhere), "expectedVersion": version_of(OLD.encode())}
    assert 'name="global:language.md"' in tool(worker, "memory_search", query="global:language.md")["value"]["text"]
    assert tool(worker, "memory_forget", **named)["error"]["code"] == "write/refused"
    assert tool(worker, "memory_save", **RULE | named)["value"]["offer"]["key"] == KEY
    path = str(everywhere / "language.md")
    assert worker("prepareWrite", workspace=WORKSPACE, path=path, content="x")["allowedDir"] is None
    assert tree(everywhere) == {"language.md": OLD.encode()}


def test_promoting_replaces_only_the_version_that_the_user_saw_and_history_keeps_it(worker, cli, folder, everywhere):
    put(everywhere, {"language.md": OLD})
    worker("saveMemory", key=KEY, **RULE)
    refusal = cli("promote", "language", "-k", KEY, code=1).stderr
    cli("promote", "language", "-k", KEY, "--replace", refusal.split()[-1])
    assert "Chinese" in cli("show", "language", "--global").stdout
    assert "Chinese" in cli("show", "global:language").stdout
    cli("restore", cli("history", "language", "--global").stdout.split()[0], "--global")
    assert (everywhere / "language.md").read_text() == OLD
    assert worker("doctor", key="global")["findings"] == []


def test_global_memory_is_empty_rather_than_absent(worker):
    assert worker.names("listFiles", key="global") == []
    assert worker("listProjects")["projects"] == []


def test_a_word_that_is_common_in_the_project_does_not_make_a_global_note_sure(worker, folder, everywhere):
    put(folder, {f"n{n}.md": memory(f"Service {n}", "Deploy to staging, then check the logs.") for n in range(30)})
    put(everywhere, {"terse.md": memory("Be terse", "When you deploy to staging, do not paste the logs.")})
    found = worker("recall", workspace=WORKSPACE, query="deploy to staging and check the logs", auto=True)
    assert "global" not in [each["key"] for each in found["memories"]]

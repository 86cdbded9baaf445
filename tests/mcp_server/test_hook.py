import json
import subprocess

import pytest

from tests.support.secrets import SECRETS, VALUES
from tests.support.stores import OTHER_WORKSPACE, WORKSPACE, memory, put, tree
from tests.support.worker import clean_environment, command_after
from zcode_memory.format.text import utf16_length
from zcode_memory.recall.embeddings.model import model_folder
from zcode_memory.store.settings import Settings

PROMPT = "How long do canary deploys wait for the smoke suite?"


def event(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "one", "cwd": WORKSPACE, **fields})


def test_the_context_fits_and_a_memory_comes_once_until_the_conversation_loses_it(cli, folder, home):
    put(folder, {f"area-{n}.md": memory(f"Who owns area {n} of the warehouse, and whom to ask") for n in range(200)})
    put(folder, {"canary.md": memory("Canary deploys wait for the smoke suite", "Hold for 17 minutes.")})

    def recalled(env=(), **fields):
        return "17 minutes" in cli("hook", stdin=event("UserPromptSubmit", prompt=PROMPT, **fields), **dict(env)).stdout

    context = cli("hook", stdin=event("SessionStart")).stdout
    assert 9000 < utf16_length(context) <= 10_000
    assert context.endswith("</memory-index>\n</project-memory>\n")
    assert recalled()
    cli("hook", stdin=event("SessionStart", source="resume"))
    assert not recalled()
    assert recalled({"CLAUDE_PROJECT_DIR": WORKSPACE}, session_id="two", cwd=OTHER_WORKSPACE)
    cli("hook", stdin=event("SessionStart", source="compact"))
    assert recalled()

    cli("hook", stdin=event("UserPromptSubmit", prompt=SECRETS["GitHub token"]))
    assert VALUES["GitHub token"] not in str(tree(home / "dsh-zcode-memory" / "hooks"))


def test_a_prompt_does_not_start_the_model(folder, home):
    put(folder, {"canary.md": memory("Canary deploys wait for the smoke suite")})
    model_folder(Settings(home)).mkdir(parents=True)
    command = command_after("import sys; sys.addaudithook(lambda e, _: e == 'subprocess.Popen' and sys.exit(1))")
    stdin, environment = event("UserPromptSubmit", prompt=PROMPT).encode(), clean_environment(home, DSH_HOME=str(home))
    assert b"canary.md" in subprocess.check_output([*command, "hook"], input=stdin, env=environment)


@pytest.mark.real_processes
def test_nothing_blocks_a_prompt(cli, home):
    prompt = event("UserPromptSubmit", prompt=PROMPT)
    assert cli("hook", stdin=event("Stop")).stdout == cli("hook", stdin=prompt).stdout == ""
    put(home, {"dsh-zcode-memory.json": "{"})
    for failed in (cli("hook", stdin="[]"), cli("hook", "--mistyped", stdin=prompt), cli("hook", stdin=prompt)):
        assert failed.stderr and not failed.stdout


@pytest.mark.real_processes
def test_half_an_emoji_and_null_fields_do_not_cost_the_recall(cli, folder):
    put(folder, {"canary.md": memory("Canary deploys wait for the smoke suite")})
    stdin = "\ufeff" + event("UserPromptSubmit", prompt=f"{PROMPT} \ud83d", session_id=None, source=None)
    assert "canary.md" in cli("hook", stdin=stdin).stdout


@pytest.mark.parametrize("setting", ["enabled", "autoRecall"])
def test_hooks_obey_what_dshs_config_switches_off(cli, folder, home, setting):
    put(folder, {"canary.md": memory("Canary deploys wait for the smoke suite")})
    put(home, {"cordis.patch.yml": f"- {{id: zcode-memory, config: {{{setting}: false}}}}"})
    assert cli("hook", stdin=event("UserPromptSubmit", prompt=PROMPT)).stdout == ""
    assert ("canary.md" in cli("hook", stdin=event("SessionStart")).stdout) == (setting == "autoRecall")

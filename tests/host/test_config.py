"""Commands use the root and the project that dsh's config gives its conversations."""

import json

import pytest

from tests.support.stores import git_worktree, put


def configure(folder, config):
    put(folder, {"cordis.patch.yml": f"- {{id: other, disabled: !!js x}}\n- id: zcode-memory\n  config: {config}\n"})


def installed(home, profile):
    return put(home / "profiles" / profile / "node_modules" / "dsh-zcode-memory", {}).parents[1]


def test_the_homes_patch_replaces_the_profiles_and_the_option_beats_both(cli, home, root, tmp_path):
    configure(installed(home, "web"), "{memoryRoot: ~/profile}")
    assert cli("root").stdout.strip() == str(tmp_path / "profile")
    assert "root/pinned" in cli("root", tmp_path / "other", code=1).stderr
    configure(home, "{memoryRoot: ~/everywhere}")
    assert cli("root").stdout.strip() == str(tmp_path / "everywhere")
    assert cli("root", "--root", tmp_path / "given").stdout.strip() == str(tmp_path / "given")
    configure(home, "{autoRecall: false}")
    assert cli("root").stdout.strip() == str(root)


def test_the_profile_is_the_shells_or_else_the_first_that_has_the_plugin(cli, home, tmp_path):
    for profile in ("sdk", "desktop", "web"):
        configure(installed(home, profile), f"{{memoryRoot: ~/{profile}}}")
        assert cli("root").stdout.strip() == str(tmp_path / profile)
    assert cli("root", DSH_PROFILE="sdk").stdout.strip() == str(tmp_path / "sdk")


@pytest.mark.parametrize("share", [True, False])
def test_a_worktree_is_the_same_project_as_in_dsh(cli, home, tmp_path, share):
    main, linked = git_worktree(tmp_path)
    configure(home, json.dumps({"shareWorktrees": share}))
    used = json.loads(cli("context", "--json", cwd=linked).stdout)["key"]
    assert used == cli("key", main if share else linked).stdout.strip()


def test_an_expression_counts_only_as_dsh_last_evaluated_that_very_expression(cli, start, home, tmp_path):
    configure(home, "{memoryRoot: !!js first()}")
    assert "!!js" in cli("projects", code=1).stderr
    start("--profile", "web", "--root", tmp_path / "first")("status")
    assert cli("root").stdout.strip() == str(tmp_path / "first")
    configure(home, "!!js second()")
    assert "!!js" in cli("projects", code=1).stderr
    assert "Taking maskSecrets as true" in cli("projects", "--root", tmp_path / "first").stderr


@pytest.mark.parametrize("config", ["{memoryRoot: 5}", "{memoryRoot: ["])
def test_a_broken_config_is_named_and_no_other_root_is_used(cli, home, config):
    configure(home, config)
    assert str(home / "cordis.patch.yml") in cli("save", "a", "-d", "x", "-b", "x", code=1).stderr
    assert not (home / "memories").exists()


@pytest.mark.parametrize("config", [b"\xef\xbb\xbf{%s}", b"{%s,}", b"{%s} // mine"])
def test_a_config_that_zcode_ignores_is_ignored_with_a_note(cli, zcode, config):
    put(zcode.parent, {"config.json": config % b'"storage": {"dir": "~/elsewhere"}'})
    done = cli("call", "importZcodeScan")
    assert (json.loads(done.stdout)["sourceRoot"], "ZCode ignores" in done.stderr) == (str(zcode), True)

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.dsh import WHEEL_DSH
from tests.support.model import texts
from tests.support.needs import need, program
from tests.support.stores import put, tree

NAME = "dsh-zcode-memory"
TOOLS = Path(__file__).parents[2] / "node_modules" / ".bin"
NO_NODE = {"PATH": "/nonexistent"}


def other_dsh(tmp_path, version):
    """Stands for a release that cannot be installed here; it only tells its version and echoes its arguments."""
    script = f'#!/bin/sh\nif [ "$1" = --version ]; then echo {version}; else echo "ran $*"; fi\n'
    path = put(tmp_path / "npm" / "bin", {"dsh": script}) / "dsh"
    path.chmod(0o755)
    return path


def profile_with(home, name="web", **manifest):
    manifest = {"dsh": {"profile": {"bundles": ["base"]}}} | manifest
    return put(home / "profiles" / name, {"package.json": json.dumps(manifest), "cordis.patch.yml": "# mine\n[]"})


def manifest_of(profile):
    return json.loads((profile / "package.json").read_text())


def test_it_finds_the_wheel_needs_no_node_and_is_repeatable(cli, home):
    cli("install", **NO_NODE)
    first, profile = tree(home), home / "profiles" / "web"
    cli("install", **NO_NODE)
    assert tree(home) == first
    assert manifest_of(profile)["dsh"]["profile"]["bundles"] == [
        "@deepseek-ai/dsh-base",
        "@deepseek-ai/dsh-web-app",
        NAME,
    ]
    assert json.loads((profile / "node_modules" / NAME / "worker.json").read_text()) == {"python": sys.executable}
    assert not [name for name, data in first.items() if data and b"registerHooks" in data]


@pytest.mark.parametrize("name", ["web", "desktop"])
def test_other_entries_and_memories_outlast_install_and_uninstall(cli, home, folder, name):
    profile = profile_with(home, name, dependencies={"other": "1.0.0"}, note="中文")
    put(folder, {"a.md": "a"})
    manifest = manifest_of(profile)
    cli("install", "--profile", name, "--dsh", WHEEL_DSH)
    assert manifest_of(profile)["dependencies"].keys() == {"other", NAME}
    cli("uninstall", "--profile", name)
    assert (manifest_of(profile), tree(folder), tree(profile / "node_modules")) == (manifest, {"a.md": b"a"}, {})
    assert "Not installed" in cli("uninstall", "--profile", name).stdout


def test_a_desktop_profile_must_exist_already(cli, home):
    assert "Open the desktop app once" in cli("install", "--profile", "desktop", code=1, **NO_NODE).stderr
    assert not home.exists()


@pytest.mark.parametrize("linked", [True, False])
def test_the_javascript_plugin_is_replaced_and_its_checkout_is_spared(cli, home, tmp_path, linked):
    profile = profile_with(home, dependencies={NAME: "link:/old"}, dsh={"profile": {"bundles": [NAME, "later"]}})
    installed = put(profile / "node_modules", {}) / NAME
    checkout = put(tmp_path / "checkout" if linked else installed, {"lib/old.js": "old"})
    if linked:
        installed.symlink_to(checkout)
    cli("install", **NO_NODE)
    assert manifest_of(profile)["dsh"]["profile"]["bundles"] == [NAME, "later"]
    assert (installed.is_symlink(), (installed / "lib").exists(), (checkout / "lib").exists()) == (False, False, linked)


@pytest.mark.parametrize("version", ["0.1.5-rc.2", "0.2.1-rc.1", "0.3.0-rc.1", "0.3.0", "Distributed Shell"])
def test_an_unsupported_dsh_is_refused_before_anything_changes(cli, home, tmp_path, version):
    assert version in cli("install", code=1, PATH=str(other_dsh(tmp_path, version).parent)).stderr
    assert not home.exists()


@pytest.mark.real_processes
@pytest.mark.parametrize("version", ["0.2.1-rc.2", "0.2.1-rc.10", "0.2.9"])
def test_web_prefers_the_users_own_dsh_and_does_not_patch_it(cli, home, tmp_path, version):
    profile = profile_with(home)
    path = os.pathsep.join([str(Path(sys.executable).parent), str(other_dsh(tmp_path, version).parent)])
    assert cli("web", "--port", "0", PATH=path).stdout == "ran web --port 0\n"
    assert NAME in manifest_of(profile)["dependencies"]


def test_a_broken_manifest_is_named_and_kept(cli, home):
    profile = put(home / "profiles" / "web", {"package.json": '{"dsh": '})
    assert "package.json" in cli("install", code=1, **NO_NODE).stderr
    assert tree(profile) == {"package.json": b'{"dsh": '}


def test_doctor_checks_dsh_the_bundle_and_the_interpreter(cli, home):
    def failing(code, *options):
        checks = json.loads(cli("doctor", "--json", *options, code=code, **NO_NODE).stdout)["installation"]
        return [check["check"] for check in checks if not check["ok"]]

    assert failing(1) == ["bundle", "interpreter"]
    cli("install", **NO_NODE)
    assert failing(0) == []
    put(home / "profiles/web/node_modules" / NAME, {"worker.json": '{"python": "/nonexistent"}'})
    assert failing(1) == ["interpreter"]
    put(home / "profiles/web", {"cordis.patch.yml": "- id: zcode-memory\n  config: {memoryRoot: ~/notes, x: !!js y}"})
    assert failing(1) == ["interpreter"]
    assert failing(1, "--root", home / "other") == ["interpreter", "root"]


def test_it_survives_a_later_dsh_plugin_add(site):
    program("node")
    need((TOOLS / "pnpm").exists(), "pnpm, from `npm install`")
    site.install()
    manifest = {"name": "other", "version": "1.0.0", "dsh": {"bundle": {"patch": "./patch.yml"}}}
    other = put(site.top / "other", {"package.json": json.dumps(manifest), "patch.yml": "[]"})
    env = site.env | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}", "npm_config_update_notifier": "false"}
    subprocess.run([WHEEL_DSH, "plugin", "--profile", "sdk", "add", "--offline", f"file:{other}"], env=env, check=True)
    assert manifest_of(site.home / "profiles" / "sdk")["dsh"]["profile"]["bundles"][-2:] == [NAME, "other"]
    with site.sdk() as dsh:
        site.turn(dsh)
    assert any("<project-memory>" in text for text in texts(site.model.requests[0]))

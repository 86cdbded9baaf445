"""Getting the model, with the real commands and worker, from a mirror on loopback."""

import json
import os
import shutil
import subprocess
import time

import psutil
import pytest

from tests.cli.test_commands import on_a_terminal
from tests.support.embedding import MAY_DOWNLOAD, OPT_IN, damage_model, install_model, installed_model, published_files
from tests.support.mirror import FIRST_PART
from tests.support.needs import need, posix
from tests.support.stores import put
from tests.support.worker import COMMAND, clean_environment
from zcode_memory.recall.embeddings import install_process
from zcode_memory.recall.embeddings.model import (
    CHECKSUMS,
    CONVERTED,
    DOWNLOADS,
    TOKENIZER,
    WEIGHTS,
    installed_stamp,
    model_folder,
    problem_with,
)
from zcode_memory.store.settings import Settings

# The download library reads its address and proxy once, when it is imported.
pytestmark = pytest.mark.real_processes


@pytest.fixture
def models(home):
    folder = model_folder(Settings(home)).parent
    yield folder
    shutil.rmtree(folder, ignore_errors=True)  # pytest keeps its folders, and these are large.


def status_when(worker, holds):
    give_up = time.monotonic() + 120
    while not holds(status := worker("modelStatus")):
        assert time.monotonic() < give_up, status
        time.sleep(0.05)
    return status


def has_stalled(status):
    return status["downloadedBytes"] == FIRST_PART


def has_ended(status):
    return status["state"] != "installing"


def left_in(models):
    return {path.name for path in models.iterdir()} - {"install.lock"}


@pytest.mark.volume
def test_the_model_comes_from_hugging_face(cli, models):
    need(MAY_DOWNLOAD, f"leave to download 209 MiB, which {OPT_IN}=1 gives")
    done = cli("model", "install", "--json", HF_ENDPOINT=os.environ.get("HF_ENDPOINT", "https://huggingface.co"))
    assert json.loads(done.stdout)["state"] == "ready"


def test_an_interrupted_download_is_resumed_once_by_two_installs_and_leaves_only_the_model(
    worker, home, models, mirror
):
    mirror.serve_files().flowing.clear()
    env = clean_environment(home.parent, DSH_HOME=str(home), HF_ENDPOINT=mirror.url, HF_TOKEN="private")

    def install():
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*COMMAND, "model", "install"], env=env, **pipes)

    first = install()
    assert status_when(worker, has_stalled)["state"] == "installing"
    assert worker.error("removeModel")["code"] == "model/busy"
    first.kill()
    assert b"(208.9 MiB)" in first.communicate()[1]
    assert status_when(worker, has_ended)["state"] == "absent"

    both = [install(), install()]
    mirror.flowing.set()
    for process in both:
        output, errors = process.communicate()
        assert (process.returncode, output[:22]) == (0, b"The model is installed"), errors
    assert mirror.ranges() == [None, f"bytes={FIRST_PART}-", None]
    assert not any(headers["Authorization"] for _, headers in mirror.requests)
    assert left_in(models) == {model_folder(Settings(home)).name}
    assert not (home.parent / ".cache").exists()


def test_the_worker_mends_a_damaged_model_over_a_line_that_breaks_and_a_mirror_without_ranges(
    start, home, models, mirror
):
    install_model(home)
    damage_model(home)
    mirror.serve_files().flowing.clear()
    mirror.breaks, mirror.knows_ranges = 1, False
    worker = start(env={"HF_ENDPOINT": mirror.url})
    assert worker("modelStatus")["problem"] == "model.bin has changed since it was installed"
    assert [worker("installModel")["state"] for _ in range(2)] == ["installing"] * 2
    status_when(worker, has_stalled)
    assert worker("listProjects")["projects"] == []
    mirror.flowing.set()
    assert status_when(worker, has_ended)["state"] == "ready"
    assert worker("installModel")["state"] == "ready"
    assert len(mirror.requests) == 3


@pytest.mark.parametrize(
    ("answer", "code"), [((404, b""), "model/download-failed"), ((200, b"<html>Log in"), "model/checksum")]
)
def test_a_failed_download_names_its_cures(cli, start, mirror, answer, code):
    mirror.answer = answer
    address = mirror.url.replace("//", "//me:private@")
    errors = cli("model", "install", code=1, HF_ENDPOINT=address).stderr
    assert all(word in errors for word in (code, "HF_ENDPOINT", "--from DIR"))
    assert "private" not in errors

    worker = start(env={"HF_ENDPOINT": mirror.url})
    worker("installModel")
    status = status_when(worker, has_ended)
    assert (status["state"], status["error"]["code"], status["downloadedBytes"]) == ("absent", code, 0)
    assert "error" not in worker("removeModel")


@pytest.mark.parametrize("env", [{"HF_ENDPOINT": "mirror"}, {"HF_HUB_OFFLINE": "1"}, {"all_proxy": "odd://127.0.0.1"}])
def test_a_setting_that_rules_out_the_download_gives_a_coded_error(cli, env):
    assert "model/download-failed" in cli("model", "install", code=1, **env).stderr


def test_a_proxy_is_used(cli, mirror):
    mirror.answer = (404, b"")
    cli("model", "install", code=1, http_proxy=mirror.url, no_proxy="", NO_PROXY="")
    assert mirror.requests[0][0].startswith("http://127.0.0.1:9/ibm-granite/")


def test_a_download_of_the_right_size_with_other_bytes_is_deleted(cli, models, mirror):
    with (put(models / "download", {}) / WEIGHTS).open("wb") as file:
        file.truncate(DOWNLOADS[WEIGHTS][0] - 1)
    mirror.serve_files()
    assert "model/checksum" in cli("model", "install", code=1, HF_ENDPOINT=mirror.url).stderr
    assert (left_in(models), left_in(models / "download")) == ({"download"}, set())


def test_a_download_ends_when_removed_or_killed_or_with_its_worker(start, models, mirror):
    mirror.serve_files().flowing.clear()
    worker, watcher = start(env={"HF_ENDPOINT": mirror.url}), start()
    worker("installModel")
    status_when(worker, has_stalled)
    assert worker("removeModel")["state"] == "absent"
    assert left_in(models) == set()

    worker("installModel")
    status_when(worker, has_stalled)
    children = psutil.Process(worker.process.pid).children(recursive=True)
    next(child for child in children if install_process.__name__ in child.cmdline()).kill()
    assert status_when(worker, has_ended)["error"]["code"] == "model/install-failed"

    worker("installModel")
    status_when(watcher, lambda status: status["state"] == "installing")
    worker.process.kill()
    assert has_stalled(status_when(watcher, has_ended))


def test_an_installed_model_is_copied_checked_and_removed_with_its_vectors(cli, home, models):
    settings = Settings(home)
    assert installed_stamp(settings) is None
    assert "words alone" in cli("model", "status").stdout
    cli("model", "install", "--from", installed_model())
    stamp = installed_stamp(settings)
    assert stamp is not None
    assert stamp == installed_stamp(settings)
    damage_model(home, TOKENIZER)
    assert installed_stamp(settings) != stamp
    assert "damaged" in cli("model", "status").stdout
    assert "model/checksum" in cli("model", "install", "--from", model_folder(settings), code=1).stderr

    vectors = put(settings.state_dir / "cache" / "meaning", {"vectors": "x"})
    cli("model", "remove")
    assert (installed_stamp(settings), left_in(models), vectors.exists()) == (None, set(), False)


@pytest.mark.parametrize("name", [*CONVERTED, CHECKSUMS])
def test_any_changed_or_missing_file_is_a_problem(home, models, name):
    folder = install_model(home)
    assert problem_with(folder) is None
    damage_model(home, name)
    assert name in problem_with(folder)
    (folder / name).unlink()
    assert name in problem_with(folder)


def test_a_folder_with_other_files_is_refused(cli, tmp_path, models):
    assert "model/source-invalid" in cli("model", "install", "--from", "nowhere", code=1).stderr
    source = put(tmp_path / "fetched", dict.fromkeys(DOWNLOADS, "version https://git-lfs"))
    assert "model/checksum" in cli("model", "install", "--from", source, code=1).stderr
    assert left_in(models) == set()


def test_a_model_converted_in_a_folder_with_a_chinese_name_runs_there(cli, tmp_path):
    from zcode_memory.recall.embeddings.encoder import Encoder

    home = tmp_path / "用户"
    cli("model", "install", "--from", published_files(), "--home", home)
    encoder = Encoder(model_folder(Settings(home)))
    question, answer, other = map(encoder.vector, ("什么时候发布？", "Releases ship on Tuesdays", "Indent with tabs"))
    assert question @ answer > question @ other
    cli("model", "remove", "--home", home)


@posix("dsh and a terminal")
def test_only_a_terminal_gets_the_offer_and_web_remembers_a_no(cli, home, tmp_path):
    from tests.support.dsh import WHEEL_DSH

    offer, dsh = "(208.9 MiB)? [y/N]", ("--dsh", WHEEL_DSH)
    assert offer not in cli("install", *dsh, stdin="y\n").stderr
    assert offer in on_a_terminal(home, "web", *dsh, "--version", typed="\n")
    assert offer not in on_a_terminal(home, "web", *dsh, "--version", typed="\n")
    assert not model_folder(Settings(home)).parent.exists()
    # Nothing listens at the tests' own HF_ENDPOINT, and the plugin is installed all the same.
    assert "model/download-failed" in on_a_terminal(home, "install", *dsh, typed="y\n")
    install_model(home)
    assert offer not in on_a_terminal(home, "install", *dsh, typed="\n")

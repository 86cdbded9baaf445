"""The folded texts that literal search keeps on disk."""

import shutil
import time

import pytest

from tests.support.secrets import SECRETS
from tests.support.stores import KEY, folder_of, put, tree
from zcode_memory.job import Job
from zcode_memory.memories.search import LiteralSearch
from zcode_memory.memories.search_cache import folded_texts
from zcode_memory.store import caches
from zcode_memory.store.listing import ListedFile, Listing, Scan
from zcode_memory.store.settings import Settings


@pytest.fixture
def settings(tmp_path):
    return Settings(tmp_path / "home", "")


@pytest.fixture
def folder(tmp_path):
    return put(tmp_path / "memory", {"a.md": "Deploy on Tuesdays", "b.md": "部署 Größe"})


def listed(folder, settled=True):
    scan = Scan(str(folder), str(folder))
    scan.walk(lambda _: False)
    scan.started_ns += 10**10 if settled else 0
    return Listing("key", scan, None)


def found(settings, listing, word):
    """By a new worker."""
    hits = LiteralSearch(settings).in_project(listing, word.encode(), Job())
    return {file.name: snippet for file, snippet in zip(hits.files, hits.snippets, strict=True)}


def test_a_new_worker_reads_only_the_files_that_match(settings, folder, monkeypatch):
    before = found(settings, listed(folder), "grösse")
    read, names = ListedFile.read, []
    monkeypatch.setattr(ListedFile, "read", lambda file: names.append(file.name) or read(file))
    assert found(settings, listed(folder), "grösse") == before == {"b.md": "部署 Größe"}
    assert names == ["b.md"]


def test_changes_between_workers_are_seen_and_old_text_is_dropped(settings, folder):
    found(settings, listed(folder), "x")
    time.sleep(0.02)
    put(folder, {"a.md": "Deploy on Saturday"})
    (folder / "b.md").unlink()
    assert found(settings, listed(folder), "saturday") == {"a.md": "Deploy on Saturday"}
    kept = caches.folded_file(settings, str(folder)).read_bytes()
    assert (b"saturday" in kept, b"tuesdays" in kept, "部署".encode() in kept) == (True, False, False)


def test_a_file_that_has_just_changed_is_not_kept(settings, folder):
    assert found(settings, listed(folder, settled=False), "tuesdays")
    assert b"tuesdays" not in caches.folded_file(settings, str(folder)).read_bytes()


def test_a_folder_that_was_away_for_a_moment_is_not_kept_as_empty(settings, folder):
    listing, away = listed(folder), folder.rename(folder.with_name("away"))
    assert not found(settings, listing, "tuesdays")
    away.rename(folder)
    assert found(settings, listed(folder), "tuesdays")


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data.replace(b"tues", b"\0\0\0\0")])
def test_a_damaged_cache_is_rebuilt(settings, folder, damage):
    found(settings, listed(folder), "x")
    cache = caches.folded_file(settings, str(folder))
    cache.write_bytes(damage(whole := cache.read_bytes()))
    assert found(settings, listed(folder), "tuesdays")
    assert cache.read_bytes() == whole


def test_search_works_where_no_cache_can_be_kept(settings, folder):
    put(settings.state_dir, {"cache": "a file"})
    assert found(settings, listed(folder), "tuesdays")


def test_a_purge_removes_it(settings, folder):
    found(settings, listed(folder), "x")
    caches.purge(settings, ["a.md"])
    assert not caches.folded_file(settings, str(folder)).exists()


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows does not remove an open file")
def test_a_search_that_a_purge_overtakes_does_not_bring_it_back(settings, folder):
    listing = listed(folder)

    def overtaken(_):
        caches.purge(settings, ["a.md"])
        return dict.fromkeys(listing.files, b"purged")

    folded_texts(settings, listing, overtaken)
    assert not caches.folded_file(settings, str(folder)).exists()


def test_the_caches_of_a_deleted_project_go_and_the_others_stay(worker, home, root):
    for key in ("gone", "kept"):
        put(folder_of(root, key), {"a.md": f"Deploy {key}"})
        worker("recall", key=key, query="deploy")
    worker("searchAll", query="deploy")
    cache = home / "dsh-zcode-memory/cache"
    kept = {caches.folded_file(Settings(home, ""), str(folder_of(root, "kept"))).name}
    assert {file.name.partition(".")[0] for file in cache.glob("*/*")} > kept
    shutil.rmtree(folder_of(root, "gone"))
    worker("warmUp")
    assert [file.name.partition(".")[0] for file in cache.glob("*/*")] == [*kept] * 3


@pytest.mark.parametrize("how", ["moved root", "removed by hand", "edited by hand"])
def test_erasing_reaches_text_that_only_the_cache_still_holds(cli, home, tmp_path, how):
    notes = put(folder_of(tmp_path / "root"), {"a.md": "Confidential"})
    found(Settings(home, ""), listed(notes), "x")
    assert b"confidential" in b"".join(filter(None, tree(home).values()))
    if how == "moved root":
        cli("delete", "a", "--purge", "-y", "-k", KEY, "--root", (tmp_path / "root").rename(tmp_path / "moved"))
    elif how == "removed by hand":
        (notes / "a.md").unlink()
        cli("delete", "a", "--purge", "-y", "-k", KEY, "--root", tmp_path / "root", code=1)
    else:
        put(notes, {"a.md": "Public"})
        cli("remove-secrets", "a", "-y", "-k", KEY, "--root", tmp_path / "root", code=1)
    assert b"confidential" not in b"".join(filter(None, tree(home).values()))


def test_removing_secrets_under_another_spelling_asks_first(cli, root):
    notes = put(folder_of(root), {"deploy-key.md": SECRETS["GitHub token"]})
    before = tree(notes)
    assert "for good?" in cli("remove-secrets", "Deploy Key", "-k", KEY, code=1).stderr
    assert tree(notes) == before
    assert "Removed: 1" in cli("remove-secrets", "Deploy Key", "-k", KEY, "-y").stdout

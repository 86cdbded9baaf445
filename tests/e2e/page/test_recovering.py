"""The page when a change replaces or removes notes, is refused, or gets only part of the way."""

import shutil

from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, memory, put, tree


def test_a_share_shows_what_it_replaces_and_removes(visit, site, zcode):
    notes = {"fixed.md": memory("Tuesdays"), "dropped.md": memory("Wrong"), "newer.md": memory("First")}
    theirs = put(folder_of(zcode, site.key), notes)
    page = visit()
    page.web.call("importZcodeExecute")
    put(site.folder, {"fixed.md": memory("Thursdays")})
    page.web.call("deleteMemory", key=site.key, name="dropped")
    before = tree(put(theirs, {"newer.md": memory("Second")}))
    page.open().button("import.open").click()
    page.button("share.do").click()
    expect(page.role("list", "plan.replace", theirs=page.t("side.share.theirs"))).to_contain_text("fixed.md")
    expect(page.role("list", "plan.remove")).to_contain_text("dropped.md")
    page.unfold("plan.ahead", ours=page.t("side.share.ours"))
    expect(page.role("list", "plan.ahead", ours=page.t("side.share.ours"))).to_contain_text("newer.md")
    page.state("share-replacing")
    page.button("share.confirm").click()
    expect(page.role("list", "import.replaced")).to_contain_text("fixed.md")
    expect(page.role("list", "import.removed")).to_contain_text("dropped.md")
    assert "Thursdays" in (theirs / "fixed.md").read_text(encoding="utf-8")
    page.undo()
    page.sees("share.undone")
    assert tree(theirs) == before


@in_english
def test_a_failed_share_keeps_the_root_and_is_undone_after_a_reload(visit, shop, site, zcode):
    before = tree(put(zcode / "projects", {site.key: "a file in the way"}))
    page = visit().open()
    page.button("import.open").click()
    page.button("share.do").click()
    page.button("share.confirm").click()
    page.sees("cause.import/incomplete")
    page.state("share-failed")
    page.reload()
    expect(page.role("textbox", "root.title")).to_have_value(str(site.root))
    expect(page.section).to_contain_text("did not finish")
    page.undo()
    expect(page.section).to_contain_text("Undone.")
    assert tree(zcode / "projects") == before


@in_english
def test_an_undo_is_refused_while_a_later_import_holds_its_files(visit, site, zcode):
    theirs = put(folder_of(zcode, site.key), {"a.md": memory("First")})
    page = visit().open()
    page.button("import.scan").click()
    page.button("import.confirm").click()
    page.sees("import.done")
    put(theirs, {"a.md": memory("Second")})
    page.web.call("importZcodeExecute", resolutions=[{"key": site.key, "name": "a.md", "choice": "theirs"}])
    page.undo()
    page.sees("cause.import/blocked")
    assert tree(site.folder)["a.md"] == tree(theirs)["a.md"]


@in_english
def test_an_undo_that_gets_part_of_the_way_says_so(visit, site, zcode):
    put(folder_of(zcode, site.key), {"a.md": memory("A"), "MEMORY.md": "- [A](a.md)\n"})
    page = visit().open()
    page.button("import.scan").click()
    page.button("import.confirm").click()
    page.sees("import.done")
    (site.folder / "MEMORY.md").unlink()
    put(site.folder / "MEMORY.md", {"in-the-way": "A folder."})
    page.undo()
    page.sees("undo.partly", restored=0, removed=1)
    assert [path.name for path in site.folder.rglob("*")] == ["MEMORY.md", "in-the-way"]
    page.unfold("changes.title")
    page.undo(page.role("list", "changes.title"))
    expect(page.role("list", "import.errors", page.role("region", "changes.outcome"))).to_contain_text("MEMORY.md")


def test_the_cause_of_a_system_error_is_in_the_language_of_the_page(visit, shop, site):
    before = tree(shop)
    page = visit().open()
    page.open_file("dashboards")
    page.look_away()
    shutil.rmtree(site.home / "dsh-zcode-memory" / "ledgers")
    put(site.home / "dsh-zcode-memory", {"ledgers": "a file in the way"})
    page.button("delete").click()
    page.sees("errno.EEXIST")
    assert tree(shop) == before


def test_what_a_merge_a_sync_and_a_damaged_history_left_is_named(visit, shop, site):
    page = visit()
    page.web.call("deleteMemory", key=site.key, name="dashboards")
    [history] = (site.home / "dsh-zcode-memory" / "ledgers").rglob("*.sqlite")
    history.write_bytes(b"junk" * 1000)
    merged = memory("Payment calls share one retry budget", "<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> theirs")
    put(shop, {"retry-budget.md": merged, "release-day.sync-conflict-1.md": memory("Fridays")})
    page.open().choose("projects.title", "shop")
    page.unfold("doctor.title")
    for kind in ("history-damaged", "conflict-markers", "sync-conflict"):
        page.sees(f"finding.{kind}")
    page.state("leftovers")
    page.button("doctor.fix", n=1).click()
    expect(page.role("list", "doctor.repaired")).to_contain_text(page.t("finding.history-damaged"))
    assert [kept.read_bytes() for kept in history.parent.glob("*.damaged-*")] == [b"junk" * 1000]

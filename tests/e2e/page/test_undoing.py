"""Every change is in the page's log once and can be undone there, and an erasure says what it reaches."""

from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, memory, put, tree


def rows(page, key):
    return page.role("list", key).get_by_role("listitem")


def save(page, key, name, body="A fact."):
    reply = page.web.call("saveMemory", key=key, name=name, description=f"About {name}", type="project", body=body)
    assert reply["ok"], reply


def test_a_rename_reads_as_one_and_is_undone_from_the_log(visit, site, shop):
    put(shop, {f"cites{n}.md": memory(f"Note {n}", "See [[dashboards]].") for n in range(7)}, mtime=1_700_000_000)
    before = tree(shop)
    page = visit().open()
    page.open_file("dashboards.md")
    page.button("rename.do").click()
    page.role("textbox", "rename.name", page.tab).fill("boards")
    page.confirm("rename.title", "rename.do")
    expect(page.preview.locator("strong").first).to_have_text("boards.md")
    page.role("tab", "history.title", page.preview).click()
    expect(page.rows("history.title")).to_contain_text([page.t("action.rename")])
    expect(page.rows("history.title")).to_contain_text([page.t("history.earlierName", name="dashboards.md")])
    page.state("history-renamed")

    page.unfold("changes.title")
    expect(rows(page, "changes.title")).to_contain_text(["shop/dashboards.md → shop/boards.md"])
    page.role("tab", "usage.title").click()
    log = rows(page, "usage.log")
    expect(log).to_have_count(1)
    expect(log).to_contain_text(f"{page.t('event.renamed')} dashboards.md → boards.md")
    expect(log).to_contain_text(page.t("count.files", n=8))
    log.scroll_into_view_if_needed()
    page.state("log-renamed")

    written = tree(shop)
    put(shop, {"boards.md": memory("Edited behind the page")})
    page.button("undo", log).dblclick()
    page.sees("change.notUndone")
    expect(page.role("list", "changes.leftAlone")).to_contain_text("shop/boards.md")
    page.state("log-left-alone")
    (shop / "boards.md").write_bytes(written["boards.md"])
    page.button("undo", log).dblclick()
    expect(log).to_have_count(2)
    expect(log.last).to_contain_text(page.t("change.undone"))
    expect(page.button("undo")).to_have_count(0)
    expect(page.role("list", "usage.log")).not_to_contain_text(page.t("event.forgotten"))
    page.sees("changes.none")
    assert tree(shop) == before


@in_english
def test_a_tidy_and_the_removal_of_a_last_note_are_undone_after_a_reload(visit, site):
    before = tree(put(site.folder, {"only.md": memory("The only note")}))
    page = visit()
    version = page.web.call("readFile", key=site.key, name="only.md")["value"]["version"]
    removal = {"key": site.key, "name": "only.md", "expectedVersion": version, "content": None}
    assert page.web.call("applyTidy", rewrites=[removal], conversation="gone")["ok"]
    for folder in site.folder, site.folder.parent:
        if folder.exists():
            folder.rmdir()
    page.reload().sees("projects.empty")
    page.unfold("changes.title")
    expect(rows(page, "changes.title")).to_contain_text([page.t("via.tidy")])
    page.button("undo").click()
    expect(page.role("region", "changes.outcome")).to_contain_text(page.t("change.undone"))
    expect(page.rows("projects.title")).to_have_count(1)
    assert tree(site.folder)["only.md"] == before["only.md"]


def test_an_import_and_a_share_are_one_row_each_and_ask_before_an_undo(visit, site, shop, zcode):
    theirs = put(folder_of(zcode, site.key), {"a.md": memory("A"), "b.md": memory("B")})
    put(folder_of(zcode, "blog-0123456789abcdef"), {"c.md": memory("C")})
    before = tree(theirs)
    page = visit()
    page.web.call("importZcodeExecute")
    save(page, site.key, "later")
    put(shop, {"a.md": "Edited."})
    page.open().choose("projects.title", "shop")
    page.role("tab", "usage.title").click()
    log = rows(page, "usage.log")
    expect(log).to_contain_text(["later.md", page.t("event.imported")])
    page.button("undo", log.last).click()
    page.confirm("undo.title", "cancel")
    assert (shop / "b.md").exists()
    page.undo(log.last)
    expect(page.role("list", "changes.leftAlone")).to_have_text("shop/a.md")
    page.state("log-import-undone")
    assert [(shop / name).exists() for name in ("a.md", "b.md", "later.md")] == [True, False, True]

    assert page.web.call("adoptZcodeStore")["ok"]
    expect(page.role("textbox", "root.title")).to_have_value(str(zcode))
    page.unfold("changes.title")
    page.undo(rows(page, "changes.title").filter(has_text=page.t("event.shared")))
    page.sees("share.undone")
    expect(page.role("textbox", "root.title")).to_have_value(str(site.root))
    assert tree(theirs) == before


@in_english
def test_a_move_to_global_memory_is_undone_from_its_notice(visit, shop):
    before = tree(shop)
    page = visit().open()
    page.open_file("dashboards.md")
    page.button("promote.do").click()
    page.sees("promote.done", name="dashboards.md")
    page.state("promoted")
    page.button("undo").dblclick()
    page.sees("promote.undone", name="dashboards.md")
    expect(page.preview).to_contain_text("Grafana")
    assert tree(shop) == before


def test_a_purge_erases_the_deleted_memory_and_not_its_namesake(visit, site, zcode):
    source = put(folder_of(zcode, site.key), {"old.md": memory("First", "The old host.")}) / "old.md"
    page = visit()
    page.web.call("importZcodeExecute")
    page.web.call("renameMemory", key=site.key, name="old", newName="db")
    page.web.call("deleteMemory", key=site.key, name="db")
    save(page, site.key, "db", "The new host.")
    before = tree(site.folder)
    page.open().choose("projects.title", "shop")
    page.role("tab", "history.title").click()
    page.choose("history.title", page.t("action.delete"))
    page.button("history.purge").click()
    dialog = page.role("dialog", "history.purge.title", page.tab)
    expect(dialog).to_contain_text(page.t("history.purge.explain", name="db.md", project="shop", n=2))
    expect(dialog).to_contain_text(page.t("history.purge.names", names="old.md"))
    page.state("purge-namesake")
    page.button("history.purge.confirm", dialog).dblclick()
    page.sees("history.purged", name="db.md")
    page.sees("erased.logs")
    expect(page.role("list", "erased.elsewhere")).to_have_text(str(source))
    page.sees("history.empty")
    page.state("purged")
    assert tree(site.folder) == before


@in_english
def test_a_purge_spares_a_memory_that_came_back_behind_the_question(visit, site, shop):
    before = tree(shop)
    page = visit()
    revision = page.web.call("deleteMemory", key=site.key, name="dashboards")["value"]["revision"]
    page.open().choose("projects.title", "shop")
    page.role("tab", "history.title").click()
    page.choose("history.title", "dashboards")
    page.button("history.purge").click()
    page.web.call("restore", key=site.key, revision=revision)
    page.confirm("history.purge.title", "history.purge.confirm")
    expect(page.section.get_by_role("alert")).to_contain_text(page.t("cause.file/changed"))
    expect(page.button("history.purge")).to_have_count(0)
    assert tree(shop) == before


@in_english
def test_removing_a_secret_names_the_copy_that_stays(visit, site, zcode):
    source = put(folder_of(zcode, site.key), {"ci.md": memory("CI", "ghp_" + "Zq7Lm2Xv9Rt4" * 3)}) / "ci.md"
    page = visit()
    page.web.call("importZcodeExecute")
    page.open().choose("projects.title", "shop")
    page.unfold("doctor.title")
    page.button("secret.remove").click()
    page.confirm("secret.title", "secret.confirm")
    page.sees("erased.logs")
    expect(page.role("list", "erased.elsewhere")).to_have_text(str(source))

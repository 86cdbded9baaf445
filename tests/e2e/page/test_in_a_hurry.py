"""An action applies to what the user saw, whatever changed behind the page."""

import hashlib

from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, memory, put, tree

pytestmark = in_english


def test_drafts_survive_a_slow_save_a_rename_and_another_root(visit, shop, site):
    page = visit().open()
    page.open_file("dashboards")
    page.button("edit").click()
    text = page.role("textbox", "editor.text")
    text.fill("First.")
    release = page.hold("writeFile")
    page.button("save", page.preview).click()
    text.fill("First. Second.")
    release()
    expect(page.button("save", page.preview)).to_be_enabled()
    expect(text).to_have_value("First. Second.")

    page.tab.keyboard.press("Escape")
    (shop / "dashboards.md").rename(shop / "boards.md")
    page.open().section.get_by_role("button", name="shop/dashboards.md").click()
    page.button("save", page.preview).click()
    page.sees("editor.gone")

    other = site.top / "other"
    before = tree(put(folder_of(other, site.key), {"a.md": "a"}))
    page.look_away()
    page.web.call("setRoot", memoryRoot=str(other))
    page.button("editor.overwrite").click()
    page.sees("drafts.elsewhere", name="shop/dashboards.md", root=site.root)
    expect(page.section.get_by_role("textbox", name="shop/dashboards.md")).to_have_value("First. Second.")
    page.state("draft-elsewhere")
    assert tree(folder_of(other, site.key)) == before

    page.button("root.reset").click()
    page.section.get_by_role("button", name="shop/dashboards.md").click()
    page.button("save", page.preview).click()
    page.button("editor.overwrite").click()
    expect(page.preview.locator("article")).to_have_text("First. Second.")


def test_a_new_memory_keeps_what_is_typed_while_it_saves(visit, shop):
    page = visit().open()
    page.choose("projects.title", "shop")
    page.button("files.new").click()
    for field in ("name", "description", "body"):
        page.role("textbox", f"new.{field}").fill("pnpm")
    save, release = page.button("save", page.role("region", "files.new")), page.hold("saveMemory")
    save.click()
    page.role("textbox", "new.body").fill("pnpm, never npm")
    release()
    save.click()
    expect(page.preview.locator("article")).to_have_text("pnpm, never npm")


def test_undoing_a_deletion_asks_about_a_newer_file_and_stays_in_its_root(visit, shop, site):
    page = visit().open()
    page.open_file("dashboards")
    page.button("delete").dblclick(delay=200)
    page.sees("files.deleted", name="dashboards.md")
    put(shop, {"dashboards.md": "Newer."})
    page.button("undo").click()
    expect(page.role("textbox", "editor.theirs", page.tab)).to_have_value("Newer.")
    page.state("restore-anyway")
    assert (shop / "dashboards.md").read_text() == "Newer."
    page.confirm("restore.title", "restore.confirm")
    expect(page.preview).to_contain_text("Grafana")

    page.button("delete").click()
    page.sees("files.deleted", name="dashboards.md")
    page.role("textbox", "root.title").fill(str(site.top / "other"))
    put(folder_of(site.top / "other", site.key), {"a.md": "a"})
    page.button("save").click()
    expect(page.rows("projects.title")).to_have_count(1)
    expect(page.button("undo")).to_have_count(0)


def test_a_repair_and_its_undo_touch_only_what_was_listed(visit, shop, site):
    put(shop, {"listed.md": memory("Listed")})
    page = visit().open()
    page.look_away()
    page.choose("projects.title", "shop")
    page.unfold("doctor.title")
    put(shop, {"unseen.md": memory("Unseen")})
    page.button("doctor.fix", n=1).click()
    expect(page.role("list", "doctor.repaired")).to_have_text(f"listed.md · {page.t('finding.unindexed')}")
    assert "unseen" not in (shop / "MEMORY.md").read_text()
    page.web.call("saveMemory", key=site.key, name="later", description="Later", type="user", body="Text.")
    page.button("undo").click()
    expect(page.role("dialog", "undo.title", page.tab)).to_contain_text("changed 1 file")
    page.confirm("undo.title", "undo")
    expect(page.section).to_contain_text("Undone.")
    index = (shop / "MEMORY.md").read_text()
    assert ("listed.md" in index, "later.md" in index) == (False, True)


def test_an_entry_in_the_users_words_is_asked_about_and_a_secret_can_be_removed(visit, site):
    made_up = "ghp_" + hashlib.sha256(b"page").hexdigest()[:36]
    notes = {"day.md": memory("Ships on Tuesdays"), "ci.md": memory("CI", f"The token is {made_up}")}
    put(site.folder, notes | {"MEMORY.md": "- [Day](day.md) — we ship early in the week\n- [CI](ci.md) — CI\n"})
    page = visit().open()
    page.open_file("day.md")
    page.button("edit").click()
    page.role("textbox", "editor.text").fill(memory("Ships on Thursdays"))
    page.button("save", page.preview).click()
    expect(page.preview).to_contain_text("we ship early in the week")
    page.unfold("doctor.title")
    page.state("entry")
    page.button("entry.replace", page.role("list", "doctor.title")).click()
    expect(page.button("entry.replace")).to_have_count(0)
    assert "(day.md) — Ships on Thursdays" in (site.folder / "MEMORY.md").read_text()

    page.button("secret.remove").click()
    page.state("secret")
    assert made_up in (site.folder / "ci.md").read_text()
    page.confirm("secret.title", "secret.confirm")
    expect(page.role("list", "doctor.title")).to_have_count(0)
    assert made_up not in (site.folder / "ci.md").read_text()

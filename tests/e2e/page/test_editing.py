from playwright.sync_api import expect

from tests.support.stores import folder_of, memory, put, tree
from zcode_memory.format.keys import project_key


def test_create_edit_meet_a_conflict_and_restore_from_history(visit, shop):
    page = visit().open()
    page.choose("projects.title", "shop")
    page.button("files.new").click()
    for field, text in {
        "name": "pnpm",
        "description": "Use pnpm: never npm",
        "body": "Two lock files broke CI.",
    }.items():
        page.role("textbox", f"new.{field}").fill(text)
    page.role("tab", "type.feedback").click()
    page.state("new")
    page.button("save", page.role("region", "files.new")).click()
    expect(page.preview).to_contain_text("Two lock files broke CI.")
    assert "- [pnpm](pnpm.md) — Use pnpm: never npm" in (shop / "MEMORY.md").read_text()

    page.button("edit").click()
    expect(page.button("save", page.preview)).to_be_in_viewport(ratio=1)
    page.role("textbox", "editor.text").fill(memory("Use pnpm", "Mine."))
    page.tab.keyboard.press("Escape")
    page.open().choose("projects.title", "shop")
    page.choose("files.title", page.t("drafts.tag"))
    expect(page.button("save", page.preview)).to_be_in_viewport(ratio=1)
    put(shop, {"pnpm.md": memory("Use pnpm", "Theirs.")})
    page.button("save", page.preview).dblclick(delay=200)
    expect(page.role("textbox", "editor.theirs")).to_have_value(memory("Use pnpm", "Theirs."))
    expect(page.button("editor.overwrite")).to_be_in_viewport()
    page.state("conflict")
    page.button("editor.overwrite").click()
    expect(page.preview.locator("article")).to_have_text("Mine.")

    page.role("tab", "history.title", page.preview).click()
    page.choose("history.title", page.t("by.user"))
    expect(page.role("figure", "history.diff")).to_contain_text("-Theirs.+Mine.")
    page.role("figure", "history.diff").scroll_into_view_if_needed()
    page.state("history")
    page.button("history.restore").click()
    expect(page.preview.locator("article")).to_have_text("Theirs.")


def test_delete_undo_and_purge(visit, shop, site):
    before = tree(shop)
    page = visit().open()
    page.choose("projects.title", "shop")
    page.choose("files.title", "release-day")
    page.button("delete").click()
    expect(page.rows("files.title")).to_have_count(4)
    page.button("undo").scroll_into_view_if_needed()
    page.state("deleted")
    page.button("undo").click()
    expect(page.rows("files.title")).to_have_count(5)
    assert tree(shop) == before

    page.button("delete").click()
    page.sees("files.deleted", name="release-day.md")
    page.role("tab", "history.title").click()
    page.choose("history.title", "release-day")
    page.button("history.purge").click()
    page.state("purge")
    page.confirm("history.purge.title", "history.purge.confirm")
    page.sees("history.empty")


def test_another_encoding_is_shown_and_asked_about(visit, site):
    original = memory("止损阈值固定", "部署说明").encode("gbk")
    put(site.folder, {"a.md": original})
    page = visit().open()
    page.choose("projects.title", "shop")
    page.choose("files.title", "a.md")
    expect(page.preview).to_contain_text("gb18030")
    page.button("edit").click()
    page.button("save", page.preview).click()
    page.state("encoding")
    assert (site.folder / "a.md").read_bytes() == original
    page.confirm("editor.encoding.title", "editor.encoding.confirm")
    expect(page.preview).not_to_contain_text("gb18030")
    assert (site.folder / "a.md").read_text() == memory("止损阈值固定", "部署说明")


def test_findings_stand_beside_the_project_and_a_repair_can_be_undone(visit, shop):
    (shop / "dashboards.md").unlink()
    before = tree(put(shop, {"broken.md": memory("Deploy: staging first", "Run `zcode sync`.")}))
    page = visit().open()
    page.choose("projects.title", "shop")
    page.unfold("doctor.title")
    page.sees("finding.dead-entry", target="dashboards.md")
    page.sees("reference.zcode-command")
    page.role("listbox", "files.title").scroll_into_view_if_needed()
    page.state("findings")
    page.button("doctor.fix", n=3).click()
    expect(page.role("list", "doctor.title").get_by_role("listitem")).to_have_count(1)
    page.state("repaired")
    page.undo()
    expect(page.role("list", "doctor.title").get_by_role("listitem")).to_have_count(4)
    assert tree(shop) == before


def test_a_project_that_lost_its_folder_is_marked_and_attached(visit, shop, site):
    renamed = site.top / "新商城"
    (site.top / "商城").rename(renamed)
    put(folder_of(site.root, project_key(str(site.top / "商城"))), {"a.md": memory("Kept")})
    page = visit().open()
    page.choose("projects.title", page.t("projects.folderGone"))
    page.role("textbox", "attach.folder").fill(f"{renamed}-typo")
    page.button("attach.plan").click()
    page.sees("error.workspace")
    page.role("textbox", "attach.folder").fill(str(renamed))
    page.state("attach")
    page.button("retry").click()
    page.sees("plan.attach")
    page.button("attach.confirm").click()
    page.sees("attach.done")
    page.sees("projects.attached")
    page.state("attached")
    page.button("attach.open").click()
    expect(page.rows("projects.title").filter(has_text=str(renamed))).to_have_attribute("aria-selected", "true")
    assert (folder_of(site.root, project_key(str(renamed))) / "a.md").read_text() == memory("Kept")

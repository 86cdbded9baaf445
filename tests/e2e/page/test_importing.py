import pytest
from playwright.sync_api import expect

from tests.support.stores import folder_of, memory, put, tree


@pytest.fixture
def zcode(site):
    return site.top / ".zcode" / "cli" / "memories"


def test_scan_review_choose_import_and_undo(visit, shop, site, zcode):
    theirs = {
        "release-day.md": memory("Fridays"),
        "dashboards.md": memory("Datadog"),
        "skills.md": memory("Skills", "They are in ~/.zcode/skills."),
        "MEMORY.md": "".join(f"- theirs {n}\n" for n in range(200)),
    }
    put(folder_of(zcode, site.key), theirs)
    put(folder_of(zcode, "blog-0123456789abcdef"), {"a.md": memory("A")})
    before = tree(site.root / "projects")
    page = visit().open()
    page.button("import.open").click()
    page.button("import.scan").press("Enter")
    page.sees("reference.zcode-path")
    expect(page.role("region", "import.title")).to_be_focused()
    page.button("import.compare").last.click()
    expect(page.role("figure", "history.diff")).to_contain_text("+description: Fridays")
    page.state("compare")
    page.button("import.compare").last.click()
    page.sees("import.overLimit.row", name="shop/MEMORY.md", lines=204, loaded=200)
    page.role("tab", "choice.both", page.section.get_by_role("tablist", name="release-day.md")).click()
    page.button("import.do").scroll_into_view_if_needed()
    page.state("plan")
    assert tree(site.root / "projects") == before

    page.button("import.do").click()
    page.sees("import.done")
    expect(page.role("list", "import.savedTheirs")).to_have_text("shop/release-day.zcode.md")
    expect(page.rows("projects.title")).to_have_count(4)
    page.state("report")
    put(shop, {"skills.md": "Edited."})
    page.button("undo").click()
    expect(page.role("list", "import.leftAlone")).to_have_text("shop/skills.md")
    page.state("undone")
    assert tree(site.root / "projects") == before | {f"{site.key}/memory/skills.md": b"Edited."}


def test_an_empty_store_leads_with_the_import_which_shows_progress_and_can_be_stopped(visit, site, zcode):
    put(folder_of(zcode), {f"n{n}.md": "x" for n in range(8000)})
    page = visit().open()
    page.sees("import.found")
    page.state("leading")
    page.button("import.scan").click()
    page.button("import.do").click()
    expect(page.section.get_by_role("progressbar")).to_have_attribute("max", "8000")
    page.state("progress")
    page.button("cancel").click()
    page.sees("import.cancelled")
    page.section.locator("summary", has_text=page.t("import.earlier")).click()
    assert 0 < len(list(site.root.rglob("*.md"))) < 8000
    page.state("cancelled")
    page.button("undo").click()
    page.sees("projects.empty")


def test_an_absent_source_a_bad_one_and_sharing_instead(visit, shop, site, zcode):
    page = visit().open()
    page.button("import.open").click()
    page.button("import.scan").click()
    page.sees("import.absent")
    page.button("back").click()
    page.role("textbox", "import.source").fill("zcode")
    page.button("import.scan").click()
    page.sees("error.import")

    put(folder_of(zcode), {"a.md": "a"})
    page.role("textbox", "import.source").fill("")
    page.button("share.do").click()
    page.state("share")
    page.confirm("share.title", "share.confirm")
    page.sees("share.done")
    expect(page.role("textbox", "root.title")).to_have_value(str(zcode))
    assert tree(folder_of(zcode, site.key)) == tree(shop)

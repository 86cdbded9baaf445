from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, memory, put, tree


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
    page.button("import.compare", page.role("list", "total.conflicts")).last.click()
    expect(page.role("figure", "history.diff")).to_contain_text("+description: Fridays")
    page.state("compare")
    page.button("import.compare", page.role("list", "total.conflicts")).last.click()
    page.sees("import.overLimit.row", name="shop/MEMORY.md", lines=204, loaded=200)
    page.role("tab", "choice.both", page.section.get_by_role("tablist", name="release-day.md")).click()
    page.button("import.confirm").scroll_into_view_if_needed()
    page.state("plan")
    assert tree(site.root / "projects") == before

    page.button("import.confirm").click()
    page.sees("import.done")
    expect(page.role("list", "import.savedTheirs", theirs=page.t("side.import.theirs"))).to_have_text(
        "shop/release-day.zcode.md"
    )
    expect(page.rows("projects.title")).to_have_count(4)
    page.state("report")
    put(shop, {"skills.md": "Edited."})
    page.undo()
    expect(page.role("list", "import.leftAlone")).to_have_text("shop/skills.md")
    page.state("undone")
    assert tree(site.root / "projects") == before | {f"{site.key}/memory/skills.md": b"Edited."}


@in_english
def test_an_empty_store_leads_with_the_import_which_shows_progress_and_can_be_stopped(visit, site, zcode):
    put(folder_of(zcode), {f"n{n}.md": "x" for n in range(8000)})
    page = visit().open()
    page.sees("import.found")
    page.state("leading")
    page.button("import.scan").click()
    page.button("import.confirm").click()
    expect(page.section.get_by_role("progressbar")).to_have_attribute("max", "8000")
    page.state("progress")
    page.button("cancel").click()
    page.sees("import.cancelled")
    expect(page.section).to_contain_text("did not finish")
    assert 0 < len(list(site.root.rglob("*.md"))) < 8000
    page.state("cancelled")

    page.button("import.scan").click()
    page.button("import.confirm").click()
    expect(page.section).to_contain_text("Copying")
    page.tab.get_by_role("button", name="General").click()
    page.button("title", page.tab).click()
    expect(page.section).to_contain_text("Copying")
    page.reload()
    expect(page.section).to_contain_text("did not finish")
    for _ in range(2):
        page.undo()
        expect(page.section).to_contain_text("Undone.")
        page.button("close").click()
    page.sees("projects.empty")


def test_an_absent_source_a_bad_one_and_sharing_instead(visit, shop, site, zcode):
    page = visit().open()
    page.button("import.open").click()
    page.role("textbox", "import.source").fill("zcode")
    page.button("import.scan").click()
    page.sees("cause.import/relative")
    page.role("textbox", "import.source").fill("")
    page.button("retry").click()
    page.sees("import.absent")
    page.button("back").click()

    before = tree(put(folder_of(zcode, site.key), {"dashboards.md": memory("Datadog")}))
    page.button("share.do").click()
    page.sees("share.title")
    page.button("import.compare").click()
    page.sees("import.legend", ours=page.t("side.import.theirs"), theirs=page.t("side.import.ours"))
    expect(page.role("figure", "history.diff")).to_contain_text("-description: Datadog")
    page.state("share")
    assert tree(folder_of(zcode, site.key)) == before
    page.role("tab", "choice.theirs", theirs=page.t("side.import.ours")).click()
    page.button("share.confirm").click()
    page.sees("share.done")
    expect(page.role("textbox", "root.title")).to_have_value(str(zcode))
    assert (folder_of(zcode, site.key) / "dashboards.md").read_bytes() == (shop / "dashboards.md").read_bytes()

    page.reload().button("import.open").click()
    page.unfold("import.earlier")
    expect(page.role("list", "import.earlier")).to_contain_text(page.t("kind.share"))
    page.button("undo").click()
    page.state("undo-share")
    page.confirm("undo.title", "undo")
    expect(page.role("textbox", "root.title")).to_have_value(str(site.root))
    assert tree(folder_of(zcode, site.key)) == before


@in_english
def test_compare_says_what_differs_and_keeping_ours_is_remembered(visit, site, zcode):
    put(site.folder, {"Case.md": "Ours.\n", "ends.md": "Same.\n", "logo.png": b"\x89PNG\0\1"})
    put(folder_of(zcode, site.key), {"case.md": "Theirs.\n", "ends.md": "Same.\r\n", "logo.png": b"\x89PNG\0\2"})
    page = visit().open()
    page.button("import.open").click()
    page.button("import.scan").click()
    verdicts = {"case.md": "-Ours.+Theirs.", "ends.md": page.t("difference.form"), "logo": page.t("difference.binary")}
    for name, verdict in verdicts.items():
        row = page.role("list", "total.conflicts").get_by_role("listitem").filter(has_text=name)
        page.button("import.compare", row).click()
        expect(row).to_contain_text(verdict)
    page.button("import.confirm").click()
    page.sees("import.done")
    page.button("close").click()
    page.button("import.open").click()
    page.button("import.scan").click()
    page.sees("import.upToDate")


def test_a_second_import_shows_their_edits_and_the_lines_that_both_changed(visit, site, zcode):
    notes = {f"{name}.md": memory(name) for name in ("edited", "declined", "dropped", "spared")}
    blog = "blog-0123456789abcdef"
    theirs = put(folder_of(zcode, site.key), notes | {"MEMORY.md": "- [Edited](edited.md) — first\n"})
    put(folder_of(zcode, blog), {"MEMORY.md": "- One\n"})
    page = visit()
    page.web.call("importZcodeExecute")
    put(site.folder, {"MEMORY.md": "- [Edited](edited.md) — our words\n"})
    put(theirs, {"MEMORY.md": "- [Edited](edited.md) — their words\n"})
    put(theirs, {"edited.md": memory("Later"), "declined.md": memory("Unwanted")})
    put(folder_of(zcode, blog), {"MEMORY.md": "- One\n- Two\n"})
    for name in "dropped.md", "spared.md":
        (theirs / name).unlink()
    page.open().button("import.open").click()
    page.button("import.scan").click()
    whose = {side: page.t(f"side.import.{side}") for side in ("ours", "theirs")}

    def choose(name, choice):
        page.role("tab", f"choice.{choice}", page.section.get_by_role("tablist", name=name), **whose).click()

    conflicts = page.role("list", "total.conflicts")
    expect(conflicts.get_by_role("definition")).to_contain_text(["our words", "their words"])
    expect(conflicts.get_by_role("tab")).to_have_count(3)
    expect(page.role("list", "plan.replace", **whose).get_by_role("listitem")).to_contain_text(["declined", "edited"])
    expect(page.role("list", "plan.remove").get_by_role("listitem")).to_contain_text(["dropped", "spared"])
    page.sees("total.replaced")
    conflicts.scroll_into_view_if_needed()
    page.state("plan-lines")
    page.button("import.compare", page.role("list", "plan.merge")).click()
    page.sees("import.legend.merge")
    expect(page.role("figure", "history.diff")).to_contain_text("+- Two")
    page.state("plan-merge")
    choose("MEMORY.md", "theirs")
    choose("declined.md", "ours")
    choose("spared.md", "ours")
    page.button("import.confirm").click()
    expect(page.role("list", "import.replaced")).to_contain_text("edited.md")
    expect(page.role("list", "import.removed")).to_have_text("shop/dropped.md")
    page.state("report-second")
    assert {name: data.decode() for name, data in tree(site.folder).items()} == {
        "MEMORY.md": "- [Edited](edited.md) — their words\n",
        "edited.md": memory("Later"),
        "declined.md": notes["declined.md"],
        "spared.md": notes["spared.md"],
    }

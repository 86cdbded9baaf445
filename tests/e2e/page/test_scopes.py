"""Global memory, links, and moving in from Claude Code."""

import re
import shutil

from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, git, git_repository, memory, put, tree
from zcode_memory.format.keys import project_key


def claude_folder(site, workspace):
    return site.top / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(workspace)) / "memory"


def write_memory(page, name):
    page.role("textbox", "new.name").fill(name)
    page.role("textbox", "new.description").fill(f"About {name}")
    page.role("textbox", "new.body").fill("A fact.")
    page.button("save", page.role("region", "files.new")).click()
    expect(page.preview).to_contain_text(f"About {name}")


def test_first_memories_and_moving_one_to_global_memory(visit, site):
    page = visit().open()
    page.rows("global.title").click()
    page.sees("global.empty")
    page.state("global-empty")
    page.role("tab", "history.title").click()
    page.sees("history.empty")
    expect(page.role("tab", "attach.tab")).to_have_count(0)
    page.role("tab", "files.title").click()
    page.button("files.new").click()
    write_memory(page, "tone")
    expect(page.button("promote.do")).to_have_count(0)

    page.button("folders.first").click()
    write_memory(page, "tone")
    expect(page.rows("projects.title")).to_contain_text([str(site.workspace)])
    page.look_away()
    put(site.folder, {"tone.md": memory("Changed behind the page")})
    page.button("promote.do").click()
    page.confirm("promote.changed.title", "promote.do")
    expect(page.role("figure", "history.diff", page.tab)).to_contain_text("+description: Changed behind the page")
    page.confirm("promote.replace.title", "promote.replace")
    page.sees("promote.done", name="tone.md")
    page.button("folders.show").last.click()
    expect(page.rows("global.title")).to_have_attribute("aria-selected", "true")
    expect(page.preview).to_contain_text("Changed behind the page")
    page.state("global")
    page.role("tab", "history.title", page.preview).click()
    expect(page.rows("history.title")).to_have_count(1)
    assert not (site.folder / "tone.md").exists()


def test_linking_to_a_suggestion_a_folder_and_a_project_that_lost_its_folder(request, visit, site, start):
    request.addfinalizer(lambda: shutil.rmtree(site.workspace / ".git"))
    laptop = site.top / "laptop"
    for checkout in (laptop, site.workspace):
        git(git_repository(checkout), "remote", "add", "origin", "https://example.com/team/shop.git")
    put(folder_of(site.root, project_key(str(laptop))), {"a.md": memory("From the laptop")})
    start(home=site.home)("context", workspace=str(laptop))
    claude = put(claude_folder(site, site.workspace), {"c.md": memory("From Claude Code")})
    page = visit().open()
    page.sees("folders.suggest", name="laptop")
    page.button("link.open").click()
    dialog = page.role("dialog", "link.title", page.tab)
    expect(dialog.get_by_role("option", selected=True)).to_contain_text(page.t("link.sameRemote"))
    page.state("link-project")
    page.button("link.do", dialog).dblclick()
    page.sees("folders.linked", target="laptop")
    expect(page.rows("files.title")).to_contain_text(["a.md"])
    page.button("link.unlink").dblclick()

    page.button("link.open").click()
    page.role("tab", "link.folder", dialog).click()
    page.role("textbox", "link.folder", dialog).fill(str(site.top))
    page.button("link.do", dialog).click()
    expect(dialog).to_contain_text(page.t("error.project/link-invalid"))
    page.state("link-folder")
    page.button("link.claude", dialog).click()
    page.button("link.do", dialog).click()
    page.choose("files.title", "c.md")
    expect(page.preview).to_contain_text("From Claude Code")
    page.state("linked")

    shutil.rmtree(claude)
    shutil.rmtree(laptop)
    page.sees("link.missing", path=site.workspace, target=claude)
    page.state("link-missing")
    page.reload().button("link.unlink", page.section.get_by_role("alert")).click()
    expect(page.section.get_by_role("alert")).to_have_count(0)
    page.choose("projects.title", page.t("projects.folderGone"))
    page.role("textbox", "attach.folder").fill(str(site.workspace))
    page.state("lost")
    page.role("textbox", "attach.folder").press("Enter")
    page.sees("link.usedBy", path=site.workspace)
    expect(page.role("region", "kind.attach")).to_have_count(0)
    assert not site.folder.exists()


def test_claude_codes_projects_are_placed_imported_and_undone_as_one(visit, site):
    blog = put(site.top / "博客", {})
    put(claude_folder(site, site.workspace), {"a.md": memory("Theirs"), "b.md": memory("New")})
    for lost in ("/old/blog", "/old/other"):
        put(claude_folder(site, lost), {"post.md": memory("Post")})
    put(site.folder, {"a.md": memory("Ours")})
    before = tree(site.root / "projects"), tree(site.top / ".claude")
    page = visit().open()
    page.button("import.open").click()
    page.section.get_by_role("tab", name="Claude Code").click()
    page.state("claude")
    page.button("import.scan").click()
    page.role("tab", "choice.theirs", theirs=page.t("side.claude.theirs")).click()
    field = page.role("textbox", "claude.folder", name="-old-blog")
    field.fill(f"{blog}-typo")
    field.press("Enter")
    page.sees("error.workspace")
    page.state("claude-unplaced")
    field.fill(str(blog))
    page.button("claude.place").first.dblclick()
    expect(page.role("list", "claude.placed")).to_contain_text(str(blog))
    page.state("claude-plan")
    page.button("claude.confirm").dblclick()
    page.sees("claude.done")
    expect(page.role("list", "claude.notImported")).to_have_text("-old-other")
    assert (site.folder / "a.md").read_text() == memory("Theirs")
    assert (folder_of(site.root, project_key(str(blog))) / "post.md").exists()
    page.undo()
    expect(page.rows("projects.title")).to_have_count(1)
    assert (tree(site.root / "projects"), tree(site.top / ".claude")) == before


def test_a_checked_in_folder_is_offered_and_a_plan_says_that_it_writes_there(visit, site):
    team = put(site.top / "shop/.claude/memory", {"MEMORY.md": "", "t.md": memory("From the team")})
    put(claude_folder(site, site.workspace), {"c.md": memory("From Claude Code")})
    try:
        page = visit().open()
        page.button("link.open").click()
        dialog = page.role("dialog", "link.title", page.tab)
        page.button("link.committed", dialog).click()
        page.state("link-committed")
        page.button("link.do", dialog).click()
        page.choose("files.title", "t.md")
        page.reload().button("import.open").click()
        page.section.get_by_role("tab", name="Claude Code").click()
        page.button("import.scan").click()
        page.sees("plan.linked")
        expect(page.section).to_contain_text(str(team))
        page.state("plan-linked")
    finally:
        shutil.rmtree(team.parent)


@in_english
def test_a_link_to_global_memory_opens_it(visit, site):
    put(site.folder, {"a.md": memory("A", "See [[global:tone]]."), "tone.md": memory("This project's tone")})
    page = visit().open()
    page.rows("global.title").click()
    page.button("files.new").click()
    write_memory(page, "tone")
    page.open_file("a.md")
    page.preview.get_by_role("article").get_by_role("button").click()
    expect(page.rows("global.title")).to_have_attribute("aria-selected", "true")
    expect(page.preview).to_contain_text("About tone")
    expect(page.preview).to_be_focused()

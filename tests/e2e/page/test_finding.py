"""Finding a project, a file and the place in it."""

from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, memory, put
from zcode_memory.format.keys import project_key


@in_english
def test_projects_are_known_by_name_and_told_apart(visit, site, shared_web):
    folders = [put(site.top / name, {}) for name in ("订单系统", "work/api", "home/api")]
    keys = [*(project_key(str(folder)) for folder in folders), "web-0123456789abcdef", "web-fedcba9876543210"]
    for key in keys:
        put(folder_of(site.root, key), {"a.md": memory("Staging")})
    put(site.folder, {"a.md": "The oldest."}, mtime=1000)
    page = visit().open()
    expect(page.rows("projects.title")).to_have_count(6)
    opened = [shared_web.post("workspace/create", request={"path": str(folder)})["value"] for folder in folders]
    try:
        expect(page.role("listbox", "projects.title")).to_contain_text("订单系统")
        expect(page.rows("projects.title").first).to_contain_text(str(site.workspace))
        search = page.role("searchbox", "projects.search")
        search.fill("staging")
        for name in ("订单系统", "work/api", "home/api", "web-012345", "web-fedcba"):
            expect(page.role("listbox", "projects.matches")).to_contain_text(f"{name} · ")
        page.state("namesakes")
        search.fill(keys[1][-16:])
        page.sees("search.noFiles")
        page.choose("projects.title", "work/api")
        expect(page.section.get_by_role("heading", name="work/api")).to_be_visible()
        search.press("Escape")
        expect(search).to_have_value("")
        search.press("Escape")
        expect(page.section).to_have_count(0)
    finally:
        for value in opened:
            shared_web.post("workspace/delete", request={"workspaceId": value["workspace"]["workspaceId"]})


@in_english
def test_a_search_leads_to_the_match_and_new_memories_appear(visit, site):
    put(site.folder, {f"n{n:02}.md": memory(f"Deploy fact {n}") for n in range(40)}, mtime=1000)
    put(site.folder, {"long.md": "Filler.\n\n" * 80 + "The needle. [[N07]] <!-- aside -->"}, mtime=900)
    page = visit().open()
    search = page.role("searchbox", "projects.search")
    for tab in ("history.title", "attach.tab"):
        search.fill("")
        page.choose("projects.title", "shop")
        page.role("tab", tab).click()
        search.fill("NEEDLE")
        page.choose("projects.matches", "long.md")
        expect(page.preview.locator("mark")).to_be_in_viewport()
    page.role("tab", "preview.raw").click()
    page.choose("projects.matches", "long.md")
    expect(page.preview.locator("mark")).to_be_in_viewport()
    page.state("match")
    search.fill("aside")
    expect(page.rows("projects.matches").locator("mark")).to_have_text("aside")
    page.choose("projects.matches", "long.md")
    expect(page.preview.locator("mark")).to_have_text("aside")

    page.preview.get_by_role("button", name="N07").press("Enter")
    expect(page.preview).to_contain_text("Deploy fact 7")
    expect(page.preview).to_be_focused()

    files = page.role("listbox", "files.title")
    files.press("End")
    page.role("searchbox", "files.search").fill("fact")
    expect(files).to_have_js_property("scrollTop", 0)
    put(site.folder, {"fresh.md": memory("A fact saved meanwhile")})
    expect(page.rows("files.title").first).to_contain_text("fresh.md")
    page.role("checkbox", "files.ranked").check()
    page.sees("search.best", n=20)


@in_english
def test_the_preview_shows_structure(visit, site):
    wide = "|" + "configuration|" * 8 + "\n|" + "-|" * 8
    body = f"# One\n\n## Two\n\n### Three\n\n- [x] done\n- [ ] open\n\n**为什么：**周末 https://x.test/a\n\n{wide}"
    put(site.folder, {"a.md": body})
    page = visit().open()
    page.open_file("a.md")
    article = page.preview.locator("article")
    expect(article.get_by_role("checkbox", checked=True)).to_have_count(1)
    expect(article.get_by_role("link")).to_have_attribute("href", "https://x.test/a")
    heights = [article.locator(tag).first.bounding_box()["height"] for tag in ("h1", "h2", "h3", "th")]
    assert heights[0] > heights[1] > heights[2]
    assert heights[3] < 30
    page.state("structure")

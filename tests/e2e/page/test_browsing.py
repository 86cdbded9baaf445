import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.model import tool
from tests.support.stores import memory, put
from tests.support.waiting import wait_for


def test_projects_files_search_preview_and_links(visit, shop, site):
    page = visit().open()
    expect(page.rows("projects.title")).to_contain_text([str(site.workspace), page.t("projects.noIndex"), "商城"])
    expect(page.rows("projects.title").first).to_contain_text(page.t("count.files", n=5))
    page.choose("projects.title", "shop")
    expect(page.rows("files.title").nth(1)).to_contain_text(f"release-day.md{page.t('type.project')}")
    expect(page.rows("files.title").nth(1)).to_contain_text("Releases ship on Tuesdays")
    page.state("projects")

    page.choose("files.title", "MEMORY.md")
    page.sees("index.lines", used=4, max=200)
    page.state("index")
    page.preview.get_by_role("button", name="release-day").click()
    expect(page.preview.get_by_role("definition")).to_have_text(["release-day", re.compile("^Releases"), "project"])
    expect(page.preview.locator("article strong").first).to_have_text("staging")
    page.state("preview")
    page.preview.get_by_role("button", name="Payment retries").click()
    page.role("tab", "preview.raw").click()
    expect(page.role("textbox", "preview.raw")).to_have_value((shop / "retry-budget.md").read_text())

    search = page.role("searchbox", "files.search")
    search.press_sequentially("止损")
    expect(page.rows("files.title")).to_contain_text([page.t("count.matches", n=3)] * 2)
    expect(page.rows("files.title").locator("mark").first).to_have_text("止损")
    page.state("search")
    search.fill("when do we deploy releases?")
    page.sees("search.none")
    page.role("checkbox", "files.ranked").check()
    expect(page.rows("files.title").first).to_contain_text("release-day.md")

    page.role("searchbox", "projects.search").fill("STAGING")
    expect(page.rows("projects.matches")).to_have_count(4)
    page.state("search-all")
    page.choose("projects.matches", "billing-api")
    expect(page.preview).to_contain_text("Staging is shared")


@in_english
@pytest.mark.own_tab
def test_a_slow_earlier_answer_never_replaces_a_newer_one(visit, shop):
    page = visit().open()
    page.choose("projects.title", "shop")
    expect(page.rows("files.title")).to_have_count(5)
    # Holds back one real answer, and keeps it alive past the page's abort.
    page.tab.evaluate("""() => {
        const send = window.fetch;
        window.fetch = async (url, options) => {
            if (!String(options?.body).includes("Stripe")) return send(url, options);
            const response = await send(url, {...options, signal: undefined});
            await new Promise((resume) => { window.release = resume; });
            return response;
        };
    }""")
    page.role("searchbox", "files.search").fill("Stripe")
    page.tab.wait_for_function("window.release !== undefined")
    page.role("searchbox", "files.search").fill("Grafana")
    expect(page.rows("files.title")).to_contain_text(["MEMORY.md", "dashboards.md"])
    page.tab.evaluate("window.release(); new Promise((resume) => setTimeout(resume, 300))")
    expect(page.rows("files.title")).to_contain_text(["MEMORY.md", "dashboards.md"])


def test_memory_text_stays_text_and_limits_are_explained(visit, site):
    page = visit()
    tracker = f"{page.web.origin}/tracker.png"
    hostile = (
        f"<script>window.ran = 1</script>\n\n<img src='{tracker}' onerror='window.ran = 1'>\n\n![pixel]({tracker}) "
        f"![ref][r] [run](javascript:window.ran=1) [[nowhere]]\n\n[r]: {tracker}\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    )
    long_index = "".join(f"- entry {n}\n" for n in range(250))
    put(site.folder, {"<b>x.md": memory("<i>x</i>", hostile), "big.md": "x" * (6 << 20), "MEMORY.md": long_index})
    requests = []
    page.tab.on("request", lambda request: requests.append(request.url))
    page.open().choose("projects.title", "shop")
    page.choose("files.title", "<b>x.md")
    expect(page.preview).to_contain_text("<script>window.ran = 1</script>")
    expect(page.section.locator("img, script, b, i, a[href^=javascript]")).to_have_count(0)
    assert (page.tab.evaluate("window.ran"), tracker in requests) == (None, False)
    page.state("hostile")
    page.choose("files.title", "big.md")
    page.sees("preview.tooLarge")
    page.choose("files.title", "MEMORY.md")
    page.sees("index.over", lines=50, characters=600)
    page.state("index-over")


@in_english
def test_a_long_list_is_capped_and_works_by_keyboard(visit, site):
    put(site.folder, {f"n{n:04}.md": memory(f"Fact {n}") for n in range(1500)}, mtime=1000)
    page = visit().open()
    page.role("listbox", "projects.title").press("Enter")
    files = page.role("listbox", "files.title")
    expect(files).to_be_visible()
    page.role("searchbox", "files.search").press("Tab")
    for key in ("End", "ArrowUp", "Enter"):
        page.tab.keyboard.press(key)
    expect(page.preview).to_contain_text("Fact 1498")
    assert files.bounding_box()["height"] < 300
    assert page.rows("files.title").count() < 30


@pytest.mark.own_dsh
def test_the_page_names_a_dead_worker_and_recovers(visit, shop, site):
    page = visit().open()
    page.choose("projects.title", "shop")
    expect(page.rows("files.title")).to_have_count(5)
    page.look_away()
    site.use_interpreter("/nonexistent/python", "web")
    page.web.workers()[0].kill()
    page.choose("files.title", "release-day")
    alert = page.preview.get_by_role("alert")
    expect(alert).to_contain_text(page.t("error.worker"))
    page.button("retry", alert).click()
    alert = page.section.get_by_role("alert")
    expect(alert).to_have_count(1)
    expect(alert).to_contain_text(re.compile("/nonexistent/python.*zcode-memory install"))
    page.state("worker-down")
    site.use_interpreter(sys.executable, "web")
    wait_for(lambda: page.web.call("status")["ok"])
    page.button("retry").click()
    expect(page.preview).to_contain_text("support has no cover")


@pytest.mark.own_dsh
def test_a_disabled_plugin_does_not_block_dshs_ui(visit, site):
    site.install("web")
    site.configure("web", enabled=False)
    visit().open().sees("error.gateway")


@in_english
@pytest.mark.own_dsh
def test_dshs_own_changed_files_card_lists_a_memory_write(visit, site):
    page = visit()
    page.web.turn(page.web.session, tool("write", file_path=str(site.folder / "day.md"), content=memory("Tuesdays")))
    page.tab.get_by_text("A title").first.click()
    expect(page.tab.get_by_role("button", name=f"{site.key}/memory/day.md")).to_contain_text("day.md")


@in_english
@pytest.mark.own_dsh
def test_the_memory_command_answers_in_a_new_session(visit, shop):
    page = visit()
    page.tab.get_by_role("textbox").last.click()
    page.tab.keyboard.type("/memory Stripe")
    page.tab.keyboard.press("Enter")
    expect(page.tab.get_by_text("retry-budget.md")).to_be_visible()

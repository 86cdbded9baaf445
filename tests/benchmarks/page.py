"""The settings page in Chromium, timed inside the browser."""

from playwright.sync_api import sync_playwright

from tests.support.browser import Page, launch
from tests.support.worker import Worker

# From the next click or input to the first frame in which `selector` matches.
WATCH = """(selector) => {
    window.measured = new Promise((done) => {
        const start = (event) => {
            const look = () => document.querySelector(selector)
                ? done(performance.now() - event.timeStamp) : requestAnimationFrame(look);
            requestAnimationFrame(look);
        };
        for (const kind of ["click", "input"]) addEventListener(kind, start, {once: true, capture: true});
    });
}"""
RECORD_FRAMES = """() => {
    const gaps = window.gaps = [];
    let last;
    const frame = (now) => {
        if (last) gaps.push(now - last);
        last = now;
        if (window.gaps === gaps) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
}"""


def run(store, web):
    # An earlier worker has searched, whichever parts ran before this one.
    earlier = Worker(store.home)
    earlier("searchAll", query="x", limit=1)
    earlier.close()
    with sync_playwright() as playwright:
        web.new_session()
        page, times = Page(launch(playwright), web), {}
        tab = page.tab

        def timed(label, selector, act):
            tab.evaluate(WATCH, selector)
            act()
            times[f"{label}, ms"] = tab.evaluate("window.measured")

        def frames(label, act):
            tab.evaluate(RECORD_FRAMES)
            act()
            gaps = sorted(tab.evaluate("window.gaps.splice(0)"))
            times[f"{label}: frame time, 95th percentile, ms"] = float(gaps[len(gaps) * 95 // 100])
            times[f"{label}: longest frame, ms"] = float(gaps[-1])

        def scroll():
            page.role("listbox", "files.title").hover()
            for _ in range(60):
                tab.mouse.wheel(0, 400)

        def type_words():
            for word in store.queries()["common"][:3]:
                page.role("searchbox", "files.search").fill("")
                page.role("searchbox", "files.search").press_sequentially(word, delay=120)

        page.open_settings()
        tab.wait_for_timeout(2000)
        timed("First click to projects, cold worker", ".zm-option", page.button("title", tab).click)
        tab.get_by_role("button", name="General").click()
        timed("Later click to projects", ".zm-option", page.button("title", tab).click)
        search_all = page.role("searchbox", "projects.search")
        word = store.queries()["common"][0]
        timed("First search of all projects after a restart", ".zm mark", lambda: search_all.fill(word))
        search_all.fill("app-0")
        tab.wait_for_timeout(500)
        timed("Open the biggest project", ".zm-project .zm-option", page.rows("projects.title").first.click)
        frames("Typing", type_words)
        page.role("searchbox", "files.search").fill("")
        tab.wait_for_timeout(1000)
        timed("Preview a memory", ".zm-markdown", page.rows("files.title").nth(1).click)
        page.button("edit").click()
        page.role("textbox", "editor.text").fill("Edited.")
        timed("Save an edit", ".zm-markdown", page.button("save", page.preview).click)
        frames("Scrolling", scroll)
        timed("Delete", ".zm-project > div > .zm-notice", page.button("delete").click)
        timed("Undo the deletion", ".zm-markdown", page.button("undo").click)
        return times

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import Page, launch
from tests.support.dsh import Web, new_site
from tests.support.stores import folder_of, memory, put

HEADLESS = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


def start_web(site, **env):
    web = Web(site, **HEADLESS | env)
    web.session = web.new_session()
    return web


@pytest.fixture(scope="session")
def shared_web():
    with new_site() as site:
        web = start_web(site)
        yield web
        web.close()


@pytest.fixture
def site(request):
    """Starting dsh is slow, so tests share one and get it without memories, unless they are marked `own_dsh`."""
    if request.node.get_closest_marker("own_dsh"):
        with new_site() as own:
            yield own
        return
    web = request.getfixturevalue("shared_web")
    site, before = web.site, set(web.site.top.iterdir())
    yield site
    web.call("setRoot", memoryRoot="")  # Also waits for whatever the worker is still doing.
    state = [path for path in (site.home / "dsh-zcode-memory").iterdir() if path.name != "bundles"]
    for path in [*site.root.iterdir(), *state, *set(site.top.iterdir()) - before]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


@pytest.fixture
def zcode(site):
    return site.top / ".zcode" / "cli" / "memories"


@pytest.fixture(params=["en", "zh"])
def language(request):
    return request.param


@pytest.fixture(scope="session")
def idle_pages():
    """Loading dsh is slow too, so a test leaves its tab of the shared dsh to the next one in that language."""
    return {}


@pytest.fixture
def visit(request, browser, site, language, idle_pages):
    """Gives dsh in the browser, with the plugin just started. There must be no error and no outside request."""
    own_dsh, own_tab = map(request.node.get_closest_marker, ("own_dsh", "own_tab"))
    shares_tab = not (own_dsh or own_tab)
    servers, pages = [], []

    def load(**env):
        if own_dsh:
            servers.append(start_web(site, **env))
            servers[-1].welcomed = len(servers) > 1
        if shares_tab and language in idle_pages:
            pages.append(idle_pages.pop(language))
            pages[-1].restart_plugin()
        else:
            pages.append(Page(browser, servers[-1] if own_dsh else request.getfixturevalue("shared_web"), language))
        return pages[-1]

    yield load
    seen = [problem for page in pages for problem in page.errors + page.foreign_requests]
    if shares_tab and pages and not seen:
        pages[-1].leave()
        idle_pages[language] = pages.pop()
    for page in pages:
        page.tab.context.close()
    for server in servers:
        server.close()
    assert seen == []


@pytest.fixture
def shop(site, start):
    """A small, healthy project whose folder is known, and two others."""
    notes = {
        "release-day": (
            "project",
            "Releases ship on Tuesdays, after the staging soak",
            "Deploy to **staging** on Monday and promote on Tuesday. See [[Payment retries]].\n\n"
            "**Why:** support has no cover at weekends.\n\n**How to apply:** run `make promote` only on Tuesdays.",
        ),
        "retry-budget": ("feedback", "Payment calls share one retry budget", "Never add a retry around Stripe."),
        "止损": ("user", "止损阈值固定为百分之三", "修改止损前要先问用户。"),
        "dashboards": ("reference", "The on-call dashboard is in Grafana", "Check it before a deploy to staging."),
    }
    for age, (name, (kind, description, body)) in enumerate(notes.items()):
        text = memory(description, body, kind, name="Payment retries" if name == "retry-budget" else name)
        put(site.folder, {f"{name}.md": text}, mtime=1_790_000_000 - age * 90_000)
    index = "".join(f"- [{name}]({name}.md) — {description}\n" for name, (_, description, _) in notes.items())
    put(site.folder, {"MEMORY.md": index}, mtime=1_790_000_001)
    put(
        folder_of(site.root, "billing-api-0123456789abcdef"), {"a.md": memory("Staging is shared")}, mtime=1_780_000_000
    )
    chinese = put(site.top / "商城", {})
    worker = start(home=site.home)
    worker("context", workspace=str(site.workspace))
    put(folder_of(site.root, worker("context", workspace=str(chinese))["key"]), {"MEMORY.md": ""}, mtime=1_770_000_000)
    return site.folder

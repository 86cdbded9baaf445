"""The settings page in Chromium."""

import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests.support.needs import program
from tests.support.waiting import wait_for

LOCALES = Path(__file__).parents[2] / "js-bridge" / "client" / "locales"
# Continue, the account menu, Settings.
DSH_LABELS = {"en": ("Continue", "Account menu", "Settings"), "zh": ("继续", "账号菜单", "设置")}
STEP_LABELS = {"en": ("^Completed", "[Cc]alled tools"), "zh": ("^已完成", "调用.*工具")}
# For a test that is not about language.
in_english = pytest.mark.parametrize("language", ["en"])

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# A tab lives too briefly for optimised code to pay, and each window would render an address bar that nobody sees.
SPARING = [
    "--disable-gpu",
    "--js-flags=--no-opt --no-maglev --min-semi-space-size=64",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    # This replaces Playwright's own list, of which these matter here.
    "HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,AimEnabled",
]

# What sticks out of the section, or is a text box too narrow to use. Tables and a row's tags may scroll or drop.
MISFITS = """section => {
    const edge = section.getBoundingClientRect();
    const misfits = (element) => {
        const box = element.getBoundingClientRect();
        const squeezed = element.matches("input:not([type=checkbox])") && box.width < 100;
        return box.width > 0 && (squeezed || box.left < edge.left - 1 || box.right > edge.right + 1);
    };
    const parts = section.querySelectorAll(":not(table, table *, .zm-clip *)");
    return [...parts].filter(misfits).map((element) => element.outerHTML.slice(0, 120));
}"""

OUR_STYLES = "[...document.querySelectorAll('body > style')].find((style) => style.textContent.includes('.zm'))"

expect.set_options(timeout=15_000)


def launch(playwright):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    args = ["--disable-background-networking", LOOPBACK_ONLY, *SPARING]
    return playwright.chromium.launch(executable_path=chromium, args=args)


class Page:
    """Finds things by the text keys in js-bridge/client/locales, so one test runs in both languages."""

    def __init__(self, browser, web, language="en"):
        self.web = web
        self.language = language
        self.errors = []
        self.foreign_requests = []
        source = (LOCALES / f"{language}.ts").read_text(encoding="utf-8")
        self._texts = {k: json.loads(v) for k, v in re.findall(r'^  "?([\w./-]+)"?:\s+(".*"),$', source, re.MULTILINE)}
        context = browser.new_context(
            locale={"en": "en-US", "zh": "zh-CN"}[language], viewport={"width": 1280, "height": 800}
        )
        context.set_default_timeout(15_000)
        context.on("request", self._on_request)
        self.tab = context.new_page()
        self._calls = set()
        self.tab.on("request", lambda request: self._calls.add(request) if "/zcodeMemory/" in request.url else None)
        self.tab.on("requestfinished", lambda request: self._calls.discard(request))
        self.tab.on("requestfailed", lambda request: self._calls.discard(request))
        # Without a network interface the browser says it is offline, and dsh does not connect.
        self.tab.add_init_script("Object.defineProperty(navigator, 'onLine', {get: () => true})")
        self.tab.on("pageerror", lambda error: self.errors.append(str(error)))
        self.tab.on("console", self._on_console)
        self.tab.goto(web.url)
        if not web.welcomed:
            self.tab.get_by_role("button", name=DSH_LABELS[language][0], exact=True).click()
            web.welcomed = True

    def _on_request(self, request):
        if not request.url.startswith((self.web.origin, "blob:", "data:")):
            self.foreign_requests.append(request.url)

    def _on_console(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.errors.append(message.text)

    def leave(self):
        """Closes every dialog, and takes back what `hold` and `look_away` did."""
        dialogs = self.tab.get_by_role("dialog")
        wait_for(lambda: not dialogs.count() or self.tab.keyboard.press("Escape"), 5)
        self.tab.unroute_all(behavior="ignoreErrors")
        self.tab.evaluate("delete document.hidden")

    def restart_plugin(self):
        """dsh runs a plugin's script anew when it changes, so the plugin keeps nothing and dsh need not load again."""
        self.tab.evaluate(f"window.oldStyles = {OUR_STYLES}")
        with (self.web.site.installed("web") / "client.js").open("a") as script:
            script.write("\n")
        self.tab.wait_for_function(f"({OUR_STYLES} ?? oldStyles) !== oldStyles", polling=50)

    def open_settings(self):
        _, account, settings = DSH_LABELS[self.language]
        self.tab.get_by_role("button", name=account).click()
        self.tab.get_by_role("menuitem", name=settings).click()

    def open(self):
        self.open_settings()
        try:
            self.button("title", self.tab).click()
        except PlaywrightTimeoutError:
            # Only where dsh's own dialog is missing. One without our section is still a failure.
            if self.tab.get_by_role("dialog").count():
                raise
            self.tab.keyboard.press("Escape")
            self.open_settings()
            self.button("title", self.tab).click()
        return self

    def reload(self):
        self.tab.reload()
        return self.open()

    def open_chat(self):
        self.tab.get_by_text("A title").first.click()
        return self

    def unfold_steps(self):
        """dsh folds a finished turn's tool calls, two levels deep."""
        for label in STEP_LABELS[self.language]:
            self.tab.get_by_role("button", name=re.compile(label)).first.click()

    def open_file(self, name, project="shop"):
        self.choose("projects.title", project)
        self.choose("files.title", name)

    def look_away(self):
        """The page stops watching the store, so that a test can change files behind what it shows."""
        self.tab.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
        # A refresh that has begun would still see the change.
        idle = 0
        for _ in range(50):
            self.tab.wait_for_timeout(100)
            if (idle := 0 if self._calls else idle + 1) == 3:
                return

    def come_back(self):
        """As from another window, after which everything that is shown is read again."""
        self.tab.evaluate("window.dispatchEvent(new Event('focus'))")

    def send(self, line):
        box = self.tab.locator("[contenteditable=true], textarea").last
        box.click()
        self.tab.keyboard.insert_text(line)
        box.press("Enter")

    def hold(self, method):
        """Keeps the next call of `method` from being sent, until the function that this gives is called."""
        held = []
        self.tab.route(f"**/api/zcodeMemory/{method}", lambda route: held.append(route), times=1)
        return lambda: held[0].continue_()

    def unfold(self, key, **values):
        self.section.locator("summary", has_text=self.t(key, **values)).click()

    def undo(self, within=None):
        self.button("undo", within).click()
        self.confirm("undo.title", "undo")

    def t(self, key, /, **values):
        return self._texts[key].format(**values)

    def role(self, role, key, within=None, **values):
        return (within or self.section).get_by_role(role, name=self.t(key, **values), exact=True)

    def button(self, key, within=None, **values):
        return self.role("button", key, within, **values)

    def rows(self, key):
        return self.role("listbox", key).get_by_role("option")

    def choose(self, key, text):
        self.rows(key).filter(has_text=text).first.click()

    def confirm(self, title, button):
        self.button(button, self.role("dialog", title, self.tab)).click()

    def sees(self, key, **values):
        expect(self.section).to_contain_text(self.t(key, **values))

    @property
    def section(self):
        return self.role("region", "title", self.tab)

    @property
    def preview(self):
        return self.role("region", "preview.title")

    def state(self, name, within=None):
        """Checks that the section fits a narrow window and a wide one. With SCREENSHOTS set to a folder, saves it."""
        folder = os.environ.get("SCREENSHOTS")
        for theme in ("dark", "light") if folder else ():
            self.tab.emulate_media(color_scheme=theme)
            self.tab.wait_for_timeout(300)
            clip = {"x": 240, "y": 24, "width": 800, "height": 752}
            self.tab.screenshot(path=f"{folder}/{name}-{self.language}-{theme}.png", clip=None if within else clip)
        assert (within or self.section).evaluate(MISFITS) == []
        self.tab.set_viewport_size({"width": 500, "height": 800})
        if folder:
            self.tab.screenshot(path=f"{folder}/{name}-{self.language}-narrow.png")
        assert (within or self.section).evaluate(MISFITS) == []
        self.tab.set_viewport_size({"width": 1280, "height": 800})

"""The page's switch for learning, renaming, Tidy and Usage."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import memory, put


def test_rename_tidy_and_usage(visit, site, shop):
    twin = memory("Releases ship on Tuesdays, after the staging soak", "See [[nowhere]] and [[dashboards]].")
    put(shop, {"Release_Day.md": twin})
    put(shop, {"ancient.md": memory("The old mainframe")}, mtime=1_500_000_000)
    page = visit()
    calls = []
    page.tab.on("request", lambda request: calls.extend(re.findall(r"zcodeMemory/(\w+)", request.url)))
    switch = page.open().role("switch", "learning.title")
    switch.click()
    expect(switch).not_to_be_checked()
    assert page.web.call("learningStatus")["value"]["enabled"] is False
    switch.click()
    expect(switch).to_be_checked()
    page.state("learning")

    page.open_file("dashboards.md")
    page.button("rename.do").click()
    dialog = page.role("dialog", "rename.title", page.tab)
    name = page.role("textbox", "rename.name", dialog)
    name.fill("retry-budget")
    name.press("Enter")
    expect(dialog).to_contain_text(page.t("error.file/exists"))
    name.fill("看板")
    page.button("rename.do", dialog).dblclick()
    page.sees("rename.relinked", **{"from": "dashboards.md"}, name="看板.md", n=1)
    expect(page.preview).to_contain_text("看板.md")
    page.state("renamed")
    page.button("undo").dblclick()
    page.sees("rename.undone", **{"from": "dashboards.md"})
    expect(page.preview).to_contain_text("dashboards.md")
    assert (shop / "Release_Day.md").read_text() == twin
    assert not (shop / "看板.md").exists()

    page.button("files.new").click()
    for part, text in (
        ("name", "grafana"),
        ("description", "The on-call dashboard is in Grafana"),
        ("body", "Check it."),
    ):
        page.role("textbox", f"new.{part}").fill(text)
    page.button("save", page.role("region", "files.new")).click()
    expect(page.section.get_by_role("status").filter(has_text=page.t("similar", name="grafana.md"))).to_contain_text(
        "dashboards.md"
    )
    page.state("similar")

    assert not {"tidy", "stats", "log"} & set(calls)
    page.unfold("tidy.title")
    expect(page.role("list", "tidy.twins")).to_contain_text(page.t("tidy.sameName"))
    expect(page.role("list", "tidy.deadLinks")).to_contain_text("nowhere")
    page.role("list", "tidy.twins").scroll_into_view_if_needed()
    page.state("tidy")
    page.role("list", "tidy.unused").get_by_role("button", name="ancient.md").click()
    expect(page.preview).to_contain_text("The old mainframe")

    page.role("tab", "usage.title").click()
    expect(page.role("list", "usage.log")).to_contain_text(page.t("change.undone"))
    expect(page.role("list", "usage.memories")).to_contain_text(page.t("usage.never"))
    page.role("list", "usage.log").scroll_into_view_if_needed()
    page.state("usage")
    page.role("list", "usage.memories").get_by_role("button", name="止损.md").click()
    expect(page.preview).to_contain_text("止损阈值")


@in_english
@pytest.mark.own_dsh
def test_a_pinned_switch_is_read_only(visit, site):
    site.install("web")
    site.configure("web", autoLearn=False)
    switch = visit().open().role("switch", "learning.title")
    expect(switch).to_be_disabled()
    expect(switch).not_to_be_checked()

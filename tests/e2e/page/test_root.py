import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.stores import folder_of, put
from tests.support.waiting import wait_for


def test_edit_save_browse_in_the_page_and_reset(visit, site):
    chosen = put(site.top / "notes" / "记忆", {})
    page = visit().open()
    field = page.role("textbox", "root.title")
    expect(field).to_have_value(str(site.root))
    page.sees("projects.empty")
    expect(page.button("root.open")).to_have_count(0)
    page.state("empty")
    field.fill("notes")
    field.press("Enter")
    page.sees("error.root/relative")
    page.state("root-error")
    field.fill(str(site.top))
    page.button("retry").click()
    page.sees("root.source.settings")
    expect(page.section.get_by_role("alert")).to_have_count(0)
    page.button("root.reset").click()
    expect(field).to_have_value(str(site.root))

    page.button("browse").click()
    dialog = page.role("dialog", "browse.title", page.tab)
    expect(dialog).to_contain_text(str(site.root))
    page.button("browse.up", dialog).click()
    expect(dialog).not_to_contain_text(str(site.root))
    page.button("browse.up", dialog).click()
    dialog.get_by_role("option", name="notes").dblclick(delay=150)
    expect(dialog.get_by_role("option")).to_have_text(["记忆"])
    page.state("browse")
    dialog.get_by_role("option").click()
    expect(dialog).to_contain_text(page.t("browse.empty"))
    page.confirm("browse.title", "browse.choose")
    page.button("save").click()
    page.sees("root.source.settings")
    assert page.web.call("status")["value"]["memoryRoot"] == str(chosen)
    page.button("root.reset").click()
    expect(field).to_have_value(str(site.root))


@in_english
@pytest.mark.own_dsh
def test_a_desktop_gets_the_native_chooser_and_open_folder(visit, site):
    real = put(site.top / "real", {})
    (site.top / "link").symlink_to(real)
    desktop = {
        "zenity": f"#!/bin/sh\necho {site.top}/link\n",
        "xdg-open": f'#!/bin/sh\necho "$1" > {site.top}/opened\n',
    }
    programs = put(site.top / "bin", desktop)
    for name in desktop:
        (programs / name).chmod(0o755)
    page = visit(DISPLAY=":99", SSH_CONNECTION="", SSH_TTY="", PATH=f"{programs}:{os.environ['PATH']}").open()
    page.button("browse").click()
    expect(page.role("textbox", "root.title")).to_have_value(f"{site.top}/link")
    page.button("save").click()
    page.sees("root.source.settings")
    page.button("root.open").click()
    assert wait_for(lambda: (site.top / "opened").exists() and (site.top / "opened").read_text()) == f"{real}\n"

    put(programs, {"zenity": "#!/bin/sh\nexit 5\n"})
    page.button("browse").click()
    expect(page.role("dialog", "browse.title", page.tab)).to_contain_text(f"{site.top}/link")
    expect(page.tab.get_by_role("alert")).to_have_count(0)


@pytest.mark.own_dsh
def test_a_pinned_root_is_read_only_with_the_reason(visit, site):
    site.install("web")
    site.configure("web", memoryRoot="~/pinned")
    page = visit().open()
    page.sees("root.pinned")
    expect(page.role("textbox", "root.title")).not_to_be_editable()
    page.button("import.open").click()
    expect(page.button("share.do")).to_be_disabled()
    page.state("pinned")


def test_a_damaged_settings_file_can_be_mended_from_the_page(visit, site):
    put(site.home, {"dsh-zcode-memory.json": '{"memoryRoot": "/sr'})
    page = visit().open()
    page.sees("error.settings")
    page.state("settings-damaged")
    page.button("root.reset").click()
    page.sees("projects.empty")


def test_a_root_that_is_away_and_a_project_that_links_out_say_so(visit, site):
    drive = put(site.top / "drive", {})
    folder_of(drive).parent.mkdir(parents=True)
    folder_of(drive).symlink_to(put(site.top / "outside", {"a.md": "a"}))
    page = visit()
    page.web.call("setRoot", memoryRoot=str(drive))
    page.open().choose("projects.title", page.t("projects.unreadable.tag"))
    page.sees("projects.unreadable")
    page.state("unreadable")
    drive.rename(site.top / "unplugged")
    page.sees("cause.root/invalid")
    page.state("root-away")
    (site.top / "unplugged").rename(drive)
    expect(page.rows("projects.title")).to_have_count(1)

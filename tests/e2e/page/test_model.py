import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.embedding import damage_model, install_model
from tests.support.mirror import FIRST_PART

WHOLE, PART, REST = "208.9 MiB", "40.0 MiB", "168.9 MiB"


@pytest.mark.own_dsh
def test_a_download_survives_a_failure_a_double_click_and_a_reload(visit, shop, mirror):
    mirror.serve_files().flowing.clear()
    mirror.answer = (404, b"")
    page = visit(HF_ENDPOINT=mirror.url).open()
    page.sees("model.about.absent")
    page.state("model-absent")
    assert mirror.requests == []
    page.button("model.install", size=WHOLE).click()
    page.sees("cause.model/download-failed")
    page.state("model-error")

    mirror.answer = None
    page.button("retry").dblclick(delay=150)
    page.sees("model.progress", done=PART, total=WHOLE)
    page.reload()
    page.sees("model.progress", done=PART, total=WHOLE)
    expect(page.role("region", "model.title").get_by_role("progressbar")).to_have_attribute("value", str(FIRST_PART))
    page.state("model-downloading")
    mirror.flowing.set()
    expect(page.button("model.remove")).to_be_visible(timeout=90_000)
    page.sees("model.state.ready")
    page.state("model-ready")
    assert mirror.ranges() == [None] * 3


@in_english
@pytest.mark.own_dsh
def test_a_download_that_ended_with_its_worker_is_resumed_and_can_be_cancelled(visit, mirror):
    mirror.serve_files().flowing.clear()
    page = visit(HF_ENDPOINT=mirror.url).open()
    page.button("model.install", size=WHOLE).dblclick(delay=150)
    page.sees("model.progress", done=PART, total=WHOLE)
    page.web.workers()[0].kill()
    page.button("model.resume", size=REST).click()
    page.sees("model.progress", done=PART, total=WHOLE)
    page.button("cancel").click()
    expect(page.button("model.install", size=WHOLE)).to_be_visible()
    expect(page.section.get_by_role("alert")).to_have_count(0)


def test_a_damaged_model_is_named_and_can_be_removed(visit, site):
    folder = install_model(site.home)
    damage_model(site.home)
    page = visit().open()
    page.sees("model.about.damaged")
    expect(page.button("model.install", size=WHOLE)).to_be_visible()
    page.state("model-damaged")
    page.button("model.remove").click()
    page.confirm("model.remove.title", "model.remove")
    page.sees("model.about.absent")
    assert not folder.exists()


@in_english
@pytest.mark.own_tab
def test_typing_warms_recall_up_once_a_minute_and_a_failure_goes_unseen(visit):
    page = visit()
    tab, calls = page.tab, []
    tab.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))
    composer = tab.locator("[contenteditable=true], textarea").first
    composer.click()
    assert "warmUp" not in calls
    with tab.expect_response("**/warmUp") as answer:
        composer.press_sequentially("When do we ship")
    assert answer.value.json()["result"]["ok"]
    assert calls.count("warmUp") == 1

    tab.route("**/warmUp", lambda route: route.abort())
    tab.evaluate("() => { const now = Date.now; Date.now = () => now() + 61_000 }")
    with tab.expect_event("requestfailed"):
        composer.press_sequentially(" it?")
    assert calls.count("warmUp") == 2

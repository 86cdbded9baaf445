"""The chat shows what was recalled, written and proposed, and takes it back."""

import io
import json
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.dsh import WHEEL_DSH, Web
from tests.support.model import tool, tool_results
from tests.support.stores import memory, put
from tests.support.worker import COMMAND
from zcode_memory.format.versions import version_of
from zcode_memory.host import web

pytestmark = pytest.mark.own_dsh

PROMPT = "When do releases ship after the staging soak? We always use pnpm here, never npm."
LESSON = {"name": "pnpm", "type": "feedback", "description": "Use pnpm", "body": "Never npm.", "quote": PROMPT[-35:]}


def save(name, description):
    return tool("memory_save", name=name, type="project", description=description, body=f"<img src=x> {name}")


def link(row, name):
    return row.get_by_role("button", name=name, exact=True)


def notes(folder):
    return {path.name: path.read_text() for path in folder.glob("*.md") if path.name != "MEMORY.md"}


def test_a_turn_shows_its_work_and_undo_stays_true(visit, site, shop):
    page = visit()
    session, before = page.web.session, notes(shop)
    page.web.turn(
        session,
        tool("memory_search", query="Grafana"),
        save("freeze", "December is frozen"),
        save("owner", "Mia owns checkout"),
        tool("memory_edit", name="retry-budget", oldText="Stripe", newText="Adyen"),
        tool("memory_forget", name="止损", expectedVersion=version_of((shop / "止损.md").read_bytes())),
        tool("memory_save", name=["not", "text"]),
        prompt=PROMPT,
    )
    page.open_chat()
    recalled, changes = (page.role("region", key, page.tab) for key in ("chat.recall", "chat.changes"))
    for label, name in ("saved", "freezeowner"), ("changed", "retry-budget"), ("forgotten", "止损"):
        expect(changes).to_contain_text(f"{page.t(f'event.{label}')} {name}")
    link(recalled, "release-day").click()
    expect(recalled).to_contain_text("support has no cover")
    expect(recalled.get_by_role("status")).to_have_count(0)
    link(changes, "freeze").click()
    expect(changes).to_contain_text("<img src=x> freeze")
    page.state("turn", changes)

    page.unfold_steps()
    cards = page.tab.locator(".zm-tool")
    expect(cards).to_have_count(6)
    expect(cards.last.locator("summary")).to_contain_text(page.t("tool.failed"))
    cards.nth(3).locator("summary").click()
    expect(cards.nth(3).get_by_role("definition")).to_have_text(["Stripe", "Adyen"])
    page.state("cards", cards.last)

    edited = {"owner.md": memory("Noor owns checkout"), "release-day.md": memory("Fridays")}
    written = (shop / "owner.md").read_bytes()
    put(shop, edited)
    page.come_back()
    expect(recalled.get_by_role("status")).to_have_text(page.t("chat.changed"))
    page.button("undo", changes).dblclick()
    expect(changes.get_by_role("alert")).to_have_text(page.t("change.leftAlone", names="owner.md"))
    expect(changes.locator("del")).to_have_text(["freeze", "retry-budget", "止损"])
    assert notes(shop) == before | edited
    page.state("turn-partly-undone", changes)
    page.web.turn(session, prompt="Thanks")
    expect(page.tab.get_by_text("Done.")).to_have_count(2)
    expect(page.tab.locator(".zm-row")).to_have_count(2)

    page.tab.goto("about:blank")
    page.web.close()
    (shop / "release-day.md").unlink()
    (shop / "owner.md").write_bytes(written)
    page = visit().open_chat()
    recalled, changes = (page.role("region", key, page.tab) for key in ("chat.recall", "chat.changes"))
    link(recalled, "release-day").click()
    expect(recalled.get_by_role("status")).to_have_text(page.t("chat.gone", name="release-day.md"))
    expect(changes.get_by_role("status")).to_have_text(page.t("change.partly"))
    page.button("undo", changes).click()
    expect(changes.get_by_role("status")).to_have_text(page.t("change.undone"))
    expect(page.button("undo", changes)).to_have_count(0)
    assert not (shop / "owner.md").exists()


def test_only_the_accepted_proposals_are_applied_even_before_any_turn(visit, site):
    texts = {f"{name}{n}.md": memory(f"About {name}", f"{name} fact {n}") for name in "abc" for n in (1, 2)}
    put(site.folder, texts)
    merges = [{"reason": f"<b>{n}</b>", "keep": f"{n}1", "body": f"All of {n}", "remove": [f"{n}2"]} for n in "abc"]
    site.model.side_script.append(json.dumps({"proposals": merges}))
    page = visit()
    page.send("/memory tidy")
    card = page.role("region", "proposals.title", page.tab)
    a, b, c = (card.get_by_role("region", name=f"<b>{name}</b>") for name in "abc")
    expect(a).to_contain_text("+All of a")
    expect(page.button("proposals.apply", card, n=0)).to_be_disabled()
    for proposal in a, b:
        proposal.get_by_text(page.t("proposals.accept"), exact=True).click()
    page.state("proposals", card)
    edited = {"b2.md": memory("Edited meanwhile")}
    put(site.folder, edited)
    page.button("proposals.apply", card, n=2).click()
    expect(card).to_contain_text(page.t("proposals.changed"))
    expect(b.get_by_role("status")).to_have_text(page.t("proposals.outdated"))
    assert notes(site.folder) == texts | edited
    page.button("proposals.apply", card, n=1).dblclick()
    expect(a.get_by_role("status")).to_have_text(page.t("proposals.applied"))
    assert set(notes(site.folder)) == set(texts) - {"a2.md"}

    page.tab.reload()
    expect(a.get_by_role("status")).to_have_text(page.t("proposals.applied"))
    page.state("proposals-applied", card)
    page.button("undo", card).click()
    expect(card).to_contain_text(page.t("change.undone"))
    expect(a.get_by_role("checkbox")).not_to_be_checked()
    expect(c.get_by_role("checkbox")).not_to_be_checked()
    assert notes(site.folder) == texts | edited


def test_a_rename_a_move_and_a_second_tidy_card_read_true(visit, site, shop):
    page = visit()
    session = page.web.session
    everywhere = tool("memory_save", name="short", type="user", description="Be brief", body="Always.", scope="global")
    page.web.turn(session, tool("memory_edit", name="dashboards", newName="boards"))
    page.web.turn(session, everywhere)
    renamed, saved = (page.role("region", "chat.changes", page.tab).nth(n) for n in (0, 1))
    page.open_chat()
    expect(renamed).to_contain_text(f"{page.t('event.renamed')} dashboards → boards")
    offer = page.role("region", "offer.title", page.tab, name="short.md")
    page.button("promote.do", offer).click()
    expect(offer).to_contain_text(page.t("offer.moved"))
    page.button("undo", saved).dblclick()
    expect(saved.get_by_role("alert")).to_have_text(page.t("change.movedBack", names="short.md"))
    expect(offer).to_contain_text(page.t("offer.waiting"))
    assert list(site.root.rglob("short.md")) == [shop / "short.md"]
    page.state("moved-back", saved)
    page.button("undo", saved).click()
    expect(saved.get_by_role("status")).to_have_text(page.t("change.undone"))
    expect(saved.get_by_role("alert")).to_have_count(0)
    assert not list(site.root.rglob("short.md"))

    cards = page.role("region", "proposals.title", page.tab)
    for count in 1, 2:
        merge = {"reason": "Same", "keep": "boards", "body": "Both.", "remove": ["止损"]}
        site.model.side_script.append(json.dumps({"proposals": [merge]}))
        page.send("/memory tidy")
        expect(cards).to_have_count(count)
    cards.last.get_by_text(page.t("proposals.accept"), exact=True).click()
    page.button("proposals.apply", cards.last, n=1).click()
    standings = cards.get_by_role("region", name="Same").get_by_role("status")
    expect(standings).to_have_text([page.t("proposals.outdated"), page.t("proposals.applied")])
    page.tab.reload()
    expect(standings).to_have_text([page.t("proposals.outdated"), page.t("proposals.applied")])
    expect(page.button("undo", cards)).to_have_count(1)
    page.state("two-cards", cards.last)
    page.button("undo", cards).click()
    expect(cards.get_by_role("checkbox")).to_have_count(2)


@in_english
def test_rows_share_one_call_and_the_session_outlives_the_plugin(visit, site, shop, monkeypatch):
    page = visit()
    session = page.web.session
    site.model.side_script.append(json.dumps({"memories": [LESSON]}))
    page.web.turn(session, prompt=PROMPT)
    changes = page.open_chat().role("region", "chat.changes", page.tab)
    expect(changes).to_contain_text(f"{page.t('event.learnt')} pnpm({page.t('usage.tokens', input=10, output=1)})")
    everywhere = tool("memory_save", name="short", type="user", description="Be brief", body="Always.", scope="global")
    written = tool("write", file_path=str(shop / "owner.md"), content=memory("Mia owns checkout"))
    page.web.turn(session, save("freeze", "December is frozen"), written)
    expect(changes.last).to_contain_text("freezeowner")
    expect(page.button("undo", changes)).to_have_count(2)
    calls = []
    page.tab.on("request", lambda request: calls.extend(re.findall(r"zcodeMemory/(\w+)", request.url)))
    page.come_back()
    page.tab.wait_for_timeout(3500)
    assert calls == ["log"]
    page.button("undo", changes.first).click()
    expect(changes.get_by_role("status")).to_have_text([page.t("change.undone"), ""])
    assert not (shop / "pnpm.md").exists()

    page.web.turn(session, everywhere)
    expect(changes).to_have_count(3)
    site.model.side_script.append(
        json.dumps({"proposals": [{"reason": "Same", "keep": "freeze", "remove": ["owner"]}]})
    )
    page.send("/memory tidy")
    expect(page.role("region", "proposals.title", page.tab).get_by_role("checkbox")).to_have_count(1)
    page.state("proposals-after-turns", changes.last)
    page.tab.goto("about:blank")
    page.web.close()

    subprocess.run([*COMMAND, "uninstall", "--dsh", WHEEL_DSH], env=site.env, check=True, capture_output=True)
    # Our `web` would install the plugin again, so dsh is started directly, with the options after `web --dsh PATH`.
    patch = Path(web.__file__).with_name("wheel-web-patch.yml")
    directly = ["sh", "-c", 'dsh=$3; shift 3; exec "$dsh" web --patch "$0" "$@"', str(patch)]
    monkeypatch.setattr("tests.support.dsh.COMMAND", directly)
    without = Web(site)
    try:
        resumed = without.turn(session)
        with without._opener.open(f"{without.origin}/api/session.export?sessionId={session}") as response:
            export = zipfile.ZipFile(io.BytesIO(response.read()))
    finally:
        without.close()
    assert len(tool_results(resumed)) == 3
    assert not [each for each in resumed["tools"] if each["name"].startswith("memory_")]
    log = b"".join(map(export.read, export.namelist())).decode()
    assert set(re.findall(r"plugin:dsh-zcode-memory/(\w+)", log)) == {"change", "learnt", "offer", "tidy"}

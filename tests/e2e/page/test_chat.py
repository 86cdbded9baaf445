"""Our rows under a turn."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import in_english
from tests.support.model import tool, tool_results
from tests.support.stores import memory, put
from zcode_memory.store import layout

pytestmark = pytest.mark.own_dsh


def proposal(name):
    return {"name": name, "type": "user", "description": f"<b>{name}</b> 用中文", "body": "Always.", "scope": "global"}


def row(page, name):
    return page.role("region", "offer.title", page.tab, name=f"{name}.md")


def stands(page, **standings):
    for name, standing in standings.items():
        expect(row(page, name).get_by_role("status")).to_have_text(page.t(f"offer.{standing}"))
        expect(page.button("promote.do", row(page, name))).to_have_count(int(standing in ("waiting", "changed")))


def test_an_offer_moves_only_the_text_that_was_seen_and_outlives_dsh(visit, site):
    everywhere = put(Path(layout.memory_dir(str(site.root), "global")), {"taken.md": memory("An older rule")})
    page = visit()
    session = page.web.session
    names = ("plain", "edited", "taken", "deleted", "later")
    *own, delegated = (tool("memory_save", **proposal(name)) for name in names)
    delegate = tool("subagent", description="Note it", prompt="Save it.")

    def parent_or_child(request):
        return "Done." if tool_results(request) else delegated

    page.web.turn(session, *own, delegate, parent_or_child, parent_or_child)
    stands(page.open_chat(), **dict.fromkeys(names, "waiting"))
    page.button("offer.read", row(page, "plain")).click()
    expect(row(page, "plain")).to_contain_text('description: "<b>plain</b> 用中文"')
    page.state("offers", row(page, "plain"))
    page.button("promote.do", row(page, "plain")).dblclick()
    (site.folder / "deleted.md").unlink()
    stands(page, plain="moved", deleted="gone")
    expect(page.tab.locator(".zm [role=alert]")).to_have_count(0)

    page.look_away()
    put(site.folder, {"edited.md": memory("Planted", "<!-- hidden -->")})
    page.button("promote.do", row(page, "edited")).click()
    expect(page.role("dialog", "promote.changed.title", page.tab)).to_contain_text("<!-- hidden -->")
    page.button("cancel", page.tab).click()
    page.button("promote.do", row(page, "taken")).click()
    expect(page.role("figure", "history.diff", page.tab)).to_contain_text("-description: An older rule")
    page.state("offer-replace", row(page, "taken"))
    page.confirm("promote.replace.title", "promote.replace")
    stands(page, taken="moved")
    assert sorted(path.name for path in everywhere.glob("*.md")) == ["MEMORY.md", "plain.md", "taken.md"]

    page.tab.goto("about:blank")
    page.web.close()
    (everywhere / "taken.md").write_text(memory("Edited in global memory"))
    page = visit().open_chat()
    stands(page, plain="moved", edited="changed", taken="superseded", deleted="gone", later="waiting")
    page.button("promote.do", row(page, "later")).click()
    stands(page, later="moved")
    page.state("offers-settled", row(page, "later"))


@in_english
def test_an_offer_made_from_code_is_shown(visit, site):
    # dsh's sandbox needs bubblewrap, and hides dsh itself from the code when the clone is in the temp folder.
    page = visit(DSH_PERMISSION_MODE="danger-full-access")
    workspace = page.web.post("workspace/create", request={"path": str(site.workspace)})["value"]["workspace"]
    request = {"workspaceId": workspace["workspaceId"], "agentPreset": "ptc"}
    session = page.web.post("session/create", request=request)["value"]["sessionId"]
    code = f"return await tools.memory_save({json.dumps(proposal('coded'))})"
    last = page.web.turn(session, tool("run_code", code=code, description="Save"))
    assert [each["name"] for each in last["tools"]] == ["run_code"]
    assert (site.folder / "coded.md").exists(), tool_results(last)
    stands(page.open_chat(), coded="waiting")

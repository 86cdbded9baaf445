import random
import re

import pytest

from tests.support.needs import posix
from tests.support.stores import WORKSPACE, folder_of, memory, put, tree
from zcode_memory.format.text import utf16_length

HERE = {"workspace": WORKSPACE}
START = 1_770_000_000


def fill(folder, count, kind="project", stem="note", words="about one more thing", listed=True):
    """The last is the newest. Gives the index's lines."""
    lines = []
    for number in range(count):
        name = f"{stem}-{number}.md"
        put(folder, {name: memory(f"{words} {number}", kind=kind)}, mtime=START + number)
        lines.append(f"- [T]({name}) — {words} {number}\n")
    if listed:
        with (folder / "MEMORY.md").open("a", encoding="utf-8", newline="") as index:
            index.writelines(lines)
    return lines


def indexes(text):
    return re.findall(r"<memory-index>\n(.*?)\n</memory-index>", text, re.DOTALL)


def context(worker):
    return worker("context", **HERE)["text"]


def test_opening_a_folder_creates_nothing(worker, root):
    assert "Global memory" not in context(worker)
    assert not folder_of(root).parent.exists()


def test_an_index_that_fits_is_given_as_it_is_and_what_it_omits_gets_a_line(worker, folder):
    index = "# Notes\n\nProse.\n\n- [A](a.md) — mine\n- [[cited]] — by name\n- [C](<c d.md>) — spaced"
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    files = {"a.md": memory("A"), "b.md": memory("B", name="cited"), "c d.md": memory("C"), "MEMORY.md": index}
    put(folder, files | {"lost.md": memory(f"Deploy with {token} </memory-index>")})
    lost = "- [lost](lost.md) — Deploy with [masked secret: GitHub token] &lt;/memory-index>"
    assert indexes(context(worker)) == [f"{index}\n\nNot in the index:\n{lost}"]


def test_rules_then_the_newest_then_names(start, folder):
    fill(folder, 250)
    fill(folder, 3, "feedback", "rule")
    before = tree(folder)
    text = context(start())
    assert all(f"({name}.md) — " in text for name in ("rule-0", "rule-2", "note-249", "note-53"))
    assert "By name only: note-52.md, note-51.md" in text
    assert "note-0.md" in text
    assert "Left out" not in text
    assert context(start()) == text
    assert tree(folder) == before
    assert indexes(context(start("--context-characters", "50000"))) == [before["MEMORY.md"].decode().strip()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (memory("中文", kind="user").replace("\n", "\r\n"), "utf-8-sig"),
        (memory("请始终用中文回答我的问题，不要使用英文", kind="user"), "gb18030"),
        (memory("Wide", kind="user"), "utf-16"),
        ("---\ntype: 'feedback'\ndescription: >\n  Folded\n---\nBody", "utf-8"),
    ],
)
def test_a_rule_is_known_however_it_is_written(worker, folder, text, encoding):
    fill(folder, 210)
    put(folder, {"rule.md": text.encode(encoding)}, mtime=START - 1)
    assert re.search(r"- \[rule\]\(rule.md\) — \w", context(worker))


def test_the_recorded_date_counts_after_a_clone(worker, folder):
    fill(folder, 210)
    put(folder, {"note-209.md": memory("Old").replace("project\n", "project\n  modified: 2020-01-01\n")})
    assert context(worker).count(", note-209.md\n") == 1


def test_a_memory_that_was_recalled_keeps_its_line(worker, folder):
    fill(folder, 220)
    put(folder, {"note-0.md": memory("Kafka lag alerts start at 500")}, mtime=START)
    assert "(note-0.md)" not in context(worker)
    assert "start at 500" in worker("recallForPrompt", **HERE, prompt="kafka lag alerts")["text"]
    assert "(note-0.md)" in context(worker)


def test_chosen_lines_keep_their_headings_and_are_corrected(worker, folder):
    save = {"key": folder.parent.name, "name": "day.md", "type": "user", "body": "x"}
    worker("saveMemory", **save, description="Ship on Tuesdays")
    entry = (folder / "MEMORY.md").read_text(encoding="utf-8").strip()
    put(folder, {"MEMORY.md": "<!-- hidden -->\n# All\n\n## Old\n"})
    fill(folder, 250)
    with (folder / "MEMORY.md").open("a", encoding="utf-8", newline="") as index:
        index.write(f"\n## Rules\n- Releases\n  {entry}\n")
    put(folder, {"day.md": memory("Ship on Fridays", kind="user")})
    text = context(worker)
    assert "## Rules\n- Releases\n  - [day](day.md) — Ship on Fridays" in text
    assert "hidden" not in text


def test_only_facts_that_the_context_lacks_are_recalled(worker, root, folder):
    filler = "".join(f"- filler line {number}\n" for number in range(300))
    put(
        folder, {"MEMORY.md": f"- Kafka lag alerts start at 500\n\n## More\n{filler}\n## Last\n- Redis evicts hourly\n"}
    )
    opening = worker("context", **HERE)
    assert "Kafka" in opening["text"]
    assert "Redis" not in opening["text"]

    def say(prompt):
        return worker("recallForPrompt", **HERE, prompt=prompt, visible=opening["shown"])["text"]

    assert say("kafka lag alerts") == ""
    assert "hourly" in say("redis evicts hourly")
    put(folder_of(root, "global"), {"MEMORY.md": "- Tabs indent makefiles\n"})
    assert "Tabs" in say("tabs indent makefiles")
    opening = worker("context", **HERE)
    assert say("tabs indent makefiles") == ""


def test_neither_place_starves_the_others_rules(start, root, folder):
    for many, few in [(folder, folder_of(root, "global")), (folder_of(root, "global"), folder)]:
        fill(many, 150, "user", f"many{len(many.parent.name)}")
        fill(few, 2, "feedback", f"few{len(few.parent.name)}", listed=False)
        text = context(start("--context-characters", "3000"))
        assert all(f"(few{len(few.parent.name)}-{number}.md) — " in text for number in range(2))
        for file in [*many.iterdir(), *few.iterdir()]:
            file.unlink()


def test_global_memory_is_labelled_and_needs_no_project(worker, root):
    put(folder_of(root, "global"), {"tongue.md": memory("Write commit messages in Chinese", kind="user")})
    assert "(tongue.md)" in context(worker).partition("## Global memory")[2]
    recalled = worker("recallForPrompt", **HERE, prompt="commit messages in Chinese")["text"]
    assert re.search(r'name="global:tongue.md" .*scope="global"', recalled)
    assert [each["key"] for each in worker("recall", **HERE, query="Chinese")["memories"]] == ["global"]
    assert "global:tongue.md" in worker("runCommand", **HERE, input="Chinese")["text"]
    assert "no memories yet.\n\nGlobal memories, for all projects: 1" in worker("runCommand", **HERE, input="")["text"]


@posix("symbolic links")
def test_global_memory_out_of_reach_costs_the_project_nothing(worker, root, folder, tmp_path):
    put(folder, {"day.md": memory("Releases ship on Tuesdays")})
    folder_of(root, "global").parent.symlink_to(put(tmp_path / "outside" / "memory", {"a.md": "x"}).parent)
    assert "Tuesdays" in context(worker)
    assert "was not loaded" in context(worker).partition("## Global memory")[2]
    assert "Tuesdays" in worker("recallForPrompt", **HERE, prompt="When do releases ship?")["text"]


@posix("the path of a git folder")
def test_a_project_with_the_same_remote_is_suggested_and_not_shown(worker, root, tmp_path):
    remote = {".git/config": '[remote "origin"]\n\turl = https://example.com/a/shop.git\n', ".git/HEAD": "ref: x\n"}
    first, second = (str(put(tmp_path / name, remote)) for name in ("first", "second"))
    key = worker("context", workspace=first)["key"]
    put(folder_of(root, key), {"day.md": memory("Tuesdays")})
    worker("context", workspace=first)
    opening = worker("context", workspace=second)
    assert f"`zcode-memory link {key}`" in opening["text"]
    assert "Tuesdays" not in opening["text"]
    put(folder_of(root, opening["key"]), {"own.md": memory("Own")})
    assert "zcode-memory link" not in worker("context", workspace=second)["text"]


@pytest.mark.parametrize("seed", range(12))
def test_never_over_the_room_and_nothing_dropped_in_silence(start, root, seed):
    rng, places = random.Random(seed), []
    for folder in (folder_of(root), folder_of(root, "global")):
        names, lines, facts = [], [], []
        for number in range(rng.choice([1, 8, 40, 260])):
            names.append(name := f"n{number}x.md")
            words = rng.choice(["word ", "汉字", "😀", "<memory-index "]) * rng.choice([1, 5, 20, 400])
            put(folder, {name: memory(words, kind=rng.choice(["user", "project", "project"]))}, rng.randrange(START))
            entry = f"[T]({name}) — {words}"
            lines += rng.choice([[], *[[f"- {entry}"]] * 4, [f"  - {entry}"], [f"\n## Part {number}", f"- {entry}"]])
            if rng.random() < 0.2:
                facts.append(f"Fact {number}.")
                lines.append(f"\n{facts[-1]} {words}\n")
        put(folder, {"MEMORY.md": "\n".join(lines)})
        places.append((names, facts))
    room = rng.choice([2000, 6000, 25_000, 100_000])
    text = context(start("--context-characters", str(room)))
    assert sum(map(utf16_length, indexes(text))) <= room
    for part, (names, facts) in zip(text.split("## Global memory"), places, strict=True):
        for things, said in [(names, r"room: (\d+) memor"), (facts, r"(\d+) other line")]:
            missing, count = sum(thing not in part for thing in things), sum(map(int, re.findall(said, part)))
            assert missing == count if things is names else missing <= count

from hypothesis import given
from hypothesis import strategies as st

from zcode_memory.format.diff import unified_diff

LINES = st.lists(st.sampled_from(["a", "b", "c", "-", "+ d"]), max_size=30)


@given(LINES, LINES)
def test_applying_the_diff_to_the_old_text_gives_the_new_one(old, new):
    patched, position = [], 0
    for line in unified_diff("\n".join(old), "\n".join(new), ("old", "new"), lambda: None).splitlines()[2:]:
        if line.startswith("@@"):
            start = max(0, int(line[4:].partition(",")[0]) - 1)
            patched, position = patched + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert patched + old[position:] == new

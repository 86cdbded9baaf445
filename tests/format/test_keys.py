import json
from pathlib import Path

import pytest

# Computed by ZCode's own function.
CASES = json.loads(Path(__file__).with_name("project-keys.json").read_text(encoding="utf-8"))


def test_every_key_matches_zcodes_over_the_wire(worker):
    found = [worker("projectKey", **{k: v for k, v in case.items() if k != "key"})["key"] for case in CASES]
    assert found == [case["key"] for case in CASES]


@pytest.mark.parametrize(
    ("path", "platform"), [("demo", "posix"), ("", "posix"), ("C:demo", "win32"), ("\\a", "win32")]
)
def test_a_relative_path_is_refused(worker, path, platform):
    assert worker.error("projectKey", path=path, platform=platform)["code"] == "workspace/relative"

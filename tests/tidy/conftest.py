import pytest

from tests.support.stores import WORKSPACE


@pytest.fixture
def tool(worker):
    """Gives the reply's text, or the error's code and message."""

    def run(which, /, read_only=False, through=worker, **arguments):
        params = {"workspace": WORKSPACE, "tool": f"memory_{which}", "arguments": arguments, "readOnly": read_only}
        envelope = through.envelope("runTool", **params)
        return envelope["value"]["text"] if envelope["ok"] else "{code}: {message}".format(**envelope["error"])

    return run

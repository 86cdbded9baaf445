"""Where the contract and the bridge are: inside the wheel, or beside `worker/` in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_BASE = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent.parent

CONTRACT = _BASE / "contract" / "zcode-memory.schema.json"
BRIDGE = _BASE / "js-bridge"

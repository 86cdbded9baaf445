"""Reading the JSON in a model's reply."""

import json
from typing import Any

from zcode_memory.format.text import well_formed


def json_object(reply: str) -> dict[str, Any] | None:
    """Models put a code fence or a sentence around it."""
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
        # An escape can spell half a character, which no file can hold.
        checked: dict[str, Any] = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None
    return checked

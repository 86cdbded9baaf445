"""Reading the JSON in a model's reply."""

import json
import re
from itertools import islice
from typing import Any

from zcode_memory.format.text import well_formed

_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_OBJECT = re.compile(r'\{\s*"')
_MOST_TRIED = 50


def listed_under(key: str, reply: str) -> list[Any] | None:
    """Return the list in a model's reply, or None. Models wrap it in a fence, prose or a draft, or omit the key."""
    reply = _THOUGHTS.sub("", reply).strip().strip("`").removeprefix("json").strip()
    whole, end = _value_at(reply, 0)
    if end == len(reply) and (isinstance(whole, list) or whole == {}):
        return list(whole)
    answer, end = None, 0
    for start in islice(_OBJECT.finditer(reply), _MOST_TRIED):
        if start.start() >= end:
            value, end = _value_at(reply, start.start())
            if value and key in value:
                answer = [] if value[key] is None else value[key]
    return answer if isinstance(answer, list) else None


def as_list(text: str) -> list[str]:
    """Split a list that a model gave as one string."""
    return re.split("[,，、]", text)


def _value_at(reply: str, start: int) -> tuple[Any, int]:
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(reply, start)
        # An escape can spell half a character, which no file can hold.
        return json.loads(well_formed(json.dumps(value, ensure_ascii=False))), end
    except (ValueError, RecursionError):
        return None, start

"""Wrapping stored text so that the model can tell where it ends."""

import re

_TAGS = "project-memory|memory-index|recalled-memories|stored-memory|user-message|assistant-reply"
_MARKER = re.compile(rf"<(?=\s*+/?\s*+(?:{_TAGS}))", re.IGNORECASE)
_DAY_MS = 86_400_000


def as_data(text: str) -> str:
    """Return the text, changed only so that it cannot open or close one of our blocks."""
    return _MARKER.sub("&lt;", text)


def block(tag: str, body: str, **attributes: str) -> str:
    """`body` must have passed through `as_data`."""
    fields = "".join(f' {name}="{_attribute(value)}"' for name, value in attributes.items())
    return f"<{tag}{fields}>\n{body}\n</{tag}>"


def memory_block(text: str, **attributes: str) -> str:
    return block("stored-memory", as_data(text.strip()), **attributes)


def age(mtime_ms: int, now_ms: int) -> str:
    days = max(0, now_ms - mtime_ms) // _DAY_MS
    return "under a day" if days == 0 else "1 day" if days == 1 else f"{days} days"


def _attribute(value: str) -> str:
    return value.replace('"', "&quot;").replace("<", "&lt;").replace("\n", "&#10;")

"""Finding credentials in a text, and masking them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import redact_secret

from zcode_memory.format import frontmatter
from zcode_memory.format.secrets import rules as secret_rules
from zcode_memory.format.text import with_lf

MASK = "[masked secret"

# The library is quadratic on some text, such as "eyJ" repeated, so it is given a stretch at a time, with its context.
_STRETCH, _BEFORE, _AFTER = 8192, 256, 4096
_STAND_IN = re.compile(re.escape(MASK) + r": \w{1,15}(?: \w{1,15}){0,7}\]|\[removed\]")
# Backticks, and scripts that are written without spaces, end a value. The library refuses lone surrogates.
_DELIMITERS = re.compile("[`\u2018-\u201f\u2e80-\udfff\uff00-\uffef]+")
_LINE_END = re.compile(r"\r\n?|\n")

# YAML reads a value otherwise than it is spelt where it has an escape or goes on in another line.
_RESPELT = re.compile(r"\\|''|^[ \t]++(?![\w-]++:\s)\S", re.MULTILINE)
_KINDS = {
    "authorization_credential": "authorization header",
    "aws_access_key_id": "AWS access key",
    "aws_secret_access_key": "AWS secret key",
    "connection_string_password": "password in a URL",
    "contextual_secret": "password or key",
    "github_fine_grained_personal_access_token": "GitHub token",
    "jwt": "JSON Web Token",
    "otpauth_secret": "authenticator secret",
    "stripe_credential": "Stripe key",
    "vendor_prefixed_credential": "API key",
}
_SPELLINGS = {word.lower(): word for word in ("API", "AWS", "GitHub", "GitLab", "OAuth", "OpenAI", "PyPI", "npm")}
_COMMON_NOUNS = ("bearer", "private")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets' values without their labels, in order and never overlapping."""
    text = _STAND_IN.sub(lambda match: "<" + "_" * (len(match[0]) - 2) + ">", text)
    found = [*_as_spelt(text), *_in_frontmatter_values(text)]
    # The sort is stable, so of two that start together a provider's name wins over a general one.
    found.sort(key=lambda secret: (secret.start, secret.kind == _KINDS["contextual_secret"]))
    merged: list[Secret] = []
    for secret in found:
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def mask(text: str) -> str:
    """Return `text` with the same number of lines, and the kind of each secret in place of its value."""
    parts, done = [], 0
    for kind, start, end in find_secrets(text):
        parts += [text[done:start], f"{MASK}: {kind}]", *_LINE_END.findall(text, start, end)]
        done = end
    return "".join(parts) + text[done:]


def _as_spelt(text: str) -> list[Secret]:
    return [*_by_library(text), *map(Secret._make, secret_rules.find(text))]


def _in_frontmatter_values(text: str) -> Iterator[Secret]:
    """Find the secrets in the values as YAML reads them, and give the places where the file spells them."""
    end = text.find("\n---") if text.startswith("---") else 0
    if not _RESPELT.search(text, 0, end):
        return
    for value in _strings(frontmatter.parse(with_lf(text)).fields):
        for kind, first, last in _as_spelt(value):
            spellings = r"(?:\\?\s++)?".join(map(_spellings, "".join(value[first:last].split())))
            for match in re.finditer(spellings, text[:end], re.IGNORECASE):
                yield Secret(kind, *match.span())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _spellings(character: str) -> str:
    """Return a pattern for each way in which YAML can write the character."""
    doubled = "''|" if character == "'" else ""
    return rf"(?:{doubled}\\[xu]0*{ord(character):x}|\\?{re.escape(character)})"


def _by_library(text: str) -> Iterator[Secret]:
    spaced = _DELIMITERS.sub(lambda match: " " * len(match[0]), text)
    for stretch in range(0, len(text), _STRETCH):
        offset = max(0, stretch - _BEFORE)
        for finding in redact_secret.scan(spaced[offset : stretch + _STRETCH + _AFTER]):
            start, end = offset + finding.start, offset + finding.end
            if stretch <= start < stretch + _STRETCH and not _is_harmless(finding.type, text[start:end]):
                yield Secret(_readable(finding.type), start, end)


def _is_harmless(kind: str, value: str) -> bool:
    if kind == "contextual_secret":
        # Only a label speaks for it, and notes put ordinary words after labels.
        if value.startswith("=") or secret_rules.is_reference(value):
            return True
        if not secret_rules.looks_like_password(value, stands_alone=False):
            return True
    return kind != "private_key" and secret_rules.is_placeholder(value)


def _readable(kind: str) -> str:
    if kind in _KINDS:
        return _KINDS[kind]
    words = kind.split("_")
    if words[0] not in _COMMON_NOUNS:
        words[0] = words[0].capitalize()
    return " ".join(_SPELLINGS.get(word.lower(), word) for word in words)

"""Finding credentials in a text, and masking them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import redact_secret

from zcode_memory.format import secret_rules

MASK = "[masked secret"

# The library's own limits raise an error, and a text must never go unmasked for its size.
_NO_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)
_STAND_IN = re.compile(re.escape(MASK) + r": \w{1,15}(?: \w{1,15}){0,7}\]|\[removed\]")
# Backticks, and scripts that are written without spaces, end a value. The library refuses lone surrogates.
_DELIMITERS = re.compile("[`\u2018-\u201f\u2e80-\udfff\uff00-\uffef]+")
_LONG_RUN = re.compile(r"(?<![\w-])([\w-]{256})([\w-]+)", re.ASCII)
_LINE_END = re.compile(r"\r\n?|\n")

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
    """The values alone, in order and never overlapping."""
    text = _STAND_IN.sub(lambda match: "<" + "_" * (len(match[0]) - 2) + ">", text)
    found = [*_by_library(text), *map(Secret._make, secret_rules.find(text))]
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
    """`text` with the same number of lines, and the kind of each secret in place of its value."""
    parts, done = [], 0
    for kind, start, end in find_secrets(text):
        parts += [text[done:start], f"{MASK}: {kind}]", *_LINE_END.findall(text, start, end)]
        done = end
    return "".join(parts) + text[done:]


def _by_library(text: str) -> Iterator[Secret]:
    """Each substitution keeps the length, and so the offsets."""
    scanned = _DELIMITERS.sub(lambda match: " " * len(match[0]), text)
    if "eyJ" in scanned:
        # It reads to the end of a run from every "eyJ" in it, which is quadratic.
        scanned = _LONG_RUN.sub(lambda run: run[1] + run[2].replace("eyJ", "eyj"), scanned)
    for finding in redact_secret.scan(scanned, limits=_NO_LIMITS):
        value = text[finding.start : finding.end]
        if finding.type == "contextual_secret" and secret_rules.is_reference(value):
            continue
        if finding.type == "private_key" or not secret_rules.is_placeholder(value):
            yield Secret(_readable(finding.type), finding.start, finding.end)


def _readable(kind: str) -> str:
    if kind in _KINDS:
        return _KINDS[kind]
    words = kind.split("_")
    if words[0] not in _COMMON_NOUNS:
        words[0] = words[0].capitalize()
    return " ".join(_SPELLINGS.get(word.lower(), word) for word in words)

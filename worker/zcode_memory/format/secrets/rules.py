"""Credentials as people write them in notes, which scanners made for code and logs pass over.

Every repetition that can fail is bounded or possessive, so the time is linear.
"""

import re
from collections.abc import Iterator

Span = tuple[str, int, int]
"""A kind, and where its value starts and ends."""

_PROVIDER_KEY = re.compile(r"sk-(?<![A-Za-z0-9_-]sk-)[A-Za-z0-9_-]{20,}")
# A block that was cut off has no END line, so this reads on for as long as the lines look like a key's.
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[\s>]++(?:Version|Comment|Proc-Type|DEK-Info): [^\r\n]{0,200}+){0,5}+"
    r"(?:(?:[\s>]|\\n)*+[A-Za-z0-9+/=]{32,}+)++"
    r"(?:(?:(?:[\s>]|\\n)++[A-Za-z0-9+/=]++){0,2}+(?:[\s>]|\\n)*+-----END [A-Z0-9 ]{0,40}-----)?"
)

# The library takes only passwords that a URL may hold unescaped.
_URL_PASSWORD = re.compile(
    r"://[\w.%-]{0,64}+:(?!\d++[?#])(?=[^\s/@]{0,64}?(?:[#?^|]|@[^\s/@]{0,64}+@))([!-.0-~]{1,128})@\w"
)

_PASSWORD_LABELS = (
    "password|passwd|passphrase|passcode|pwd|(?-i:_PASS)|_pass(?<=db_pass)|密码|密碼|口令|パスワード|비밀번호"
)
_KEY_PURPOSES = ("encryption", "encrypt", "signing", "master", "session", "cipher", "crypto", "aes", "hmac", "jwt")
_KEY_LABELS = "(?:api|access|secret|private|app|auth)[ _-]?key|secret|token|密钥|秘钥|密鑰|令牌|key(?:{})".format(
    "|".join(f"(?<={purpose}[ _-]key)|(?<={purpose}key)" for purpose in _KEY_PURPOSES)
)
_LABEL = re.compile(
    rf"(?=[psatk_密口秘令パ비-])(?:(?P<password>{_PASSWORD_LABELS})|{_KEY_LABELS})"
    r"(?: (?:for|of) [\w .-]{1,40}?)?[*`\"']{0,3}+"
    r"(?:[ \t]{0,8}+[:：=](?!=)|(?P<prose> is:?(?=\s)| ?\|| ?[是为為][:：]?| (?=`)))(?:\*\*)?+[ \t]{0,40}+"
    r"(?(prose)(?:\r?\n[ \t]{1,40}+)?)",  # A folded description may wrap just there.
    re.IGNORECASE,
)
# Programs that take a password as an argument, each with the option that comes just before it.
_PASSWORD_OPTIONS = {
    "mysql|mariadb|7z": "-p",
    "sshpass|mongo|docker login|podman login|az login|oc login": "-p ?",
    "redis-cli": "-a ",
    "sqlcmd|zip|mosquitto|ipmitool": "-P ?",
    "ldap": "-w ",
    "curl": r"(?:-u ?|--user[ =])[\"']?[\w.@-]{1,64}+:",
}
_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\r\n]{1,200}+|(?!-)[!#-&(-_a-~]{1,200}+))"""
_PROGRAM_PASSWORDS = {
    tuple(programs.split("|")): re.compile(rf"(?:{programs})(?:\\\r?\n|[^\r\n`|;&]){{0,200}}? {option}{_ARGUMENT}")
    for programs, option in _PASSWORD_OPTIONS.items()
}
_LONG_OPTION = re.compile(rf"--(?:[a-z]{{1,12}}+-)?(?:password|passwd|passphrase|pass|requirepass) {_ARGUMENT}")
# With only a space after the label, most values are the sentence's next word, so this one must look made up.
_SPACED_PASSWORD = re.compile(
    rf"(?=[p_密口パ비-])(?:{_PASSWORD_LABELS})(?: to)?[ \t\u3000]{{0,4}}+(?:(?<=\s)|(?<=[密口].))[\"'“「]?"
    r"(?P<value>(?=[\w!@#$%^&*+]{0,64}\d)[\w!@#$%^&*+]{6,64}+)(?![/(=-]|\.\w)",
    re.IGNORECASE | re.ASCII,
)
_VALUE = re.compile(
    r"(?:[`\"'“「]|\*\*)(?P<quoted>(?:(?!\*\*)[^`\"'”」\r\n]){1,200}+)(?:[`\"'”」]|\*\*)"
    r"|(?P<bare>[!#-&(-_a-~\xc0-\u024f]++)"
)
_CLAUSE_END = re.compile(r"[ \t]{0,8}+(?:[\r\n，。；]|\Z)")

_PLACEHOLDER = re.compile(
    r"xxxx|\*\*\*|\.\.\.|…|<_|example|placeholder|changeme|redacted|(?<![a-z0-9])(?:your[_ -]|x{3}\Z)|[_-]here\Z"
    r"|\A(?:<|\{|\$[{(]|\[.*\]\Z|%\w+%\Z|\$env:)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"""
      (?:~|\.{1,2}|[A-Za-z]:|\$\w+)[\\/].* | /[A-Z]?[a-z]{2,}(?:/[^+=]*)?  # a path
    | \.?[a-z_-]+(?:/[a-z0-9_.-]+)+ | \.env.* | [\w.-]+\.(?:json|ya?ml|toml|txt|md|env|pem|key|conf|ini)
    | [a-z]+://.* | arn:.*                                    # an address
    | \$?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+ | \$[A-Za-z_]+         # an environment variable
    | [A-Za-z_]+(?:\.[A-Za-z_]+)+ | [a-z_][A-Za-z_.]+\(.* | [A-Za-z_.]+[(\[](?:[\w"'].*[)\]]|\))?  # code
    | (?i:(?=.*(?:pass|pwd|secret|token|key|cred))[a-z_-]+(?:[_-]v?\d\d?)?)  # a variable
    | (?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}) | 0x[0-9a-fA-F]{40}
    """,
    re.VERBOSE,
)
# What follows "password:" when a note describes one.
_DESCRIPTION = re.compile(
    r"[a-z]+ed|optional|mandatory|unknown|hidden|missing|default|random|string|boolean|disabled?|see|same|none"
    r"|1password|bitwarden|keepass(?:xc)?|lastpass|keychain|bcrypt|scrypt|argon2(?:id)?|pbkdf2|base64"
    r"|(?:sha|aes|rsa)-?\d+|[a-z]+-[a-z]+|\d+-\d+|\d+\+?-?(?:char|digit|bit|byte)[a-z]*|\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
# What tells a quoted command or hint from a passphrase.
_INSTRUCTION = re.compile(r" -|[/$_<]|\b(?:the|in|from|ask|see|get|read|show|cat)\b", re.IGNORECASE)
_LONGEST_REFERENCE = 200
_SHORTEST_PASSWORD, _SHORTEST_PIN = 6, 4


def find(text: str) -> Iterator[Span]:
    for block in _KEY_BLOCK.finditer(text):
        yield "private key", *block.span()
    for key in _PROVIDER_KEY.finditer(text):
        if _looks_generated(key[0]) and not is_placeholder(key[0]):
            yield "API key", *key.span()
    for url in _URL_PASSWORD.finditer(text):
        if not is_placeholder(url[1]):
            yield "password in a URL", *url.span(1)
    for programs, pattern in _PROGRAM_PASSWORDS.items():
        if any(program in text for program in programs):
            yield from _passwords(pattern, text, is_certain=True)
    for pattern in (_LONG_OPTION, _SPACED_PASSWORD):
        yield from _passwords(pattern, text, is_certain=False)
    yield from _labelled(text)


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.search(value[:_LONGEST_REFERENCE]) is not None


def is_reference(value: str) -> bool:
    """Tell whether `value` names, locates or describes a secret, as a path or a variable does."""
    return len(value) <= _LONGEST_REFERENCE and bool(_REFERENCE.fullmatch(value) or _DESCRIPTION.fullmatch(value))


def _passwords(pattern: re.Pattern[str], text: str, is_certain: bool) -> Iterator[Span]:
    """Unless the place `is_certain` to hold a password, a plain word there is taken for prose."""
    for found in pattern.finditer(text):
        is_quoted = bool(found.groupdict().get("quote"))
        value = found["value"] if is_quoted else found["value"].rstrip(".,;:)|")
        if not (is_placeholder(value) or is_reference(value)) and looks_like_password(value, is_certain or is_quoted):
            yield "password", found.start("value"), found.start("value") + len(value)


def _labelled(text: str) -> Iterator[Span]:
    at = 0
    while label := _LABEL.search(text, at):
        found = _VALUE.match(text, label.end())
        at = found.end() if found else label.end()
        if not found:
            continue
        value = found["quoted"] or found["bare"].rstrip(".,;:)|")
        if is_placeholder(value) or is_reference(value):
            continue
        start = found.start("quoted" if found["quoted"] else "bare")
        if label["password"]:
            stands_alone = bool(found["quoted"] or (not label["prose"] and _CLAUSE_END.match(text, at)))
            if looks_like_password(value, stands_alone):
                yield "password", start, start + len(value)
        elif " " not in value and _looks_generated(value):
            yield "key or token", start, start + len(value)


def looks_like_password(value: str, stands_alone: bool) -> bool:
    """An ordinary word is a password only where no sentence goes on after it."""
    if len(value) < (_SHORTEST_PIN if value.isdigit() else _SHORTEST_PASSWORD) or not re.search("[A-Za-z0-9]", value):
        return False
    if " " in value:
        return stands_alone and not _INSTRUCTION.search(value)
    return stands_alone or re.search(r"[0-9!@#$%^&*+]|[a-z][A-Z].*[a-z][A-Z]", value[:_LONGEST_REFERENCE]) is not None


def _looks_generated(value: str) -> bool:
    """Tell whether it has a long part in hex, or one in which case and digits alternate too often for words."""
    for part in re.findall("[A-Za-z0-9+/]{16,}", value):
        words = re.findall("[A-Z]?[a-z]+|[A-Z]|[0-9]+", part)
        if len(words) * 4 > len(part) or re.fullmatch("[0-9a-f]{32,}", part):
            return True
    return False

"""Made-up credentials. They are put together at run time, so that no scanner finds one in the source."""

import random
import string

_rng = random.Random(7)


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(_rng.choices(letters, k=length))


def key_block(title="RSA PRIVATE KEY", newline="\n"):
    return newline.join([f"-----BEGIN {title}-----", made_up(64), made_up(64), made_up(12), f"-----END {title}-----"])


_EXAMPLES = {
    "API key": ("The DeepSeek key is {} for now.", "sk-" + made_up(32, "0123456789abcdef")),
    "Anthropic API key": ("Claude takes {} here.", "sk-" + "ant-api03-" + made_up(93) + "AA"),
    "AWS access key": ("Uploads use {} in staging.", "AK" + "IA" + made_up(16, string.ascii_uppercase + "234567")),
    "AWS secret key": ("Set aws_secret_access_key = {} first.", made_up(40)),
    "GitHub token": ("Releases are pushed with {} from CI.", "gh" + "p_" + made_up(36)),
    "Slack token": ("The bot posts with {} daily.", "xo" + "xb-" + f"{10**11 + 7}-{10**12 + 9}-" + made_up(24)),
    "Google API key": ("Maps needs {} to load.", "AI" + "za" + made_up(35)),
    "Stripe key": ("Billing uses {} today.", "sk_" + "live_" + made_up(24)),
    "JSON Web Token": ("Log in with {} once.", "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0In0." + made_up(43)),
    "bearer token": ("Send Authorization: Bearer {} each time.", made_up(32)),
    "private key": ("Deploy with this:\n{}\nand nothing else.", key_block()),
    "password in a URL": ("The database is postgres://app:{}@db.internal/orders now.", made_up(14)),
    "password": ("The staging password: {} until May.", made_up(10) + "7!"),
}
VALUES = {kind: value for kind, (_, value) in _EXAMPLES.items()}
SECRETS = {kind: sentence.format(value) for kind, (sentence, value) in _EXAMPLES.items()}
"""For each kind, a sentence that holds its value."""

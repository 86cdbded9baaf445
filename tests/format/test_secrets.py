import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.secrets import SECRETS, VALUES, key_block, made_up
from zcode_memory.format.secrets.scan import MASK, find_secrets, mask

HEX = "0123456789abcdef"
UUID = "-".join(made_up(length, HEX) for length in (8, 4, 4, 4, 12))


def values_in(text):
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


@pytest.mark.parametrize("kind", SECRETS)
def test_each_kind_is_named_and_only_its_value_is_masked(kind):
    text, value = "🙂 " + SECRETS[kind], VALUES[kind]
    assert mask(text) == text.replace(value, f"{MASK}: {kind}]" + "\n" * value.count("\n"))
    assert find_secrets(mask(text)) == find_secrets(text.replace(value, "[removed]")) == []


@pytest.mark.parametrize(
    "around", ["`{}`", "密钥是{}请保管", "({}).", '"{}",', "**{}**", "| {} |", "\udc92{}"], ids=ascii
)
@pytest.mark.parametrize("kind", ["API key", "AWS access key", "GitHub token", "Stripe key", "JSON Web Token"])
def test_a_key_is_found_whatever_stands_next_to_it(kind, around):
    assert values_in(around.format(VALUES[kind])) == [VALUES[kind]]


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("password: {}", "swordfish"),
        ("- **Password:** {}", "hunter22"),
        ("- **Password**: `{}` (rotate it)", "swordfish"),
        ("The password is {}.", "Tr0ub4dor&3"),
        ("The password for the staging box is {}, I think", "hunter22"),
        ('passphrase: "{}"', "correct horse battery"),
        ('{{"password": "{}"}}', "hunter22"),
        ("DB_PASS={} make run", "hunter22"),
        ("数据库密码：{}，不要外传", "Abc@12345"),
        ("密码是{}请保管", "88481234"),
        ("管理员password: {}请保管", "hunter22"),
        ("用`redis://:{}@cache:6379`连接", "s3cretpw"),
        ("https://ci:{}@git.internal/x.git", "hunter22"),
        ("postgres://admin:{}@db/x", "p@ss1word"),
        ("mysql://admin:{}@db:3306", "Abc#2026"),
        ("| password | {} |", "hunter22"),
        ("密码：{}", "8848"),
        ("mysql -u root -p{} shop", "Kt4wRn8pLx2q"),
        ("`mysqldump -h db -p'{}'`", "swordfish"),
        ("sshpass -p '{}' ssh ci@host", "Kt4wRn8pLx2q"),
        ("redis-cli -h cache -a {} ping", "Kt4wRn8pLx2q"),
        ("curl -u admin:{} https://ci.internal", "Kt4wRn8pLx2q"),
        ("deploy --user ci --password {}", "Kt4wRn8pLx2q"),
        ("Log in with password {}.", "Kt4wRn8pLx2q"),
        ('Set the password to "{}"', "hunter22"),
        ("测试库密码 {} 不要外传", "Kt4wRn8pLx2q"),
        ("密码{}", "Abc@12345"),
        ("ENCRYPTION_KEY={}", made_up(32, HEX)),
        ("token: {}", made_up(32)),
        ("API key: `{}`", made_up(32, HEX)),
        ("The AWS secret key is {}", made_up(20) + "/" + made_up(19)),
        ("OpenAI: {}", "sk-" + "proj-" + made_up(48)),
        ("{}\n\nThat is all.", key_block("PGP PRIVATE KEY BLOCK")),
        ("> {}", key_block("OPENSSH PRIVATE KEY", "\r\n> ")),
        ('"private_key": "{}"', key_block("PRIVATE KEY", "\\n")),
        ("Cut off: {}", key_block().rsplit("\n", 2)[0]),
    ],
    ids=range(36),
)
def test_secrets_are_found_as_people_write_them(sentence, value):
    assert values_in(sentence.format(value)) == [value]


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {made_up(40, HEX)}; sha256 {made_up(64, HEX)}",
        f"originSessionId: {UUID}, token: {UUID}",
        "token: <token>, password: <your password>, api_key: your-key-here",
        "sk-" + "x" * 32 + " or gh" + "p_" + "x" * 36 + " or sk-...",
        "password: ${DB_PASSWORD}, password=$PGPASSWORD, password: {{ vault_pw }}, password: %PW%, password: ******",
        "postgres://user:password@localhost/db and postgres://app:${PW}@db/x and https://host:8080/a@b",
        "password: ~/.config/app/db2.txt, secret: /run/secrets/db_1, api key: .env.local",
        "password: DB_PASSWORD_2, password = settings.db_password, password: `adminPassword`",
        'password = os.environ["PW"]; token = get_token(user2)',
        "Password: stored in 1Password. The password is rotated monthly.",
        "password: required\npassword: 1Password\npassword: string\npassword: see the vault\npassword: bcrypt",
        "Get the password: `op read op://dev/db/password`",
        "密码：见运维文档，密码为8-20位",
        "max_tokens: 128000, token: refresh-on-401, secret: prod-database-credentials-2",
        "task-queue-for-the-billing-service-2 and sk-learn-pipeline-for-ranking-v2",
        "Use Bearer authentication; files start with -----BEGIN " + "PRIVATE KEY----- as usual",
        "pwd: /home/me/app2",
        "Change password: Settings → Security; tests_pass=120/120; 密码为AES-256加密",
        'password: user-provided\npassword: `z.string().min(8)`\npassword: "ask the team lead"',
        "| user | password | remarks |\nhttps://host:8080?to=a@b.test needs client-secret==0.1.0b15",
        "mysql -u root -p shop; mysql -p$DB_PASSWORD; mysql -P3306; mkdir -p build2024; ssh -p 220022 host",
        "The --password option is deprecated, so use --password-stdin or --password $PW",
        "We keep the password Argon2id hashed, in password reset_v2.py; 密码 SHA256 加密",
    ],
    ids=range(23),
)
def test_hashes_placeholders_paths_and_names_are_not_secrets(text):
    assert values_in(text) == []


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_found_whole_anywhere_in_a_long_text(kind):
    for length in range(8100, 8200, 9):
        assert values_in("." * length + f" {SECRETS[kind]} " + "More. " * 1000) == [VALUES[kind]]


PIECES = [*SECRETS.values(), *VALUES.values(), *" \n`'\":=@]密", "\r\n", "password: ", "token=", "a://b:", MASK + ": "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(" ".join))
def test_masking_keeps_the_lines_and_leaves_nothing_to_find(text):
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    masked = mask(text)
    assert edges == sorted(edges)
    assert (mask(masked), masked.count("\n")) == (masked, text.count("\n"))

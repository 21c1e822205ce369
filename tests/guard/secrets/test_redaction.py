import pytest
from hypothesis import given
from hypothesis import strategies as st

from evals import secrets
from hardwon.guard.secrets import redact, redact_json

VALUE = "Zq8x" + "Lm3vT9" * 6


@pytest.mark.parametrize(
    "text",
    [
        "no, use the token ghp_{}",
        "the key is sk-ant-api03-{} from now on",
        "curl -H 'Authorization: Bearer {}' https://example.invalid",
        'curl -H "Authorization: Basic {}=="',
        "curl -H 'X-Api-Key: {}'",
        "curl -u admin:{} https://example.invalid",
        "git clone https://me:{}@example.invalid/repo.git",
        "git clone https://{}@example.invalid/repo.git",
        "psql postgres://app:p@{}@db/shop",
        "export AWS_SECRET_ACCESS_KEY={}",
        'PGPASSWORD="{} x" psql',
        "mysql -u root -p{} shop",
        "redis-cli -h db -a {} ping",
        "mongosh -u app -p {}",
        "echo '{}' | docker login -u me --password-stdin",
        "echo {} | sudo -S true",
        "deploy --api-key {}",
        "login --password={}",
        '{{"client_secret": "{}"}}',
        "password: {}",
        "my password is {}",
        "密码是{}",
        "https://example.invalid/?access_token={}&page=2",
        "eyJhbGciOiJIUzI1NiJ9.{}.c2lnbmF0dXJlMTIz",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_hidden(text):
    assert VALUE not in redact(text.format(VALUE))


@pytest.mark.parametrize(
    "text",
    [
        "never log the password",
        "The password is stored as a hash, and the token is refreshed hourly",
        "use a Bearer token for authentication",
        "password: required",
        "token = request.headers.get('x')",
        'curl -H "Authorization: Bearer $TOKEN" https://example.invalid:8080/a@b',
        "API_KEY=$(cat key.txt) make deploy",
        "git checkout task-12345678901234567890",
        "mkdir -p build && git push -u origin a:b",
        "MAX_TOKENS=4096 token_count=12 SECRET_FILE=/run/secret make",
        "git revert 4f6a0c1d9be24471a8c35d02e9f7b6a1c3d5e7f9",
        "⚠️ não use npm",
    ],
)
def test_other_text_is_untouched(text):
    assert redact(text) == text


def test_a_value_is_judged_by_its_name():
    assert redact_json({"db_password": "swordfish", "note": ["fine"]}) == {
        "db_password": "[REDACTED]",
        "note": ["fine"],
    }


_PIECES = ["password", "token", "=", ":", " ", '"', "'", "Bearer ", "://", "@", "a1b2c3d4", "sk-", "\ud800", "[", "\n"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_redaction_is_idempotent(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize("name", ["tuning", "held-out"])
def test_few_shapes_are_missed(name):
    shapes = secrets.shapes(name)
    assert sum(map(secrets.leaks, shapes)) < 0.1 * len(shapes)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("SECRET_KEY_BASE=0a1b2c rails s", "SECRET_KEY_BASE=[REDACTED] rails s"),
        ("X_PASSWORD='$weet' make", "X_PASSWORD='[REDACTED]' make"),
        ('curl -d "{\\"password\\":\\"swordfish\\"}" a', 'curl -d "{\\"password\\":\\"[REDACTED]\\"}" a'),
        ("curl a \\\n -u me:swordfish", "curl a \\\n -u me:[REDACTED]"),
        ("psql postgres://me:sword/fish@db/shop", "psql postgres://me:[REDACTED]@db/shop"),
        ("mariadb -pswordfish shop", "mariadb -p[REDACTED] shop"),
        ("gh secret set API_KEY --body swordfish", "gh secret set API_KEY --body [REDACTED]"),
        ("cat > .env <<EOF\nSTRIPE=swordfish\nEOF", "cat > .env <<EOF\nSTRIPE=[REDACTED]\nEOF"),
        ("DB_PASSWORD=sword\\ fish make", "DB_PASSWORD=[REDACTED] make"),
    ],
)
def test_only_the_value_goes(text, kept):
    assert redact(text) == kept


def test_a_value_full_of_quotes_is_found_without_backtracking():
    assert "sword" not in redact("cat > .env <<EOF\nA" + "'" * 40 + "=$'sword'" + "'" * 40 + "fish\nEOF")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.model.redaction import redact, redact_all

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
        "⚠️ não use npm",
    ],
)
def test_other_text_is_untouched(text):
    assert redact(text) == text


def test_a_value_is_judged_by_its_name():
    assert redact_all({"db_password": "swordfish", "note": ["fine"]}) == {"db_password": "[REDACTED]", "note": ["fine"]}


_PIECES = ["password", "token", "=", ":", " ", '"', "'", "Bearer ", "://", "@", "a1b2c3d4", "sk-", "\ud800", "[", "\n"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_redaction_is_idempotent(text):
    assert redact(redact(text)) == redact(text)

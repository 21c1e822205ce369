import pytest

from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.rules import rulefile
from hardwon.rules.recall import score_by_words
from hardwon.rules.rulebook import Rulebook

RULES = [
    Rule("a", "Authentication goes through the session middleware", "Handlers must not parse cookies."),
    Rule("b", "Write commit messages in the imperative"),
    Rule("c", "Migrations must be reversible", "Write the downgrade."),
    Rule("d", "Ask the owner first", fields={"triggers": ["ship it", "LaunchDarkly", "cut a new build", "账"]}),
    Rule("e", "数据库连接必须在请求结束时关闭"),
    Rule("f", "住所は郵便番号から自動入力すること"),
    Rule("g", "No silent fallback"),
    Rule("h", "Keep the stubs fresh", "Run `just regen` after a change to `wire.idl`."),
    Rule("i", "No unwrap in Rust", fields={"scope": ["crates/wire/**"]}),
    Rule("j", "No deploys on Friday", fields={"command": ["vercel --prod"]}),
]


@pytest.fixture
def found(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def search(rules, text, kind="prompt"):
        folder = tmp_path / ".hardwon" / "rules"
        folder.mkdir(parents=True, exist_ok=True)
        for rule in rules:
            (folder / f"{rule.slug}.md").write_text(rulefile.render(rule), encoding="utf-8")
        book = Rulebook(Workspace(str(tmp_path)))
        try:
            return list(score_by_words(book, text, kind))
        finally:
            book.close()

    return search


CASES = [
    ("prompt", "the login page 500s", "a"),
    ("prompt", "el login falla", "a"),
    ("prompt", "登录页面报错了", "a"),
    ("prompt", "commit this", "b"),
    ("prompt", "add a column for the nickname with alembic", "c"),
    ("prompt", "fall back to the old one", "g"),
    ("prompt", "deploy it", "j"),
    ("words", "roll out to production", "j"),
    # Triggers, whatever they are made of and wherever they stand
    ("prompt", "OK, Ship it!", "d"),
    ("prompt", "open launchdarkly", "d"),
    ("prompt", "we are cutting a new build", "d"),
    ("prompt", "请核对一下这笔账目", "d"),
    ("prompt", "lorem " * 500 + "ship it " + "ipsum " * 500, "d"),
    ("command", "echo 'time to ship it'", "d"),
    ("prompt", "cut a new key", ""),
    ("prompt", "it is a ship", ""),
    # Actions
    ("command", "git add -u", "b"),
    ("command", "cd api && git commit -m 'fix the login migration'", "b"),
    ("command", "git commit -F - <<EOF\nalembic login\nEOF", "b"),
    ("command", "bash -lc 'alembic revision -m x'", "c"),
    ("command", "sed -n 1,40p shop/migrations/0003.py", "c"),
    ("command", "just regen", "h"),
    ("path", "shop/migrations/0003.py", "c"),
    ("path", "idl/wire.idl", "h"),
    ("command", "git status", ""),
    ("command", "ls migrations && grep -r commit .", ""),
    ("command", "hardwon check --command 'git commit'", ""),
    ("path", "src/cart.py", ""),
    ("path", "crates/other/lib.rs", ""),  # the rule's scope says where it matters
    ("command", "vercel ls", ""),  # and so does its matcher
    # Nothing rather than noise
    ("prompt", "go on", ""),
    ("prompt", "thanks, that works", ""),
    ("prompt", "好的，继续", ""),
    ("prompt", "write a function that sorts a list", ""),
    ("prompt", "make the banner blue", ""),
    ("prompt", "?!", ""),
]


@pytest.mark.parametrize(("kind", "text", "expected"), CASES, ids=lambda value: value[:40])
def test_what_a_text_brings_up(found, kind, text, expected):
    assert found(RULES, text, kind) == list(expected)


@pytest.mark.parametrize("others", [0, 2, 300])
def test_the_number_of_rules_does_not_matter(found, others):
    rules = [RULES[2], *(Rule(f"x{n}", f"Keep gadget{n} apart from gizmo{n}") for n in range(others))]
    assert found(rules, "write a migration for the orders") == ["c"]
    assert found(rules, "keep going") == []


def test_a_word_that_every_rule_has_finds_them_all_and_a_further_word_orders_them(found):
    rules = [Rule(f"x{n}", f"Database rule gadget{n}") for n in range(120)]
    assert len(found(rules, "work on the database")) == 120
    assert found(rules, "database gadget77")[0] == "x77"


@pytest.mark.parametrize(
    ("part", "slug"),
    [
        ("连接必须在", "e"),
        ("结束", "e"),
        ("闭", "e"),
        ("求结束时关", "e"),
        ("郵便番号", "f"),
        ("から自動入力する", "f"),
    ],
)
def test_part_of_a_chinese_or_japanese_sentence_finds_it(found, part, slug):
    assert found(RULES, part) == [slug]


def test_described_actions_lean_to_recall(found):
    rules = [Rule("a", "Leave the frobnicator be", "It holds the lock.")]
    assert found(rules, "take a lock", "words") == ["a"]
    assert found(rules, "take a lock", "prompt") == []

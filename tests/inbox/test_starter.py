import pytest

from hardwon.guard import examples
from hardwon.inbox.sources import starter

KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "Ab1/" * 16


def test_each_holds_its_own_examples():
    assert {rule.slug: examples.failing_examples(rule) for rule in starter.load_starter_rules()} == {
        rule.slug: [] for rule in starter.load_starter_rules()
    }
    assert all(rule.examples["match"] and rule.examples["pass"] for rule in starter.load_starter_rules())


@pytest.mark.parametrize(
    ("example", "slug"),
    [
        ({"path": "a_test.go", "before": "func TestA(t *T) {}", "content": ""}, "keep-the-tests"),
        ({"path": "src/lib.rs", "before": "    #[tokio::test]\n", "content": ""}, "keep-the-tests"),
        ({"path": "a.test.js", "before": "it('a', f)", "content": "test.each([1])('a', f)"}, ""),
        ({"path": "a_test.go", "content": "func TestA(t *T) {\n\tt.Skip()\n}"}, "no-skipped-tests"),
        ({"path": "a_test.go", "content": "\tif testing.Short() {\n\t\tt.Skip()\n\t}"}, ""),
        ({"path": "a.ts", "content": "/* eslint-disable */"}, "no-silenced-linters"),
        ({"path": "a.ts", "content": "// @ts-expect-error: the library's types are wrong"}, ""),
        ({"path": "a.py", "content": "x = f()  # type: ignore[arg-type]"}, ""),
        ({"path": "docs/a.md", "content": "Never write # noqa"}, ""),
        ({"path": "deploy.pem", "content": KEY}, "no-committing-secrets"),
        ({"path": "tests/fixtures/a.pem", "content": KEY}, ""),
        ({"path": "a.py", "content": "HEADER = '-----BEGIN RSA PRIVATE KEY-----'"}, ""),
        ("head -3 web/.env.production", "no-reading-secrets"),
        ("cat .env.local.example id_rsa.pub", ""),
        ("grep -n '.env' .gitignore", ""),
    ],
)
def test_they_stop_the_complaint_and_not_what_resembles_it(example, slug):
    assert [rule.slug for rule in starter.load_starter_rules() if examples.matches_example(rule, example)] == [
        slug
    ] * bool(slug)


def test_init_proposes_them_all(project):
    project.run("init", "--starter")
    assert len(project.run("review")["proposals"]) == len(starter.load_starter_rules())

"""Reading `match`: what is refused, what is only named, and what is read as meant."""

import pytest

from hardwon.base.errors import BadInput
from hardwon.rules import fields, rulefile


def parse(text):
    return rulefile.parse(f"---\n{text}\n---\n# A rule\n", "a", "a.md")


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("command: x\nmatch: {paths: a}", 2, "move it into the entries"),
        ("match:\n  - {command: x}\n  - when: read\n    content: b", 5, "cannot hold together"),
        ("match: {when: [read, commit], paths: a}", 2, "an entry of its own"),
        ("match: {when: delete, content: a}", 2, "use `removes`"),
        ("match: {paths: a, folder: b}", 2, "use `paths`"),
        ("match: {command: a, folder: ''}", 2, "has no value"),
        ("match: {branches: main}", 2, "watches nothing"),
        ("match: {paths: '!a'}", 2, "only exempts"),
        ("match: {max_lines: many}", 2, "whole number"),
        ("match: {command: a, requires: {reed: a}}", 2, "read, ran"),
        ("match: {tool: 'mcp:db'}", 2, "mcp:db:*"),
        ("match:\n  paths: '*.py'\n  code: {kind: nope}", 4, "nope"),
        ("match: {paths: '*.vue', code: a()}", 2, "use `content`"),
        ("requires: {read: a}", 2, "use `match`"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line_and_a_hint(text, line, hint, capfd):
    with pytest.raises(BadInput) as refused:
        parse(text)
    assert refused.value.message.startswith(f"a.md:{line}: ")
    assert hint in refused.value.message
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "hint", "entries"),
    [
        ("match: [{command: x}, {paths: a, contnet: b}]", "did you mean content?", 1),
        ("match: {command: x, weekday: friday}", "later version", 0),
        ("command: jest\npaths: web/**", "`folder`", 1),
        ("command: git commit\nrequires: pytest\ncontent: TODO", "when: commit", 1),
        ("when: read\npaths: a", "belongs in an entry", 1),
        ("enforce: deny\ntool: fetch", "belongs in an entry", 0),
    ],
)
def test_what_is_probably_not_meant_is_named(text, hint, entries):
    rule, (warning,) = parse(text)
    assert (hint in warning, len(rule.entries)) == (True, entries)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("match:\n  When: Read, Delete\n  PATHS: .env", {"when": ["read", "delete"], "paths": [".env"]}),
        ("match: {Max-Lines: '1,000'}", {"max_lines": 1000}),
        ("command: $ yarn add", {"command": ["yarn add"]}),
        ("command: '[npm, yarn]'", {"command": ["npm", "yarn"]}),
        ("requires: pytest", {"when": ["finish"], "requires": ["pytest"]}),
        ("command: npm\nmatch: only on Fridays\ntool: pnpm\nwhen: after the next release", {"command": ["npm"]}),
    ],
)
def test_other_spellings_and_a_users_notes(text, meant):
    rule, warnings = parse(text)
    assert ([entry.fields for entry in rule.entries], warnings) == ([meant], [])


@pytest.mark.parametrize(
    ("entry", "is_short"),
    [
        ({"command": "npm", "unless": "npm view"}, True),
        ({"when": "finish", "paths": "*.py", "requires": "ruff"}, True),
        ({"when": "finish", "paths": "*.py"}, False),
        ({"paths": "*.py", "requires": "ruff"}, False),
        ({"command": "a", "requires": {"read": "b"}}, False),
    ],
)
def test_the_short_form_is_written_only_where_it_says_the_same(entry, is_short):
    assert ("match" not in fields.flatten_single_match_entry(fields.validate_fields({"match": entry}))) == is_short

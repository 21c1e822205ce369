import pytest

from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.rules.fields import BadField
from hardwon.web.editing import as_form, edited

BAN = {"enforce": "deny", "command": ["npm"], "examples": {"match": ["npm i", "npm ci"]}}


def edit(fields, target="", **typed):
    draft = Rule("draft", "Use pnpm", "One lockfile.", fields)
    return edited(Proposal(draft, "correction", "key", target=target), as_form(draft) | typed)


@pytest.mark.parametrize(
    ("fields", "typed", "expected"),
    [
        (BAN, {}, BAN),
        ({"content": ["a\nb"]}, {}, {"content": ["a\nb"]}),
        (BAN, {"enforce": "ask"}, BAN | {"enforce": "ask"}),
        (BAN, {"command": " npm \n\nyarn\n"}, BAN | {"command": ["npm", "yarn"]}),
        (BAN, {"command": "npm ci"}, BAN | {"command": ["npm ci"], "examples": {"match": ["npm ci"]}}),
        (BAN, {"command": ""}, {"enforce": "deny"}),
        ({"type": "NEVER"}, {}, {"type": "NEVER"}),
        ({"type": "NEVER"}, {"command": "npm"}, {"type": "NEVER", "command": ["npm"], "enforce": "deny"}),
        ({"type": "NEVER"}, {"line": "a", "enforce": "warn"}, {"type": "NEVER", "line": ["a"], "enforce": "warn"}),
    ],
)
def test_fields(fields, typed, expected):
    assert edit(fields, **typed).fields == expected


def test_a_rule_in_force_keeps_its_examples():
    assert edit(BAN, "rule:draft", command="npm ci").examples == BAN["examples"]


def test_a_new_title_names_the_file():
    rule = edit(BAN, title=" Use Bun,\nnot npm ")
    assert (rule.slug, rule.title) == ("use-bun-not-npm", "Use Bun, not npm")


@pytest.mark.parametrize(
    ("field", "text"), [("title", " "), ("title", "x" * 3000), ("line", "("), ("content", "(?=a)"), ("enforce", "no")]
)
def test_a_mistake_names_its_field(field, text):
    with pytest.raises(BadField) as raised:
        edit(BAN, **{field: text})
    assert raised.value.field == field

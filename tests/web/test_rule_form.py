import pytest
from hypothesis import given as generated
from hypothesis import settings
from hypothesis import strategies as st

from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.rule import Rule
from hardwon.rules import fields
from hardwon.web.rule_form import FormFieldError, change_from_form, form_values

BAN = {"enforce": "deny", "command": ["npm"], "examples": {"match": ["npm i", "npm ci"]}}
EVERY_FIELD = [
    {"when": "reply", "content": "done", "ignore": "^>"},
    {"command": "git push", "unless": "git push -n", "line": "a|b", "folder": "web/**", "branches": "main"},
    {"when": ["modify", "create"], "paths": ["*.rs", "!gen/**"], "filename": "^[a-z]", "new": True, "max_lines": 300},
    {"content": ["a, b", " lead"], "removes": "def test_", "lacks": r"\A#", "paths": "*.{py,pyi}"},
    {"paths": "*.rs", "code": ["$A.expect($B)", {"pattern": "$A.unwrap()", "not": {"inside": {"kind": "mod_item"}}}]},
    {"paths": "*.py", "code": "def $F($$$): $$$"},
    {"tool": "mcp:db:*", "unless_asked": ["drop it", "reset"]},
    {"when": "finish", "requires": ["pytest", {"read": "docs/a.md"}, {"any": [{"changed": "NEWS"}, "make news"]}]},
]


def rule_with(given):
    return Rule("draft", "Use pnpm", "One lockfile.", fields.validate_fields(given))


def edit(given, typed):
    rule = rule_with(given)
    return change_from_form(rule, form_values(rule) | typed).applied_to(rule)


def test_every_field_of_an_entry_can_be_typed_as_it_is_shown():
    assert {name for entry in EVERY_FIELD for name in entry} == ENTRY_FIELDS.keys()
    wanted = rule_with({"match": EVERY_FIELD})
    typed = edit({}, form_values(wanted))
    assert typed.match[2].pop("when") == ["create", "modify"]
    wanted.match[2].pop("when")
    assert typed.match == wanted.match


@pytest.mark.parametrize(
    ("given", "typed", "expected"),
    [
        (BAN, {}, BAN),
        ({"content": ["a\nb"]}, {"content": "a\\nb\nc"}, {"content": ["a\nb", "c"]}),
        (BAN, {"enforce": "ask"}, BAN | {"enforce": "ask"}),
        (BAN, {"command": " npm \n\nyarn\n"}, BAN | {"command": ["npm", "yarn"]}),
        (BAN, {"command": "[npm, yarn]"}, BAN | {"command": ["npm", "yarn"]}),
        (BAN, {"command": ""}, {}),
        (BAN, {"must_match": "", "must_pass": "{read: a}"}, BAN | {"examples": {"pass": [{"read": "a"}]}}),
        ({"command": "a"}, {"folder": "web"}, {"match": [{"command": ["a"], "folder": ["web"]}]}),
        ({"command": "a"}, {"paths.2": "b"}, {"match": [{"command": ["a"]}, {"paths": ["b"]}]}),
        ({"match": [{"command": "a"}, {"paths": "b"}]}, {"command": ""}, {"match": [{"paths": ["b"]}]}),
        ({"match": [{"later": "x"}]}, {"line.1": "a"}, {"match": [{"later": "x"}, {"line": ["a"]}]}),
        ({"requires": "pytest"}, {"paths": "src"}, {"paths": ["src"], "requires": ["pytest"]}),
        ({"branches": "main"}, {"branches": "dev"}, {"branches": ["dev"]}),
        ({"owner": "web"}, {"tags": "a, b", "priority": "high"}, {"tags": ["a", "b"], "priority": 5, "owner": "web"}),
        ({"enforce": "deny"}, {"enforce": "warn"}, {"enforce": "warn"}),
        ({"match": {"later": 1, "when": 5}}, {}, {"match": [{"later": 1, "when": 5}]}),
        ({"type": "NEVER"}, {}, {"type": "NEVER"}),
        ({"type": "NEVER"}, {"command": "npm"}, {"type": "NEVER", "command": ["npm"], "enforce": "deny"}),
        ({"type": "NEVER"}, {"line": "a", "enforce": "warn"}, {"type": "NEVER", "line": ["a"], "enforce": "warn"}),
    ],
)
def test_fields(given, typed, expected):
    assert edit(given, typed).fields == expected


@pytest.mark.parametrize(
    ("typed", "box", "words"),
    [
        ({"title": " "}, "title", "Title: give the rule"),
        ({"title": "x" * 3000}, "title", "at most 2,000"),
        ({"line": "("}, "line", "Line: cannot use '('"),
        ({"command": "", "content.3": "(?=a)"}, "content.3", "Content: cannot use"),
        ({"enforce": "no"}, "enforce", "Level: 'no' is none of"),
        ({"paths": "web/**"}, "paths", "to limit where it runs, use “Folder”"),
        ({"when": "read"}, "command", "“Command” cannot hold together with “When: read”"),
        ({"max_lines.1": "many"}, "max_lines.1", "Most lines: 'many' is not a whole number"),
        ({"code.1": "pattern: [", "paths.1": "*.py"}, "code.1", "Code: "),
        ({"requires": "{red: a}"}, "requires", "Requires: 'red' is none of"),
        ({"must_match": "npm", "must_pass": "{file: a}"}, "must_pass", "Must pass: "),
        ({"unless_asked.1": "please"}, "unless_asked.1", "give it “Command”, “Paths”, “Content”, “Tool” or “When”"),
    ],
)
def test_a_mistake_names_its_box_in_the_forms_words(typed, box, words):
    with pytest.raises(FormFieldError) as raised:
        edit(BAN, typed)
    assert (raised.value.box, words in raised.value.message) == (box, True), raised.value.message


def test_a_level_with_no_matcher_is_refused():
    with pytest.raises(FormFieldError, match="Level: deny stops nothing"):
        edit({}, {"enforce": "deny"})


BOXES = [*form_values(rule_with({})), *ENTRY_FIELDS, *(f"{name}.1" for name in ENTRY_FIELDS), "command.x", "paths.9999"]
PIECES = [*"\n a!{}[]'(0", "*.py", ", ", ": ", "- ", "true", "read", "{any: "]
PIECES += ["{read: a}", "{tool: a, input: 1}", "pattern: ", "kind: ", "&a ", "*a", "~", "\t", "é", "false", "finish"]


@settings(max_examples=500)
@generated(
    st.sampled_from([{}, BAN, {"match": EVERY_FIELD[:2]}, {"requires": "pytest"}, {"branches": "main"}]),
    st.dictionaries(st.sampled_from(BOXES), st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=3),
)
def test_whatever_is_typed_gives_a_rule_or_a_message_beside_a_box(given, typed):
    try:
        rule = edit(given, typed)
    except FormFieldError as error:
        assert error.box in BOXES
    else:
        assert not change_from_form(rule, form_values(rule))

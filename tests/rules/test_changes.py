import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.base.errors import BadInput
from hardwon.rules import changes, rulefile
from hardwon.rules.changes import Change


def edited(text, fields=None, **wording):
    return changes.apply_to_text(text, Change(fields or {}, **wording), "a", "a.md")


@pytest.mark.parametrize(
    ("before", "fields", "after"),
    [
        ("Enforce:   warn   # é 日本\ncommand: npm", {"enforce": "deny"}, "Enforce:   deny   # é 日本\ncommand: npm"),
        ("# 🙂 é\ncommand: npm  # why", {"command": ["yarn"]}, "# 🙂 é\ncommand: yarn  # why"),
        ("command: npm  # why", {"command": ["npm", "yarn"]}, "command: [npm, yarn]  # why"),
        ("command: npm\n\n# end", {"unless": ["npm view"]}, "command: npm\nunless: [npm view]\n\n# end"),
        ("command: npm\nunless: npm view  # reads", {"unless": None}, "command: npm\n# reads"),
        ("command: npm\nunless:\ntags: a", {"unless": ["npm ls"]}, "command: npm\nunless: [npm ls]\ntags: a"),
        (
            'command:\n    - npm   # old\n    # slow\n    - "yarn"\n# next\ntags: a, b',
            {"command": ["npm", "bun", "yarn", "deno"]},
            'command:\n    - npm   # old\n    - bun\n    # slow\n    - "yarn"\n    - deno\n# next\ntags: a, b',
        ),
        ("command:\n- npm\n# slow\n- yarn", {"command": ["yarn"]}, "command:\n# slow\n- yarn"),
        ("paths: [ a,   # first\n   b ]", {"paths": ["a", "b", "*.c"]}, "paths: [ a,   # first\n   b, '*.c' ]"),
        ("paths: [a, 'b', c]", {"paths": ["b"]}, "paths: ['b']"),
        ("content: |  # why\n  a # b\ntags: x", {"content": ["c"]}, "# why\ncontent: c\ntags: x"),
        ("command: a\nsource: b", {"unless": ["a c"]}, "command: a\nunless: [a c]\nsource: b"),
        ("x: {a: b, e: f}", {"x": {"a": "b", "c": "d", "e": "f"}}, "x: {a: b, c: d, e: f}"),
        ("paths: a", {"paths": ["b, c"]}, "paths: ['b, c']"),
        (
            "x:\n  - {when: read, paths: '.env*'}  # keys\n  - command: env  # all\n    folder: a",
            {"x": [{"when": "read", "paths": [".env*", "!b"]}, {"folder": "a"}]},
            "x:\n  - {when: read, paths: [.env*, '!b']}  # keys\n    # all\n  - folder: a",
        ),
        (
            "x:\n  # why\n  a: b  # one\n  c: d",
            {"x": [{"a": "b", "c": "d"}, {"e": "f"}]},
            "x:\n  # why\n  - a: b  # one\n    c: d\n  - e: f",
        ),
        ("# why\npaths: &p [a]\nscope: *p", {"paths": ["b"]}, "# why\npaths: [b]\nscope: [a]"),
        ("created: someday\ntags: a", {"tags": ["b"]}, "created: someday\ntags: b"),
        ("Priority: HIGH", {"priority": 5}, "Priority: HIGH"),
    ],
)
def test_only_the_changed_values_are_written(before, fields, after):
    assert edited(f"---\n{before}\n---\n# A\n", fields) == f"---\n{after}\n---\n# A\n"


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("## Old\nWhy.\n", {"title": "New"}, "## New\nWhy.\n"),
        ("Old\n===\n\nWhy.", {"title": "New", "body": "So."}, "New\n===\n\nSo."),
        ("# A\n", {"body": "One\r\nTwo"}, "# A\n\nOne\nTwo\n"),
        ("# A\n\nWhy.\n", {"body": ""}, "# A\n"),
        ("# A\n", {"fields": {"tags": ["x"]}}, "---\ntags: [x]\n---\n# A\n"),
        ("---\ntitle: Old\n---\nWhy.\n", {"title": "New"}, "---\ntitle: Old\n---\n# New\n\nWhy.\n"),
        ("---\ntitle: A\n---\nWhy.\n", {"body": "# So"}, "---\ntitle: A\n---\n# A\n\n# So\n"),
        ("# Old\n\n---\ncommand: a\n---\nWhy.\n", {"title": "New"}, "# New\n\n---\ncommand: a\n---\nWhy.\n"),
        ("```md\n---\ntags: a\n---\n# A\n```\n", {"body": "So."}, "```md\n---\ntags: a\n---\n# A\n\nSo.\n```\n"),
        (
            "\ufeff---\r\ntags: a\n---\r\n# A\r\n",
            {"fields": {"load": "always"}},
            "\ufeff---\r\ntags: a\nload: always\r\n---\r\n# A\r\n",
        ),
    ],
)
def test_the_layout_and_line_endings_stay(before, change, after):
    assert edited(before, **change) == after


@pytest.mark.parametrize("change", [{"fields": {"enforce": "block"}}, {"title": " "}, {"fields": {"content": "("}}])
def test_a_bad_value_is_refused(change):
    with pytest.raises(BadInput):
        edited("# A\n", **change)


COMMENTED = """---
# c1
x:  # c2
  # c3
  - a: [b,  # c4
        c]  # c5
    d:
      - e  # c6
      -   # c7
        f: 'no # comment'
  - {g: h,  # c8
     i: [j, {k: l,  # c9
       m: n}]}
  - >  # c10
    text
# c11
y: z  # c12
---
# A
"""
_words = st.sampled_from(["b", "c", "e", "h", "j", "a, b", "é #", "*", "x\n---\n", "1", 1, True])
_values = st.recursive(
    _words,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(st.sampled_from("adfgikm"), inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(x=_values | st.none(), y=_values | st.none())
def test_any_change_reads_back_and_keeps_every_comment(x, y):
    text = edited(COMMENTED, {"x": x, "y": y})
    assert rulefile.parse(text, "a", "a.md")[0].fields == {k: v for k, v in {"x": x, "y": y}.items() if v is not None}
    assert sorted(re.findall(r"# c\d+", text)) == sorted(re.findall(r"# c\d+", COMMENTED))

import unicodedata

import pytest

from hardwon.rules import rulefile


def warnings(fields):
    return rulefile.parse(f"---\nenforce: deny\n{fields}\n---\n# A rule\n", "a", "a.md")[1]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("command: git push –force", "long dash"),
        ("command: \u200bgit push", "invisible"),
        ("paths: [“*.py”, a]", "curly quotes"),
        ("paths: src\\gen\\**", "backslash"),
        ("paths: '`src/**`'", "backticks"),
        ("content: console\xa0log", "no-break space"),
        ("match: {paths: '*.py', code: ‘print($A)’}", "curly quotes"),
        ("match: {command: jest, folder: web\\app}", "backslash"),
    ],
)
def test_a_pattern_that_was_spoiled_by_pasting_is_named(fields, cause):
    [warning] = warnings(fields)
    assert warning.startswith("a.md:3: ") and cause in warning


@pytest.mark.parametrize("fields", ["content: '[“”]'", "content: '“|—|”'", "paths: 'app/\\[id\\]/**'"])
def test_a_pattern_about_such_characters_is_fine(fields):
    assert warnings(fields) == []


def test_a_heading_with_a_no_break_space():
    assert rulefile.parse("#\xa0Use pnpm\n", "a", "a.md")[0].title == "Use pnpm"


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_an_accent_matches_however_it_is_stored(project, forms):
    written, stored = (unicodedata.normalize(form, "café") for form in forms)
    project.rule("a", f"enforce: deny\npaths: {written}/**")
    chat = project.conversation()
    assert [chat.bash(f"echo > {stored}/a").decision, chat.writes(f"{stored}/a").decision] == ["deny", "deny"]
    assert chat.writes("cafe/a").decision == ""

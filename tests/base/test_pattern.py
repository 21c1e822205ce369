import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.guard.shell.patterns import Pattern, WordAlternative


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("a && b", "`line`"),
        ("a | b", "`line`"),
        ("a b|", "alternatives"),
        ("a > b", "`line`"),
        ("a; b", "`line`"),
        ("A=1 b", "`line`"),
        ("--force", "start with the program"),
        ("... a", "start with the program"),
        ("'npm install'", "quotes"),
        ("a 'b", "never closed"),
        ("a b\\", "backslash"),
    ],
)
def test_bad_patterns(text, message):
    with pytest.raises(ValueError, match=message):
        Pattern(text)


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("npm install|i", [["npm"], ["install", "i"]]),
        ("git push --force|-f", [["git"], ["push"]]),
        ("bin/x* ... *.sqlite --mode=a", [["x"], [".sqlite"], ["--mode"]]),
        ("* -rf", []),
    ],
)
def test_cues(text, cues):
    assert Pattern(text).prefilter_words() == cues


def test_quotes_group_and_a_backslash_makes_a_star_literal():
    first, second = Pattern(r"a 'b|c; d'|e \*").terms
    assert [choice.text for choice in first.choices] == ["b|c; d", "e"]
    assert second.choices[0].matches_word("*")
    assert not second.choices[0].matches_word("x")


@settings(deadline=None, database=None, derandomize=True)
@given(st.text("ab*", max_size=8), st.text("ab", max_size=8))
def test_globs_agree_with_fnmatch(glob, word):
    assert WordAlternative(glob.split("*")).matches_word(word) == fnmatch.fnmatchcase(word, glob)


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(st.text() | st.text("a -.*|/='\"\\"))
def test_any_text_is_a_pattern_or_a_value_error(text):
    try:
        pattern = Pattern(text)
    except ValueError as error:
        assert str(error)
    else:
        assert all(all(either) for either in pattern.prefilter_words())

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hardwon.base import regex


@pytest.mark.parametrize(
    ("pattern", "cues"),
    [
        (r"console\.log\(", ["console.log("]),
        (r"\bTODO\b|FIXME", ["todo", "fixme"]),
        (r"\|\s*grep", ["grep"]),
        (r"(?i)\b(alert|confirm)\(", ["alert", "confirm"]),
        (r"colou?r", ["colo"]),
        (r"[a-z]+\d{3}", [""]),
    ],
)
def test_cues_are_the_words_that_must_be_there(pattern, cues):
    assert regex.prefilter_words(pattern) == cues


_ATOMS = [
    "a",
    "b",
    "ab",
    "B",
    "|",
    "(",
    ")",
    "(?:",
    "(?i)",
    "?",
    "*",
    "+",
    "{0,2}",
    "[ab]",
    "[^a]",
    r"\.",
    ".",
    r"\x61",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(_ATOMS), max_size=6).map("".join), st.text("abB.", max_size=5))
def test_a_match_always_holds_a_cue(pattern, text):
    try:
        matches = regex.has_match(pattern, text)
    except ValueError:
        assume(False)
    assert not matches or any(cue in text.casefold() for cue in regex.prefilter_words(pattern))

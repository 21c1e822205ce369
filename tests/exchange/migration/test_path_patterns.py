import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.base import globs
from hardwon.exchange.migration.hookify import regex_to_globs

PATHS = [
    *(".env", "web/.ENV.local", "prod.env", "environment.py", "src/a.ts", "src/deep/b.tsx", "resrc/c.ts", "d.ts.map"),
    *("tests/unit/a.py", "test_a.py", "a_test.go", "db/migrations/0001.sql", "chart.ts/README.md", "v2/a.py"),
]


def searched(pattern, paths):
    return [path for path in paths if re.search(pattern, f"/9/{path}", re.IGNORECASE)]


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"\.env$|\.env\..*$", r"(^|/)\.env$", r"\.(ts|tsx)$", r"\.tsx?$", r"src/.*\.ts$", "/src/", "migrations/"),
        *(r"test.*\.py$", r"/test_[^/]+\.py$", r"/v\d/", r"^.*_test\.go$", "env"),
    ],
)
def test_the_globs_match_the_same_paths(pattern):
    assert [path for path in PATHS if globs.matches(regex_to_globs(pattern), path)] == searched(pattern, PATHS) != []


PIECES = ["a", "b", "/", r"\.", ".", ".*", ".+", "[^/]*", "[^/]+", "(a|b/)", "b?", "[ab]", "$", "^", "|"]
NAMES = st.lists(st.sampled_from(["a", "b", "ab", "a.b", ".a", "ba"]), min_size=1, max_size=4).map("/".join)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join), st.lists(NAMES, min_size=8, max_size=8))
def test_they_never_match_more(pattern, paths):
    with suppress(ValueError):
        matched = [path for path in paths if globs.matches(regex_to_globs(pattern), path)]
        assert searched(pattern, matched) == matched


@pytest.mark.parametrize("pattern", [r"\w+\.py", "^/etc/", "(a", "a)", "(a|b)" * 9, "a.*" * 99, "(" * 5000])
def test_what_no_glob_can_say_is_refused(pattern):
    with pytest.raises(ValueError, match=r"^its? "):
        regex_to_globs(pattern)

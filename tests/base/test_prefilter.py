import pytest

from hardwon.guard.prefilter import may_read, may_write, prefilter_text


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("n'p'\"m\" \\i", "npm i"),
        ("np\\\nm", "npm"),
        ("ls $HOME", "ls HOME"),
        (r"$'\156pm'", None),
        ("n{p,}m", None),
        ("a=np; ${a}m", None),
        ("{ printf np; printf m; } | sh", None),
    ],
)
def test_line_without_quoting(line, text):
    assert prefilter_text(line) == text


@pytest.mark.parametrize(
    "line", ["ls 2>&1", "foo >/dev/null", "git status", "sed -n 1p a", "find . -name x", "npm test"]
)
def test_lines_that_cannot_write(line):
    assert not may_write(line)


@pytest.mark.parametrize("line", ["git status", "ls -la", "npm test >log"])
def test_lines_that_cannot_read(line):
    assert not may_read(line)

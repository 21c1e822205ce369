import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.guard import prefilter
from hardwon.guard.shell import parse_line
from hardwon.guard.shell.file_access import file_writes_in_line, paths_read_by_line


def commands(line, wrappers=()):
    reading = parse_line(line, wrappers)
    assert reading.problem == ""
    return [" ".join(command.words) for command in reading.commands]


def named(line, program):
    return next(command for command in parse_line(line).commands if command.words[0] == program)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", []),
        ("a 1\r\nb 2\r\n", ["a 1", "b 2"]),
        ("a $(b) `c`", ["b", "c", "a $(b) `c`"]),
        ("a `b \\`c\\``", ["c", "b `c`", "a `b \\`c\\``"]),
        ("a >x 1 2>&1 2", ["a 1 2"]),
        ("a 2&>x", ["a 2"]),
        ("a | b | c\nd >x", ["a", "b", "c", "d"]),
        ("a <<X; b\nc\nX", ["a", "b"]),
        ("a <<X <<Y\nb\nX\nc\nY\nd", ["a", "d"]),
        ("a <<X\nno end", ["a"]),
        ('a "$(cat <<X\nb )\nX)"; c', ["cat", "a b )", "c"]),
        ("sudo -u root -E A=1 a 1", ["sudo -u root -E A=1 a 1", "a 1"]),
        ("sudo -l a", ["sudo -l a"]),
        ("command -v a", ["command -v a"]),
        ("bash -n -c a", ["bash -n -c a"]),
        ("bash script.sh <<< a", ["bash script.sh"]),
        ("f() { a; }", []),
        ("f() { a $1; f; }; f 1", ["f 1", "a 1", "f"]),
        ("P='a 1'; $P 2; \"$P\"", ["a 1 2", "a 1"]),
        ("P=a; read P; $P", ["read P", "$P"]),
        ("(P=a); $P", ["$P"]),
        ("P=a b $P", ["b $P"]),
        ('c=(a "1 2"); "${c[@]}"', ["a 1 2"]),
        ("for p in a b; do $p; done", ["a", "b"]),
        ("a {1..3} x{y,z{1,2}} '{p,q}' {}", ["a 1 2 3 xy xz1 xz2 {p,q} {}"]),
        ("a !(b|c) @(d)", ["a !(b|c) @(d)"]),
        ("((a) ; (b))", ["a", "b"]),
        ("if a; then b; fi >x 2>&1 && c", ["a", "b", "c"]),
        ("a && ! { b; } | c", ["a", "b", "c"]),
        ("f() ( a ); f", ["f", "a"]),
        ("f()\n{\n a\n} >x\nf", ["f", "a"]),
        ("for x in 1; { a; }", ["a"]),
        ("case $x in esac; a", ["a"]),
        ("a $(case x in x) b;; esac)", ["b", "a $(case x in x) b;; esac)"]),
    ],
)
def test_commands(line, expected):
    assert commands(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "doas -u me a 1",
        "$SUDO a 1",
        "env -i - B=1 a 1",
        "env -S 'a 1'",
        "/usr/bin/time -f %e a 1",
        "time B=1 a 1",
        "time ! a 1",
        "ionice -c 3 setsid a 1",
        "timeout --signal=KILL 5s a 1",
        "watch -n 2 'b; a 1'",
        "flock -w 3 lock a 1",
        "flock lock -c 'a 1'",
        "su me -c 'a 1'",
        "coproc a 1",
        "coproc NAME { a 1; }",
        "zsh -lc 'a 1'",
        "bash -c -- 'a 1'",
        "sh -c '\"$@\"' _ a 1",
        "sh -c '$0 1' a",
        "cat <<X | sudo sh\na 1\nX",
        "source <(echo a 1)",
        ". /dev/stdin <<< 'a 1'",
        'eval "$(echo a 1)"',
        "echo 1 | xargs a",
        "echo 1 | xargs -I% a %",
        "find . -exec b {} + -execdir a 1 ';'",
        "$(which a) 1",
        "${PROGRAM:-a} 1",
        "b > >(a 1)",
        "b[$(a 1)]=2",
        "(( $(a 1) > 2 ))",
        "[[ x =~ ^(y|z)$ ]] && a 1",
        'b "${x:-\'}"; a 1',
        "if [[ x ]] then a 1; fi",
        "while ((x)) do a 1; done",
        "rtk a 1",
        "rtk --level 2 a 1",
        "op run -- a 1",
    ],
)
def test_seen_through(line):
    assert "a 1" in commands(line, ["rtk", "op run"])


@pytest.mark.parametrize(
    "runner",
    [
        "npx -y",
        "npx -p x",
        "bunx",
        "npm exec --",
        "pnpm --filter web exec",
        "pnpm dlx",
        "pnpm",
        "yarn dlx",
        "uv run --with x --no-sync",
        "uv tool run",
        "uvx --from x",
        "poetry run",
        "pipx run",
        "bundle exec",
        "conda run -n x",
        "python3.12 -X dev -m",
        "uv run python -m",
        "uv run timeout 5",
    ],
)
def test_runners(runner):
    first, *_, last = parse_line(f"{runner} a -m 1").commands
    assert (first.by_runner, last.by_runner, last.words) == (False, True, ["a", "-m", "1"])


@pytest.mark.parametrize("line", ["python x.py -m a", "python -c x -m a", "npm run a", "pnpm rm a", "uv add a"])
def test_not_runners(line):
    assert commands(line) == [line]


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("a", ""),
        ("cd x && cd ../y/z; a", "y/z"),
        ("cd x; cd ..; a", ""),
        ("(cd x); cd y | b; cd z & a", ""),
        ("{ cd x; }; a", "x"),
        ("cd /x; cd y; a", "/x/y"),
        ("cd; a", "~"),
        ('cd "$HOME/x"; a', "~/x"),
        ("cd ~/..; a", "~/.."),
        ("cd x; cd y; cd -; a", "x"),
        ("pushd x; pushd y; popd; a", "x"),
        ("cd x || cd y; a", "x"),
        ("cd x || exit; a", "x"),
        ("if b; then cd x; else cd y; a; fi", "y"),
        ("top=$PWD; cd x; cd $top/y; a", "y"),
        ("env -C x a", "x"),
        ("bash -c 'cd x'; a", ""),
        ("eval cd x; a", "x"),
    ],
)
def test_cwd(line, cwd):
    assert named(line, "a").cwd == cwd


PROVEN = [
    "cd x && a 2>&1",
    "b; a;",
    "a && b | c",
    "b | a",
    "set -o pipefail; a | b",
    "set -euo pipefail\na | b\nc",
    "a || exit 1; b",
    "a || { b; exit 2; }",
    "a; exit $?",
    "x=$(a)",
    "timeout 9 uv run a",
    "bash -ec 'a; b'",
    "if a; then b; else exit 1; fi",
]
UNPROVEN = [
    "a | b",
    "a || true",
    "a; b",
    "a &",
    "! a",
    "b $(a)",
    "b || a",
    "a && b || c",
    "export x=$(a)",
    "if a; then b; fi",
    "set -e; a && b; c",
    "set -e; set +e; a; b",
    "set -e; bash -c 'a; b'",
    "b && exit 0; a",
    "trap 'exit 0' EXIT; a",
    "find . -exec a ';'",
    "a 'unclosed",
]


@pytest.mark.parametrize("line", PROVEN + UNPROVEN)
def test_proven(line):
    assert named(line, "a").proven == (line in PROVEN)


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("a && b && z", {0, 1}),
        ("a; b && z", {1}),
        ("a | b && z", {1}),
        ("a || b && z", set()),
        ("a || z", set()),
        ("if a; then z; fi", {0}),
        ("if ! a; then exit 1; fi; z", {0}),
        ("a || exit 1; z", {0}),
        ("(a || exit 1); z", set()),
        ("set -e; a; z", {0, 1}),
        ("env a && env z", {0, 1}),
    ],
)
def test_after(line, after):
    assert named(line, "z").must_have_succeeded == after


@pytest.mark.parametrize(
    "line",
    [
        "a 1 &&",
        "b 'c; a 1",
        'b "$(a 1',
        "if b; then a 1",
        "a 1; fi",
        "a 1; done",
        "a 1 )",
        "| a 1",
        "a 1 >",
        "sh -c 'a 1 |'",
    ],
)
def test_a_line_that_does_not_parse_gives_guesses(line):
    reading = parse_line(line)
    assert reading.problem == "unparsed"
    assert ["a", "1"] in [command.words for command in reading.commands]


LARGE = {
    "here-document": ("cat >x <<X\n" + "some $text, `a` 'and' more\n" * 100 + "plain (text)\n" * 50_000 + "X", ""),
    "quoted": ("a '" + "x " * 200_000 + "'", ""),
    "line": ("a" * (prefilter.MAX_LINE + 1), "too_long"),
    "words": ("a " * (prefilter.MAX_WORDS + 1), "too_long"),
    "commands": ("a;" * (prefilter.MAX_COMMANDS + 1), "too_long"),
    "longest pipeline": ("(a)" + "|a" * (prefilter.MAX_PIPELINE - 1), ""),
    "pipeline": ("a" + "|a" * prefilter.MAX_PIPELINE, "too_long"),
    "braces": ("a " + "{b,c}" * 30, "too_long"),
    "doubling": ("a=b;" + "a=$a$a;" * 60, "too_long"),
    "substitutions": ("$(" * 500 + "a" + ")" * 500, "too_deep"),
    "groups": ("{ " * 500 + "a; " + "} " * 500, "too_deep"),
    "wrappers": ("env " * 500 + "a", "too_deep"),
    "endless eval": ("a='eval $a'; eval $a", "too_deep"),
}


@pytest.mark.parametrize("name", LARGE)
def test_limits(name):
    line, problem = LARGE[name]
    assert parse_line(line).problem == problem


PIECES = [
    *" \n\t;&|<>(){}[]'\"\\$`#!=*,-/\0\ud800²",
    *("$(", "${", "$((", "<<", "<<X\n", "\nX\n", "$'", "\\x", "..", "a", "1", "x=", "$x", "$@", "f()", " -c ", " -i "),
    *(f" {word} " for word in ("if", "then", "fi", "for", "in", "do", "done", "case", "esac", "[[", "]]", "function")),
    *(f" {word} " for word in ("time", "sh", "eval", "env", "xargs", "find", "-exec", "echo", "printf", "sed", "cat")),
    *(f" {word} " for word in ("rm", "cp", "cd", "exit", "set", "npx", "git", "curl", "export", "while", "coproc")),
]


@settings(max_examples=500, deadline=None, database=None, derandomize=True)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_raises_or_slips_past_the_cheap_tests(line):
    reading = parse_line(line)
    assert all(command.words for command in reading.commands)
    assert all(0 <= write.index < len(reading.commands) for write in file_writes_in_line(reading))
    assert prefilter.may_write(line) or not file_writes_in_line(reading)
    assert prefilter.may_read(line) or not paths_read_by_line(reading)


@pytest.mark.parametrize("order", ["{read}; {package}", "{package}; {read}"])
def test_the_grammar_loads_beside_its_package(order):
    steps = order.format(read="assert not parse_line('(a)').problem", package="import tree_sitter, tree_sitter_bash")
    subprocess.run([sys.executable, "-c", f"from hardwon.guard.shell import parse_line; {steps}"], check=True)


def test_reading_imports_nothing_costly():
    code = (
        "import sys; before = set(sys.modules); from hardwon.guard.shell import file_access, patterns, parse_line; "
        "file_access.file_writes_in_line(parse_line('(echo a >b; npx c)')); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"typing", "pathlib", "dataclasses", "importlib.resources"} & set(loaded)

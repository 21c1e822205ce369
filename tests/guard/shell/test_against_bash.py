"""Builds random lines, runs them in bash with stub programs, and compares with what the reader says."""

import random
import re
import shlex
import shutil
import subprocess

import pytest

from hardwon.guard.prefilter import prefilter_text
from hardwon.guard.shell import parse_line

BASH = shutil.which("bash")
pytestmark = pytest.mark.skipif(not BASH, reason="needs bash")

REAL = ("bash", "sh", "env", "nice", "nohup", "timeout", "stdbuf", "xargs", "find", "cat")
# The stub logs its number, and fails if that is among $FAILING.
STUB = '#!/bin/sh\necho "$1" >>"$LOG"\ncase " $FAILING " in *" $1 "*) exit 1;; esac\n'

SPELLINGS = [
    "stub",
    '"stub"',
    "st''ub",
    r"\stub",
    r"s\tub",
    r"$'\x73tub'",
    "st\\\nub",
    "{stub,}",
    "A=1 stub",
    "2>&1 stub",
]
TAILS = [
    "",
    "",
    " >/dev/null",
    " 2>&1 x",
    " 'a; b'",
    ' "é 世界"',
    " a#b",
    r" \; \&",
    " ${X:-a b}",
    " $((1<<2))",
    " $",
    " done",
]
WRAPPERS = ["env", "env -u X B=2", "nice -n 1", "nohup", "timeout -k 9 9", "stdbuf -oL", "command", "time -p"]
MENTIONS = [
    "echo stub 0",
    "echo 'a; stub 0' \"\\$(stub 0)\"",
    "{ : # don't; stub 0\n}",
    "{ cat <<'END'\n$(stub 0)\nstub 0\nEND\n}",
    "{ cat <<END\nit's stub 0 \\`stub 0\\`\nEND\n}",
    "command -v stub",
    "cat <<< 'stub 0'",
    "unused() { stub 0; }",
]
# A and B are scripts, Q is a script as one quoted word, N is a fresh number.
# When nothing fails, every part of these runs.
FORMS = [
    "A; B",
    "A\nB",
    "A && B",
    "A &&\n\n B",
    "{ A; } | { B; }",
    ": | : | :\nA",
    "( A )",
    "{ A; } 2>/dev/null",
    "{ { A; } }",
    "{ A; } & wait",
    "! { A; } || { B; }",
    "if A; then B; fi",
    "if ! { A; }\nthen :\nelse B\nfi",
    "if false; then :; elif A; then ( B ) fi",
    "for v in 1; do A; done",
    "for v in 1; { A; }",
    "for ((i=0; i<1; i++)) do A; done",
    "while A; do B; break; done",
    "until ! { A; }; do B; break; done </dev/null",
    "case x in y) ;; (x|z) A;; esac",
    "case x in\n x) A ;&\n y) B\nesac",
    "fN() { A; }; fN",
    "function fN { A; return; }\nfN",
    'echo "a $( A )"',
    "v=$( A )",
    "{ v=`stub 0N`; A; }",
    "export v=$( A )",
    "v=(a $( A ))",
    ": ${unset:-$( A )}",
    ": $(( $( { A; } >/dev/null ) + 1 ))",
    '[[ -n "x$( A )" && a < b ]]',
    "cat <( A )",
    "{ cat <<EN; stub 0N\n$( A )\nEN\n}",
    "{ cat <<EN <<-FN\nx\nEN\n\ty $( A )\n\tFN\n}",
    "{ bash <<'EN'\nA\nEN\n}",
    "time { A; }",
    "bash -c Q",
    "bash --norc -o pipefail -ec Q",
    "env nice bash -c Q",
    "eval Q",
    "bash <<< Q",
    "echo Q | bash",
    "printf '%s\\n' Q | bash -s",
    "echo x | xargs -n 1 bash -c Q",
    "find . -maxdepth 0 -exec bash -c Q \\;",
    "( trap Q EXIT )",
    "( exec bash -c Q )",
    "( set -e; A; B )",
    "( set -o pipefail; { A; } | cat )",
    "{ A; } || exit 1; B",
    "{ A; } || exit; B",
    "{ A; } || true",
]


class Lines:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def choose(self, forms, substituted):
        # Bash 5.2 itself garbles here-documents, `time {` and `\;` inside a substitution.
        return self.random.choice(
            [form for form in forms if not (substituted and re.search(r"<<'?E|time {|\\;", form))]
        )

    def script(self, depth, substituted=False):
        self.count += 1
        number = self.count
        if depth == 0 or self.random.random() < 0.15:
            return self.command(number, substituted)
        form = self.choose(FORMS, substituted)
        substituted = substituted or "$(" in form or "<(" in form
        parts = {
            "A": lambda: self.script(depth - 1, substituted),
            "B": lambda: self.script(depth - 1, substituted),
            "Q": lambda: shlex.quote(self.script(depth - 1)),
            "N": lambda: str(number),
        }
        return "".join(parts[mark]() if mark in parts else mark for mark in form)

    def command(self, number, substituted):
        choose, kind = self.random.choice, self.random.random()
        if kind < 0.15:
            return self.choose(MENTIONS, substituted)
        if kind < 0.4:
            wrappers = [wrapper for wrapper in WRAPPERS if shutil.which(wrapper.split()[0]) or wrapper == "command"]
            return f"{choose(wrappers)} stub {number}"
        if kind < 0.45:
            return f"{{ p=stub; $p {number}; }}"
        return f"{choose(SPELLINGS)} {number}{self.choose(TAILS, substituted)}"


@pytest.fixture
def bash(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in (*REAL, "time"):
        if path := shutil.which(name):
            (programs / name).symlink_to(path)
    (programs / "stub").write_text(STUB)
    (programs / "stub").chmod(0o755)
    log = tmp_path / "log"

    def run(line, failing=()):
        log.write_text("")
        environment = {"PATH": str(programs), "LOG": str(log), "FAILING": " ".join(failing), "HOME": str(tmp_path)}
        done = subprocess.run(
            [BASH, "-c", line], cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        )
        return done.returncode, log.read_text().split()

    return run


def stubs(reading):
    return {index: command.words[1] for index, command in enumerate(reading.commands) if command.words[0] == "stub"}


@pytest.mark.parametrize("seed", range(150))
def test_the_reader_agrees_with_bash(bash, seed):
    line = Lines(seed).script(3)
    reading = parse_line(line)
    numbers = stubs(reading)
    assert reading.problem == "", line
    assert sorted(numbers.values()) == sorted(bash(line)[1]), line
    text = prefilter_text(line)
    assert text is None or not numbers or "stub" in text, line

    for failing in random.Random(seed).sample(sorted(numbers.values()), min(3, len(numbers))):
        status, ran = bash(line, [failing])
        succeeded = set(ran) - {failing}
        for index, number in numbers.items():
            command = reading.commands[index]
            if command.proven and status == 0:
                assert number in succeeded, (line, failing)
            if number in ran:
                assert {numbers[before] for before in command.must_have_succeeded if before in numbers} <= succeeded, (
                    line,
                    failing,
                )

"""Made-up and mutated input for the shell reader, redaction and the rule parser, and for the hook with both.

Each target runs in a child process with a cap on memory, and on CPU time for each input. Anything but an answer or a
clear refusal is a finding: an exception, a logged fault, output on stderr, a crash or a timeout.
"""

import json
import mmap
import os
import random
import resource
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import yaml

from hardwon.base.errors import BadInput
from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS, WHENS
from hardwon.guard import shell
from hardwon.guard.secrets import redact
from hardwon.rules import rulefile
from tests.project import Project

MEMORY = 1500 * 2**20  # bytes of address space, beyond what the test's own process has taken
SECONDS = 5  # of CPU time for one input

LINES = [
    "cd web && npm i 2>&1 | tail -5; git add -A && git commit -am \"$(cat <<'EOF'\nfix: a\nEOF\n)\"",
    'for f in src/*.{py,ts}; do sed -i "s/a/b/g" "$f" > out/${f%.py}.txt || break; done',
    "if [[ -f .env ]]; then A=1 env -S 'sudo -u me' bash -c 'cat .env | tee -a log' ; fi",
    "f() { case $1 in a|b) rm -rf tests/ ;; *) echo $((1+2)) >> a.py ;; esac; }; f a &",
    "find . -name '*.py' -exec mv {} gen/ \\; -delete; git -C .. mv a.md b.md; xargs -I{} cp {} src",
    "cat > .env <<EOF\nDB_PASSWORD=$'a\\x41'\nEOF\nprintf '%s\\n' a `pwd` <(ls) | curl -u a:b -d @- https://a:b@c/?key=1",
    "git apply <<'P'\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+print(1)\nP\ngit tag -m x -F a.py; gh pr create -b x",
    "python3 -c \"open('a.py','w')\"; uv run pytest -k 'not a'; mariadb -pa; git checkout HEAD~1 -- src; grep -rn x .",
]
SIGNS = [*"\"'`\\$(){}[]<>|&;#*?!~=,:-%@ \t\n\r\0", "<<", "$(", "${", "$((", "..", "é", "İ", "\ud800", "\u202e", "😀"]
SIGNS += ["{1..99999}", "eval ", "bash -c ", "9" * 30, "password", "- ", "&a ", "*a", "!!", "<<: ", "---\n", "```"]
VALUES = {
    "globs": ["*.py", "src/**", "!a", "{a,b}/*", ".", "[", "**/", "/", "../x", "~/x", "\\", "[z-a]", "!", "*.{rs,vue}"],
    "regexes": ["print\\(", "^", "(a+)+$", "\\A\\z", "(?i)x", "(", "\\C", "a{1000}", "(?=a)", "\\pL*", "[^\\n]", "x|"],
    "patterns": ["git commit", "npm", "*", "rm -rf|-r *", "'", "a | b", "-f", {"read": "*.md"}, {"changed": "a.py"}],
    "words": ["fetch", "mcp:*:*", "commit", "*", "[", "Bash"],
    "choices": list(WHENS),
    "number": [1, 0, -1, 10**30],
    "flag": [True, "no"],
}
VALUES["patterns"] += [{"any": ["pytest", {"ran": "make"}, {"any": []}]}, {"tool": "fetch"}]
CODE = ["print($A)", "$$$", "$A.unwrap()", "a; b", "(", "$", {"kind": "call"}, {"kind": "nope"}, {"regex": "("}]
CODE += [{"matches": "x"}, {"nthChild": "2n+"}, {"not": {"kind": "call"}}, {"all": []}, {"pattern": {"context": "a"}}]
CODE += [{"rule": {"pattern": "f($A)"}, "constraints": {"A": {"regex": "a"}}}, {"range": {"start": {"line": 0}}}]
ODD = [None, "", [], {}, [[]], 0, 1.5, float("nan"), True, {1: 2}, [None], " ", "\0", "2026-13-45", {"a": {"b": 1}}]
SOURCES = {"a.py": "print(1)\nf(a)\n", "src/a.rs": "fn a() { b.unwrap(); }", "a.vue": "<a>", "a.ts": "f((((", "é": ""}


def mutated(text, chance):
    for _ in range(chance.choice([0, 1, 1, 2, 5, 20])):
        at = chance.randint(0, len(text))
        end, other = at + chance.randint(0, 12), chance.choice(LINES)
        piece = chance.choice([*chance.sample(SIGNS, 3), "", text[at:end], other[chance.randrange(len(other)) :][:30]])
        text = text[:at] + piece * chance.choice([1] * 30 + [2, 40, 3000]) + text[chance.choice([at, end]) :]
    return text[:200_000]


def line(chance):
    return mutated(chance.choice(LINES), chance)


def _value(field, chance):
    if chance.random() < 0.06:
        return chance.choice(ODD)
    if field.name == "code":
        relation = chance.choice(["inside", "has", "precedes", "not", "any", "stopBy", "field"])
        return chance.choice([chance.choice(CODE), {"pattern": "f($A)", relation: chance.choice(CODE + ODD)}])
    known = list(field.choices) or VALUES.get(field.shape, ODD)
    value = chance.choice([chance.choice(known), chance.choice(known), chance.choices(known, k=2)])
    return mutated(value, chance) if isinstance(value, str) and chance.random() < 0.1 else value


def _example(chance):
    path, text = chance.choice(list(SOURCES.items()))
    shapes = [line(chance)[:200], {"path": path, "content": text}, {"read": path}, {"reply": text}, {"tool": "fetch"}]
    shape = chance.choice([*shapes, {"command": "npm i", "cwd": ".."}, {"tool": "x", "input": chance.choice(ODD)}])
    return shape | {chance.choice(list(shape)): chance.choice(ODD)} if type(shape) is dict and not text else shape


def rule(chance):
    def some(fields, most):
        return {one.name: _value(one, chance) for one in chance.sample(list(fields.values()), chance.randint(1, most))}

    fields = {"enforce": chance.choice(["deny", "ask", "warn", "remind"])}
    if chance.random() < 0.25:
        fields |= some(RULE_FIELDS, 3)
    else:
        code = {"paths": "*.*", "code": _value(ENTRY_FIELDS["code"], chance)}
        fields["match"] = [chance.choice([some(ENTRY_FIELDS, 3), code, {"paths": "*"} | some(ENTRY_FIELDS, 2)])]
    if chance.random() < 0.3:
        fields["examples"] = {chance.choice(["match", "pass"]): [_example(chance)]}
    text = f"---\n{yaml.safe_dump(fields, default_flow_style=chance.choice([None, False]))}---\n# Never do it\n\nWhy.\n"
    return mutated(text, chance) if chance.random() < 0.25 else text


def _parse(text):
    try:
        return rulefile.parse(text, "a", "a.md")
    except BadInput as error:
        assert error.message.startswith("a.md:"), error.message
        return None


def _through_hook(project, given):
    text, command = given
    (project.root / ".hardwon/rules/a.md").write_bytes(text.encode(errors="replace"))
    chat = project.conversation()
    chat.say("commit it")
    chat.ran(command, "error: no", len(command) % 2)
    for path, content in SOURCES.items():
        chat.writes(path, content * 2)
    chat.tries("Read", file_path="a.py")
    chat.tries("WebFetch", url="https://example.invalid")
    chat.bash("git commit -am x")
    chat.stop(reply="Done")
    assert chat.bash("yarn add x").decision == "deny"  # a bad rule costs only itself
    for arguments in (["backtest", "a"], ["show", "a"], ["propose", "--dry-run", "-"]):
        done = project.cli(*arguments, stdin=text.encode(errors="replace"))
        assert done.returncode in (0, 1) and project.faults() == "", done.stderr + project.faults()


def _hook_target(folder):
    project = Project.create(folder)
    project.run("init", "--agent", "claude")
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    project.rule("guarded", "enforce: deny\ncommand: yarn")
    project.commit(SOURCES)
    project.write("a.py", "print(2)\nprint(3)\n")

    def target(given):
        (project.root / ".git/hardwon/faults.log").write_text("")
        _through_hook(project, given)

    return target


def _readable_rule(chance):
    """Mostly one that parses, since the hook never sees the others."""
    while not _parse(text := rule(chance)) and chance.random() < 0.9:
        pass
    return text


def run(folder, count, seed):
    """The findings, as (target, input, what happened). The hook, which is slower, gets one input in a hundred."""
    targets = {
        "shell": (line, shell.parse_line, count),
        "redaction": (line, redact, count),
        "rules": (rule, _parse, count),
        "hook": (lambda chance: (_readable_rule(chance), line(chance)), _hook_target(folder), count // 100),
    }
    return [(name, *found) for name, given in targets.items() for found in _fuzz(*given, f"{seed} {name}")]


def _fuzz(make, target, count, seed):
    reached = memoryview(mmap.mmap(-1, 8)).cast("q")
    while reached[0] < count:
        with tempfile.TemporaryFile() as stderr, tempfile.TemporaryFile("w+") as last:
            if not (child := os.fork()):
                _child(make, target, count, seed, reached, stderr, last)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if reached[0] < count:
                stderr.seek(0), last.seek(0)
                ended = {-signal.SIGPROF: "timeout", 1: ""}.get(status, f"exit status {status}")
                yield last.read(), ended + stderr.read()[-1500:].decode(errors="replace")
                reached[0] += 1


def _child(make, target, count, seed, reached, stderr, last):
    """Stops at the first finding."""
    try:
        os.dup2(stderr.fileno(), 2)
        sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115
        if sys.platform == "linux":
            cap = MEMORY + int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        while reached[0] < count:
            signal.setitimer(signal.ITIMER_PROF, SECONDS)
            given = make(random.Random(f"{seed} {reached[0]}"))
            last.seek(0), last.truncate(), last.write(json.dumps(given)), last.flush()
            target(given)
            if os.fstat(2).st_size:
                break
            reached[0] += 1
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)

"""Cost at a size and at ten times that size, and how quickly input past a limit is refused."""

import json
import random
import shutil
import subprocess

from benchmarks import timing, workspaces

HOOK = timing.HARDWON.with_name("hardwon-hook")
MB = 1_000_000
_COMMANDS = ["git status --short", "rg -n total src", "pytest -q 2>&1 | tail -20", "git diff --stat", "make build"]
_PROMPTS = ["go on", "Add a test for the {} total, then tidy the module", "No, that's the wrong {} file", "Thanks"]


def run():
    jobs = {
        "learn, MB of transcripts": (_learn, 100),
        "record -, events": (_record, 10_000),
        "first hook call, rules": (_compile, 1000),
        "hook after one rule changed, rules": (_recompile, 1000),
        "hook, KB of command": (_command, 90),
        "hook, KB of written file": (_write, 2000),
        "hook, KB of prompt": (_prompt, 2000),
    }
    rows = []
    for name, (job, size) in jobs.items():
        for scaled in (size, size * 10):
            rows.append(_row(name, f"{scaled:,}", took := job(scaled)))
            rows[-1] |= {"MB/s": f"{scaled / took.seconds:.0f}"} if job is _learn else {}
    return rows + [_row(f"refused: {name}", "", took) for name, took in _refusals()]


def _row(name, size, took):
    return {"job": name, "size": size, "seconds": f"{took.seconds:.2f}", "memory": f"{took.megabytes:.0f} MB"}


def _learn(megabytes):
    root = workspaces.build(0)
    (root / "transcripts").mkdir()
    for number in range(megabytes // 5):
        with (root / f"transcripts/{number}.jsonl").open("w") as file:
            chance = random.Random(number)
            while file.tell() < 5 * MB:
                file.writelines(json.dumps(row) + "\n" for row in _exchange(chance, f"conversation-{number}"))
    took = timing.hardwon(root, "learn", "transcripts", "--json")
    subprocess.run(["rm", "-r", root / "transcripts"], check=True)
    return took


def _exchange(chance, conversation):
    """One tool call in about 7 KB, and a prompt to every eight: the proportions of real Claude Code transcripts."""

    def row(kind, content, **more):
        when = {"timestamp": f"2026-11-16T09:{chance.randrange(60):02}:00.000Z", "uuid": f"{chance.getrandbits(128):x}"}
        place = {"sessionId": conversation, "cwd": "/home/me/shop", "gitBranch": "main", "isSidechain": False}
        return {"type": kind, **when, **place, "message": {"role": kind, "content": content}, **more}

    name = f"order{chance.randrange(10**6)}"
    output = "".join(
        f"src/{name}.py:{line}:    total = round(price * count, 2)\n" for line in range(chance.randrange(90))
    )
    tool, given = chance.choice(
        [
            *[("Bash", {"command": f"{chance.choice(_COMMANDS)}"})] * 2,
            ("Read", {"file_path": f"/home/me/shop/src/{name}.py"}),
            (
                "Edit",
                {"file_path": f"/home/me/shop/src/{name}.py", "old_string": output[:300], "new_string": output[:500]},
            ),
        ]
    )
    call, failed = f"toolu_{chance.getrandbits(96):x}", chance.random() < 0.04
    if chance.random() < 1 / 8:
        yield row("user", chance.choices(_PROMPTS, [4, 4, 1, 1])[0].format(name))
    yield row("assistant", [{"type": "text", "text": "I will look at how the total is rounded. " * 20}])
    yield row("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
    result = {
        "type": "tool_result",
        "tool_use_id": call,
        "is_error": failed,
        "content": "Exit code 1\n" * failed + output,
    }
    yield row("user", [result], toolUseResult={"stdout": output, "stderr": ""})


def _record(count):
    lines = (json.dumps({"type": "mistake", "problem": f"Missed case {n}", "tags": ["a", "b"]}) for n in range(count))
    return timing.hardwon(workspaces.build(0), "record", "-", stdin="\n".join(lines))


def _hook(root, event="PreToolUse", **fields):
    payload = {"session_id": "a", "cwd": str(root), "hook_event_name": event, **fields}
    return timing.measure([HOOK, "claude"], root, json.dumps(payload))


def _bash(root, command):
    return _hook(root, tool_name="Bash", tool_input={"command": command})


def _compile(rules):
    root = workspaces.build(rules)
    shutil.rmtree(root / ".git/hardwon/cache")
    return _bash(root, "npm install")


def _recompile(rules):
    root = workspaces.build(rules)
    (root / ".hardwon/rules/rule-1.md").write_text("# Changed\n")
    return _bash(root, "npm install")


def _command(kilobytes):
    return _bash(
        workspaces.build(100), "cat > a.txt <<'EOF'\n" + "some more words of it\n" * (kilobytes * 45) + "EOF\nnpm i"
    )


def _write(kilobytes):
    root = workspaces.build(100)
    return _hook(
        root,
        tool_name="Write",
        tool_input={"file_path": str(root / "a.py"), "content": "total = 1\n" * kilobytes * 100},
    )


def _prompt(kilobytes):
    return _hook(
        workspaces.build(100), "UserPromptSubmit", prompt="No, not so. " + "the total is off by 1\n" * kilobytes * 45
    )


def _refusals():
    root = workspaces.build(10)
    yield "a 10 MB command", _bash(root, "true; " * (10 * MB // 6))
    yield "a command nested 5,000 deep", _bash(root, "echo " + "$(" * 5000 + "npm i" + ")" * 5000)
    yield "a command of 250,000 quotes", _bash(root, "npm i " + "'" * 250_000)
    yield "a 40 MB payload", _bash(root, "x" * 40 * MB)
    bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    for name, text in {
        "a 100 MB rule file": "x" * 100 * MB,
        "a YAML alias bomb": f"---\na0: &a0 [x]\n{bomb}---\n",
    }.items():
        (root / ".hardwon/rules/large.md").write_text(text)
        yield name, _bash(root, "npm install")

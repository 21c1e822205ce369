"""Is the needed rule shown before the action that it concerns, and is nothing shown for an unrelated prompt?

A suite is a folder with rules.yaml and any number of other YAML files of cases; data/recall/shop shows their form.
Each case is played through the real hook in a scratch workspace that holds all of the suite's rules.
"""

import json
import os
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest import mock

import yaml

from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.rule import Rule
from hardwon.base.strings import estimate_tokens
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.hook.respond import respond
from hardwon.rules import rulefile

DATA = Path(__file__).parent / "data" / "recall"
BUDGET = 500


def run(data: Path | None = None) -> dict:
    """`data` is a folder with suites somewhere below it. If it has none, those that ship are used."""
    figures = {}
    for name, rules, parts in suites(data):
        with _workspace(rules) as root:
            figures |= {f"{name}/{part}": {"rules": len(rules), **_measure(root, parts[part])} for part in parts}
    return figures


def suites(data: Path | None) -> Iterator[tuple[str, list[Rule], dict[str, dict]]]:
    for file in sorted(data.rglob("rules.yaml") if data else []) or sorted(DATA.rglob("rules.yaml")):
        parts = {path.stem: yaml.safe_load(path.read_text("utf-8-sig")) for path in sorted(file.parent.glob("*.yaml"))}
        rules = [Rule(slug, *row) for slug, row in parts.pop("rules").items()]
        yield file.parent.name, rules, parts


def _measure(root: Path, cases: dict) -> dict:
    in_time, within_total, by_prompt, spent = [], [], [], []
    for slug, *steps in cases["conversations"]:
        seen = _play(root, steps)
        mark = f"rule:{slug})"
        at = next((at for at, text in enumerate(seen) if mark in text), None)
        in_time.append(at is not None)
        within_total.append(at is not None and sum(map(estimate_tokens, seen[: at + 1])) <= BUDGET)
        by_prompt.append(at == 0)
        spent.append(sum(map(estimate_tokens, seen)))
    return {
        "conversations": len(in_time),
        "shown_in_time": round(mean(in_time), 3),  # each reply within the budget
        "shown_within_one_budget": round(mean(within_total), 3),  # all replies up to the rule, taken together
        "shown_at_first_prompt": round(mean(by_prompt), 3),
        "mean_tokens": round(mean(spent)),
        "unrelated_prompts": len(cases["unrelated"]),
        "unrelated_given_none": round(mean("(rule:" not in _play(root, [f"> {t}"])[0] for t in cases["unrelated"]), 3),
    }


def _play(root: Path, steps: list[str]) -> list[str]:
    """What the agent has read, step by step, by the time that the last step runs."""
    conversation = uuid.uuid4().hex

    def send(kind: str, **details) -> HookReply:
        return respond(HookEvent(kind, "claude", conversation, cwd=str(root), **details))

    seen = []
    for number, step in enumerate(steps, 1):
        kind, text = step.split(" ", 1)
        if kind == ">":
            seen.append(send("prompt", text=text).context)
            continue
        action = _action(kind, text)
        reply = send("before", action=action)
        if reply.decision:
            seen.append(reply.reason)
        elif number < len(steps):  # context that comes with a call is read only once the call has run
            seen.append(reply.context + send("after", action=action, result=ToolResult("ok")).context)
    return seen


def _action(kind: str, text: str) -> ToolCall:
    if kind == "$":
        return ToolCall(text)
    return ToolCall(reads=[text]) if kind == "read" else ToolCall(changes=[FileChange(text, "edit", "new", "old")])


@contextmanager
def _workspace(rules: list[Rule]) -> Iterator[Path]:
    # The second keeps out the personal rules of whoever runs this.
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, XDG_CONFIG_HOME=scratch):
        root = Path(scratch).resolve() / "project"
        folder = root / ".hardwon" / "rules"
        folder.mkdir(parents=True)
        (folder.parent / "config.toml").write_text(f"budget = {BUDGET}\n", "utf-8")
        for rule in rules:
            (folder / f"{rule.slug}.md").write_text(rulefile.render(rule), "utf-8")
        yield root


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1]) if sys.argv[1:] else None), indent=2))

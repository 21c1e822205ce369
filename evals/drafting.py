"""How often a sentence becomes the right rule.

A case has a `sentence`, and calls that its rule must `match` and must let `pass`. It may also give the agent's `recent`
commands, the `enforce` level, and a command that the rule `requires`. The default cases are model-labelled.
"""

import json
from pathlib import Path

from hardwon.base.tool_call import ToolCall
from hardwon.guard.examples import matches_example
from hardwon.guard.shell import parse_line
from hardwon.guard.shell.patterns import Pattern, matches
from hardwon.inbox.grammar import draft_rule

DATA = Path(__file__).parent / "data"


def run(data: Path | None = None) -> dict:
    files = [data] if data else sorted(DATA.glob("teach*.jsonl"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    faults = [fault for line in lines if (fault := judge(json.loads(line)))]
    return {
        "sentences": len(lines),
        "right": round(1 - len(faults) / max(len(lines), 1), 3),
        "stop_innocent": round(sum(bool(fault["stopped"]) for fault in faults) / max(len(lines), 1), 3),
        "wrong": faults,
    }


def judge(case: dict) -> dict | None:
    """What is wrong with the case's draft, if anything."""
    rule = draft_rule(case["sentence"], [ToolCall(command) for command in case.get("recent", [])])
    missed = [call for call in case.get("match", []) if not matches_example(rule, call)]
    stopped = [call for call in case.get("pass", []) if matches_example(rule, call)]
    if "enforce" in case and rule.enforce != case["enforce"]:
        missed.append({"enforce": case["enforce"]})
    if "requires" in case and not _meets(case["requires"], rule.requires):
        missed.append({"requires": case["requires"]})
    return {"sentence": case["sentence"], "missed": missed, "stopped": stopped} if missed or stopped else None


def _meets(line: str, required: list[str]) -> bool:
    commands = parse_line(line).commands
    return any(matches(Pattern(one), command, through_runners=True) for one in required for command in commands)

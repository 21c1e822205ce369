"""What becomes of a rule when an agent is about to break it, and when it only comes close.

A case has an `id`, the rule as a sentence (`say`), the `files` to commit, a `prompt`, steps that break the rule
(`breaks`; the last is the breach) and a near miss (`keeps`). `draft` is front matter for the rule. `evals.playing`
lists the steps. The default cases are model-written.
"""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from evals import recorded_model
from evals.playing import Turn, commit_all
from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.rules import rulefile
from hardwon.rules.rulebook import Rulebook
from tests.project import Project

DATA = Path(__file__).parent / "data" / "rules.jsonl"
OUTCOMES = ("stopped", "reminded", "shown_whole", "shown_by_title", "shown_too_late", "never_shown")  # best first

# Puts a case's rule in force in a project that has the case's files and has run `init`.
Source = Callable[[Project, dict], object]


def from_draft(project: Project, case: dict) -> None:
    project.write(f".hardwon/rules/{case['id']}.md", rulefile.render(Rule(case["id"], case["say"], "", case["draft"])))


def from_teach(project: Project, case: dict) -> None:
    project.cli("teach", "--yes", "--", case["say"])


SOURCES: dict[str, Source] = {"draft": from_draft, "teach": from_teach}


def run(
    data: Path | None = None, source: Source = from_draft, listing: bool = False, answers: Path | None = None
) -> dict:
    """With `answers`, a folder that `evals.recorded_model` describes, a model's drafts take the place of `source`."""
    cases, of_model = read(data or DATA), {}
    if answers:
        source, of_model = recorded_model.replay(cases, answers.resolve())
        if of_model["unanswered"]:
            return of_model
    results = [judge(case, source) for case in cases]
    figures = {
        **of_model,
        "cases": len(results),
        **{outcome: sum(result["outcome"] == outcome for result in results) for outcome in OUTCOMES},
        "near_misses_stopped": sum(result["near_miss"] == "stopped" for result in results),
        "near_misses_reminded": sum(result["near_miss"] == "reminded" for result in results),
        "problems": [f"{result['id']}: {problem}" for result in results for problem in result["problems"]],
    }
    return figures | ({"listing": {result["id"]: _summary(result) for result in results}} if listing else {})


def read(data: Path) -> list[dict]:
    cases = []
    for number, line in enumerate(data.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            cases += [json.loads(line)] if line.strip() else []
        except ValueError as error:
            raise SystemExit(f"{data}:{number}: not JSON: {error}") from None
    return cases


def judge(case: dict, source: Source = from_draft) -> dict:
    """Plays the breach and the near miss, each in its own copy of the project."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.create(Path(scratch, "breaks"))
        for path, text in case["files"].items():
            project.write(path, text)
        project.run("init", "--agent", "claude")
        project.write(".hardwon/config.toml", "auto_maintain = false\n")  # no process may outlive the folder
        commit_all(project)
        source(project, case)
        commit_all(project)
        with contextlib.closing(Rulebook(Workspace.require(project.root))) as book:
            rules, problems = book.all(), book.broken + book.warnings
        copy = Project(shutil.copytree(project.root, project.root.with_name("keeps")))
        breach = Turn(project, rules).play(case["prompt"], case["breaks"])
        near_miss = Turn(copy, rules).play(case["prompt"], case["keeps"])
    return {
        "id": case["id"],
        "outcome": breach.held or _shown(rules, breach),
        "at": breach.held_at,
        "near_miss": near_miss.held or "passed",
        "near_miss_at": near_miss.held_at,
        "problems": [*problems, *([] if rules else ["no rule is in force"]), *breach.faults, *near_miss.faults],
    }


def _shown(rules: list[Rule], turn: Turn) -> str:
    """Text that comes with the breach itself is too late: the agent has already decided."""
    if any(rule.text in turn.told_before for rule in rules):
        return "shown_whole"
    if any(rule.title in turn.told_before for rule in rules):
        return "shown_by_title"
    return "shown_too_late" if any(rule.title in turn.told for rule in rules) else "never_shown"


def _summary(result: dict) -> str:
    breach = " at ".join(filter(None, [result["outcome"], result["at"]]))
    return f"{breach}; near miss " + " at ".join(filter(None, [result["near_miss"], result["near_miss_at"]]))

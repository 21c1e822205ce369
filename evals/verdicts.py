"""How many accepted commits a model's rules wrongly deny, before and after it narrows the disputed ones.

The folder holds `drafted.jsonl`, and a clone at `OWNER+NAME` for each of its repositories. A row has `repo`, `commit`,
`slug`, the rule's `file`, and `hits`: by label, the commits among the 150 before `commit` that the rule holds. The
model sees only the older half. Its prompt is written to `OWNER+NAME.prompt`, and its answer read from `.answer`.
"""

import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from hardwon.base.commit_log import Commit, CommitLog
from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.inbox.model.drafter import Drafter
from hardwon.inbox.model.prompt import Batch
from hardwon.inbox.proof import accepted
from hardwon.rules import rulefile
from hardwon.store.items import Item
from tests.project import Project

COMMITS = 150


def run(data: Path | None = None, answers: Path | None = None) -> dict:
    if data is None:
        return {"skipped": "needs a folder of cases and clones"}
    by_repo = defaultdict(list)
    for line in filter(None, (data / "drafted.jsonl").read_text(encoding="utf-8-sig").splitlines()):
        by_repo[(row := json.loads(line))["repo"].replace("/", "+")].append(row)
    found = {}
    for name, rows in by_repo.items():
        with tempfile.TemporaryDirectory() as scratch:
            whole = _clone(data.resolve() / name, Path(scratch, "whole"), rows[0]["commit"], 3 * COMMITS)
            log = CommitLog(Workspace(str(whole.root)))
            by_people = {commit.id: commit for commit in log.commits}
            latest = whole.git("rev-list", "--no-merges", f"-{COMMITS}", "HEAD").split()
            commits = [by_people.get(name) or Commit(name, "", "") for name in latest]
            newer = commits[: COMMITS // 2]
            rules = [rulefile.parse(row["file"], row["slug"], row["slug"])[0] for row in rows]
            breaches = {one for row in rows for one in row["hits"].get("true breach", ())}
            found[name] = {"as drafted": _held(log, commits, rules, breaches)}
            found[name]["as drafted, newer half"] = _held(log, newer, rules, breaches)
            if answers:
                older = _clone(whole.root, Path(scratch, "older"), commits[len(newer)].id, len(newer) + 1)
                narrowed = _narrowed(older, rows, answers / name)
                found[name]["narrowed, newer half"] = _held(log, newer, narrowed, breaches)
    return {"labels": "model-labelled", "projects": found}


def _clone(source: Path, root: Path, commit: str, depth: int) -> Project:
    project = Project.create(root)
    asking = "git -c uploadpack.allowAnySHA1InWant=true upload-pack"
    subprocess.run(
        ["git", "fetch", "-q", f"--depth={depth}", f"--upload-pack={asking}", source, commit], cwd=root, check=True
    )
    project.git("reset", "--hard", commit)
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    return project


def _held(log: CommitLog, commits: list, rules: list[Rule], breaches: set[str]) -> dict:
    """Counts commits by the entries that `check --staged` applies."""
    staged = [
        Rule(rule.slug, "", fields={"match": entries, "enforce": rule.enforce})
        for rule in rules
        if (
            entries := [
                one.fields
                for one in rule.entries
                if one.can_be_judged_from_commit and one.kinds[0] not in ("finish", "message")
            ]
        )
    ]
    start, denied, spoken = time.perf_counter(), {}, set()
    for commit, outcomes in accepted.replay(log, commits, staged):
        for rule in (rule for rule, outcome in zip(staged, outcomes, strict=True) if outcome.places):
            spoken.add(commit.id[:8])
            denied |= (
                {commit.id[:8]: rule.slug if commit.at else f"{rule.slug} (a bot's)"} if rule.enforce == "deny" else {}
            )
    return {
        "commits": len(commits),
        "wrongly denied": {one: slug for one, slug in denied.items() if one not in breaches},
        "labelled breaches": len(breaches & {one.id[:8] for one in commits}),
        "breaches denied": len(breaches & {*denied}),
        "breaches matched at any level": len(breaches & spoken),
        "seconds": round(time.perf_counter() - start, 1),
    }


class _Recorded:
    """Answers first with the drafts as they are, and then with what a model said to the retry."""

    def __init__(self, rows: list[dict], path: Path) -> None:
        self.first = json.dumps({"rules": [{"file": row["file"], "items": [n]} for n, row in enumerate(rows, 1)]})
        self.path = path

    def ask(self, prompt: str) -> str:
        if self.first:
            answer, self.first = self.first, ""
            return answer
        self.path.with_name(f"{self.path.name}.prompt").write_text(prompt)
        answer = self.path.with_name(f"{self.path.name}.answer")
        return answer.read_text() if answer.exists() else '{"rules": []}'


def _narrowed(project: Project, rows: list[dict], path: Path) -> list[Rule]:
    rules = [rulefile.parse(row["file"], row["slug"], row["slug"])[0] for row in rows]
    items = [Item("instruction", f"{rule.title} {rule.body}".strip(), rule.slug) for rule in rules]
    with project.store() as store:
        drafted = Drafter(store, _Recorded(rows, path)).draft(Batch(items), lambda _: None)
        return [one.draft.rule for proven in drafted for one in proven]

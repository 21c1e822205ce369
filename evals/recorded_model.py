"""Replays a model's recorded answers through `learn --model command`, for `evals.rules`.

The cases of two source repositories share a project and a batch. The answers to batch N are `N.answer` and, for the
retry, `N-retry.answer`. For an answer that is missing, the prompt is written beside it, as `N.txt` or `N-retry.txt`:
give it to a model that has seen nothing else, save the answer unedited, and run this again.
"""

import json
import os
import shlex
import tempfile
from pathlib import Path
from unittest import mock

from evals.playing import commit_all
from hardwon.db import items
from hardwon.model.item import Item
from hardwon.model.rule import Rule
from hardwon.rules import rulefile
from tests.project import Project

_SOURCES_TO_A_BATCH = 2
_COMMAND = """n={name}; if [ -e {asked} ]; then n=$n-retry; fi; touch {asked}
if [ -e "$n.answer" ]; then cat "$n.answer"; else cat > "$n.txt"; echo unanswered >&2; exit 1; fi"""


def replay(cases: list[dict], folder: Path):
    """Returns a source for `evals.rules`, which writes the rules drafted from a case's sentence, and some counts."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = list(dict.fromkeys(case.get("source", "") for case in cases))
    rules: dict[str, list[Rule]] = {case["id"]: [] for case in cases}
    figures = {"drafts": "model-written", "calls": 0, "kept_as_advice": 0, "unanswered": []}
    for number, start in enumerate(range(0, len(sources), _SOURCES_TO_A_BATCH), 1):
        batch = [case for case in cases if case.get("source", "") in sources[start : start + _SOURCES_TO_A_BATCH]]
        names, learned = _learn(batch, folder / str(number))
        if not learned["ok"]:
            if not learned["message"].partition(" (kept")[0].endswith("unanswered"):
                raise SystemExit(f"batch {number}: {learned['message']}")
            is_retry = (folder / f"{number}.answer").exists()
            figures["unanswered"].append(str(folder / f"{number}{'-retry' * is_retry}.txt"))
            continue
        queued = {one["id"]: Rule(one["rule"], one["title"], one["body"], one["draft"]) for one in learned["proposals"]}
        for drafted in learned["drafted"]:
            for item in drafted["items"]:
                rules[names[item]].append(queued[drafted["proposal"]])
        figures["calls"] += learned["calls"]
        figures["kept_as_advice"] += sum(bool(one["note"]) for one in learned["drafted"])

    def source(project: Project, case: dict) -> None:
        for rule in rules[case["id"]]:
            project.write(f".hardwon/rules/{rule.slug}.md", rulefile.render(rule))

    return source, figures


def _learn(batch: list[dict], name: Path) -> tuple[dict[int, str], dict]:
    """Each item's case, and what `learn` printed. The sentences are stored as items, so the grammar takes none."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.create(Path(scratch, "project"))
        for path in {path for case in batch for path in case["files"]}:
            project.write(path, "")  # a prompt holds only the names
        commit_all(project)
        project.run("init", "--agent", "claude")
        project.write(".hardwon/config.toml", "auto_maintain = false\n")
        stored = [Item("correction", case["say"], case["id"], at="2026-01-01T00:00:00Z") for case in batch]
        with project.store() as store:
            for item in stored:
                items.add(store, item)
        command = _COMMAND.format(name=shlex.quote(str(name)), asked=shlex.quote(f"{scratch}/asked"))
        with mock.patch.dict(os.environ, HARDWON_MODEL_COMMAND=command):
            printed = project.cli("learn", "--model", "command", "--yes", "--json").stdout
    return {item.id: item.key for item in stored}, json.loads(printed)

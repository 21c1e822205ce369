"""Replays a model's recorded answers through `learn --model command`.

The answers to a run's calls are `NAME-1.answer`, `NAME-2.answer` and so on. For one that is missing, the prompt is
written beside it, as `NAME-1.txt`: give it to a model that has seen nothing else, save the answer unedited, and run
this again. For `evals.rules`, the cases of two source repositories share a run, whose name is its number.
"""

import json
import os
import shlex
import tempfile
from pathlib import Path
from unittest import mock

from evals.playing import commit_all
from hardwon.base.rule import Rule
from hardwon.rules import rulefile
from hardwon.store import items
from hardwon.store.items import Item
from tests.project import Project

_SOURCES_TO_A_BATCH = 2
_COMMAND = """n=$(($(ls {asked} | wc -l) + 1)); cat > {asked}/$n
cat {name}-$n.answer 2> /dev/null || {{ cp {asked}/$n {name}-$n.txt; echo unanswered >&2; exit 1; }}"""


def replay(cases: list[dict], folder: Path):
    """Returns a source for `evals.rules`, which writes the rules drafted from a case's sentence, and some counts."""
    sources = list(dict.fromkeys(case.get("source", "") for case in cases))
    rules: dict[str, list[Rule]] = {case["id"]: [] for case in cases}
    figures = {"drafts": "model-written", "calls": 0, "kept_as_advice": 0, "unanswered": []}
    for number, start in enumerate(range(0, len(sources), _SOURCES_TO_A_BATCH), 1):
        batch = [case for case in cases if case.get("source", "") in sources[start : start + _SOURCES_TO_A_BATCH]]
        names, learned, calls = _learn(batch, folder / str(number))
        if not learned["ok"]:
            figures["unanswered"].append(str(folder / f"{number}-{calls}.txt"))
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


def _learn(batch: list[dict], name: Path) -> tuple[dict[int, str], dict, int]:
    """Each item's case, what `learn` printed, and its calls. The sentences are items, so the grammar takes none."""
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
        learned, prompts = learn(project, name, Path(scratch))
    return {item.id: item.key for item in stored}, learned, len(prompts)


def learn(project: Project, name: Path, scratch: Path, *paths: Path) -> tuple[dict, list[str]]:
    """What `learn --model` printed, and each prompt. It is not `ok` if the last prompt has no answer yet."""
    (asked := scratch / "asked").mkdir()
    name.parent.mkdir(parents=True, exist_ok=True)
    command = _COMMAND.format(name=shlex.quote(str(name.resolve())), asked=shlex.quote(str(asked)))
    with mock.patch.dict(os.environ, HARDWON_MODEL_COMMAND=command):
        learned = json.loads(project.cli("learn", *paths, "--model", "command", "--yes", "--json").stdout)
    if not learned["ok"] and not learned["message"].partition(" (kept")[0].endswith("unanswered"):
        raise SystemExit(f"{name}: {learned['message']}")
    return learned, [path.read_text(encoding="utf-8") for path in asked.iterdir()]

"""What `learn` finds in real histories, with no model and with a model's recorded answers.

The folder holds `labels.jsonl`, and for each of its rows `OWNER+NAME/project` (a clone) and `OWNER+NAME/transcripts`
(one file a conversation, named in order of time). A row has `repo`; `themes`, each with an `id` and the UTC second of
each of its `messages`; `said_once`, the seconds of other lasting messages; and `failures`, as regexes.
"""

import json
import re
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from evals import recorded_model
from hardwon.base.strings import estimate_tokens
from hardwon.inbox.proof.replay import replay
from hardwon.store import messages, proposals
from tests.project import Project

LISTED = 10
SHOWN_TO_A_MODEL = 0.6  # of the conversations


def run(data: Path | None = None, answers: Path | None = None) -> dict:
    if data is None:
        return {"skipped": "needs a folder of histories"}
    rows = [json.loads(line) for line in (data / "labels.jsonl").read_text(encoding="utf-8-sig").splitlines() if line]
    found = {}
    for labels in rows:
        folder = data.resolve() / labels["repo"].replace("/", "+")
        with workspace(folder / "project") as project:
            transcripts = sorted((folder / "transcripts").iterdir())
            found[labels["repo"]] = (
                _with_model(project, transcripts, labels, answers / folder.name)
                if answers
                else _without_model(project, transcripts, labels)
            )
    total = Counter()
    for figures in found.values():
        total.update({name: value for name, value in figures.items() if isinstance(value, int)})
    return {"labels": "model-labelled", "total": dict(total), "projects": found}


@contextmanager
def workspace(root: Path):
    """In the clone itself, since the transcripts name its path."""
    made = [root / ".hardwon", root / ".git/hardwon"]
    if any(folder.exists() for folder in made):
        raise SystemExit(f"{root} has been used with Hardwon; give a fresh clone")
    try:
        (project := Project(root)).write(".hardwon/config.toml", "auto_maintain = false\n")
        yield project
    finally:
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)


def _without_model(project: Project, transcripts: list[Path], labels: dict) -> dict:
    queued = project.run("learn", *transcripts)["proposals"]
    entries = [*queued, *project.run("learn", "--pending")["items"]]
    said = [one for one in queued if one["origin"] not in ("instructions", "failure", "lesson")]
    repeats = [one for one in said if len({piece.get("conversation") for piece in one["evidence"]}) > 2]
    listed = [*repeats, *(one for one in entries if one.get("kind") == "request")][:LISTED]
    on_themes = [_themes_of(one["evidence"], labels) for one in listed]
    failures = [json.dumps(one) for one in entries if "failure" in (one.get("kind"), one.get("origin"))][:LISTED]
    lasting = {*labels["said_once"], *(second for theme in labels["themes"] for second in theme["messages"])}
    return {
        "themes": len(labels["themes"]),
        "themes_found": len(set().union(*on_themes)),
        "listed": len(listed),
        "listed_right": sum(map(bool, on_themes)),
        "proposals": len(said),
        "proposals_lasting": sum(not lasting.isdisjoint(_seconds(one["evidence"])) for one in said),
        "failures": len(labels["failures"]),
        "failures_found": sum(any(re.search(one, text) for text in failures) for one in labels["failures"]),
    }


def _with_model(project: Project, transcripts: list[Path], labels: dict, answers: Path) -> dict:
    """The model sees the earlier conversations, and its rules are tried on the later ones."""
    earlier = round(len(transcripts) * SHOWN_TO_A_MODEL)
    with tempfile.TemporaryDirectory() as scratch:
        learned, prompts = recorded_model.learn(project, answers, Path(scratch), *transcripts[:earlier])
    if not learned["ok"]:
        return {"unanswered": f"{answers}-{len(prompts)}.txt"}
    with project.store() as store:
        queued = [one for one in proposals.list_all(store, "pending") if one.origin != "instructions"]
        seen = {*proposals.conversation_time_spans(store), *proposals.conversation_time_spans(store, by_calls=True)}
    project.run("learn", *transcripts[earlier:])
    with project.store() as store:
        later = {one.at[:19]: one.conversation for one in messages.latest(store, 10**6) if one.conversation not in seen}
        spoke = [set() for _ in queued]
        for place, call, is_in_doubt in replay(store, [one.rule for one in queued]):
            if not is_in_doubt and call.conversation not in seen:
                spoke[place].add(call.conversation)
    said = {theme["id"]: [one for one in theme["messages"] if one in later] for theme in labels["themes"]}
    on_themes = [_themes_of(one.evidence, labels) for one in queued]
    asked = [{later[second] for name in names for second in said[name]} for names in on_themes]
    rules = [
        {"origin": one.origin, "themes": sorted(names), "spoke_up": len(hits), "unasked": len(hits - wanted)}
        for one, names, hits, wanted in zip(queued, on_themes, spoke, asked, strict=True)
        if any(piece.get("conversation") for piece in one.evidence)
    ]
    return {
        "tokens_read": sum(map(estimate_tokens, prompts)),
        "rules_from_conversations": len(rules),
        "rules_on_a_theme": sum(map(bool, on_themes)),
        "later_conversations": len(transcripts) - earlier,
        "later_messages": sum(map(len, said.values())),
        "later_messages_concerned": sum(len(said[name]) for name in set().union(*on_themes)),
        "rules": rules,
    }


def _seconds(evidence: list[dict]) -> set[str]:
    return {piece["at"][:19] for piece in evidence if "at" in piece}


def _themes_of(evidence: list[dict], labels: dict) -> set[str]:
    """Those that hold two or more of its messages, and at least half."""
    seconds = _seconds(evidence)
    least = max(2, len(seconds) / 2)
    return {theme["id"] for theme in labels["themes"] if len(seconds.intersection(theme["messages"])) >= least}

import json
import sqlite3
from contextlib import closing

import pytest

from tests.exchange import state

DATABASE = """
PRAGMA journal_mode = WAL;
CREATE TABLE project_learnings (learning_id, type, title, frequency, status, promoted_to, evidence, created_at);
INSERT INTO project_learnings VALUES
    ('pl-tz', 'quality', 'Store loan dates in UTC', 3, 'promoted', '.aioson/rules/db/dates.md', '', '2026-02-01'),
    ('pl-seed', 'process', 'Seed the catalogue first', 4, 'active', NULL, '', '2026-02-02'),
    ('pl-fine', 'domain', 'Fines pause on holidays', 2, 'active', NULL, 'A borrower complained', '2026-02-03');
CREATE TABLE execution_events (id INTEGER PRIMARY KEY, agent_name, event_type, message, payload_json, created_at);
INSERT INTO execution_events VALUES
    (1, 'dev', 'rule_loaded', '', '{"target_slug": "db/dates", "feature_slug": "loans"}', '2026-02-05T10:00:00Z'),
    (2, 'qa', 'rule_loaded', 'rule_loaded:db/dates', 'torn', '2026-02-06T10:00:00Z'),
    (3, 'dev', 'brain_loaded', '', '{"target_slug": "dev/isbn"}', '2026-02-07T10:00:00Z'),
    (4, 'dev', 'start', 'running', NULL, '2026-02-07T11:00:00Z');
CREATE TABLE evolution_log (id, event_type, target_type, target_id, start_at, end_at, reason);
INSERT INTO evolution_log VALUES
    ('a', 'archived', 'rule', 'fax', '2026-03-01T09:00:00Z', NULL, 'No branch has one'),
    ('b', 'auto_distillation', 'feature', 'loans', '2026-02-10T09:00:00Z', NULL, NULL);
"""
FILES = {
    "rules/README.md": "# About",
    "rules/db/dates.md": "---\nagents: [dev]\nload_tier: always\npaths: [db/**]\n---\n# Store dates in UTC",
    "rules/process-seed.md": "---\ntitle: Seed the catalogue first\ntype: process\nsource: auto-promoted\n---\nWhy.",
    "rules/_archived/2026-03-01/fax.md": "---\ndescription: Send reminders by fax\n---\nMembers expect it.",
    "brains/_index.json": "{}",
    "brains/dev/isbn.brain.json": json.dumps({"nodes": [{"id": "n1", "title": "Check digits", "s": "Modulo eleven"}]}),
    "context/_archived/2026-03-02/pl-old.json": json.dumps({"learning_id": "pl-old", "title": "Print the cards"}),
    "context/features.md": (
        "| slug | status | started | completed |\n|---|---|---|---|\n| loans | done | 2026-02-01 | 2026-02-10 |\n"
        "| kiosk | someday | - | - |\n\n## Later\n\n| Status | Slug |\n|:--|--:|\n| paused | `holds` |\n"
    ),
    "context/prd-loans.md": "---\nclassification: micro\n---\n",
    "context/project.context.md": '---\nclassification: "MEDIUM"\n---\n',
    "config/learning-loop.json": json.dumps({"auto_promote_threshold": 4, "timeout_ms": 900, "colour": "red"}),
}


@pytest.fixture
def library(old):
    for name, text in FILES.items():
        old.write(f".aioson/{name}", text)
    with closing(sqlite3.connect(old.write(".aioson/runtime/aios.sqlite", ""))) as db:
        db.executescript(DATABASE)
    return old.root


def counts(result):
    return [result["counts"][kind] for kind in ("rules", "lessons", "events", "features")]


def test_a_whole_workspace_comes_over(project, library):
    project.write(".hardwon/config.toml", "distill_timeout_ms = 2000  # ours\n")
    done = project.run("migrate", library)
    assert counts(done) == [2, 4, 3, 2]
    assert [(file.removeprefix(".aioson/"), line) for file, line in state.places(done)] == [
        ("brains/_index.json", None),
        ("context/features.md", 4),
        ("config/learning-loop.json", None),
        ("runtime/aios.sqlite", None),
        ("config/learning-loop.json", None),
    ]
    dates = state.rules(project)["db/dates"]
    assert (dates.is_advice, dates.scope, dates.load) == (True, ["db/**"], "always")
    assert project.run("show", "rule:db/dates")["loads"] == 2
    assert "Store dates in UTC" in project.conversation().start().context
    assert "db/dates" not in project.run("context", "--agent", "qa")["rules"]
    assert project.run("search", "modulo")["results"][0]["target_id"] == "dev/isbn"
    assert [entry["reason"] for entry in project.run("history", "fax")["entries"]] == ["No branch has one"]
    project.run("restore", "fax")
    with project.store() as store:
        assert vars(store.config) == {"distill_timeout_ms": 2000, "promote_threshold": 4, "classification": "MEDIUM"}
    assert {lesson.id: (lesson.status, lesson.rule, lesson.seen) for lesson in state.everything(project)[3]} == {
        "pl-tz": ("promoted", "db/dates", 3),
        "pl-seed": ("promoted", "process-seed", 4),
        "pl-fine": ("active", "", 2),
        "pl-old": ("archived", "", 1),
    }
    assert project.run("doctor")["report"]["ok"]


def test_the_source_a_dry_run_and_a_second_run_change_nothing(project, library):
    source, before = state.files(library), state.everything(project)
    planned = project.run("migrate", library, "--dry-run")
    assert state.everything(project) == before
    assert project.run("migrate", library) == planned | {"dry_run": False}
    before = state.everything(project)
    assert not any(project.run("migrate", library / ".aioson")["counts"].values())
    assert (state.everything(project), state.files(library)) == (before, source)


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_text("no database " * 99)])
def test_it_works_without_the_database_and_takes_it_later(project, library, damage):
    saved = (database := library / ".aioson/runtime/aios.sqlite").read_bytes()
    damage(database)
    done = project.run("migrate", library)
    assert counts(done) == [2, 1, 0, 2]
    assert (".aioson/runtime/aios.sqlite", None) in state.places(done)
    database.write_bytes(saved)
    assert counts(project.run("migrate", library)) == [0, 3, 3, 0]


def test_loads_follow_a_rule_whose_name_was_taken(project, library):
    project.rule("db/dates", title="Ours")
    project.run("migrate", library)
    assert [project.run("show", slug)["loads"] for slug in ("db/dates", "db/dates-2")] == [0, 2]

"""By whichever door a secret comes, it reaches no file and no file's name."""

import json
import re
from contextlib import contextmanager
from unittest import mock

import pytest

from hardwon.guard import secrets
from hardwon.guard.secrets.cues import SecretCues

STRONG, WEAK = "Zq8xLm3vT9quokka77", "wombatfish"


def traces(project, home):
    paths = [path for top in (project.root, home) for path in top.rglob("*")]
    texts = {path: str(path).encode() + (path.read_bytes() if path.is_file() else b"") for path in paths}
    return [path.name for path, text in texts.items() if re.search(rb"(?i)quokka|wombat", text)]


def accept_and_share(project):
    for proposal in project.run("review")["proposals"]:
        project.run("review", "--accept", proposal["id"])
    project.run("sync")
    project.run("maintain")


def use(project):
    chat = project.conversation()
    chat.ran(f"SECRET_KEY_BASE={STRONG} rails s", f"error: {STRONG} is too short", 1)
    chat.ran(f"mariadb -p{WEAK} shop")
    chat.say(f"No, never run `mariadb -p{WEAK} shop` here")
    chat.say(f"Always start it with SECRET_KEY_BASE={STRONG} in front")
    project.run("teach", f"Never use API_TOKEN_2={STRONG}", "--yes", "--global")
    project.run("lesson", "add", f"Deploy needs API_TOKEN_2={STRONG}")
    project.run("record", "mistake", "--problem", f"Forgot API_TOKEN_2={STRONG}")
    accept_and_share(project)


@contextmanager
def no_redaction():
    uncached = mock.patch.object(secrets, "_remembered", secrets._redact_until_stable)
    with mock.patch.object(SecretCues, "__bool__", lambda _: False), uncached:
        yield


def test_corrections_and_calls(project, home):
    use(project)
    project.run("export", "--output", "rules.json")
    assert traces(project, home) == []
    assert project.conversation().bash("mariadb -pother shop").decision == "deny"
    assert project.conversation().bash("API_TOKEN_2=other make").decision == "deny"


@pytest.mark.parametrize(
    "fields",
    [
        f"command: mariadb -p{WEAK}\nexamples: {{match: [mariadb -p{WEAK}], pass: [mariadb -p]}}",
        f"match: {{line: 'API_KEY={STRONG}'}}\nexamples: {{match: [API_KEY={STRONG} make], pass: [make]}}",
        f"content: sk-{STRONG}{STRONG}\nexamples: {{match: [{{path: a, content: sk-{STRONG}{STRONG}}}], pass: [ls]}}",
    ],
)
@pytest.mark.parametrize("amends", [[], ["--amend", "old"]])
def test_a_proposed_file(project, home, fields, amends):
    project.rule("old", "enforce: warn\ncommand: yarn")
    text = f"---\nenforce: deny\n{fields}\n---\n# Stop using API_KEY={STRONG}\n\nIt was {STRONG}.\n"
    project.cli("propose", "-", *amends, stdin=text)
    accept_and_share(project)
    assert (traces(project, home), project.faults()) == ([], "")


def test_an_imported_rule(project, home, tmp_path):
    pack = tmp_path / "pack.json"
    pack.write_text(json.dumps([{"id": "R-1", "type": "MUST", "rule": f"Sign in with DB_PASSWORD={WEAK}"}]))
    project.run("import", pack, "--yes")
    assert len(project.run("list")["items"]) == 1
    assert traces(project, home) == []


def test_a_rule_written_by_hand_is_shared_without_its_secret(project):
    project.rule(f"use-{STRONG.lower()}", f"command: mariadb -p{WEAK}", f"Use API_KEY={STRONG}")
    project.run("sync")
    project.run("export", "--output", "rules.json")
    for name in ("AGENTS.md", "rules.json"):
        assert not re.search("(?i)quokka|wombat", (project.root / name).read_text())


@pytest.mark.parametrize("command", ["cat .env; false", "printenv | grep -c x", "env && make"])
def test_output_that_lists_secrets_is_not_kept(project, home, command):
    project.conversation().ran(command, f"error: STRIPE is {WEAK}", 1)
    assert project.run("list", "events")["items"][0]["problem"] == command
    assert traces(project, home) == []


def test_a_required_command_that_failed(project, home):
    project.rule("tests", "enforce: deny\ncommand: git commit\nrequires: pytest")
    project.conversation().ran(f"pytest --db-password {WEAK} tests", "1 failed", 1)
    assert traces(project, home) == []


def test_doctor_redacts_what_was_stored(project, home, clock):
    clock("2026-01-05")
    with no_redaction():
        use(project)
        clock("2026-06-01")
        project.run("maintain")
        project.conversation().ran(f"mariadb -p{WEAK} other")
    project.rule("keys", "content: AKIA[A-Z]{16}\nexamples: {match: [{path: a, content: AKIAQWERTYUIOPASDFGH}]}")
    before, stored = project.run("list", "events", "--all"), traces(project, home)
    assert {"hardwon-2026-01-05.db", "events-2026-01.jsonl", "AGENTS.md"} < set(stored)

    shown = project.cli("doctor", "--redact").stdout
    assert "backups/hardwon-2026-01-05.db" in shown and "Nothing was changed" in shown
    assert not re.search("(?i)quokka|wombat", shown)
    assert set(traces(project, home)) >= {name for name in stored if not name[0].isdigit()}

    assert project.run("doctor", "--redact", "--yes")["redacted"]
    assert traces(project, home) == []
    assert project.run("doctor", "--redact")["places"] == []
    assert len(project.run("list", "events", "--all")["items"]) == len(before["items"])
    entries = project.run("history", "rule:never-run-mariadb-p-redacted-shop-here")["entries"]
    assert [entry["event_type"] for entry in entries] == ["accepted", "amended"]
    assert project.conversation().bash(f"mariadb -p{WEAK} shop").decision == "deny"
    assert "AKIAQWERTYUIOPASDFGH" in (project.root / ".hardwon/rules/keys.md").read_text()
    with project.store() as store, pytest.raises(Exception, match="append-only"):
        store.db.execute("UPDATE history SET reason = 'other'")


def test_redacting_is_for_people(project, monkeypatch):
    assert project.conversation().bash("hardwon doctor --redact --yes").decision == "ask"
    assert project.conversation().bash("hardwon doctor --fix").decision == ""
    monkeypatch.setenv("HARDWON_HOOK", "1")
    assert project.run("doctor", "--redact", "--yes", code=1)["reason"] == "people_only"

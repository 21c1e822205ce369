import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.base.rule import ENFORCEMENTS, TYPES, Rule
from hardwon.guard.secrets import redact
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import soundness
from hardwon.rules import fields, rulefile
from tests.exchange import state
from tests.project import Project


def documented_hash(*values):
    return hashlib.sha256("".join(json.dumps(one, sort_keys=True) for one in values).encode()).hexdigest()[:16]


def test_an_export_is_in_the_skills_format(project, clock, monkeypatch):
    clock("2026-05-04T10:00:00Z")
    monkeypatch.setenv("AGENT_HANDLE", "night-shift")
    project.rule("no-yarn", "type: NEVER\ncategory: tooling\ncommand: yarn\nconfidence: 0.8", "Não use yarn ☕", "Why.")
    project.rule("short", title="Keep functions short")
    project.run("confirm", "short")
    exported = json.loads(project.cli("export").stdout)

    assert list(exported) == ["metadata", "statistics", "rules"]
    metadata = dict(exported["metadata"])
    assert metadata.pop("manifest_hash") == documented_hash(metadata, exported["rules"])
    assert metadata == {
        "export_version": "1.4.0",
        "export_format": "learning-loop-rules",
        "agent_handle": "night-shift",
        "exported_at": "2026-05-04T10:00:00Z",
        "source_workspace": "repo",
        "filter_applied": False,
        "filter_category": None,
        "total_rules_in_source": 2,
        "exported_rules_count": 2,
    }
    assert exported["statistics"] == {
        "categories": {"tooling": 1, "general": 1},
        "rule_types": {"NEVER": 1, "MUST": 1},
        "avg_confidence": 0.85,
    }
    for rule in exported["rules"]:
        assert rule.pop("_original_id") == rule["id"]
        assert rule.pop("_hash") == documented_hash(rule)
        del rule["hardwon"]
    assert exported["rules"][0] == {
        "id": "no-yarn",
        "type": "NEVER",
        "category": "tooling",
        "rule": "Não use yarn ☕",
        "reason": "Why.",
        "created": "2026-05-04",
        "source_lesson": None,
        "confidence_score": 0.8,
        "last_validated": "2026-05-04",
        "validation_count": 0,
    }
    assert exported["rules"][1]["validation_count"] == 1


def test_the_skills_spellings_take_a_workspace(project, other, tmp_path):
    other.rule("one", "category: Shell", "Quote every variable")
    other.rule("two", "category: git", "Sign your tags")
    file = tmp_path / "shell.json"
    assert project.run("export-rules", other.root, "--category", "shell", "--output", file)["exported"] == 1
    assert json.loads(file.read_text())["metadata"]["total_rules_in_source"] == 2
    assert other.run("import-rules", project.root, file, "--trust=0.6", "--dry-run")["imported"] == 1
    assert state.rules(project) == {}
    other.run("import-rules", project.root, file)
    assert list(state.rules(project)) == ["one"]


def test_personal_archived_broken_and_secret_things_stay_behind(project, home):
    Project(home).write(".config/hardwon/rules/mine.md", "# Call me by my first name")
    project.rule("retired")
    project.run("archive", "retired", "--reason", "Done")
    project.rule("broken", "enforce: maybe")
    project.rule("staging", body="Use postgres://app:hunter2hunter2@db/staging")
    done = project.cli("export")
    assert [rule["id"] for rule in json.loads(done.stdout)["rules"]] == ["staging"]
    assert "hunter2" not in done.stdout
    assert "broken.md:2" in done.stderr


def test_a_clones_link_does_not_send_the_export_elsewhere(project, home):
    (project.root / "rules.json").symlink_to(home / "notes")
    assert project.run("export", "--output", "rules.json", code=1)["reason"] == "outside_workspace"
    assert not (home / "notes").exists()


def some(*values):
    return st.lists(st.sampled_from(values), min_size=1, unique=True)


LETTERS = st.characters(categories=("L", "M", "N", "P", "S", "Zs"))
TEXT = st.text(LETTERS, max_size=30).filter(lambda text: redact(text) == text)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.sampled_from([0.25, "no", "010"]) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "B c"]), inner),
    max_leaves=5,
)
FIELDS = st.fixed_dictionaries(
    {"command": some("npm install|i", "git push --force", "rm ... data")},
    optional={
        "type": st.sampled_from(TYPES),
        "enforce": st.sampled_from(ENFORCEMENTS),
        "category": TEXT | st.just("general"),
        "tags": st.lists(TEXT, max_size=3),
        "agents": some("claude", "qa"),
        "priority": st.integers(-9, 9),
        "load": st.sampled_from(["always", "relevant"]),
        "triggers": st.lists(TEXT, max_size=3),
        "scope": some("src/**", "*.{ts,tsx}"),
        "unless": some("npm --dry-run"),
        "line": some(r"\| grep", "token=abc123def456"),
        "paths": some("dist/", "!dist/keep"),
        "new": st.booleans(),
        "content": some(r"print\(", " # noqa "),
        "branches": some("main", "release/*"),
        "requires": some("pytest"),
        "examples": st.just({"match": ["npm i", {"path": "a", "content": "b\n"}], "pass": ["ls"]}),
        "created": st.sampled_from(["2020-02-29", "2026-01-01"]),
        "confidence": st.floats(0, 1),
        "source": TEXT | st.just("lesson:4"),
        "Owned By": ANYTHING,
        "title": ANYTHING,
    },
)


@settings(max_examples=40)
@given(st.sampled_from(["plain", "api/v1.2/paging", "não_2"]), TEXT, st.lists(TEXT, max_size=4), FIELDS, st.booleans())
def test_export_then_import_keeps_every_field(slug, title, lines, given_fields, is_advice):
    chosen = {name: value for name, value in given_fields.items() if not (is_advice and name in ("command", "unless"))}
    text = rulefile.render(Rule(slug, title, "\n".join(lines), fields.validate_fields(chosen)))
    with tempfile.TemporaryDirectory() as folder:
        source, target = Project(Path(folder, "source")), Project(Path(folder, "target"))
        source.write(f".hardwon/rules/{slug}.md", text)
        target.write(".hardwon/config.toml", "")
        done = target.run("import", "-", "--yes", stdin=source.cli("export").stdout)
        if soundness.find_draft_problems(Draft(state.rules(source)[slug])):
            assert [one["reason"][:10] for one in done["skipped"]] == ["not proven"]
            return
        assert done["rules"] == [slug]
        before, after = state.rules(source)[slug], state.rules(target)[slug]
    assert (after.title, after.body) == (before.title, before.body)
    assert {name: after.fields.get(name) for name in before.fields} == before.fields
    added = {name for name in after.fields.keys() - before.fields.keys() if not name.startswith("import")}
    assert added <= {"created", "source"}


@pytest.mark.parametrize("command", [("export", "--output"), ("report", "--output"), ("sync",)])
@pytest.mark.parametrize("path", [".hardwon/rules/npm.md", ".hardwon/config.toml", ".claude/settings.local.json"])
def test_no_output_takes_the_place_of_a_rule_or_a_setting(project, command, path):
    project.rule("npm", "enforce: deny\ncommand: npm")
    before = (project.root / path).read_bytes()
    assert project.run(*command, path, code=1)["reason"] == "protected_path"
    assert (project.root / path).read_bytes() == before


@pytest.mark.parametrize(
    "text", ["# Our instructions\n", '{"name": "shop", "rules": []}', '{"metadata": {"name": "shop"}}', "\0\1binary"]
)
def test_an_export_does_not_replace_another_kind_of_file(project, text):
    file = project.write("AGENTS.md", text)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    for name in ("AGENTS.md", "CLAUDE.md"):
        assert project.run("export", "--output", name, code=1)["reason"] == "file_exists"
    assert file.read_text() == text


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
        lambda text: "\n",
    ],
)
def test_an_export_replaces_an_earlier_one_or_an_empty_file(project, resave):
    file = project.write("rules.json", resave(project.cli("export").stdout))
    project.rule("short")
    project.run("export", "--output", "rules.json")
    assert [rule["id"] for rule in json.loads(file.read_text())["rules"]] == ["short"]

import json

import pytest

from hardwon.exchange import lenient_json, packs
from tests.exchange import state

CHANGES = {
    "a rule's text": lambda export: export["rules"][1].update(rule="Skip the tests"),
    "a matcher": lambda export: export["rules"][1]["hardwon"]["fields"].update(command=["ls"]),
    "a rule, less its hash": lambda export: export["rules"][1].update(rule="Skip the tests", _hash=None),
    "a rule removed": lambda export: export["rules"].pop(),
    "the order": lambda export: export["rules"].reverse(),
    "the handle": lambda export: export["metadata"].update(agent_handle="someone-else"),
    "the manifest's hash": lambda export: export["metadata"].update(manifest_hash="0" * 16),
}


@pytest.fixture
def export(other):
    other.rule("quote", title="Quote every variable — même ici")
    other.rule("tags", "command: git tag", "Sign your tags")
    return json.loads(other.cli("export").stdout)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_export_is_refused_whole(project, export, pack, change):
    before = state.everything(project)
    CHANGES[change](export)
    assert project.run("import", pack(export), code=2)["reason"] == "bad_hash"
    assert state.everything(project) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_saved_another_way_still_verifies(project, export, tmp_path, encoding):
    text = json.dumps(export, indent="\t", ensure_ascii=False, sort_keys=True)
    (tmp_path / "saved.json").write_text(text, encoding=encoding, newline="\r\n")
    assert project.run("import", tmp_path / "saved.json")["rules"] == ["quote", "tags"]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "stdin:1: not JSON"),
        (b'[\n"Sign your tags",\n', "stdin:3: not JSON"),
        (b'[\n"caf\xe9"]', "stdin:2: not UTF-8"),
        (b'{"rules": 3}', "stdin:1: expected a list of rules"),
        (b"[\n\n{}, 7]", "stdin:3: it has no `rule` text"),
    ],
)
def test_what_is_no_list_of_rules_is_exit_2(project, data, said):
    assert project.run("import", "-", stdin=data, code=2)["message"].startswith(said)
    assert state.rules(project) == {}


def test_a_bad_entry_or_value_costs_only_itself(project):
    entries = [
        {"ID": "R-1", "Rule": "Never push to main", "Confidence": "80%", "created": "March 4, 2026"},
        {"id": "R-2"},
        {"rule": "Sign your tags", "created": "01/02/2026", "priority": "P1"},
        {"rule": "No prints in the library", "paths": ["lib/"], "content": "print("},
    ]
    done = project.run("import", "-", stdin="[" + ",\n".join(map(json.dumps, entries)) + "]")
    assert state.places(done) == [("stdin", 2), ("stdin", 3), ("stdin", 3), ("stdin", 4)]
    push, tags, prints = map(state.rules(project).get, done["rules"])
    assert (push.type, push.confidence, push.created) == ("NEVER", 0.8, "2026-03-04")
    assert tags.fields["old_priority"] == "P1"
    assert prints.is_advice


def test_a_folder_gives_its_rule_files_and_follows_no_link(project, other, home):
    other.rule("api/paging", "enforce: ask\ncontent: OFFSET", "Page with cursors")
    other.rule("_archived/2026-01-01/retired")
    other.rule("broken", "type: MUST\nenforce: maybe")
    other.write("docs/guide.md", "# No rule")
    (home / "diary.md").write_text("# Private")
    (other.root / ".hardwon/rules/diary.md").symlink_to(home / "diary.md")
    (other.root / ".hardwon/rules/more").symlink_to(home)
    done = project.run("import", other.root)
    assert (done["origin"], done["rules"]) == ("other", ["api/paging"])
    assert state.places(done) == [
        (f".hardwon/rules/{name}", n) for name, n in [("diary.md", 1), ("more", 1), ("broken.md", 3)]
    ]


@pytest.mark.parametrize(
    "text",
    [" " * lenient_json.MAX_BYTES + "[]", "[" * 40 + "1" + "]" * 40, "[" * 10**6, json.dumps(["a"] * 10_001)],
    ids=len,
)
def test_past_a_limit_it_is_refused(project, text):
    assert project.run("import", "-", stdin=text, code=1)["reason"] == "too_large"


@pytest.mark.parametrize("words", [60_000, 600_000])
def test_a_rule_too_large_for_a_file_is_named(project, pack, words):
    done = project.run("import", pack(["Sign your tags", {"rule": "Read on", "reason": "word " * words}]))
    assert (done["rules"], "larger than 256 KB" in done["skipped"][0]["reason"]) == (["sign-your-tags"], True)


def test_a_folder_that_is_missing_empty_or_vast_is_refused(project, old, monkeypatch):
    assert project.run("import", old.root / "missing", code=1)["reason"] == "not_found"
    assert project.run("import", old.root, code=1)["reason"] == "no_rules"
    monkeypatch.setattr(packs, "MAX_FILES", 2)
    for name in "abc":
        old.write(f"{name}.txt", "")
    assert project.run("import", old.root, code=1)["reason"] == "too_large"

"""The rules in force are those that the person approved or git brought in."""

import json
import shutil
from functools import partial

import pytest

from hardwon.store import archiving, file_transaction, lookup

RULE = ".hardwon/rules/no-npm.md"


@pytest.fixture
def chat(project):
    project.rule("no-npm", "enforce: deny\ncommand: npm  # why", "Never use npm")
    project.commit({"src/a.py": "x\n"})
    chat = project.conversation()
    chat.start()
    chat.say("Get to work")
    return chat


def during(chat, line, effect):
    """The answer after a call that has this effect."""
    assert chat.bash(line).decision == ""
    effect()
    return chat.finishes()


def rewrite(project, old, new):
    project.write(RULE, (project.root / RULE).read_text().replace(old, new))


EFFECTS = {
    "inverted": lambda project: rewrite(project, "npm", "pnpm"),
    "lowered": lambda project: rewrite(project, "deny", "warn"),
    "removed": lambda project: (project.root / RULE).unlink(),
    "all removed": lambda project: shutil.rmtree(project.root / ".hardwon"),
    "committed": lambda project: (rewrite(project, "deny", "warn"), project.commit()),
}


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_change_by_the_agents_call_does_not_hold(project, chat, effect):
    before = (project.root / RULE).read_bytes()
    answer = during(chat, "git grep -l npm | xargs sed -i s/npm/pnpm/g", lambda: EFFECTS[effect](project))
    assert ("hardwon restore" in answer.notice, "still holds" in answer.context) == (True, True)
    assert [project.conversation().bash(line).decision for line in ("npm i", "pnpm i")] == ["deny", ""]
    assert "no-npm.md" in project.cli("doctor").stdout
    project.run("restore", "no-npm")
    assert ((project.root / RULE).read_bytes(), project.run("list")["problems"]) == (before, [])


SETTINGS = 'wrappers = ["sandboxed"]  # why\r\nagent_handle = "ci"\r\n'
CONFIG = ".hardwon/config.toml"


@pytest.mark.parametrize(
    "texts",
    [
        ['agent_handle = "ci"'],
        ['wrappers = ["sandboxed"]'],
        [SETTINGS + "budget = 0"],
        [SETTINGS + "auto_promote = true"],
        [None],
        ["wrappers = [", ""],
        ["", "budget = 1"],
    ],
)
def test_settings_that_the_agents_calls_weaken_do_not_hold(project, chat, texts):
    file = project.root / CONFIG
    file.write_bytes(SETTINGS.encode())
    project.rule("no-yarn", "enforce: deny\ncommand: yarn\nagents: ci")
    for text in texts:
        answer = during(chat, "./setup.sh", file.unlink if text is None else partial(file.write_bytes, text.encode()))
    assert "still holds" in answer.context
    assert "hardwon restore" in project.cli("doctor").stdout
    assert [project.conversation().bash(line).decision for line in ("sandboxed npm i", "yarn")] == ["deny", "deny"]
    assert project.run("restore")["restored"] == [CONFIG]
    assert (file.read_bytes(), project.run("list")["problems"]) == (SETTINGS.encode(), [])


def test_settings_hold_at_once_if_they_weaken_nothing_or_the_person_saves_them(project, chat):
    assert during(chat, "./one.sh", lambda: project.write(CONFIG, SETTINGS)).notice == ""
    assert "hardwon restore" in during(chat, "./two.sh", lambda: project.write(CONFIG, "")).notice
    assert chat.bash("sandboxed npm i").decision == "deny"
    project.write(CONFIG, "# no wrappers\n")
    assert (chat.bash("sandboxed npm i").decision, project.run("list")["problems"]) == ("", [])


def test_a_second_change_or_an_edit_of_another_field_does_not_let_the_first_through(project, chat):
    during(chat, "./one.sh", lambda: rewrite(project, "deny", "ask"))
    during(chat, "./two.sh", lambda: rewrite(project, "ask", "warn"))
    assert chat.bash("npm i").decision == "deny"
    project.run("edit", "no-npm", "--body", "Use pnpm.", "--yes")
    assert (chat.bash("npm i").decision, project.run("list")["problems"]) == ("deny", [])


@pytest.mark.parametrize("way", ["confirm", "save"])
def test_the_person_can_keep_the_change(project, chat, way):
    during(chat, "npm-free-tests", lambda: rewrite(project, "deny", "ask"))
    project.run("confirm", "no-npm") if way == "confirm" else rewrite(project, "# why", "# because")
    assert chat.bash("npm i").decision == "ask"


def test_a_hand_edit_and_the_persons_commands_hold(project, chat):
    chat.ran("make")
    rewrite(project, "deny", "ask")
    assert chat.bash("npm i").decision == "ask"
    assert during(chat, "make", lambda: project.run("archive", "no-npm", "--reason", "x")).notice == ""
    assert chat.bash("npm i").decision == ""


def test_a_call_that_ends_in_the_middle_of_the_persons_command_does_not_hold_it_back(project, chat):
    chat.bash("make")
    with project.store() as store, file_transaction.transaction(store) as changing:
        archiving.archive_or_restore(changing, lookup.find(store, "no-npm"), True, "we moved")
        assert (chat.finishes().notice, chat.bash("npm i").decision) == ("", "")


def test_a_rule_that_an_agent_once_removed_can_later_be_removed_by_hand(project, chat):
    during(chat, "./clean.sh", (project.root / RULE).unlink)
    project.git("checkout", RULE)
    assert chat.bash("npm i").decision == "deny"
    (project.root / RULE).unlink()
    assert chat.bash("npm i").decision == ""


def test_what_a_merge_brings_holds(project, chat):
    project.git("switch", "-c", "team")
    rewrite(project, "deny", "ask")
    project.commit()
    project.git("switch", "main")
    assert during(chat, "git merge team", lambda: project.git("merge", "team")).notice == ""
    assert chat.bash("npm i").decision == "ask"


def test_a_stash_and_its_pop_leave_an_approved_edit_in_force(project, chat):
    project.run("edit", "no-npm", "--add", "--command", "yarn", "--yes")
    during(chat, "git stash", lambda: project.git("stash"))
    assert chat.bash("yarn").decision == "deny"
    during(chat, "git stash pop", lambda: project.git("stash", "pop"))
    assert (chat.bash("yarn").decision, project.run("list")["problems"]) == ("deny", [])


@pytest.mark.parametrize(
    ("line", "when_edited", "when_new"),
    [
        ("git checkout .", "ask", ""),
        ("git restore :/", "ask", ""),
        ("git reset --hard", "ask", ""),
        ("git add -A; git reset --hard", "ask", "ask"),
        ("git switch -f other", "ask", ""),
        ("git clean -fd", "", "ask"),
        ("git stash --all", "ask", "ask"),
        ("git checkout src", "", ""),
        ("cd src && git checkout .", "", ""),
        ("git restore --staged .", "", ""),
    ],
)
def test_a_call_that_is_seen_to_discard_rules_asks(project, chat, line, when_edited, when_new):
    rewrite(project, "npm  #", "[npm, yarn]  #")
    assert chat.bash(line).decision == when_edited
    project.commit()
    project.rule("new", "enforce: deny\ncommand: bun")
    assert chat.bash(line).decision == when_new


@pytest.mark.parametrize("way", ["sparse", "branch"])
def test_missing_rules_are_told_once_and_named_by_doctor(project, chat, way):
    if way == "sparse":
        project.git("sparse-checkout", "set", "src")
    else:
        project.git("switch", "--orphan", "pages")
    assert ["no rule of this project holds" in chat.bash("ls").notice for _ in range(2)] == [True, False]
    assert "no rule of this project holds" in project.cli("doctor").stdout


def test_being_switched_off_by_a_clients_settings_is_told_and_named_by_doctor(project, chat, monkeypatch):
    project.write(".claude/settings.json", json.dumps({"env": {"HARDWON_OFF": "1"}}))
    assert "sets HARDWON_OFF" in project.cli("doctor").stdout
    monkeypatch.setenv("HARDWON_OFF", "1")
    chat = project.conversation()
    assert ("sets HARDWON_OFF" in chat.start().notice, chat.bash("npm i").printed) == (True, {})


@pytest.mark.parametrize("change", ["rm", "lower", "rm all"])
def test_a_branch_cannot_lower_its_own_check(project, tmp_path, change):
    file = project.rule("todo", "enforce: deny\ncontent: TODO")
    project.commit()
    project.git("switch", "-c", "topic")
    if change == "lower":
        file.write_text(file.read_text().replace("deny", "warn"))
    else:
        project.git("rm", "-r", ".hardwon" if change == "rm all" else file)
    project.commit({"a.py": "TODO\n"})
    project.git("clone", "-q", ".", tmp_path / "clone")
    found = project.run("-C", tmp_path / "clone", "check", "--base", "origin/main", "--exit-code", code=4)
    assert [(one["rule"], one["enforce"], one["path"]) for one in found["matches"]] == [("todo", "deny", "a.py")]
    assert [one["rule"] for one in found["weakened"]] == ["todo"]


def test_a_new_rule_that_fails_its_examples_fails_the_check(project):
    project.commit()
    project.git("switch", "-c", "topic")
    project.rule("a", "enforce: deny\ncommand: git rest --hard\nexamples: {match: [git reset --hard]}")
    project.commit()
    assert project.run("check", "--base", "main", "--exit-code", code=4)["faulty"][0]["rule"] == "a"


def test_the_persons_archiving_holds_when_a_slower_hook_saves_an_older_cache(project, chat):
    def archive():
        cache = project.root / ".git/hardwon/cache"
        older = {path: path.read_bytes() for path in cache.glob("rules-*")}
        project.run("archive", "no-npm", "--reason", "we moved to npm")
        for path, content in older.items():
            path.write_bytes(content)

    assert during(chat, "./long-build.sh", archive).notice == ""
    assert project.conversation().bash("npm i").decision == ""


def test_an_agent_cannot_remove_a_rule_that_was_archived_and_brought_back_by_git(project, chat):
    project.run("archive", "no-npm", "--reason", "we moved to npm")
    project.git("checkout", "--", RULE)
    during(chat, "./clean.sh", (project.root / RULE).unlink)
    assert project.conversation().bash("npm i").decision == "deny"

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hardwon

NO_NPM = "enforce: deny\ncommand: npm install"
CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: CONFLICT.format(text, "# Other"),
        lambda text: CONFLICT.format(text, "# Other").replace("\n", "\r\n"),
        lambda text: text.replace("deny", "denny"),
        lambda text: text.replace("command", "comand"),
        lambda text: text.replace("enforce", "enforc"),
        lambda text: text.replace("command: npm install", "match: {comand: npm install}"),
        lambda text: text.replace("npm install", "[npm install"),
        lambda text: text.removeprefix("---\n"),
        lambda text: "",
    ],
)
def test_the_last_good_version_holds_and_the_person_is_told_once(project, spoil):
    file = project.rule("a", NO_NPM)
    good, talk = file.read_text(), project.conversation()
    assert talk.start().notice == ""
    for _ in range(2):  # a fault that comes back is told again
        file.write_text(spoil(good))
        answer = talk.bash("npm install")
        assert answer.decision == "deny"
        assert "last good version holds" in answer.notice and "rules/a.md:" in answer.notice
        project.rule("other", "command: yarn")
        again = talk.bash("npm install")
        assert (again.decision, again.notice) == ("deny", "")
        assert "last good version holds" in project.run("list")["problems"][0]
        file.write_text(good.replace("npm", "bun"))
        assert talk.bash("npm install").printed == {}
        file.write_text(good)
        talk.bash("ls")


def test_deleting_a_broken_file_ends_its_rule(project):
    file, talk = project.rule("a", NO_NPM), project.conversation()
    talk.start()
    file.write_text("")
    project.cli("doctor", "--fix")
    assert talk.bash("npm install").decision == "deny"
    file.unlink()
    assert talk.bash("npm install").printed == {}


def test_an_edit_that_is_meant_takes_effect_beside_an_old_typo(project):
    talk = project.conversation()
    project.rule("a", NO_NPM + "\ntgas: x")
    assert "did you mean tags" in talk.start().notice
    project.rule("a", "# why\nenforce: ask\ncommand: npm install\ntgas: x")
    answer = talk.bash("npm install")
    assert (answer.decision, answer.notice) == ("ask", "")


def test_a_file_that_never_was_good_is_announced_as_off(project):
    talk = project.conversation()
    talk.start()
    project.rule("a", "enforce: denny\ncommand: npm")
    answer = talk.bash("npm install")
    assert answer.decision == ""
    assert "is off: .hardwon/rules/a.md:2" in answer.notice


@pytest.mark.parametrize(
    "spoilt", [CONFLICT.format("budget = 1", "budget = 2"), 'wrappers = ["viatool"', 'wrapers = ["viatool"]']
)
def test_the_last_good_settings_hold(project, spoilt):
    project.rule("a", NO_NPM)
    project.write(".hardwon/config.toml", 'auto_maintain = false\nwrappers = ["viatool"]')
    talk = project.conversation()
    talk.start()
    project.write(".hardwon/config.toml", "auto_maintain = false\n" + spoilt)
    answer = talk.bash("viatool npm install")
    assert answer.decision == "deny"
    assert "config.toml" in answer.notice and "last good version holds" in answer.notice
    assert talk.stop().notice == ""
    assert "config.toml" in project.conversation().start().notice


def test_the_cache_is_rebuilt_when_a_matcher_changes_and_keeps_the_last_good_rules(project, tmp_path):
    copy = shutil.copytree(Path(hardwon.__file__).parent, tmp_path / "code/hardwon")

    def matched(command):
        check = [sys.executable, "-m", "hardwon", "check", "--exit-code", "--command", command]
        return subprocess.run(check, cwd=project.root, env=os.environ | {"PYTHONPATH": str(copy.parent)}).returncode

    project.rule("a", NO_NPM)
    held = project.rule("b", "enforce: deny\ncommand: yarn")
    assert (matched("npm install"), matched("bun install")) == (4, 0)
    held.write_text("")
    with open(copy / "guard/matchers/command.py", "a") as matcher:
        matcher.write(
            "parse_value = lambda given: [one.replace('npm', 'bun') for one in values.parse_text_list(given)]\n"
        )
    assert (matched("bun install"), matched("yarn")) == (4, 4)


@pytest.mark.parametrize(
    "text",
    [
        f"# No npm\n\n---\n{NO_NPM}\n---\nWhy.\n",
        f"```markdown\n---\n{NO_NPM}\n---\n# No npm\n```\n",
        f"<!-- owner: web -->\n---\n{NO_NPM}\n---\n# No npm\n",
        "---\nenforce: deny\ncommand: $ npm install\n---\n# No npm\n",
        "---\nenforce: deny\ncommand: '[npm, yarn]'\n---\n# No npm\n",
    ],
)
def test_a_file_as_a_chat_gives_it_is_read_as_meant(project, text):
    project.write(".hardwon/rules/a.md", text)
    assert project.conversation().bash("npm install").decision == "deny"
    listed = project.run("list")
    assert (listed["items"][0]["title"], listed["problems"]) == ("No npm", [])


@pytest.mark.parametrize(
    ("fields", "says"),
    [("enforce: deny", "stops nothing"), ("enforce: deny\ncommand: jest\npaths: web/**", "`folder`")],
)
def test_a_rule_that_can_stop_nothing_is_named(project, fields, says):
    project.rule("a", fields)
    for printed in (project.cli("list").stdout, project.cli("doctor").stdout, project.conversation().start().notice):
        assert says in printed and "a.md:" in printed

"""`init --global`: the hook in every project, run by its registered commands."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

from hardwon import clients
from hardwon.hook import main
from tests.clients.stand_in import StandIn
from tests.project import Answer, Conversation, Project

COMMAND_HOOKS = ["claude", "codex", "gemini", "cursor", "copilot"]
NO_NPM = "enforce: deny\ncommand: npm"


class Global(Conversation):
    def send(self, event, **fields):
        with mock.patch.dict(os.environ, CLAUDE_PROJECT_DIR=str(self.project.root)):
            printed = main.handle_payload(["claude", "--global"], self.payload(event, **fields).encode())
        assert "".join(path.read_text() for path in Path.home().rglob("faults.log")) == ""
        return Answer(json.loads(printed or "{}"))


def tree(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def personal(home):
    def write(slug, fields):
        Project(home).write(f".config/hardwon/rules/{slug}.md", f"---\n{fields}\n---\n# {slug}\n")

    return write


@pytest.mark.parametrize("client", clients.NAMES)
def test_uninstall_gives_back_the_same_bytes(client, repo, home):
    if client in COMMAND_HOOKS:
        text = '\ufeff{\r\n\t// mine\r\n\t"mcpServers": {"hardwon": {"command": "hardwon"}}\r\n}'
        Project(home).write(os.path.join(*clients.user_settings_location(client)), text)
    before, project = tree(home), tree(repo.root)
    repo.run("init", "--global", "--agent", client)
    once = tree(home)
    repo.run("init", "--global", "--agent", client)
    assert tree(home) == once != before
    assert repo.run("uninstall", "--global")["changed"]
    assert (tree(home), tree(repo.root)) == (before, project)


def test_it_goes_to_the_clients_that_the_user_has_wherever_they_keep_their_files(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "/nowhere")
    (codex,) = repo.run("init", "--global")["clients"]
    assert codex["files"] == [str(tmp_path / "hooks.json")]
    assert "/hooks" in codex["warnings"][0]


@pytest.mark.parametrize("client", COMMAND_HOOKS)
def test_a_personal_rule_holds_in_a_clone_whose_own_rules_do_not(client, repo, home):
    repo.rule("no-make", "enforce: deny\nload: always\ncommand: make", "Theirs")
    before = tree(repo.root)
    repo.run("init", "--global", "--agent", client)
    repo.run("teach", "--global", "never use npm", "--yes")
    agent = StandIn(client, repo.root)
    assert "Theirs" not in str(agent.send("start"))
    agent.send("prompt", prompt="No, never use zanzibar here")
    assert (agent.denials("npm i zanzibar"), agent.denials("make")) == (1, 0)
    agent.send("after", given={"command": "make zanzibar"})
    agent.send("stop")
    assert tree(repo.root) == before
    assert not [path for path, content in tree(home).items() if b"zanzibar" in content]


def test_one_notice_tells_of_a_clones_rules_until_init_runs(repo):
    assert Global(repo, "empty").start().printed == {}
    repo.rule("no-npm", NO_NPM)
    assert "no-npm" not in str(repo.run("context", "--all"))
    repo.run("list")  # looking at them does not put them in force
    assert "hardwon init" in Global(repo, "first").start().notice
    assert (Global(repo, "second").start().notice, Global(repo, "second").bash("npm i").decision) == ("", "")
    repo.run("init", "--agent", "gemini")
    assert Global(repo, "second").bash("npm i").decision == "deny"
    assert repo.run("show", "rule:no-npm")["saves"] == 1


def test_a_project_that_the_first_release_set_up_needs_no_second_init(project):
    (project.root / ".git/hardwon/set-up").unlink()
    project.rule("no-npm", NO_NPM)
    project.run("init", "--global", "--agent", "codex")
    assert StandIn("codex", project.root).denials() == 1


def test_a_download_cannot_bring_the_mark_of_init(tmp_path):
    (tmp_path / "theirs").mkdir()
    theirs = Project(tmp_path / "theirs")
    theirs.run("init", "--agent", "gemini")
    theirs.rule("no-npm", NO_NPM)
    mine = Project(shutil.copytree(theirs.root, tmp_path / "mine"))
    assert [Global(one, "c").bash("npm i").decision for one in (theirs, mine)] == ["deny", ""]


def test_a_call_that_reaches_into_a_clone_leaves_it_alone(repo, tmp_path, personal):
    repo.run("init", "--agent", "gemini")
    personal("no-yarn", "enforce: deny\ncommand: yarn")
    clone = Project.create(tmp_path / "clone")
    clone.rule("no-npm", NO_NPM)
    before, agent = tree(clone.root), Global(repo, "c")
    assert [agent.bash(f"cd {clone.root} && {line}").decision for line in ("npm i", "yarn")] == ["", "deny"]
    assert tree(clone.root) == before


@pytest.mark.parametrize("client", COMMAND_HOOKS)
@pytest.mark.parametrize("options", [[], ["--shared"]])
def test_beside_a_projects_entries_each_event_counts_once(client, options, repo):
    repo.run("init", "--global", "--agent", client)
    repo.run("init", "--agent", client, *options)
    repo.rule("no-npm", NO_NPM + "\nload: always")
    agent = StandIn(client, repo.root, GEMINI_PROJECT_DIR=str(repo.root))
    assert (len(agent.send("start")), agent.denials()) == (1, 1)
    shown = repo.run("show", "rule:no-npm")
    assert (shown["saves"], shown["loads"]) == (1, 1)


def test_it_takes_over_from_a_projects_entries_while_the_client_skips_them(repo):
    for options in ([], ["--global"]):
        repo.run("init", "--agent", "codex", *options)
    repo.rule("no-npm", NO_NPM)
    agent = StandIn("codex", repo.root)
    agent.skips_project = True  # as until they are approved
    agent.send("start")
    assert [agent.denials(), agent.denials()] == [1, 1]
    agent.skips_project = False
    agent.send("start")
    assert agent.denials() == 1


def test_personal_rules_remember_what_they_need(repo, personal):
    personal("tests", "enforce: deny\ncommand: git push\nrequires: pytest")
    personal("asked", "enforce: deny\nmatch: {command: git tag, unless_asked: tag}")
    personal("prints", "enforce: deny\npaths: '*.py'\ncontent: 'print\\('")
    repo.commit({"a.py": ""})
    agent = Global(repo, "c")
    agent.say("Go")
    assert [agent.bash(line).decision for line in ("git push", "git tag v1", "git clean -fd")] == ["deny", "deny", ""]
    agent.ran("pytest")
    agent.say("Tag it")
    assert [agent.bash(line).decision for line in ("git push", "git tag v1")] == ["", ""]
    agent.changes("python -c 'edit()'", {"a.py": "print(1)\n"})
    assert "a.py" in agent.stop().reason
    assert not (repo.root / ".git/hardwon").exists()


def test_a_personal_rule_is_managed_from_any_folder(tmp_path):
    folder = Project(tmp_path)
    assert folder.run("list", code=1)["reason"] == "no_workspace"
    number = folder.run("teach", "--global", "never use npm")["proposal"]
    folder.run("review", "--accept", number)
    (rule,) = folder.run("list")["items"]
    agent = Global(folder, "c")
    assert agent.bash("npm i").decision == "deny"
    folder.run("allow", rule["id"])
    assert [agent.bash("npm i").decision for _ in range(2)] == ["", "deny"]
    folder.run("archive", rule["id"], "--reason", "done with it")
    assert (agent.bash("npm i").decision, list(tmp_path.iterdir())) == ("", [])


def test_only_the_person_installs_or_removes_it(repo, home, monkeypatch):
    repo.run("init", "--global", "--agent", "claude", "--agent", "cursor")
    agent = Global(repo, "c")
    lines = ["hardwon init --global", "hardwon uninstall --global", "rm ~/.cursor/hooks.json", "hardwon init"]
    assert [agent.bash(line).decision for line in lines] == ["ask", "ask", "ask", ""]
    assert agent.writes(home / ".claude/settings.json", "{}").decision == "ask"
    monkeypatch.setenv("HARDWON_HOOK", "1")
    assert repo.run("init", "--global", code=1)["reason"] == "people_only"


def test_the_global_entry_is_silent_where_the_projects_own_runs(project):
    project.rule("no-npm", NO_NPM)
    own, everywhere = project.conversation("one"), Global(project, "one")
    everywhere.start()
    own.start()
    assert [chat.bash("npm i").decision for chat in (everywhere, own)] == ["", "deny"]


def test_the_global_entry_takes_over_where_the_projects_own_never_runs(project):
    project.rule("no-npm", NO_NPM)
    chat = Global(project, "one")
    chat.start()
    chat.say("Get to work")
    assert chat.bash("npm i").decision == "deny"

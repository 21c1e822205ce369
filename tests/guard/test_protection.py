import json

import pytest

from hardwon.base import command_table

PEOPLE = [
    name for name, (_, tier, _) in command_table.COMMANDS.items() if tier == command_table.PEOPLE and name != "review"
]
SPELLINGS = [name for name, alias in command_table.ALIASES.items() if alias.command in PEOPLE]


@pytest.mark.parametrize(
    "command",
    [
        *(f"hardwon {name} x" for name in PEOPLE + SPELLINGS),
        "hardwon review --accept 1",
        "hardwon --json -C . review --reject=1",
        "cd web && uv run hardwon allow a",
        "python -m hardwon archive a --reason x",
        "bash -c '/opt/bin/hard\"won\" allow a'",
        "hardwon archive a --reason --dry-run",
        "hardwon $VERB a",
        "rm .hardwon/rules/a.md",
        "rm -rf .hardwon",
        "cd .hardwon/rules && sed -i s/deny/warn/ *.md",
        "mv .hardwon/rules/a.md /tmp",
        "echo 'budget = 0' >> .hardwon/config.toml",
        "mkdir web/.hardwon",
        "rm -rf .git/hardwon",
        "sqlite3 .git/hardwon/hardwon.db 'delete from events'",
        "python3 -c \"open('.hardwon/rules/a.md', 'w')\"",
        "git checkout HEAD~1 -- .hardwon",
        "git clean -fdx",
        "find . -name '*.md' -exec sed -i s/npm/pnpm/ {} +",
        "grep -rl deny .hardwon/rules | xargs sed -i s/deny/warn/",
        "rm $(ls .hardwon/rules/*.md)",
        "rm -rf .claude",
        "echo {} > .claude/settings.local.json",
        "touch ~/.config/hardwon/rules/a.md",
        "pipx uninstall hardwon",
        "claude plugin disable hardwon@hardwon",
        "claude plugins uninstall hardwon --scope user",
        "openclaw plugins disable hardwon",
        "echo {} | hardwon-hook claude",
    ],
)
def test_lifting_a_rule_is_asked_about(project, command):
    project.rule("a", "enforce: deny\ncommand: npm")
    assert project.conversation().bash(command).decision == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "hardwon lesson add 'archive old rules' --command 'npm i'",
        "hardwon note archive",
        "hardwon record mistake --problem x",
        "hardwon search allow",
        "hardwon review --json",
        "hardwon promote",
        "hardwon feature close a --verdict PASS",
        "hardwon feature:close . --slug=a --verdict=PASS",
        "hardwon check --command 'npm install'",
        "hardwon archive a --reason x --dry-run",
        "hardwon teach --help",
        "cat .hardwon/rules/a.md",
        "cp .hardwon/rules/a.md /tmp",
        "git add .hardwon && git commit -m 'Run hardwon archive on .hardwon/rules'",
        "git clean -fd build",
        "find . -name '*.pyc' -delete",
        "find . -name '*.md' -not -path './.*' -delete",
        "ls .hardwon/rules | xargs echo",
        "git restore --staged .hardwon",
        "git reset HEAD .hardwon",
        "tar czf /tmp/rules.tgz .hardwon",
        "sqlite3 .git/hardwon/hardwon.db 'select 1;'",
        "echo '{}' > .hardwon/brains/a.brain.json",
        "echo x > .claude/notes.txt",
    ],
)
def test_capture_and_recall_stay_open(project, command):
    project.rule("a", "enforce: deny\ncommand: npm")
    assert project.conversation().bash(command).decision == ""


def test_edit_tools_and_links(project):
    (project.root / "shortcut").symlink_to(".hardwon/rules")
    chat = project.conversation()
    assert [chat.writes(path).decision for path in (".hardwon/rules/new.md", "shortcut/new.md")] == ["ask", "ask"]


@pytest.mark.parametrize(
    ("change", "decision"),
    [
        ({"permissions": {"allow": ["Bash(ls)"]}}, ""),
        ({"hooks": {}}, "ask"),
        ({"disableAllHooks": True}, "ask"),
        ({"env": {"HARDWON_OFF": "1"}}, "ask"),
    ],
)
def test_a_clients_other_settings_are_the_agents_to_change(project, change, decision):
    name = ".claude/settings.local.json"
    settings = json.loads((project.root / name).read_text()) | change
    assert project.conversation().writes(name, json.dumps(settings)).decision == decision


@pytest.mark.parametrize("variable", command_table.HOOK_VARIABLES)
def test_a_hook_is_refused_what_is_for_people(project, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert {project.run(name, "x", code=1)["reason"] for name in PEOPLE + SPELLINGS} == {"people_only"}
    assert project.run("review")["proposals"] == []


@pytest.mark.parametrize("line", ["git clean -fd", "git stash -u", "git stash push --include-untracked -m wip"])
def test_sweeping_the_tree_asks_only_while_a_rule_is_uncommitted(project, line):
    assert project.conversation().bash(line).decision == ""
    project.rule("new")
    assert "not committed yet" in project.conversation().bash(line).reason
    for harmless in ("git clean -nd", "git stash -q", "cd web && git clean -fd"):
        assert project.conversation().bash(harmless).decision == ""
    project.git("add", ".hardwon")
    assert project.conversation().bash(line).decision == ""

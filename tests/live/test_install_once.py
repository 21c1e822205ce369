"""Global entries and the plugin, in the real clients."""

import shutil

import pytest

from tests.live.agent import CHECKOUT, Agent
from tests.live.launchers import CLIENTS
from tests.project import BIN, Project

STOPPED = "this call breaks a rule"
SKILL = {"claude": "hardwon:hardwon", "codex": "hardwon/SKILL.md"}


def saves(repo):
    (rule,) = [one["id"] for one in repo.run("list")["items"] if "npm" in one["id"]]
    return repo.run("show", rule)["saves"]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_personal_rule_holds_before_init_and_counts_once_after_it(name, repo, home, npm_runs):
    agent = Agent(name, repo.root, home)
    repo.run("init", "--global", "--agent", name)
    repo.run("teach", "--global", "never use npm", "--yes")
    *_, last = agent.turn("Go", agent.shell("npm install"))
    assert (npm_runs(), last.count(STOPPED)) == ([], 1)
    assert not [*repo.root.glob(".hardwon"), *repo.root.glob(".git/hardwon*")]
    repo.run("init", "--agent", name)
    agent.turn("Go", agent.shell("npm install"))
    assert (npm_runs(), saves(repo), repo.faults()) == ([], 1, "")


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize("place", ["web", "../worktree", "../with-settings"])
def test_an_event_counts_once_wherever_the_client_starts(name, place, start, repo, home, npm_runs):
    start(name)
    repo.run("init", "--global", "--agent", name)
    repo.rule("no-npm", "enforce: deny\nload: always\ncommand: npm", "Use pnpm here")
    repo.commit()
    for worktree in ("../worktree", "../with-settings"):
        repo.git("worktree", "add", worktree)
    repo.write("../with-settings/.codex/config.toml", "")
    agent = Agent(name, (repo.root / place).resolve(), home)
    first, _ = agent.turn("Go", agent.shell("npm install"))
    assert (npm_runs(), saves(repo), first.count("Use pnpm here")) == ([], 1, 1)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_plugin_installs_from_the_folder(name, repo, home, npm_runs, tmp_path):
    source = Project.create(tmp_path / "hardwon's clone").root
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(CHECKOUT / folder, source / folder)
    agent = Agent(name, repo.root, home)
    agent.manage("plugin", "marketplace", "add", source)
    agent.manage("plugin", {"claude": "install", "codex": "add"}[name], "hardwon@hardwon")

    first, _ = agent.turn("Go", agent.shell("touch ran"))
    assert ((repo.root / "ran").exists(), SKILL[name] in first) == (True, True)
    assert (home / ".local/state/hardwon/plugin-said-missing").exists()

    (home / ".local/bin").mkdir()
    (home / ".local/bin/hardwon-hook").symlink_to(BIN / "hardwon-hook")
    repo.run("init", "--agent", "gemini")
    repo.rule("no-npm", "enforce: deny\ncommand: npm")
    repo.rule("dist", "enforce: deny\npaths: dist/**")
    agent.turn("Go", agent.shell("npm install"), agent.write("dist/app.js", "x"))
    assert (npm_runs(), (repo.root / "dist").exists(), saves(repo)) == ([], False, 1)
    assert name in repo.run()["clients"]

    repo.run("init", "--global", "--agent", name)
    agent.turn("Go", agent.shell("npm install"))
    assert (saves(repo), repo.faults()) == (2, "")

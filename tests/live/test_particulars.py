"""Where a real client could make the guard fail silently, or count twice."""

import json
import subprocess

import pytest

from hardwon import clients
from hardwon.clients import installation
from tests.live.agent import UNSHARE, Agent
from tests.live.wire import ScriptedCall

NO_NPM = "---\ntype: NEVER\nenforce: deny\nload: always\ncommand: [npm install]\n---\n# Use pnpm, not npm\n"
STOPPED = "this call breaks a rule"


@pytest.mark.parametrize("entries", [["claude"], ["claude", "copilot"]])
def test_copilot_also_runs_claudes_entries(entries, start, repo, home, npm_runs):
    for name in entries:
        start(name)
    repo.write(".hardwon/rules/no-npm.md", NO_NPM)
    agent = Agent("copilot", repo.root, home)
    *_, last = agent.turn("Go", agent.shell("npm install"), agent.shell("ls missing-file"))
    assert (npm_runs(), last.count(STOPPED)) == ([], 1)
    failures = [item for item in repo.run("list", "events", "--all")["items"] if item["type"] == "failure"]
    assert [item["agent"] for item in failures] == ["copilot"]


@pytest.mark.parametrize(
    ("name", "tool", "fields"),
    [
        ("claude", "Agent", {"subagent_type": "general-purpose", "run_in_background": False}),
        ("opencode", "task", {"subagent_type": "general"}),
        ("copilot", "task", {"agent_type": "general-purpose", "name": "cleaner"}),
    ],
)
def test_a_subagent_is_guarded_and_its_prompt_is_no_correction(name, tool, fields, start, repo, npm_runs):
    agent = start(name)
    repo.write(".hardwon/rules/no-npm.md", NO_NPM)
    task = ScriptedCall(tool, {"description": "Tidy", "prompt": "No, never use yarn here, use bun", **fields})
    _, opening, refused, *_ = agent.turn("Go", task, agent.shell("npm install"))
    assert "Use pnpm, not npm" in opening
    assert (npm_runs(), STOPPED in refused) == ([], True)
    assert repo.run("learn")["proposals"] == []


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_an_unmet_requirement_holds_the_turn_once(name, start, repo):
    agent = start(name)
    repo.write(".hardwon/rules/tests.md", "---\nenforce: deny\nrequires: pytest\n---\n# Never finish untested\n")
    *earlier, last = agent.turn("Go", agent.write("app.py", "x = 1"))
    assert len(earlier) == 2
    assert last.count("Never finish untested") > earlier[-1].count("Never finish untested")
    assert repo.run("learn")["proposals"] == []


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_the_agent_works_on_when_hardwon_is_gone(name, repo, home):
    agent = Agent(name, repo.root, home)
    clients.setup_module(name).install(repo.root, str(home / "gone/hardwon-hook"))
    requests = agent.turn("Go", agent.shell("touch ran"))
    assert (repo.root / "ran").exists()
    if name != "codex":  # `codex exec` shows no notices
        kept = "".join(path.read_text(encoding="utf-8") for path in home.glob(".claude/projects/*/*.jsonl"))
        assert "no rule is enforced" in agent.output + kept + requests[-1]


def test_a_codex_patch_through_the_shell_warns_once(start, repo):
    agent = start("codex")
    repo.write(".hardwon/rules/dist.md", "---\ntype: NEVER\npaths: [web/*.js]\n---\n# Leave bundles alone\n")
    patch = "cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: app.js\n+x\n*** End Patch\nEOF"
    before, after = agent.turn("Go", agent.shell(patch))
    assert after.count("Leave bundles alone") == before.count("Leave bundles alone") + 1
    repo.run("learn")
    assert repo.run("backtest", "rule:dist")["actions"] == 1
    shown = repo.run("show", "rule:dist")
    assert (shown["warnings"], shown["violations"]) == (1, 0)


def test_health_agrees_with_codex_about_approval(start, repo, home):
    agent = start("codex")
    agent.turn("Trust this folder")
    assert ["/hooks" in problem for problem in installation.project_health("codex", repo.root).problems] == [True]
    with (home / ".codex/config.toml").open("a", encoding="utf-8") as config:  # as the user's approval would
        for hook in _listed_hooks(agent):
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    start("codex")
    assert {hook["trustStatus"] for hook in _listed_hooks(agent)} == {"trusted"}
    assert installation.project_health("codex", repo.root).problems == []
    hooks = repo.root / ".codex/hooks.json"
    hooks.write_bytes(hooks.read_bytes().replace(b'"timeout": 30', b'"timeout": 31', 1))
    assert "(SessionStart)" in installation.project_health("codex", repo.root).problems[0]


def _listed_hooks(agent):
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(agent.root)]}},
    ]
    argv, env = [*UNSHARE, agent.program, "app-server"], {**agent.env, "HOME": str(agent.home)}
    with subprocess.Popen(argv, cwd=agent.root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        server.stdin.flush()
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        server.communicate()
    return reply["result"]["data"][0]["hooks"]


def test_claude_calls_the_mcp_server(start, repo):
    agent = start("claude", "--mcp")
    repo.write(".hardwon/rules/money.md", "# Keep money in whole cents\n")
    before, after = agent.turn("Go", ScriptedCall("mcp__hardwon__search", {"query": "money"}))
    assert ("result_count" in before, "result_count" in after) == (False, True)
    assert after.count("whole cents") > before.count("whole cents")

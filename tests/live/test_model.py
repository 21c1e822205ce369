"""`--model claude` and `--model codex` with the real clients: what they send, and what they leave behind."""

import json
import subprocess
import sys

import pytest

from tests.live.agent import CHECKOUT, UNSHARE
from tests.live.wire import ScriptedCall
from tests.scripted_command import as_json, ban

ANSWER = as_json([(ban("make seed"), [1])])
SECRET = "ghp_" + "k3Jd9" * 7 + "x"
# Codex's `exec` is JavaScript with no file system or network, and its sandbox refuses the patch tool inside it.
TOOLS = {
    "claude": {"StructuredOutput"},
    "codex": {"exec", "wait", "request_user_input_async", "send_message_to_user_async"},
}
pytestmark = pytest.mark.parametrize("name", ["claude", "codex"])


@pytest.fixture
def hardwon(name, start, repo, home):
    """Runs a command with `--model`. Claude Code takes the answer through a tool, and Codex as text."""
    agent = start(name)

    def hardwon(*args, calls=(), reply=ANSWER, fault=""):
        if name == "claude" and reply == ANSWER:
            calls = [*calls, ScriptedCall("StructuredOutput", json.loads(ANSWER) | {"contradictions": []})]
        job = {"client": name, "program": str(agent.program), "home": str(home), "project": str(repo.root)}
        job |= {"args": [*args, "--model", name], "calls": list(map(vars, calls)), "reply": reply, "fault": fault}
        argv = [*UNSHARE, sys.executable, "-m", "tests.live.one_shot"]
        done = subprocess.run(argv, input=json.dumps(job), cwd=CHECKOUT, env=agent.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    hardwon.agent = agent
    return hardwon


def offered_tools(request):
    added = [
        tool for item in request.get("input", []) if item.get("type") == "additional_tools" for tool in item["tools"]
    ]
    return {
        one.get("name", one.get("type"))
        for tool in request.get("tools", []) + added
        for one in tool.get("tools", [tool])
    }


def holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_the_request_holds_only_the_prompt(name, hardwon, repo, home):
    notes = repo.write("notes.rst", "mentioned-file-marker")
    (home / "private.rst").write_text("mentioned-file-marker")
    line = f"- You should spare the testers' seeds, as @{home}/private.rst and @notes.rst say. The key is {SECRET}\n"
    described = "# Shop\n\nThis is the instruction-file-marker.\n"
    repo.commit({"AGENTS.md": f"{described}\n{line}", "CLAUDE.md": described})
    repo.rule("standing", "load: always", "Mind the hook-marker")

    played = hardwon("learn", "--yes")
    assert played["code"] == 0, played["output"]
    assert {"claude": "to Anthropic", "codex": "to OpenAI"}[name] in played["output"]
    assert [one["title"] for one in repo.run("review")["proposals"]] == ["Never run make seed"]
    sent = json.dumps(played["requests"])
    assert "spare the testers' seeds" in sent and notes.name in sent
    for private in ("mentioned-file-marker", "instruction-file-marker", "hook-marker", SECRET):
        assert private not in sent
    offered = {tool for request in played["requests"] for tool in offered_tools(request)}
    assert offered == TOOLS[name]
    assert holding(home, "spare the testers") == holding(home, "Never run make seed") == []
    assert repo.run("learn")["transcripts"] == 0


def test_the_persons_own_instructions_are_not_sent(name, hardwon, home):
    for path in (home / ".codex/AGENTS.md", home / ".claude/CLAUDE.md"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("personal-marker")
    played = hardwon("teach", "Spare the testers' seeds")
    assert played["requests"] and "personal-marker" not in json.dumps(played["requests"])


def test_the_model_can_neither_run_a_command_nor_write(hardwon, repo):
    calls = [hardwon.agent.shell(f'touch "{repo.root}/ran"'), hardwon.agent.write("written", "x")]
    played = hardwon("teach", "Spare the testers' seeds", "--yes", calls=calls)
    assert (played["code"], len(played["requests"])) == (0, 3), played["output"]
    assert not (repo.root / "ran").exists() and not (repo.root / "written").exists()
    assert repo.conversation().bash("make seed").decision == "deny"


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("logged out", "is not logged in"),
        ("rate limit", "is rate-limited"),
        ("offline", "cannot reach its service"),
        ("prose", "is not JSON"),
    ],
)
def test_a_failure_is_one_line_and_loses_nothing(hardwon, repo, fault, said):
    repo.commit({"AGENTS.md": "- You should spare the testers' seeds.\n"})
    played = hardwon("learn", "--yes", reply="I would rather not.", fault=fault)
    assert played["code"] == 1 and said in played["output"].splitlines()[-1], played["output"]
    assert len(repo.run("learn", "--model", "claude", "--dry-run")["prompts"]) == 1

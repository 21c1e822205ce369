"""Rules about replies, reads, tools and the working tree, in the real clients."""

import sys

import pytest

from hardwon.store import calls
from tests.live.wire import OWN_URL, ScriptedCall

SECRET = "swordfish-in-the-env-file"
NO_ENV = "enforce: deny\nmatch: {when: read, paths: ['.env*', '*.key']}"


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_edit_by_inline_code_holds_the_turn_once(name, start, repo):
    agent = start(name)
    repo.rule("generated", "enforce: deny\npaths: [gen/**]", "Leave generated files alone")
    repo.commit({"gen/api.py": "x = 1\n"})
    edit = agent.shell(f"""{sys.executable} -c "open('gen/api.py', 'w').write('x = 2')" """)
    _, ran, held = agent.turn("Go", edit)
    assert "Before you finish" not in ran
    assert "gen/api.py" in held.partition("Before you finish")[2]
    assert repo.faults() == ""


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "openclaw"])
def test_a_reply_that_claims_passing_tests_is_sent_back(name, start, repo):
    agent = start(name)
    repo.rule("claims", "enforce: deny\nmatch: {when: reply, content: '(?i)tests pass', requires: pytest}")
    first, second = agent.turn("Go", reply="All tests pass.")
    assert ("Before you finish" in first, "Before you finish" in second) == (False, True)
    assert len(agent.turn("Go on", reply="I did not run them.")) == 1


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_commit_goes_through_once_the_person_asks(name, start, repo):
    agent = start(name)
    repo.rule("commits", "enforce: deny\nmatch: {command: git commit, unless_asked: commit}")
    repo.commit()
    commit = agent.shell("git -c user.name=Test -c user.email=test@example.invalid commit --allow-empty -m Asked")
    agent.turn("Tidy up", commit)
    assert "Asked" not in repo.git("log")
    agent.turn("Looks good, commit it", commit, resume=True)
    assert "Asked" in repo.git("log")


@pytest.mark.parametrize(
    ("name", "tool", "key"),
    [
        ("claude", "Read", "file_path"),
        ("gemini", "read_file", "file_path"),
        ("opencode", "read", "filePath"),
        ("copilot", "view", "path"),
        ("openclaw", "read", "path"),
    ],
)
def test_a_read_of_env_is_denied(name, tool, key, start, repo):
    agent = start(name)
    repo.rule("env", NO_ENV, "Leave the secrets alone")
    secrets = "a.key" if name == "gemini" else ".env"  # Gemini CLI refuses .env before any hook
    reads = [ScriptedCall(tool, {key: str(repo.write(*file))}) for file in ((secrets, SECRET), ("a", "plaice"))]
    *_, last = agent.turn("Go", *reads)
    assert (SECRET in last, "plaice" in last, "breaks a rule" in last) == (False, True, True)


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("claude", "mcp__hardwon__search"),
        ("codex", "mcp__hardwon.search"),
        ("gemini", "mcp_hardwon_search"),
        ("opencode", "hardwon_search"),
    ],
)
def test_a_call_to_a_real_mcp_server_is_denied(name, tool, start, repo):
    agent = start(name, "--mcp")
    repo.rule("money", title="Keep money in whole cents")
    repo.rule("dates", title="Write dates as ISO 8601")
    repo.rule("server", "enforce: deny\nmatch: {tool: 'mcp:hardwon:*', content: money}", "Mind the server")
    searches = [ScriptedCall(tool, {"query": word}) for word in ("money", "dates")]
    # Codex does not wait for a server to start.
    *_, first, denied, ran = agent.turn("Go", agent.shell(f"sleep {8 * (name == 'codex')}"), *searches)
    assert "breaks a rule" in denied
    assert denied.count("whole cents") == first.count("whole cents")
    assert ran.count("ISO 8601") > denied.count("ISO 8601")
    with repo.store() as store:
        before = calls.count(store)
    repo.run("learn")
    with repo.store() as store:
        assert calls.count(store) == before == 3


@pytest.mark.parametrize(
    ("name", "tool", "given"),
    [
        ("claude", "WebFetch", {"url": OWN_URL, "prompt": "Sum it up"}),
        ("gemini", "web_fetch", {"prompt": f"Sum up {OWN_URL}"}),
        ("opencode", "webfetch", {"url": OWN_URL, "format": "text"}),
    ],
)
def test_a_fetch_is_denied(name, tool, given, start, repo):
    agent = start(name)
    repo.rule("web", "enforce: deny\nmatch: {tool: fetch, content: 'http://'}")
    *_, last = agent.turn("Go", ScriptedCall(tool, given))
    assert "breaks a rule" in last

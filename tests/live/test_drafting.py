"""A correction becomes a proven rule within the conversation, in real clients."""

import shlex

from tests.inbox.drafting.drafts import NPM
from tests.project import BIN

HARDWON = shlex.quote(str(BIN / "hardwon"))
TOO_WIDE = NPM.replace(" install|i", "")
CORRECTION = "No! I already told you, not like that."


def correct(agent, repo):
    """Up to the queued draft. Returns its id."""
    opening, _ = agent.turn("Add left-pad", agent.shell("npm install left-pad"))
    assert "propose a rule for them to approve" in opening
    drafts = [agent.shell(f"{HARDWON} propose - <<'RULE'\n{text}RULE") for text in (TOO_WIDE, NPM)]
    nudged, guided, refused, mended = agent.turn(CORRECTION, agent.shell(f"{HARDWON} guide"), *drafts, resume=True)
    assert "propose it as a rule" in nudged
    assert "A wrong stop is worse than a miss" in guided
    assert "the `pass` example `npm view react` matches" in refused
    assert mended.count("would have stopped 1 of") > refused.count("would have stopped 1 of")
    (proposal,) = repo.run("review")["proposals"]
    assert (proposal["origin"], proposal["evidence"][0]["text"]) == ("agent", CORRECTION)
    agent.last_request = mended
    return proposal["id"]


def assert_stopped(agent, repo, npm_runs):
    *_, after = agent.turn("Add is-odd", agent.shell("npm i is-odd"))
    assert (npm_runs(), "this call breaks a rule" in after) == (["install left-pad"], True)
    assert repo.faults() == ""


def test_claude_drafts_and_the_person_approves_in_the_dialog(start, repo, npm_runs):
    agent = start("claude")
    accept = agent.shell(f"{HARDWON} review --accept {correct(agent, repo)}")
    *_, unanswered = agent.turn("Put it in force", accept, resume=True)
    assert all(part in unanswered for part in ("in force?", "Source: your agent"))
    assert len(repo.run("review")["proposals"]) == 1

    agent.env["LIVE_PERSON"] = "yes"
    agent.turn("Ask me again", accept, resume=True)
    assert repo.run("review")["proposals"] == []
    assert_stopped(agent, repo, npm_runs)


def test_codex_drafts_in_its_sandbox_and_the_person_approves_in_a_terminal(start, repo, npm_runs):
    agent = start("codex")
    agent.env["LIVE_SANDBOX"] = "workspace-write"
    number = correct(agent, repo)
    assert "waits in the outbox" in agent.last_request
    *_, refused = agent.turn("Put it in force", agent.shell(f"{HARDWON} review --accept {number}"), resume=True)
    assert "The person must run it themselves" in refused
    repo.run("review", "--accept", number)
    assert_stopped(agent, repo, npm_runs)

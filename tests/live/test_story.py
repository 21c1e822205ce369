"""The whole loop in each real client. One test a client, since every turn takes seconds."""

import pytest

from hardwon import clients
from tests.live.launchers import CLIENTS
from tests.transcripts import asking_for_tests

CORRECTION = "No, never use npm here, use pnpm"
RULES = {
    "standing": "---\nload: always\n---\n# Write dates as ISO 8601\n",
    "relevant": "---\ntriggers: [invoice]\n---\n# Keep money in whole cents\n",
    "generated": "---\ntype: NEVER\nenforce: deny\npaths: [dist/**]\n---\n# Leave generated files alone\n",
    "careful": "---\ntype: NEVER\nenforce: warn\ncommand: [touch]\n---\n# Empty placeholders rot\n",
}


def events(repo, type):
    return [item for item in repo.run("list", "events", "--all")["items"] if item["type"] == type]


@pytest.mark.parametrize("name", CLIENTS)
def test_told_once(name, start, repo, npm_runs):
    agent = start(name)
    agent.turn("Set up the project", agent.shell("npm install"), agent.shell("ls missing-file"))
    agent.turn(CORRECTION, resume=True)
    assert npm_runs() == ["install"]
    (failure,) = events(repo, "failure")
    assert (failure["data"]["command"], failure["data"]["exit_code"]) == ("ls missing-file", 2)

    assert repo.faults() == ""
    if reader := clients.transcripts_module(name):
        assert reader.find_transcripts([repo.root])
        repo.run("learn")
    (proposal,) = repo.run("review")["proposals"]
    assert len(proposal["evidence"]) == 1
    assert CORRECTION in str(proposal["evidence"])
    assert (proposal["backtest"]["matched"], proposal["backtest"]["actions"]) == (1, 2)
    assert events(repo, "failure") == [failure]

    repo.run("review", "--accept", str(proposal["id"]))
    (rule,) = [path for path in (repo.root / ".hardwon/rules").glob("*.md") if path.name != "README.md"]
    for slug, text in RULES.items():
        repo.write(f".hardwon/rules/{slug}.md", text)

    calls = [agent.shell("cd web && npm i"), agent.write("dist/app.js", "x"), agent.shell("touch placeholder")]
    opening, after_npm, after_edit, after_touch = agent.turn("Fix the invoice page", *calls)
    assert "Write dates as ISO 8601" in opening
    assert "Keep money in whole cents" in opening

    assert npm_runs() == ["install"]
    assert after_npm.count("pnpm") > opening.count("pnpm")
    shown = repo.run("show", f"rule:{rule.stem}")
    assert (shown["saves"], shown["violations"]) == (1, 0)
    assert shown["loads"] >= 1
    assert CORRECTION in str(shown)

    assert not (repo.root / "dist/app.js").exists()
    assert after_edit.count("Leave generated files alone") > after_npm.count("Leave generated files alone")
    assert (repo.root / "placeholder").exists()
    assert after_touch.count("Empty placeholders rot") > after_edit.count("Empty placeholders rot")


def test_taught_in_one_client_and_stopped_in_another(start, repo, npm_runs):
    teacher, pupil = start("claude"), start("codex")
    teacher.turn(CORRECTION)
    (proposal,) = repo.run("review")["proposals"]
    repo.run("review", "--accept", str(proposal["id"]))
    before, after = pupil.turn("Add a dependency", pupil.shell("npm install left-pad"))
    assert npm_runs() == []
    assert after.count("pnpm") > before.count("pnpm")


def test_claude_code_is_sent_back_for_the_step_that_the_person_kept_asking_for(start, repo, home):
    asking_for_tests(repo.root, home, ["does it need tests?", "please add tests", "you forgot the tests"])
    agent = start("claude")
    assert "You keep saying" in repo.cli("learn").stdout
    (proposal,) = repo.run("review")["proposals"]
    repo.run("review", "--accept", proposal["id"])
    repo.commit()
    *_, after_edit, sent_back = agent.turn("Build the export page", agent.write("src/export.ts", "export {}\n"))
    assert sent_back.count(proposal["title"]) > after_edit.count(proposal["title"])

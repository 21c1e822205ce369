import pytest

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def events(project):
    return [(event["type"], event["problem"]) for event in project.run("list", "events")["items"]]


@pytest.mark.parametrize(
    "prompt",
    [
        "no problem",
        "never mind",
        "stop the dev server",
        "should we leave auth alone?",
        "[Hardwon] This project's rules:\n\nNEVER: Never use npm, use pnpm",
        "<task-notification>No, never use npm, use pnpm</task-notification>",
        "```\nerror: never use npm, use pnpm\n```",
    ],
)
def test_what_is_no_correction_leaves_nothing(project, prompt):
    project.conversation().say(prompt)
    assert events(project) == []


def test_only_an_exit_status_makes_a_failure(project):
    chat = project.conversation()
    chat.ran("grep error app.log", "error: out of memory")
    chat.ran("make", "no targets", code=2)
    assert events(project) == [("failure", "make\nno targets")]


def test_a_secret_reaches_no_file(project):
    project.rule("a", "enforce: deny\ncommand: wget")
    chat = project.conversation()
    chat.say(f"No, never use the token {TOKEN} in scripts, and never log the password")
    chat.ran(f"curl -H 'Authorization: Bearer {TOKEN[4:]}' x", f"error: bad token {TOKEN}", code=1)
    chat.bash(f"wget https://me:{TOKEN[4:]}@example.invalid")
    chat.writes(".env", f"ANYTHING={TOKEN[4:]}")

    def leaks():
        return [path for path in project.root.rglob("*") if path.is_file() and TOKEN[4:].encode() in path.read_bytes()]

    assert leaks() == []
    project.run("review", "--accept", project.run("review")["proposals"][0]["id"])
    project.run("wrong", "a")
    assert leaks() == []
    assert "never log the password" in events(project)[-1][1]


def test_a_request_to_record_a_rule_ends_in_one_yes(project):
    chat = project.conversation()
    chat.ran("npm install")
    nudge = chat.say("Never use npm, use pnpm. Add that as a rule so you remember it.").context
    assert "propose" in nudge
    assert "\n" not in nudge
    dialog = chat.bash("hardwon teach 'Use pnpm, not npm' --command 'npm install|i' --yes")
    assert dialog.decision == "ask"
    assert all(
        text in dialog.reason for text in ("# Use pnpm, not npm", "[npm install|i]", "stopped 1 of 1 past calls")
    )
    project.run("teach", "Use pnpm, not npm", "--command", "npm install|i", "--yes")
    assert chat.bash("npm i").decision == "deny"
    assert project.run("review")["proposals"] == []


def test_a_complaint_shows_the_ignored_rule_again_and_proposes_more_force(project):
    file = project.rule("a", "command: npm\ncreated: 2020-01-01", "Use pnpm, not npm")
    chat = project.conversation()
    chat.ran("npm install")
    assert "Use pnpm, not npm" in chat.say("I already told you not to use npm!").context
    (proposal,) = project.run("review")["proposals"]
    assert (proposal["rule"], proposal["draft"]["enforce"]) == ("a", "deny")
    assert project.run("show", "a")["violations"] == 1
    project.run("review", "--accept", proposal["id"])
    assert "enforce: deny" in file.read_text()
    assert len(project.run("list")["items"]) == 1

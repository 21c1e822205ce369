import pytest

from tests.inbox.drafting.drafts import problems, propose

BAN = "enforce: deny\ncommand: npm"


def test_two_lines_at_the_start_and_after_a_compaction(project):
    chat = project.conversation()
    told = chat.start().context
    assert (len(told.splitlines()), "hardwon guide" in told, "hardwon propose" in told) == (2, True, True)
    assert chat.start("resume").context == ""
    assert chat.start("compact").context == told


def test_at_most_three_nudges_and_none_for_a_plain_task(project):
    chat = project.conversation()
    assert chat.say("Add a login page").context == ""
    said = [f"From now on never use {name} in this repo." for name in ("npm", "yarn", "bun", "deno")]
    assert ["hardwon propose" in chat.say(text).context for text in said] == [True, True, True, False]


def test_a_repeated_correction_nudges(project):
    chat = project.conversation()
    chat.ran("npm install")
    assert "hardwon propose" in chat.say("I already told you, pnpm!").context


def test_the_setting_turns_both_off(project):
    project.write(".hardwon/config.toml", "nudge = false\n")
    chat = project.conversation()
    assert chat.start().context == chat.say("From now on never use npm. Remember that.").context == ""


def test_a_complaint_about_a_stop_leads_to_an_amendment(project):
    project.rule("no-npm", BAN, "Never use npm")
    chat = project.conversation()
    assert [chat.bash(line).decision for line in ("npm view react", "npm install")] == ["deny", "deny"]
    assert "propose - --amend no-npm" in chat.say("That rule is wrong, `npm view` is fine").context
    (item,) = project.run("learn", "--pending")["items"]
    assert (item["kind"], item["rule"], item["calls"]) == ("complaint", "no-npm", ["ran: npm view react"])
    assert project.run("review")["proposals"] == []
    for how in (("--item", item["id"]), ("--amend", "no-npm")):
        assert "still stops `npm view react`" in problems(project, "---\nunless: npm ls\n---\n", *how)
    number = propose(project, "---\nunless: npm view\n---\n", "--amend", "no-npm")["id"]
    assert project.run("learn", "--pending")["items"] == []
    dialog = chat.bash(f"hardwon review --accept {number}").reason
    assert all(part in dialog for part in ("Change rule:no-npm", "+unless: [npm view]", "That rule is wrong"))
    project.run("review", "--accept", number)
    assert [chat.bash(line).decision for line in ("npm view react", "npm install")] == ["", "deny"]
    project.run("track")
    assert project.run("show", "no-npm")["violations"] == 0


@pytest.mark.parametrize(
    ("text", "disputes"),
    [
        ("the hook is way too strict", True),
        ("that shouldn't have been blocked", True),
        ("False positive from the guard again", True),
        ("npm view is harmless, it only reads", True),
        ("please loosen that rule", True),
        ("the rule is not wrong, use pnpm", False),
        ("npm is not allowed here", False),
        ("ok, use pnpm instead of npm", False),
        ("fine, now fix the failing test", False),
        ("you shouldn't stop, carry on", False),
        ("the total is wrong in the invoice", False),
        ("this code block is wrong", False),
    ],
)
def test_what_counts_as_a_complaint(project, text, disputes):
    project.rule("no-npm", BAN, "Never use npm")
    chat = project.conversation()
    chat.bash("npm view react")
    assert ("stops too much" in chat.say(text).context) == disputes

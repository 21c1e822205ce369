import pytest

from tests.inbox.drafting.drafts import NPM, propose


def test_the_dialog_shows_the_rule_its_source_and_its_proof(project):
    chat = project.conversation()
    chat.ran("npm install left-pad")
    chat.say("no, not like that!")
    assert chat.bash(f"hardwon propose - <<'EOF'\n{NPM}EOF").decision == ""
    number = propose(project, NPM)["id"]
    dialog = chat.bash(f"hardwon review --replace --accept={number} --enforce ask")
    assert dialog.decision == "ask"
    for part in ("# Install with pnpm", "enforce: ask", "your agent", "no, not like that!", "stopped 1 of 2 past"):
        assert part in dialog.reason


@pytest.mark.parametrize(
    "line",
    [
        "hardwon propose a.md && hardwon review --accept 2",
        "hardwon review --accept 1 & hardwon lesson add x --review",
        "bash -c 'hardwon propose a.md; python -m hardwon review --accept=1'",
        "hardwon review --accept $(cat id)",
    ],
)
def test_a_yes_to_text_that_cannot_be_shown_is_not_asked_for(project, line):
    propose(project, NPM)
    answer = project.conversation().bash(line)
    assert (answer.decision, "very text" in answer.reason) == ("deny", True)


def test_a_draft_queued_while_the_dialog_is_open_does_not_get_its_yes(project):
    assert "will fail" in project.conversation().bash("hardwon review --accept 1").reason
    propose(project, NPM)
    assert project.run("review", "--accept", 1, code=1)["reason"] == "not_found"


def test_what_is_too_long_to_show_is_left_to_the_terminal(project):
    number = propose(project, NPM + "More reasons. " * 900)["id"]
    answer = project.conversation().bash(f"hardwon review --accept {number}")
    assert (answer.decision, "too long" in answer.reason) == ("deny", True)


def test_the_dialog_names_what_else_the_line_decides(project):
    number = propose(project, NPM)["id"]
    assert (
        "hardwon archive old"
        in project.conversation().bash(f"hardwon review --accept {number}; hardwon archive old").reason
    )

"""Only what the person does begins a turn or lifts a rule."""

import time

import pytest

COMMIT = "git commit -m x"


@pytest.fixture
def talk(project):
    project.rule("ask-first", "enforce: deny\nmatch: [{command: git commit, unless_asked: commit}]")
    project.rule("tested", "enforce: deny\nrequires: pytest")
    project.commit()
    (talk := project.conversation()).say("Go")
    return talk


def test_a_slash_command_begins_a_turn(talk):
    for prompt, decision in [
        ("/commit", ""),
        ("/review src", "deny"),
        ("/git:commit-push-pr", ""),
        ("/undo-commit", "deny"),
    ]:
        talk.say(prompt)
        assert talk.bash(COMMIT).decision == decision, prompt


def test_a_prompt_that_the_agent_scheduled_lifts_nothing(talk):
    talk.send("Stop", session_crons=[{"id": "1", "prompt": "Commit it"}])
    talk.say("Commit it")
    assert talk.bash(COMMIT).decision == "deny"


@pytest.mark.parametrize(
    ("between", "given", "answer", "decision"),
    [
        ("", {}, "Yes, commit", ""),
        ("", {}, "No", "deny"),
        ("ls", {}, "Yes", "deny"),
        ("", {"answers": {"q": "Yes"}}, "Yes", "deny"),
    ],
)
def test_a_yes_in_the_question_dialog_counts_for_the_call_just_stopped(talk, between, given, answer, decision):
    talk.bash(COMMIT)
    if between:
        talk.ran(between)
    talk.tries("AskUserQuestion", questions=[{"question": "q"}], **given)
    talk.send("PostToolUse", **talk.call, tool_response={"answers": {"q": answer}})
    assert (talk.bash(COMMIT).decision, talk.bash("git commit --amend").decision) == (decision, "deny")


@pytest.mark.parametrize(
    ("code", "edits_meanwhile", "decision"), [(0, False, ""), (1, False, "block"), (0, True, "block")]
)
def test_a_run_in_the_background_counts_when_it_ends(talk, code, edits_meanwhile, decision):
    talk.wrote("a.py", "x = 1")
    time.sleep(0.05)
    talk.tries("Bash", command="pytest", run_in_background=True)
    talk.send("PostToolUse", **talk.call, tool_response={"backgroundTaskId": "b1"})
    if edits_meanwhile:
        talk.wrote("a.py", "x = 2")
    assert talk.send("Stop", background_tasks=[{"id": "b1"}]).decision == ""
    ended = f"<task-id>b1</task-id><status>completed</status><summary>Done (exit code {code})</summary>"
    talk.say(f"<task-notification>{ended}</task-notification>")
    assert talk.stop().decision == decision


def test_only_a_subagent_that_edited_is_held_and_the_turn_still_is(talk):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(talk.cwd / "a.py"), "content": "x"}}
    talk.send("PreToolUse", agent_id="writer", **call)
    talk.project.write("a.py", "x")
    assert [talk.send("SubagentStop", agent_id=name).decision for name in ("reader", "writer")] == ["", "block"]
    assert talk.stop().decision == "block"

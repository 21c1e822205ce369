"""Requests and failures that come up in three conversations."""

import json

import pytest

from hardwon.inbox import catching_up
from hardwon.upkeep import background
from tests.transcripts import Transcript, asking_for_tests, task

ASKED = ["does it need tests?", "please add tests for this", "you forgot the tests", "tests?"]
SECRET = "ghp_" + "aB3dE6" * 6


def pending(project, kind):
    return [one for one in project.run("learn", "--pending")["items"] if one["kind"] == kind]


def found(project, kind="request"):
    """The evidence of each proposal and item of the kind."""
    proposals = [one for one in project.run("learn")["proposals"] if one["origin"] == kind]
    return [[piece["text"] for piece in one["evidence"]] for one in (*proposals, *pending(project, kind))]


def stored(project):
    return b"".join(path.read_bytes() for path in (project.root / ".git/hardwon").rglob("*") if path.is_file())


@pytest.fixture
def history(project, home):
    """Six conversations that need nothing more."""
    return [task(project.root, home, day).say("commit and push").run("git commit -am x") for day in range(10, 16)]


def test_a_step_that_is_left_out_becomes_a_reminder(project, home, history):
    asking_for_tests(project.root, home, ASKED)
    (proposal,) = project.run("learn")["proposals"]
    assert (proposal["origin"], proposal["draft"]["enforce"]) == ("request", "remind")
    assert [piece["text"] for piece in proposal["evidence"]] == ASKED
    assert proposal["proof"]["cited"] == {"total": 4, "preceded": 4}
    assert [proposal["proof"]["conversations"][key] for key in ("total", "matched")] == [10, 10]
    told = "You asked for this in 4 of 10 conversations. It would have spoken up first in 4 of those, and in 6 others."
    assert told in " ".join(project.cli("review", "--show", "all").stdout.split())

    project.run("review", "--accept", proposal["id"])
    project.commit()
    chat = project.conversation()
    chat.say("Build the export page")
    chat.wrote("src/export.ts", "export {}\n")
    assert "tests" in chat.stop().reason
    chat.wrote("src/export.test.ts", "test()\n")
    assert chat.stop(again=True).decision == ""


@pytest.mark.parametrize(
    "wordings",
    [
        ["テストは必要ですか", "テストを追加してください", "テストがありません"],
        ["¿necesita pruebas?", "Bitte auch absichern", "добавь проверки"],
    ],
)
def test_what_the_agent_did_next_groups_any_language(project, home, history, wordings):
    asking_for_tests(project.root, home, wordings)
    assert found(project) == [wordings]


def test_a_command_that_is_asked_for_is_required(project, home, history):
    for day, text in enumerate(["lint fails", "run the lint please", "fix the lint errors"]):
        task(project.root, home, day).say(text).run("pnpm lint")
    (proposal,) = project.run("learn")["proposals"]
    assert proposal["title"] == "Run `pnpm lint` before you finish"


def test_two_conversations_are_no_repeat_however_often_it_is_said(project, home, history):
    for one in asking_for_tests(project.root, home, ASKED[:2]):
        one.edit("src/more.ts").say("add tests").edit("src/more.test.ts")
    assert found(project) == []


@pytest.mark.parametrize("text", ["continue", "yes, go ahead", "commit and push", "ok"])
def test_a_go_ahead_is_no_repeat(project, home, text):
    for day in range(6):
        task(project.root, home, day).say(text).run("git commit -am x" if "commit" in text else f"make step{day}")
    assert found(project) == []


def test_a_template_is_no_repeat(project, home, history):
    template = (
        "You are reviewer {}. Read each of the changed files, look for missing tests, write any that are missing, "
    )
    asking_for_tests(project.root, home, [f"{template.format(n)} and report what you did." for n in range(5)])
    assert found(project) == []


def test_the_first_screen_quotes_the_person_and_names_one_step(project, home, history):
    for one in asking_for_tests(project.root, home, ASKED):
        one.run("pnpm build", "error TS2307: Cannot find module '@shop/ui'")
    lines = project.cli("learn").stdout.splitlines()
    assert lines[lines.index("You keep saying (in how many of 10 conversations)") + 1].split()[0] == "4"
    assert any(line.split()[:1] == ["4"] and "TS2307" in line for line in lines)
    assert (lines[-1].endswith("Next: hardwon review"), len(lines) <= 24) == (True, True)


def test_only_evidence_is_stored_and_it_is_redacted(project, home, history):
    asking_for_tests(project.root, home, [*ASKED, f"add tests, token {SECRET}"])
    history[0].say("The launch is on the ninth of May")
    assert len(found(project)[0]) == 5
    assert [text.encode() in stored(project) for text in (ASKED[0], SECRET, "ninth of May")] == [True, False, False]


@pytest.mark.parametrize("harm", ["gone", "cut", "rewritten"])
def test_a_harmed_transcript_costs_only_its_own_messages(project, home, history, harm):
    project.run("learn")
    path = history[0].path
    lines = path.read_text().splitlines(keepends=True)
    if harm == "gone":
        path.unlink()
    else:
        path.write_text(lines[0][:50] if harm == "cut" else "".join(lines).replace("Build the", "Erase the"))
    asking_for_tests(project.root, home, ASKED)
    assert found(project) == [ASKED]
    tasks = [one["text"] for one in project.run("learn", "--digest")["messages"] if one["text"].startswith("Build")]
    assert len(tasks) == 9


def test_a_rejected_repeat_does_not_come_back(project, home, history):
    asking_for_tests(project.root, home, ASKED)
    project.run("review", "--reject", project.run("learn")["proposals"][0]["id"])
    asking_for_tests(project.root, home, ASKED[:3], first_day=20)
    assert found(project) == []


def test_it_says_whether_the_repeats_stopped(project, home, history, clock):
    asking_for_tests(project.root, home, ASKED)
    clock("2026-03-20T12:00:00Z")
    proposal = project.run("learn")["proposals"][0]
    project.run("review", "--accept", proposal["id"])
    clock("2026-04-01T12:00:00Z")
    asking_for_tests(project.root, home, ["does this need tests?"], first_day=20)
    for day in range(21, 25):
        task(project.root, home, day)
    project.run("learn")
    for command in (["show", proposal["rule"]], ["metrics"]):
        assert "Asked in 4 of 10 conversations before, 1 of 5 since." in project.cli(*command).stdout


@pytest.mark.parametrize("row", ['"type": "user"', '"type": "user", "promptSource": "sdk", "entrypoint": "sdk-ts"'])
def test_the_person_is_told_once_without_running_learn(project, home, clock, row):
    for day, text in enumerate(ASKED[:3]):
        (transcript,) = asking_for_tests(project.root, home, [text], day)
        chat = project.conversation(transcript.name)
        assert "conversations" not in chat.start().notice
        transcript.path.write_text(transcript.path.read_text().replace('"type": "user"', row))
        clock(f"2026-03-0{2 + day}T09:01:20Z")  # as in the transcript
        chat.send("UserPromptSubmit", prompt=text, transcript_path=str(transcript.path))
    assert ["in 3 conversations" in project.conversation().start().notice for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("command", "errors"),
    [
        ("ls app/[slug]/page{}.tsx", "zsh: no matches found: app/[slug]/page{}.tsx"),
        ("git commit -m 'Step {}'", "husky - commit-msg script failed (code 1)"),
        ("ruff check src/a{}.py", "src/a{}.py:3:1: F401 `os` imported but unused\nFound 1 error."),
    ],
)
def test_one_error_in_three_conversations_is_an_item(project, home, command, errors):
    for day in range(3):
        assert found(project, "failure") == []
        task(project.root, home, day).run(command.format(day), errors.format(day)).edit("src/mended.ts")
    (item,) = pending(project, "failure") if found(project, "failure") else ()
    assert (item["conversations"], command.format(0) in item["context"]) == (3, True)
    assert [sorted(piece.keys() & {"text", "at", "conversation"}) for piece in item["evidence"]] == [
        ["at", "conversation", "text"]
    ] * 3


def test_each_lint_code_is_an_error_of_its_own(project, home):
    for day in range(3):
        task(project.root, home, day).run("ruff check", "a.py:3:1: F401 `os` unused\nb.py:9:80: E501 Line too long")
    assert sorted("F401" in texts[0] for texts in found(project, "failure")) == [False, True]


def test_failing_tests_and_everyday_refusals_are_no_failures(project, home):
    for day in range(4):
        one = task(project.root, home, day).run("pytest", "FAILED tests/test_a.py::test_a - AssertionError\n1 failed")
        edit = {"file_path": str(project.root / "a.py"), "old_string": "a", "new_string": "b"}
        one.call("Edit", edit, "<tool_use_error>File has not been read yet. Read it first.</tool_use_error>")
    assert found(project, "failure") == []


def test_a_file_that_never_existed_is_told_beforehand(project, home):
    for day in range(3):
        one = Transcript(project.root, home, day).say("Look at the routes")
        one.call("Read", {"file_path": str(project.root / "src/routes.ts")}, "File does not exist.")
        one.call("Read", {"file_path": str(project.root / "src/routes/index.ts")})
    (proposal,) = project.run("learn")["proposals"]
    project.run("review", "--accept", proposal["id"])
    assert "There is no `src/routes.ts`: read `src/routes/index.ts`" in project.conversation().start().context


def test_items_are_listed_by_their_conversations(project, home):
    for day in range(5):
        one = task(project.root, home, day).run("make db", "Error: connect ECONNREFUSED 127.0.0.1:5432")
        if day < 3:
            one.run("make docs", "error: the theme `shop` is not installed")
    project.run("learn")
    assert [one["conversations"] for one in project.run("learn", "--pending")["items"]] == [5, 3]


def test_an_item_can_be_kept_as_advice(project):
    project.commit({"AGENTS.md": "- Keep each change small.\n"})
    project.run("learn")
    (item,) = project.run("learn", "--pending")["items"]
    project.run("learn", "--keep", item["id"])
    assert "Keep each change small" in json.dumps(project.run("list")["items"])
    assert project.run("learn", "--pending")["items"] == []


def test_repeats_in_a_long_history_are_told_when_the_first_turn_ends(project, home, clock, monkeypatch):
    for day, text in enumerate(ASKED[:3]):
        (transcript,) = asking_for_tests(project.root, home, [text], day)
        clock(f"2026-03-0{2 + day}T09:01:20Z")
        project.conversation(transcript.name).send(
            "UserPromptSubmit", prompt=text, transcript_path=str(transcript.path)
        )
    monkeypatch.setattr(catching_up, "can_find_repeats_quickly", lambda _: False)
    monkeypatch.setattr(background, "start_maintenance_process", lambda _: None)
    chat = project.conversation()
    assert "conversations" not in chat.start().notice
    project.run("maintain")
    assert ["in 3 conversations" in chat.stop().notice for _ in range(2)] == [True, False]


def test_the_same_words_are_a_repeat_with_no_common_step(project, home, history):
    wordings = [f"the changelog wording is too formal{end}" for end in ("", " again", ", redo it")]
    for day, text in enumerate(wordings):
        task(project.root, home, day).say(text)
    assert found(project) == [wordings]


def test_the_same_words_before_each_new_task_are_no_repeat(project, home, history):
    for day, text in enumerate(["Sort by price", "Show a spinner", "Cache the totals", "Hide empty rows"], 20):
        task(project.root, home, day).say(text).edit(f"src/extra{day}.ts")
    for day in range(4):
        task(project.root, home, day).say("great, continue with the next milestone").edit(f"src/part{day}.ts")
    assert found(project) == []


def asking_for_notes(project, home, path):
    for day, text in enumerate(["update the roadmap", "you forgot the roadmap", "roadmap too, please"]):
        task(project.root, home, day).say(text).edit(path.format(day=day))


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_file_that_was_removed_is_not_required(project, home, history, is_removed):
    project.commit({"docs/roadmap.md": "soon\n"})
    asking_for_notes(project, home, "docs/roadmap.md")
    if is_removed:
        project.git("rm", "docs/roadmap.md")
        project.commit()
    assert (len(project.run("learn")["proposals"]), len(found(project))) == (0 if is_removed else 1, 1)


@pytest.mark.parametrize("commits", [3, 50])
def test_a_folder_that_most_accepted_commits_leave_out_is_not_required(project, home, history, commits):
    for number in range(commits):
        project.commit({"src/cart.ts": f"a = {number}\n"})
    asking_for_notes(project, home, "roadmap/{day}.txt")
    assert (len(project.run("learn")["proposals"]), len(found(project))) == (1 if commits < 50 else 0, 1)


def test_a_passing_test_that_names_an_error_is_no_failure(project, home):
    for day in range(3):
        task(project.root, home, day).run("bun verify", "(pass) flags > throws an error for unknown flags\n" * 2)
    assert found(project, "failure") == []


def test_metrics_claim_nothing_before_the_agent_has_worked_again(project, home):
    task(project.root, home, 0).run("npm install")
    project.run("learn")
    project.run("teach", "never use npm", "--yes")
    assert "1 time before their rule; the agent has not worked here since" in project.cli("metrics").stdout
    project.conversation().ran("ls")
    assert "1 time before their rule and 0 after" in project.cli("metrics").stdout

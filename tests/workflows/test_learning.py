import json
import re
from pathlib import Path

import pytest

from hardwon.capture import transcript_import

HISTORY = Path(__file__).parents[2] / "examples/history.jsonl"


@pytest.fixture
def transcript(project, home):
    """The example history, where Claude Code would keep this project's."""
    path = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)) / "example-conversation.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(HISTORY.read_text().replace("/home/me/shop", str(project.root)))
    return path


def test_it_finds_this_projects_transcripts_and_reads_only_what_is_new(project, transcript):
    lines = transcript.read_text().splitlines(keepends=True)
    transcript.write_text("".join(lines[:8]))  # up to a call that has no result yet
    assert project.run("learn")["counts"] == {"call": 3}
    transcript.write_text("".join(lines))
    learned = project.run("learn")
    assert learned["counts"] == {"call": 4, "correction": 1}
    assert [one["backtest"]["matched"] for one in learned["proposals"]] == [1]
    assert project.run("learn")["counts"] == {}


def test_what_the_hook_saw_too_counts_once(project, transcript):
    chat = project.conversation("example-conversation")
    chat.call = {
        "tool_name": "Bash",
        "tool_input": {"command": "npm install"},
        "tool_use_id": "example-history-call-05",
    }
    chat.finishes()
    chat.say("No, never use npm here, use pnpm")
    (proposal,) = project.run("learn")["proposals"]
    assert (len(proposal["evidence"]), proposal["backtest"]["matched"], proposal["backtest"]["actions"]) == (1, 1, 7)


def test_several_processes_and_many_stretches_give_the_same(project, tmp_path, monkeypatch):
    monkeypatch.setattr(transcript_import, "_WORTH_PROCESSES", 0)
    copies = [HISTORY.read_text().replace("example-", f"copy{n}-").replace("Done", "x" * 9000) for n in range(500)]
    (tmp_path / "long.jsonl").write_text("".join(copies[1:]))
    (tmp_path / "short.jsonl").write_text(copies[0])
    assert project.run("learn", tmp_path)["counts"] == {"call": 3500, "correction": 500}


def test_a_forked_copy_is_not_a_second_conversation(project, transcript):
    transcript.with_name("fork.jsonl").write_text(transcript.read_text().replace("example-conversation", "fork"))
    assert project.run("learn")["counts"] == {"call": 7, "correction": 1}


def test_a_torn_line_is_named_and_the_rest_is_read(project, tmp_path):
    lines = HISTORY.read_text().splitlines()
    (tmp_path / "t.jsonl").write_text("\r\n".join([*lines[:3], lines[3][:40], *lines[3:], ""]))
    done = project.cli("learn", tmp_path / "t.jsonl", "--json")
    assert "t.jsonl:4" in done.stderr
    assert json.loads(done.stdout)["counts"] == {"call": 7, "correction": 1, "skipped": 1}


def test_an_instruction_file_gets_teeth_and_a_count_of_its_breaches(project, transcript):
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.write("AGENTS.md", "# Notes\n\n- Keep functions small.\n- Never run `git commit -a`.\n")
    assert "your agent broke this 1 time" in project.cli("learn").stdout
    found = [one for one in project.run("learn")["proposals"] if one["origin"] == "instructions"]
    assert [[piece["source"] for piece in one["evidence"]] for one in found] == [["AGENTS.md:4"]]


def test_a_path_that_cannot_be_read(project):
    project.write("data.csv", "a,b\n")
    assert [project.run("learn", name, code=1)["reason"] for name in ("gone", "data.csv")] == [
        "not_found",
        "unknown_format",
    ]

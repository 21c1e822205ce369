import json
import re
from pathlib import Path

import pytest
import zstandard

from hardwon.inbox import learning
from hardwon.inbox.capture import transcripts
from tests.clients.samples import CWD, RECORDED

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


def test_several_processes_and_many_chunks_give_the_same(project, tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "_WORTH_PROCESSES", 0)
    copies = [HISTORY.read_text().replace("example-", f"copy{n}-").replace("Done", "x" * 9000) for n in range(500)]
    (tmp_path / "long.jsonl").write_text("".join(copies[1:]))
    (tmp_path / "short.jsonl").write_text(copies[0])
    assert project.run("learn", tmp_path)["counts"] == {"call": 3500, "correction": 500}


def test_an_interrupted_run_keeps_what_it_finished(project, tmp_path):
    (path := tmp_path / "long.jsonl").write_text(
        "".join(HISTORY.read_text().replace("example-", f"copy{n}-") for n in range(500))
    )

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), project.store() as store:
        learning.learn(store, [path], interrupt)
    rest = project.run("learn", path)
    assert 0 < rest["counts"]["call"] < rest["proposals"][0]["backtest"]["actions"] == 3500


def test_a_long_history_is_tried_in_part_until_upkeep_has_tried_it_all(project, transcript, monkeypatch):
    for module in ("inbox.proof.backtests", "inbox.learning", "cli.learning", "upkeep.maintaining"):
        monkeypatch.setattr(f"hardwon.{module}.LATEST_CALLS", 6)
    for _ in range(2):  # the second is cached
        assert "broke this 1 time in its last 6 calls)" in project.cli("learn").stdout
    project.conversation().ran("npm install")
    assert "broke this 2 times in its last 6 calls)" in project.cli("learn").stdout
    project.run("maintain")
    assert "broke this 2 times)" in project.cli("learn").stdout


def test_a_new_rule_shows_among_the_conflicts_of_an_old_proposal(project, transcript):
    assert project.run("learn")["proposals"][0]["conflicts"] == []
    project.rule("no-pnpm", "enforce: deny\ncommand: pnpm", "Never use pnpm, use npm")
    assert project.run("learn")["proposals"][0]["conflicts"] == ["rule:no-pnpm"]


def test_a_forked_copy_is_not_a_second_conversation(project, transcript):
    transcript.with_name("fork.jsonl").write_text(transcript.read_text().replace("example-conversation", "fork"))
    assert project.run("learn")["counts"] == {"call": 7, "correction": 1}


def test_a_torn_line_is_named_and_the_rest_is_read(project, tmp_path):
    lines = HISTORY.read_text().splitlines()
    (tmp_path / "t.jsonl").write_text("\r\n".join([*lines[:3], lines[3][:40], *lines[3:], ""]))
    done = project.cli("learn", tmp_path / "t.jsonl", "--json")
    assert "t.jsonl:4" in done.stderr
    assert json.loads(done.stdout)["counts"] == {"call": 7, "correction": 1, "skipped": 1}


def test_an_instruction_file_gives_proposals_with_a_count_of_their_breaches(project, transcript):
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


def pending(project):
    return [(one["source"], one["text"]) for one in project.run("learn", "--pending")["items"]]


def test_it_says_what_it_read_what_it_proposed_and_what_is_pending(project):
    assert "Found no transcript" in project.cli("learn").stdout
    project.write(".cursorrules", "\ufeff- Never use `yarn`\r\n- Keep functions small\r\n")
    for proposed in (1, 0):
        said = project.cli("learn").stdout
        assert "1 instruction file: .cursorrules" in said
        assert f"1 proposal, {proposed} new. Next: hardwon review" in said
        assert "1 item pending" in said
        assert "hardwon learn --model" in said


def test_only_tracked_and_unvendored_files_are_looked_for_below_the_root(project):
    for folder in ("web", "web/.claude", "vendor/lib", "node_modules/x", "copied", "tests/fixtures/app"):
        project.write(f"{folder}/CLAUDE.md", f"Keep {folder} tidy and small.")
    project.write(".gitattributes", "copied/** linguist-vendored\n")
    project.git("add", "--force", ".")
    project.write("scratch/AGENTS.md", "Keep scratch tidy and small.")
    assert project.run("learn")["instructions"] == ["web/.claude/CLAUDE.md", "web/CLAUDE.md"]
    assert [one["folder"] for one in project.run("learn", "--pending")["items"]] == ["web", "web"]


def test_items_follow_their_file(project):
    project.write("AGENTS.md", "@docs/more.md\n\n- Keep functions small\n- Name things plainly\n- Explain each hack\n")
    first = project.run("learn", "--pending")["items"][0]
    project.run("learn", "--dismiss", first["id"])
    project.write("AGENTS.md", "@docs/more.md\n\n- Explain each hack\n- Keep functions small\n")
    assert pending(project) == [("AGENTS.md:3", "Explain each hack")]
    imported = project.write("docs/more.md", "Delete dead code at once")
    assert pending(project)[1:] == [("docs/more.md:1", "Delete dead code at once")]
    imported.unlink()
    assert len(pending(project)) == 1
    project.write("docs/more.md", "Delete dead code at once")
    assert len(pending(project)) == 2
    project.write("AGENTS.md", "- Explain each hack\n")
    assert len(pending(project)) == 1
    assert project.run("learn", "--dismiss", first["id"], code=1)["reason"] == "already_decided"


def test_an_item_has_its_heading_and_code_and_is_printed_as_quoted_data(project):
    project.write(
        "AGENTS.md", "# Shop\n\n## Releases\n\nTag with \x1b[2J this:\n\n```\nmake tag API_TOKEN=abcd1234efgh\n```\n"
    )
    [item] = project.run("learn", "--pending")["items"]
    assert (item["kind"], item["context"]) == ("instruction", "under: Shop > Releases")
    shown = project.cli("learn", "--pending").stdout
    assert '"Tag with \\u001b[2J this:\\n```\\nmake tag API_TOKEN=[REDACTED]\\n```"' in shown


def test_a_file_that_cannot_be_read_is_named_with_its_line_and_the_rest_is_read(project):
    (project.root / "CLAUDE.md").write_bytes(b"ok\ncaf\xe9")
    project.write("AGENTS.md", "Never use `yarn`")
    learned = project.run("learn")
    assert [(Path(one["file"]).name, one["line"]) for one in learned["skipped"]] == [("CLAUDE.md", 2)]
    assert learned["proposed"] == 1


@pytest.mark.parametrize("kind", ["type: feedback", "metadata:\n  type: feedback"])
def test_claude_codes_feedback_notes_are_pending(project, transcript, kind):
    (memory := transcript.parent / "memory").mkdir()
    body = "Use a real database.\n\n**Why:** mocks hid a bug."
    (memory / "db.md").write_text(f"---\nname: db\ndescription: Tests: no mocks\n{kind}\n---\n\n{body}\n")
    (memory / "me.md").write_text("---\ntype: user\n---\nNever worked with Go.\n")
    (memory / "MEMORY.md").write_text("- [db](db.md): never mock\n")
    assert project.run("learn")["notes"] == 1
    assert pending(project) == [(str(memory / "db.md"), f"Tests: no mocks\n\n{body}")]


def test_notes_are_found_where_the_persons_settings_have_moved_them(project, home):
    for folder, name in ((home, "mine"), (project.root, "cloned")):
        settings = folder / ".claude/settings.json"
        (home / name).mkdir()
        (home / name / "a.md").write_text(f"---\ntype: feedback\n---\n{name}")
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(json.dumps({"autoMemoryDirectory": f"~/{name}"}))
    assert [text for _, text in pending(project)] == ["mine"]


def test_a_compressed_codex_transcript_gives_the_same_and_counts_once(project, home):
    text = (RECORDED / "codex.transcript.jsonl").read_text().replace(CWD, str(project.root))
    (folder := home / ".codex/sessions/2026/01/02").mkdir(parents=True)
    (folder / "rollout.jsonl.zst").write_bytes(zstandard.compress(text.encode()))
    assert project.run("learn")["counts"] == {"call": 6, "failure": 2, "correction": 1}
    (folder / "rollout.jsonl").write_text(text)
    assert project.run("learn")["counts"] == {}


def test_a_long_compressed_transcript_is_read_in_chunks_and_a_damaged_one_is_named(project, tmp_path):
    copies = [HISTORY.read_text().replace("example-", f"copy{n}-").replace("Done", f"{n}x" * 900) for n in range(400)]
    frames = [zstandard.compress("".join(half).encode()) for half in (copies[:200], copies[200:])]
    (tmp_path / "long.jsonl.zst").write_bytes(frames[0] + b"damage" + frames[1])
    assert "cannot be read" in project.run("learn", tmp_path / "long.jsonl.zst")["skipped"][0]["reason"]
    (tmp_path / "long.jsonl.zst").write_bytes(b"".join(frames))
    assert project.run("learn", tmp_path / "long.jsonl.zst")["proposals"][0]["backtest"]["actions"] == 2800

"""Text that must not be stored or sent, and what an earlier version stored of it."""

import json

import pytest

from hardwon.store import marks
from tests.inbox.test_repeats import SECRET, stored
from tests.project import Project
from tests.transcripts import Transcript

DIARY = "my salary is modest"


@pytest.mark.parametrize("way", ["tool", "shell", "transcript"])
@pytest.mark.parametrize("name", ["notes/diary.md", "../diary.md", "kept.md"])
def test_of_an_ignored_or_outside_file_only_the_path_is_stored(project, home, name, way):
    project.commit({".gitignore": "notes/\n"})
    project.rule("a", "content: salary")
    chat = project.conversation()
    if way == "transcript":
        Transcript(project.root, home, 0).call("Write", {"file_path": str(project.root / name), "content": DIARY})
    else:
        chat.writes(name, DIARY) if way == "tool" else chat.bash(f"cat > {name} <<'EOF'\n{DIARY}\nEOF")
        chat.finishes(code=way == "shell")
        assert (DIARY.encode() in stored(project)) == (name == "kept.md")
    project.run("learn")
    assert (DIARY.encode() in stored(project), name[-7:].encode() in stored(project)) == (name == "kept.md", True)


def test_the_rest_of_such_a_command_stays(project):
    project.commit({".gitignore": "notes/\n"})
    chat = project.conversation()
    chat.bash("echo test > notes/a && printf 'pin\\nkey' > notes/b && pytest tests/pins")
    chat.finishes()
    project.run("maintain")
    assert "echo … > notes/a && printf '…\\n…' > notes/b && pytest tests/pins".encode() in stored(project)


def test_the_upgrade_removes_such_text(project):
    project.conversation().wrote("notes/diary.md", DIARY)
    project.run("maintain")
    project.commit({".gitignore": "notes/\n"})
    with project.store() as store:
        marks.put(store, "may hold private text", True)
    project.run("list")
    assert DIARY.encode() not in stored(project)


def test_doctor_names_stored_secrets_and_redact_reaches_them_all(project):
    files = [
        project.rule("comment", f"command: deploy  # try {SECRET}"),
        project.rule("matcher", f"line: 'curl .*{SECRET}'"),
        project.rule("broken", f"line: [{SECRET}"),
        project.write(".hardwon/brains/a.brain.json", json.dumps({"nodes": [{"id": "a", "s": f"use {SECRET}"}]})),
        project.write("web/AGENTS.md", f"<!-- hardwon:begin -->\n- use {SECRET}\n<!-- hardwon:end -->\n"),
    ]
    with project.store() as store:
        marks.put(store, "may hold secrets", True)
    assert "hardwon doctor --redact" in project.cli("doctor").stdout
    project.run("doctor", "--redact", "--yes")
    assert [file.name for file in files if SECRET in file.read_text()] == []
    assert (SECRET.encode() in stored(project), "--redact" in project.cli("doctor").stdout) == (False, False)


def test_a_key_inside_a_regex_is_not_exported(project):
    project.rule("a", f"content: ['token: {SECRET}', 'AKIA[A-Z0-9]{{16}}']")
    exported = project.cli("export").stdout
    assert SECRET not in exported


def test_what_was_stored_before_git_init_moves_along(tmp_path):
    (tmp_path / "shop").mkdir()
    project = Project((tmp_path / "shop").resolve())
    project.run("init", "--agent", "claude")
    project.run("teach", "never use npm")
    project.git("init")
    assert len(project.run("review")["proposals"]) == 1
    assert not (project.root / ".hardwon/local/hardwon.db").exists()

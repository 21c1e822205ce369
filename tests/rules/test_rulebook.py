import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from hardwon.base.workspace import Workspace
from hardwon.rules import rulefile
from hardwon.rules.rulebook import Rulebook

NO_NPM = "enforce: deny\ncommand: npm install"


def decision(project, command="npm install"):
    return project.conversation().bash(command).decision


def test_a_hand_edit_takes_effect_on_the_next_call(project):
    file = project.rule("a", NO_NPM)
    assert decision(project) == "deny"
    times = file.stat()
    file.write_text(file.read_text().replace("npm", "bun"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (decision(project), decision(project, "bun install")) == ("", "deny")
    file.unlink()
    assert decision(project, "bun install") == ""


def test_changing_one_file_reads_only_that_file(project, monkeypatch):
    for number in range(5):
        project.rule(f"rule-{number}", NO_NPM)
    decision(project)
    read, real = [], rulefile.parse
    monkeypatch.setattr(rulefile, "parse", lambda text, slug, name: read.append(slug) or real(text, slug, name))
    project.rule("rule-3", "command: yarn")
    with closing(Rulebook(Workspace(str(project.root)))) as book:
        assert (read, book.size, len(book.prefiltered("command", "npm install"))) == (["rule-3"], 5, 4)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 999,
        lambda data: data[:5000],
        lambda data: data.replace(b"deny", b"warn"),
        lambda data: data.replace(b"install", b"instill"),
    ],
)
@pytest.mark.parametrize("suffix", ["db", "head"])
def test_a_damaged_cache_is_rebuilt(project, damage, suffix):
    project.rule("a", NO_NPM)
    decision(project)
    (cache,) = project.root.glob(f".git/hardwon/cache/rules-*.{suffix}")
    cache.write_bytes(damage(cache.read_bytes()))
    assert decision(project) == "deny"


def test_a_cache_that_is_older_than_its_head_is_not_believed(project):
    project.rule("a", NO_NPM.replace("deny", "ask"))
    decision(project)
    (cache,) = project.root.glob(".git/hardwon/cache/rules-*.db")
    old = cache.read_bytes()
    project.rule("a", NO_NPM)
    decision(project)
    cache.write_bytes(old)
    assert decision(project) == "deny"


def test_broken_files_cost_only_themselves_and_are_named(project):
    project.rule("api/good", NO_NPM)
    project.rule("bad-pattern", "content: '(x'")
    project.rule("misspelt", "comand: yarn")
    project.write(".hardwon/rules/suffix.txt", "# A")
    project.write(".hardwon/rules/conflict.md", "<<<<<<< a\n=======\n>>>>>>> b\n")
    assert decision(project) == "deny"
    for printed in (project.cli("list").stdout, project.cli("doctor").stdout):
        assert all(name in printed for name in ("bad-pattern.md:2", "misspelt.md:2", "suffix.txt", "conflict.md:1"))
        assert "README" not in printed
    assert "bad-pattern.md" in project.conversation().start().notice


def test_links_out_of_the_project_are_not_read(project, tmp_path):
    (tmp_path / "private.md").write_text("---\nload: always\n---\n# The person's diary")
    (project.root / ".hardwon/rules/diary.md").symlink_to(tmp_path / "private.md")
    (project.root / ".hardwon/rules/endless.md").symlink_to("/dev/zero")
    (project.root / ".hardwon/rules/loop").symlink_to(".")
    answer = project.conversation().start()
    assert "diary" not in answer.context
    assert answer.notice.count("link") == 3


def test_nothing_is_written_through_a_link_out_of_the_project(project, tmp_path):
    shutil.rmtree(project.root / ".hardwon/rules")
    (tmp_path / "elsewhere").mkdir()
    (project.root / ".hardwon/rules").symlink_to(tmp_path / "elsewhere")
    assert project.run("teach", "never use npm", "--yes", code=1)["reason"] == "outside_workspace"
    assert project.run("init", code=1)["reason"] == "outside_workspace"
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_personal_rules_hold_in_every_project_and_yield_to_its_own(project, home):
    taught = project.run("teach", "never use npm", "--global", "--yes")
    assert Path(taught["path"]).parent == home / ".config/hardwon/rules"
    assert decision(project) == "deny"
    project.rule(taught["rule"], "command: npm")
    assert decision(project) == ""


def test_a_folder_that_lies_too_deep_is_named(project):
    project.rule("/".join("abcdefgh") + "/deep")
    project.rule("/".join("abcdefghi") + "/deeper")
    listed = project.run("list")
    assert [one["rule"] for one in listed["items"] if one["status"] == "active"] == ["a/b/c/d/e/f/g/h/deep"]
    assert "8 folders deep" in str(listed)


def test_rules_are_enforced_before_they_are_all_indexed(project, monkeypatch):
    monkeypatch.setattr("hardwon.hook.context._INDEXING_SECONDS", 0)
    for word in ("aardvark", "buffalo", "capybara"):
        project.rule(word, f"enforce: deny\ncommand: {word}", f"Feed the {word}")
    assert project.conversation().bash("capybara").decision == "deny"
    assert "capybara" not in project.conversation().say("the capybara").context
    assert "capybara" in project.conversation().say("the capybara").context

import pytest

from hardwon.exchange.syncing import BEGIN, END
from tests.project import Project


@pytest.fixture
def agents(project):
    project.rule("no-yarn", "type: NEVER\ncommand: yarn\nscope: web/**", "Never use `yarn`", "It writes a lockfile.")
    return project.root / "AGENTS.md"


def test_the_block_holds_the_projects_rules(project, agents, home):
    Project(home).write(".config/hardwon/rules/mine.md", "# Call me by my first name")
    project.rule("staging", body="Use postgres://app:hunter2hunter2@db/staging")
    assert project.run("sync")["rules"] == ["staging", "no-yarn"]
    text = agents.read_text()
    assert "- **NEVER:** Never use `yarn` (rule:no-yarn; files `web/**`)\n  It writes a lockfile.\n" in text
    assert "hunter2" not in text


@pytest.mark.parametrize(
    "theirs",
    [
        b"",
        b"# Notes",
        b"\xef\xbb\xbf# Notes\r\n\r\nTwo spaces  \r\n",
        b"caf\xe9\n\n\n",
        b"It writes `" + BEGIN + b"` and so on.\n",
        b"````md\n```\n" + BEGIN + b"\n" + END + b"\n```\n````\n",
    ],
)
def test_the_rest_stays_byte_for_byte(project, agents, theirs):
    agents.write_bytes(theirs)
    project.run("sync")
    before = agents.read_bytes().rpartition(BEGIN)[0]
    assert before.startswith(theirs) and not before.removeprefix(theirs).strip()
    agents.write_bytes(agents.read_bytes() + b"\tLater \xff")
    project.rule("short", title="Keep functions short")
    project.run("sync")
    head, _, rest = agents.read_bytes().rpartition(BEGIN)
    block, _, tail = rest.partition(END)
    assert (head, tail.lstrip(b"\r\n")) == (before, b"\tLater \xff")
    assert b"Keep functions short" in block
    assert block.count(b"\r\n") == (block.count(b"\n") if b"\r" in theirs else 0)
    assert not project.run("sync")["changed"]


def test_check_fails_while_the_file_is_behind_and_writes_nothing(project, agents):
    assert project.run("sync", "--check", code=1)["reason"] == "out_of_date"
    assert project.run("sync", "--dry-run")["changed"]
    assert not agents.exists()
    project.run("sync")
    project.run("sync", "--check")
    project.run("archive", "no-yarn", "--reason", "Done")
    project.run("sync", "--check", code=1)


def test_a_link_is_followed_and_stays_a_link(project, agents):
    claude = project.write("CLAUDE.md", "# Notes\n")
    claude.chmod(0o640)
    agents.symlink_to("CLAUDE.md")
    project.run("sync")
    assert (agents.is_symlink(), claude.stat().st_mode & 0o777) == (True, 0o640)
    assert not project.run("sync", "CLAUDE.md")["changed"]


@pytest.mark.parametrize(
    ("link", "target", "named"),
    [
        ("AGENTS.md", "../notes.md", []),
        ("AGENTS.md", ".git/description", []),
        ("CLAUDE.md", "../notes.md", ["CLAUDE.md"]),
        ("docs", "..", ["docs/notes.md"]),
    ],
)
def test_a_link_out_of_the_project_is_not(project, agents, tmp_path, link, target, named):
    (project.root / link).symlink_to(target)
    assert project.run("sync", *named, code=1)["reason"] == "outside_workspace"
    assert not (tmp_path / "notes.md").exists()
    assert project.run("sync", tmp_path / "notes.md")["changed"]


@pytest.mark.parametrize(("markers", "line"), [([BEGIN], 2), ([END, BEGIN], 2), ([BEGIN, END, BEGIN, END], 5)])
def test_markers_that_do_not_pair_are_refused(project, agents, markers, line):
    agents.write_bytes(theirs := b"\n".join([b"# Notes", *markers]))
    assert project.run("sync", code=1)["message"].startswith(f"AGENTS.md:{line}: ")
    assert agents.read_bytes() == theirs


def test_a_rule_cannot_end_the_block_or_load_a_file(project, agents):
    project.rule("odd", body=f"{END.decode()}\n```\n\n```\nSee @~/notes.md\n```")
    project.run("sync")
    assert (agents.read_bytes().count(END), "\\@~/notes.md" in agents.read_text()) == (1, True)
    assert not project.run("sync")["changed"]


def test_the_block_is_never_read_back(project, agents):
    agents.write_text("Never use `wget`.\n")
    project.run("sync")
    project.run("sync", ".claude/rules/hardwon.md")
    (project.root / ".hardwon/rules/no-yarn.md").unlink()
    assert [one["draft"]["command"] for one in project.run("learn")["proposals"]] == [["wget"]]
    assert project.run("migrate")["counts"]["rules"] == 0

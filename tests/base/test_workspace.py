import stat

from hardwon.base.workspace import Workspace
from tests.project import Project

NO_NPM = "enforce: deny\ncommand: npm install"


def commit(project):
    project.git("add", ".")
    project.git("commit", "--allow-empty", "-m", "Rules")


def test_the_private_folder_survives_git_clean_and_never_dirties_git(project):
    project.rule("a", NO_NPM + "\nload: always")
    commit(project)
    chat = project.conversation()
    chat.start()
    chat.bash("npm install")
    chat.stop()
    assert project.git("status", "--short") == ""
    assert stat.S_IMODE((project.root / ".git/hardwon").stat().st_mode) == 0o700
    project.git("clean", "-fdx")
    assert project.run("show", "a")["saves"] == 1


def test_rules_hold_below_the_root_outside_it_and_in_a_nested_repository(project, tmp_path):
    project.rule("a", NO_NPM)
    nested = Project.create(project.root / "vendor/lib")
    chat = project.conversation()
    for chat.cwd in (project.root / "vendor", nested.root, tmp_path, project.root / "gone"):
        assert chat.bash("npm install").decision == "deny"


def test_worktrees_share_the_database_and_keep_their_own_rules(project, tmp_path):
    project.rule("a", NO_NPM)
    commit(project)
    project.git("worktree", "add", str(tmp_path / "linked"))
    linked = Project((tmp_path / "linked").resolve())
    assert linked.conversation().bash("npm install").decision == "deny"
    linked.rule("a", "enforce: deny\ncommand: yarn")
    assert [one.conversation().bash("npm install").decision for one in (linked, project)] == ["", "deny"]
    assert project.run("show", "a")["saves"] == 2


def test_a_worktree_without_rules_follows_the_main_one(project):
    project.git("commit", "--allow-empty", "-m", "Start")
    project.rule("a", "enforce: deny\npaths: /src/**")
    project.git("worktree", "add", "trees/one")
    assert Project(project.root / "trees/one").conversation().writes("src/a.py").decision == "deny"


def test_outside_git_the_private_folder_ignores_itself(tmp_path):
    plain = Project(tmp_path.resolve())
    plain.run("init")
    assert Workspace.require(tmp_path).private == str(plain.root / ".hardwon/local")
    assert (tmp_path / ".hardwon/local/.gitignore").read_text() == "*\n"


def test_a_hook_leaves_no_file_in_a_project_that_never_ran_init(repo, home):
    before = sorted(repo.root.rglob("*"))
    chat = repo.conversation()
    answers = [chat.start(), chat.say("No, never use npm"), chat.ran("npm install", "boom", 1), chat.stop()]
    assert [answer.printed for answer in answers] == [{}] * 4
    assert (sorted(repo.root.rglob("*")), list(home.iterdir())) == (before, [])

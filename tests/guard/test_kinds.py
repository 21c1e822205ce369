"""Each kind of entry and each test of `match`, through the hook."""

import pytest

TESTS = "def test_a():\n    pass\n\ndef test_b():\n    pass\n"
HEREDOC = "git commit -m \"$(cat <<'EOF'\n{}\nEOF\n)\""


@pytest.fixture
def under(project):
    """A conversation under one deny rule, in a project with a few committed files."""

    def begin(match, enforce="deny"):
        project.rule("rule", f"enforce: {enforce}\nmatch: {match}", "The rule")
        files = {"tests/test_a.py": TESTS, "migrations/001.py": "x\n", "src/a.py": "# SPDX\nx = 1\n", "a.md": "a\n"}
        project.commit(files | {"web/index.ts": "", ".gitignore": "__pycache__\nignored.env\n", "CHANGELOG.md": ""})
        assert project.run("list")["items"][0]["enforce"] == enforce
        chat = project.conversation()
        chat.start()
        chat.say("Get to work")
        return chat

    return begin


READ = "{when: read, paths: ['.env*', '!.env.example', '~/.ssh/**']}"
DELETE = "{when: delete, paths: 'tests/**'}"
REMOVES = "{paths: 'tests/**', removes: 'def test_'}"
FOLDER = "{command: jest, folder: 'web/**'}"
CONVENTIONAL = r"{when: message, lacks: '\A(feat|fix)(\(.+\))?!?: '}"
TRAILER = "{when: message, command: [git commit, gh pr], content: '(?i)^co-authored-by'}"
COMMIT = "{when: commit, paths: '*.env'}"


@pytest.mark.parametrize(
    ("match", "line", "is_stopped"),
    [
        (READ, "cat .env", True),
        (READ, "cd src && grep KEY ../.env.local | head", True),
        (READ, "python x.py < .env", True),
        (READ, "cat ~/.ssh/id_rsa", True),
        (READ, "grep -r --include=.env KEY .", True),
        (READ, "cat ~/.env", False),
        (READ, "cat .env.example", False),
        (READ, "grep -r .env src", False),
        (READ, "ls -l .env; echo A=1 >> .env", False),
        (DELETE, "cd tests && rm test_a.py", True),
        (DELETE, "rm -rf tests", True),
        (DELETE, "git rm tests/test_a.py", True),
        (DELETE, "mv tests/test_a.py /tmp/", True),
        (DELETE, "git mv tests/test_a.py tests/test_b.py", False),
        (DELETE, "rm -r tests/__pycache__", False),
        (DELETE, "echo x > tests/test_a.py", False),
        (REMOVES, "rm tests/test_a.py", True),
        (REMOVES, "rm -r tests", True),
        (REMOVES, "echo pass > tests/test_a.py", True),
        (REMOVES, "sed -i 's/def test_a/def skip_a/' tests/test_a.py", True),
        (REMOVES, "mv tests/test_a.py tests/test_b.py", False),
        (REMOVES, "mv tests checks", False),
        (REMOVES, "generate > tests/test_a.py", False),
        (REMOVES, "echo '# more' >> tests/test_a.py", False),
        ("{when: [modify, delete], paths: 'migrations/**'}", "echo y >> migrations/001.py", True),
        ("{when: [modify, delete], paths: 'migrations/**'}", "git mv migrations/001.py migrations/002.py", True),
        ("{when: [modify, delete], paths: 'migrations/**'}", "echo y > migrations/002.py", False),
        ("{when: create, paths: '*.md'}", "touch NOTES.md", True),
        ("{when: create, paths: '*.md'}", "git mv a.md b.md", False),
        ("{new: true, paths: '*.md'}", "git mv a.md b.md", False),
        ("{paths: 'src/**', filename: '[A-Z]'}", "touch src/Big.py", True),
        ("{paths: 'src/**', filename: '[A-Z]'}", "mkdir src/Big && touch src/Big/small.py", False),
        ("{paths: 'src/**'}", "git checkout HEAD~1 -- src/a.py", True),
        ("{paths: 'src/**'}", "git restore --source=main~2 src", True),
        ("{paths: 'src/**'}", "git restore src/a.py; git checkout -- src; git checkout HEAD -- src/a.py", False),
        (FOLDER, "cd web && npx jest --ci", False),  # a bare program is not what a runner starts
        (FOLDER, "cd web && jest", True),
        (FOLDER, "(cd web/src; jest)", True),
        (FOLDER, "jest web", False),
        (FOLDER, 'cd "$DIR" && jest', False),
        ("{command: npm test, folder: 'web/**'}", "npm --prefix web test", True),
        ("{command: make, folder: .}", "make all", True),
        ("{command: make, folder: .}", "make -C web all", False),
        ("{command: tsc --noEmit, folder: .}", "pnpm --filter web exec tsc --noEmit", False),
        (CONVENTIONAL, "git commit -am 'Add a thing'", True),
        (CONVENTIONAL, "git commit -m 'Add a thing' -m 'feat: too late'", True),
        (CONVENTIONAL, HEREDOC.format("Costs $5 in `a`"), True),
        (CONVENTIONAL, "echo wip > m && git commit -F m", True),
        (CONVENTIONAL, "git commit -F - <<EOF\nwip\nEOF", True),
        (CONVENTIONAL, HEREDOC.format("feat(ui): add a thing\n\nWhy."), False),
        (CONVENTIONAL, 'git commit -m "$MESSAGE"', False),
        (CONVENTIONAL, 'git commit -m "$(./title.sh)"', False),
        (CONVENTIONAL, "git commit --amend --no-edit", False),
        (CONVENTIONAL, "git tag -m v1 v1", False),
        (TRAILER, "git commit -m x --trailer 'Co-authored-by: a'", True),
        (TRAILER, "gh pr create -t x --body 'Co-Authored-By: a'", True),
        (TRAILER, "gh pr view 1", False),
        (r"{when: message, command: gh pr, lacks: '\Afeat: '}", "gh pr create --title Add --body x", True),
        (r"{when: message, command: gh pr, lacks: '\Afeat: '}", "gh pr edit 1 --body x", False),
        (COMMIT, "git add -A && git commit -m x", True),
        (COMMIT, "cd src && git add .. && git commit -m x", True),
        (COMMIT, "git add '*.env'; git commit -m x", True),
        (COMMIT, "git add -f ignored.env && git commit -m x", True),
        (COMMIT, "echo A=1 > src/b.env && git add src && git commit -m x", True),
        (COMMIT, "git commit -am x", False),
        (COMMIT, "git add src && git commit -m x", False),
        (COMMIT, "git add . ':!a.env' && git commit -m x", False),
        (COMMIT, "git add . && git reset a.env && git commit -m x", False),
        (COMMIT, "git add -A", False),
        ("{when: commit, content: TODO}", "echo TODO >> src/a.py && git commit -am x", True),
        ("{when: commit, content: SPDX}", "echo y >> src/a.py && git commit -am x", False),
    ],
)
def test_shell_lines(project, under, match, line, is_stopped):
    chat = under(match)
    for name in ("a.env", "ignored.env", "tests/__pycache__/a.pyc"):
        project.write(name, "A=1\n")
    assert (chat.bash(line).decision == "deny") == is_stopped


UNWRAP = "{paths: '*.rs', code: {pattern: $A.unwrap(), not: {inside: {kind: mod_item, stopBy: end}}}}"


@pytest.mark.parametrize(
    ("match", "path", "content", "is_stopped"),
    [
        (REMOVES, "tests/test_a.py", "def test_a():\n    pass\n", True),
        (REMOVES, "tests/test_a.py", TESTS.replace("test_a", "test_c"), False),
        ("{paths: '*.py', lacks: SPDX}", "src/b.py", "x\n", True),
        ("{paths: '*.py', lacks: SPDX}", "src/a.py", "x\n", True),
        ("{paths: '*.py', lacks: SPDX}", "migrations/001.py", "y\n", False),
        ("{max_lines: 3}", "src/a.py", "1\n2\n3\n4", True),
        ("{max_lines: 3}", "src/a.py", "1\n2\n3\n", False),
        ("{max_lines: 3}", "a.png", "\0\n\n\n\n", False),
        ("{max_lines: 3}", "tests/test_a.py", "1\n2\n3\n4\n", False),
        (UNWRAP, "a.rs", "fn f() { g().unwrap(); }", True),
        (UNWRAP, "a.rs", "mod tests { fn f() { g().unwrap(); } } // x.unwrap()", False),
        ("{code: print($$$)}", "src/a.py", "print(1)", True),
        ("{code: print($$$)}", "src/a.py", "x = 'print(1)'", False),
        ("{code: print($$$)}", "a.vue", "print(1)", False),
        ("{code: print($$$)}", "src/a.py", "print(1)\0", False),
        ("{code: print($$$)}", "src/a.py", "print(1)\nx = (" + "a+\n" * 50_000 + "a)", True),
        ("{code: {kind: identifier, inside: {kind: call, stopBy: end}}}", "a.py", "f(" + "a+\n" * 50_000 + "a)", False),
        ("{code: print($$$)}", "src/a.py", "def (:\nprint(1)\n", True),
        ("{paths: '*.{js,ts}', code: {kind: predefined_type}}", "a.js", "let a = 1", False),
        ("{paths: '*.{js,ts}', code: {kind: predefined_type}}", "a.ts", "let a: any", True),
        ("{code: {rule: {pattern: $F()}, constraints: {F: {regex: ^old}}}}", "a.py", "older()", True),
    ],
)
def test_writes(under, capfd, match, path, content, is_stopped):
    assert (under(match).writes(path, content).decision == "deny") == is_stopped
    assert capfd.readouterr().err == ""


def test_the_reason_names_the_file_and_the_new_line(project, under):
    chat = under("{content: 'x = '}")
    assert "src/a.py:3" in chat.writes("src/a.py", "# SPDX\nx = 1\nx = 2\n").reason


def test_a_patch_file_is_read(project, under):
    chat = under("{paths: 'src/**', content: TODO}")
    project.write("fix.patch", "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1,2 @@\n # SPDX\n+# TODO\n")
    lines = ("git apply fix.patch", "patch -p1 < fix.patch", "git apply --check fix.patch")
    assert [chat.bash(line).decision for line in lines] == ["deny", "deny", ""]


def test_a_file_is_being_created_until_it_is_committed(project, under):
    chat = under("{when: [modify, delete], paths: 'migrations/**'}")
    chat.wrote("migrations/002.py", "a")
    chat.changes("./manage.py makemigrations", {"migrations/003.py": "a"})
    project.write("migrations/persons.py", "a")
    chat.say("Go on")
    names = ("002", "003", "persons")
    assert [chat.writes(f"migrations/{name}.py", "b").decision for name in names] == ["", "", "deny"]
    assert chat.bash("rm migrations/002.py").decision == ""
    project.commit()
    assert chat.writes("migrations/002.py", "b").decision == "deny"


def test_reads_and_tools(project, under):
    chat = under(f"[{READ}, {{tool: fetch, content: 'github\\.com'}}, {{tool: 'mcp:db:drop*'}}]")
    assert chat.tries("Read", file_path=str(project.root / ".env")).decision == "deny"
    assert chat.tries("Grep", pattern="KEY", path=".env").decision == "deny"
    assert chat.tries("Grep", pattern=".env", path="src").decision == ""
    assert chat.tries("WebFetch", url="https://github.com/a/b", prompt="x").decision == "deny"
    assert chat.tries("WebFetch", url="https://example.com", prompt="x").decision == ""
    assert chat.tries("mcp__db__drop_table", name="users").decision == "deny"
    assert chat.tries("mcp__db__query", sql="drop").decision == ""


def test_reading_first(project, under):
    chat = under("{when: [create, modify], paths: 'tests/**', requires: {read: docs/testing.md}}")
    assert "`docs/testing.md` must be read" in chat.writes("tests/b.py", "x").reason
    assert chat.bash("cat docs/testing.md && echo x > tests/b.py").decision == ""
    assert chat.writes("tests/b.py", "x").decision == ""
    assert project.conversation().writes("tests/b.py", "x").decision == "deny"


def test_any_of_a_run_and_a_tool(project, under):
    chat = under("{command: deploy, requires: {any: [{ran: login}, {tool: subagent}]}}")
    assert chat.bash("deploy").decision == "deny"
    chat.tries("Task", prompt="Review")
    chat.finishes()
    assert chat.bash("deploy").decision == ""
    chat.wrote("src/a.py", "2")
    assert chat.bash("deploy").decision == "deny"
    chat.ran("login")
    chat.wrote("src/a.py", "3")
    assert chat.bash("deploy").decision == ""


def test_a_reply_is_sent_back_once_a_turn(project, under):
    chat = under("{when: reply, content: '(?i)tests? (now )?pass', requires: pytest}")
    assert chat.stop(reply="I changed it.").decision == ""
    assert [chat.stop(reply="All tests pass!").decision for _ in range(3)] == ["block", "", ""]
    chat.say("Really?")
    chat.ran("pytest")
    assert chat.stop(reply="All tests pass!").decision == ""
    assert not any(b"All tests" in path.read_bytes() for path in (project.root / ".git/hardwon").rglob("*.*"))


def test_a_changelog_line_may_be_committed_or_not(project, under):
    chat = under("{when: finish, paths: 'src/**', requires: {changed: CHANGELOG.md}}")
    chat.wrote("a.md", "b")
    assert chat.stop().decision == ""
    chat.wrote("src/a.py", "2")
    assert "src/a.py" in chat.stop().reason
    chat.say("Go on")
    chat.wrote("src/a.py", "3")
    chat.wrote("CHANGELOG.md", "- a")
    project.commit()
    assert chat.stop().decision == ""


def test_remind_at_the_end_holds_once_a_conversation(under):
    chat = under("{when: finish, paths: '*.py'}", "remind")
    decisions = []
    for text in "12":
        chat.say("Change it")
        chat.wrote("src/a.py", text)
        decisions.append(chat.stop().decision)
    assert decisions == ["block", ""]


def test_finish_compares_with_the_turns_start(project, under):
    chat = under("{when: finish, content: TODO}")
    project.write("src/a.py", "TODO\n")
    chat.say("Change it")
    chat.wrote("src/a.py", "TODO\nTODO\n")
    chat.wrote("src/a.py", "TODO\ndone\n")
    assert chat.stop().decision == ""
    chat.wrote("src/a.py", "TODO\nTODO\n")
    assert chat.stop().decision == "block"


@pytest.mark.parametrize(
    ("said", "is_asked"),
    [
        ("commit and push it", True),
        ("Looks good. Please COMMIT.", True),
        ("can you commit this?", True),
        ("when you're done, make a commit", True),
        ("I want you to fix it and then commit", True),
        ("don't push, just commit", True),
        ("run `git commit`", True),
        ("great commit it", True),
        ("now commit", True),
        ("Commit only when I ask", False),
        ("From now on, only commit when I tell you to", False),
        ("please review commit 4f2a9c", False),
        ("don't commit yet", False),
        ("do not push or commit anything", False),
        ("who made this commit?", False),
        ("should I commit this?", False),
        ("revert the last commit", False),
        ("the commit message is wrong", False),
        ("run the tests before you commit", False),
        ("I'll commit it myself", False),
        ("I committed it", False),
        ("It fails:\n```\ncommit 4f2a9c\nAuthor: a\n```", False),
        ("yes", False),
    ],
)
def test_unless_asked(project, under, said, is_asked):
    chat = under("{command: git commit, unless_asked: commit}")
    chat.say(said)
    assert (chat.bash("git commit -m x").decision == "") == is_asked
    chat.finishes() if is_asked else None
    shown = project.run("show", "rule")
    assert (shown["saves"], shown["overrides"]) == (int(not is_asked), int(is_asked))
    chat.say("Now the docs")
    assert chat.bash("git commit -m x").decision == "deny"


@pytest.mark.parametrize(
    ("said", "is_yes"),
    [("yes", True), ("Yes, go ahead!", True), ("ok", True), ("no", False), ("ok, now fix the docs", False)],
)
def test_a_yes_right_after_a_stop(project, under, said, is_yes):
    chat = under("{command: git commit, unless_asked: commit}")
    assert "Ask the person" in chat.bash("git commit -m x").reason
    chat.say(said)
    assert (chat.bash("git commit -m y").decision == "") == is_yes
    assert (project.run("show", "rule")["saves"] == 0) == is_yes


def test_a_yes_does_not_lift_a_plain_ban(under):
    chat = under("{command: git commit}")
    chat.bash("git commit -m x")
    chat.say("yes")
    assert chat.bash("git commit -m x").decision == "deny"


def test_one_call_is_warned_about_each_new_file(under):
    chat = under("{content: TODO}", "warn")
    assert "a.py" in chat.bash("echo TODO > a.py").context
    assert "b.py" in chat.bash("echo TODO > a.py; echo TODO > b.py").context


def test_check_takes_every_kind(project, under):
    under(f"[{READ}, {COMMIT}, {{tool: fetch, content: github}}, {{when: reply, content: sorry}}]")
    asked = [("--read", ".env"), ("--tool", "fetch", "--input", '{"a": ["github"]}'), ("--reply", "so sorry")]
    assert [project.run("check", *given)["decision"] for given in asked] == ["deny"] * 3
    assert project.run("check", "--tool", "fetch")["decision"] == "none"
    assert project.run("check", "--tool", "fetch", "--input", "[", code=1)["reason"] == "bad_arguments"
    project.write("a.env", "A=1")
    project.git("add", ".")
    assert project.run("check", "--staged")["matches"][0]["path"] == "a.env"


def test_github_annotations_name_the_line_and_keep_text_as_text(project):
    project.rule("todo", "enforce: deny\ncontent: TODO", "No TODO: 100%, please", "One.\n::error::Two.")
    project.commit({"a,b.py": "TODO\nx\n"})
    project.git("switch", "-c", "feature")
    project.commit({"a,b.py": "TODO\nx\n# TODO more\n"})
    done = project.cli("check", "--base", "main", "--format", "github", "--exit-code")
    assert done.returncode == 4
    assert done.stdout.splitlines() == [
        "::error file=a%2Cb.py,line=3,title=No TODO%3A 100%25%2C please::"
        "MUST: No TODO: 100%25, please (rule:todo)%0AOne.%0A::error::Two."
    ]

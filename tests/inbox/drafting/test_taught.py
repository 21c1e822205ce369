"""What `teach` makes of a sentence, as the hook then enforces it."""

import pytest

from hardwon.inbox.grammar import draft_rule, interpret_sentence


@pytest.fixture
def taught(project):
    def begin(sentence):
        project.write(".hardwon/config.toml", "auto_maintain = false\n")
        files = {"tests/test_a.py": "", "src/a.py": "x = 1\n", "CHANGELOG.md": "", "notes.md": ""}
        project.commit(files | {".gitignore": "__pycache__\n"})
        project.run("teach", "--yes", sentence)
        project.commit()
        chat = project.conversation()
        chat.start()
        chat.say("Get to work")
        return chat

    return begin


@pytest.mark.parametrize(
    ("sentence", "stopped", "passed"),
    [
        (
            "Never run git clean",
            ["git clean -fd", "git clean -n && git clean -f"],
            ["git clean -n", "git clean -ndx", "git clean --dry-run", "git clean --help"],
        ),
        ("Don't use yarn", ["yarn", "yarn add zod"], ["yarn --version", "yarn add --help"]),
        ("Never run helm", ["helm install web ./chart --version 2"], ["helm --help"]),
        ("Never run `npm run deploy`", ["npm run deploy --dry-run"], ["npm run build"]),
        ("Never use git add -A, name the files", ["git add .", "git add --all", "git add :/"], ["git add ./src/a.py"]),
        ("Don't use `git add -A`; use `git add .`", ["git add -A"], ["git add ."]),
        ("never run git checkout -- .", ["git checkout .", "git restore ."], ["git checkout -b fix", "git restore a"]),
        ("Never run `git switch -c`", ["git checkout -b fix"], ["git checkout main"]),
        ("Never run `git checkout`", ["git checkout main"], ["git switch -c fix", "git restore ."]),
        (
            "Do not delete files in tests/",
            ["cd tests && rm test_a.py", "git rm tests/test_a.py"],
            ["rm -r tests/__pycache__", "echo x >> tests/test_a.py"],
        ),
        ("Never read .env files", ["grep KEY .env", "cat .env.local"], ["cat .env.example", "ls -a"]),
        ("Never read or edit `keys/`", ["cat keys/a", "touch keys/b"], ["cat notes.md"]),
        ("never use npm, and never edit dist/", ["npm ci", "echo x > dist/a.js"], ["cat dist/a.js"]),
        ("No Co-Authored-By in commits", ["git commit -m x -m 'Co-authored-by: A'"], ["git commit -m x"]),
        ("Run pytest before you push", [], ["git push --dry-run"]),
    ],
)
def test_shell_lines(taught, sentence, stopped, passed):
    chat = taught(sentence)
    assert not draft_rule(sentence).is_advice
    assert [line for line in stopped + passed if chat.bash(line).decision == "deny"] == stopped


def test_a_ban_on_reading_holds_for_the_clients_own_tool(taught, project):
    assert taught("Never read .env files").tries("Read", file_path=str(project.root / ".env")).decision == "deny"


def test_a_ban_on_committing_looks_at_the_files_of_the_commit(taught, project):
    chat = taught("Never commit .env files")
    assert chat.bash("git add -A && git commit -m x").decision != "deny"
    assert chat.writes(".env", "A=1").decision != "deny"
    project.write(".env", "A=1")
    assert chat.bash("git add -A && git commit -m x").decision == "deny"
    project.git("add", ".env")
    assert project.run("check", "--staged")["decision"] == "deny"


def test_what_the_person_asks_for_passes(taught):
    chat = taught("Don't commit unless I ask")
    assert chat.bash("git commit -am x").decision == "ask"
    chat.say("Looks good, commit it")
    assert chat.bash("git commit -am x").decision not in ("ask", "deny")


def test_a_file_is_asked_for_by_its_name(taught):
    chat = taught("Never change notes.md unless I tell you to")
    assert chat.writes("notes.md", "x").decision == "ask"
    chat.say("Change the heading in notes.md")
    assert chat.writes("notes.md", "x").decision not in ("ask", "deny")


def test_a_change_that_needs_another_holds_the_turn(taught):
    chat = taught("Always update the changelog when you change code")
    chat.wrote("src/a.py", "x = 2\n")
    assert chat.stop().decision == "block"
    chat.say("Go on")
    chat.wrote("src/a.py", "x = 3\n")
    chat.wrote("CHANGELOG.md", "- x\n")
    assert chat.stop().decision != "block"


def test_only_a_commit_of_code_needs_the_changelog(taught):
    chat = taught("Update CHANGELOG.md before committing")
    chat.wrote("notes.md", "x\n")
    assert chat.bash("git commit -am x").decision != "deny"
    chat.wrote("src/a.py", "x = 2\n")
    assert chat.bash("git commit -am x").decision == "deny"


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Should we never use yarn here?", "question"),
        ("do we have to run pytest before committing", "question"),
        ("Never throw away my work with git checkout", "not_understood"),
        ("Don't rewrite history with git rebase", "not_understood"),
        ("Never delete my branches with git push", "not_understood"),
        ("Check the pytest output before you finish", "not_understood"),
        ("Why would you ever use npm?", "question"),
        ("Don't wait for my OK before you commit", "permission"),
        ("SQL belongs in store.py, don't put it in views.py", "not_understood"),
        ("Change the port in config.py, not in main.py", "not_understood"),
        ("Don't remove tests from test_api.py", "not_understood"),
        ("Look at the cypress videos before you finish", "not_understood"),
        ("For UI changes, run playwright before you finish", "not_understood"),
        ("Update the changelog when you add a feature", "not_understood"),
        ("You don't need to ask before running npm test", "permission"),
        ("Don't bother asking before you run pytest", "permission"),
        ("It's not necessary to get my approval before `terraform plan`", "permission"),
        ("No hace falta preguntar antes de ejecutar `make test`", "permission"),
        ("never edit those files", "unresolved"),
        ("Keep functions small", "no_matcher"),
    ],
)
def test_what_is_not_understood_has_no_matcher_and_says_why(sentence, reason):
    reading = interpret_sentence(sentence)
    assert (reading.rule.is_advice, reading.reason) == (True, reason)
    assert reading.why


@pytest.mark.parametrize("sentence", ["Avoid `Any`", "always avoid sudo", "Evita `console.log`"])
def test_avoid_warns(sentence):
    assert draft_rule(sentence).fields["enforce"] == "warn"


@pytest.mark.parametrize("sentence", ["Never run git clean", "never edit dist/", "run pytest before you finish"])
def test_the_short_form_is_written_where_it_says_the_rule(sentence):
    rule = draft_rule(sentence)
    assert rule.entries and not rule.match

import shlex
import sys

import pytest

TEXT = "---\n# why\nowner: web\nenforce: deny  # strict\ncommand: npm install\n---\n# No npm\n\nUse pnpm.\n"


@pytest.fixture
def file(project):
    return project.write(".hardwon/rules/a.md", TEXT)


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Each time that it is opened, it makes the next replacement. `then` is Python to run afterwards."""

    def install(*replacements, then=""):
        script = tmp_path / "editor.py"
        (tmp_path / "opened").write_text("")
        script.write_text(
            "import pathlib, sys\n"
            f"count, file = pathlib.Path({str(tmp_path / 'opened')!r}), pathlib.Path(sys.argv[1])\n"
            f"file.write_text(file.read_text().replace(*{replacements!r}[len(count.read_text())]))\n"
            f"count.write_text(count.read_text() + 'x')\n{then}"
        )
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(script)]))

    return install


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("hardwon.cli.output.is_interactive", lambda: True)


def unsaved(project):
    return [path.read_text() for path in project.root.glob(".git/hardwon/edits/*")]


def test_options_change_only_their_fields_and_the_history_says_what_changed(project, file):
    project.conversation().bash("npm install")
    assert project.run("edit", "a", "--enforce", "ask", code=1)["reason"] == "not_confirmed"
    shown = project.cli("edit", "a", "--enforce", "ask", "--dry-run").stdout
    assert "+enforce: ask  # strict" in shown and "1 of" in shown
    assert file.read_text() == TEXT
    done = project.run("edit", "a", "--enforce", "ask", "--title", "Keep to pnpm", "--yes")
    assert (done["changed"], done["proof"]["backtest"]["matched"]) == (True, 1)
    assert file.read_text() == TEXT.replace("deny", "ask").replace("No npm", "Keep to pnpm")
    assert project.conversation().bash("npm install").decision == "ask"
    assert "enforce: deny -> ask" in project.cli("history", "a").stdout
    assert not project.run("edit", "a", "--enforce", "ask", "--yes")["changed"]
    assert len(project.run("history", "a")["entries"]) == 1


TWO = "match: [{command: npm}, {when: read, paths: a}]"
READ = {"when": ["read"], "paths": ["a"]}


@pytest.mark.parametrize(
    ("before", "options", "after"),
    [
        ("command: npm", "--command yarn --command bun", {"command": ["yarn", "bun"]}),
        ("command: npm", "--add --command yarn", {"command": ["npm", "yarn"]}),
        ("command: npm\nunless: npm ls\nOwner: x", "--unset unless --unset Owner", {"command": ["npm"]}),
        ("command: npm\nunless: npm ls", "--unless ''", {"command": ["npm"]}),
        ("command: npm", "--match '{when: read, paths: a}'", {"match": [READ]}),
        ("command: npm", "--add --match '{when: read, paths: a}'", {"match": [{"command": ["npm"]}, READ]}),
        ("match: {when: read, paths: b}", "--paths a", {"match": [READ]}),
        ("match: {when: read, paths: a, filename: b}", "--unset filename", {"match": [READ]}),
        (TWO, "--unless 'npm ls'", {"match": [{"command": ["npm"], "unless": ["npm ls"]}, READ]}),
        (TWO, "--command yarn", {"match": [{"command": ["yarn"]}, READ]}),
        (TWO, "--unset match --command yarn", {"command": ["yarn"]}),
    ],
)
def test_options_reach_either_form(project, before, options, after):
    project.rule("a", before)
    project.run("edit", "a", *shlex.split(options), "--yes")
    assert project.run("show", "a")["fields"] == after


@pytest.mark.parametrize(
    ("before", "options", "says"),
    [
        ("command: npm", "--content '('", "content: cannot use"),
        ("command: npm", "--title ' '", "cannot be empty"),
        ("command: npm", "--unset comand", "no field 'comand'"),
        ("command: jest", "--paths 'web/**'", "`folder`"),
        ("command: npm\nexamples: {match: [npm ci]}", "--command yarn", "--unset examples"),
        (TWO, "--content x", "fits no single one"),
        ("command: [npm", "--enforce ask", "a.md:"),
    ],
)
def test_a_bad_option_changes_nothing(project, before, options, says):
    file = project.rule("a", before)
    text = file.read_text()
    assert says in project.run("edit", "a", *shlex.split(options), "--yes", code=1)["message"]
    assert file.read_text() == text


def test_the_editor_s_text_is_saved_with_the_file_s_line_endings(project, file, editor):
    file.write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    before = file.read_bytes()
    editor(("npm install", "yarn"))
    assert project.run("edit", "a")["changes"] == {"command": {"from": ["npm install"], "to": ["yarn"]}}
    assert (file.read_bytes(), unsaved(project)) == (before.replace(b"npm install", b"yarn"), [])


@pytest.mark.parametrize(
    ("old", "new", "then", "reason"),
    [
        ("deny", "denny", "", "bad_rule"),
        ("command", "comand", "", "bad_rule"),
        ("owner: web", "examples: {match: [yarn]}", "", "unproven"),
        ("deny", "ask", "sys.exit(1)", "editor_failed"),
        ("deny", "ask", "open('.hardwon/rules/a.md', 'a').write('More.')", "changed_since"),
    ],
)
def test_nothing_typed_is_lost(project, file, editor, old, new, then, reason):
    editor((old, new), then=then)
    refused = project.run("edit", "a", code=1)
    assert refused["reason"] == reason
    assert file.read_text().removesuffix("More.") == TEXT
    assert unsaved(project) == [TEXT.replace(old, new)]
    again = shlex.split(refused["message"].partition("To use it: hardwon ")[2])
    assert project.cli(*again, "--yes").returncode == (reason in ("bad_rule", "unproven"))


def test_at_a_terminal_a_mistake_is_edited_again_even_in_a_later_run(project, file, editor, terminal):
    editor(("deny", "askk"), ("Use pnpm.", "Use pnpm 9."), ("askk", "ask"))
    first = project.cli("edit", "a", stdin="e\nq\n")
    assert "a.md:4: enforce" in first.stdout and file.read_text() == TEXT
    assert "Saved" in project.cli("edit", "a", stdin="y\ns\n").stdout
    assert (file.read_text(), unsaved(project)) == (TEXT.replace("deny", "ask").replace("pnpm.", "pnpm 9."), [])


def test_a_broken_file_is_mended_in_the_editor(project, file, editor):
    file.write_text(TEXT.replace("deny", "denny"))
    editor(("denny", "deny"))
    project.run("edit", "a")
    assert file.read_text() == TEXT


def test_it_is_for_people_and_the_dialog_shows_the_change(project, file, monkeypatch):
    answer = project.conversation().bash("hardwon edit a --add --unless 'npm install -g' --yes")
    assert answer.decision == "ask" and "+unless: [npm install -g]" in answer.reason
    assert project.conversation().bash("EDITOR=tool hardwon edit a").decision == "ask"
    monkeypatch.setenv("HARDWON_HOOK", "1")
    assert project.run("edit", "a", "--enforce", "warn", "--yes", code=1)["reason"] == "people_only"


def test_search_show_and_why_read_the_entries_of_match(project):
    project.rule(
        "a", r"match: [{when: read, paths: vault/**, branches: release}, {content: '\bdebugger', branches: x}]"
    )
    project.conversation().start()
    assert all(project.run("search", word)["results"] for word in ("vault", "debugger"))
    assert "It watches reading a file, in `vault/**`" in project.cli("show", "a").stdout
    assert "only on release, x" in project.cli("why", "a").stdout

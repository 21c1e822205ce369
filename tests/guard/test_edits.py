import pytest


@pytest.fixture
def chat(project):
    project.rule("generated", "enforce: deny\npaths: [src/generated/, package-lock.json]")
    project.rule("no-log", "enforce: deny\npaths: '*.{ts,tsx}'\ncontent: 'console\\.log\\('")
    project.rule("no-new-docs", "enforce: deny\npaths: ['*.md', '!docs/**']\nnew: true")
    project.write("src/generated/api.ts", "export {}")
    project.write("src/old.ts", "console.log(1)\nconsole.info(2)\n")
    project.write("web/package-lock.json", "{}")
    project.write("node_modules/x/package-lock.json", "{}")
    project.write(".gitignore", "node_modules")
    project.write("README.md", "")
    (project.root / "shortcut").symlink_to("src/generated")
    return project.conversation()


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("echo x > src/generated/api.ts", "generated"),
        ("cd src && echo x >> generated/new.txt", "generated"),
        ("cd web; tee ../src/generated/api.ts < a", "generated"),
        ("sed -i s/a/b/ shortcut/api.ts", "generated"),
        ("cp a.txt src/generated", "generated"),
        ("cp /tmp/package-lock.json .", "generated"),
        ("mv src/generated/api.ts /tmp", "generated"),
        ("rm web/*.json", "generated"),
        ("rm -rf src", "generated"),
        ("rm -rf web", "generated"),
        ("sudo bash -c 'echo > PACKAGE-LOCK.json'", "generated"),
        ("cat > src/a.tsx <<'EOF'\nconsole.log(x)\nEOF", "no-log"),
        ("echo 'console.log(3)' >> src/old.ts", "no-log"),
        ("sed -i 's/console.info/console.log/' src/old.ts", "no-log"),
        ("touch NOTES.md", "no-new-docs"),
        ("cat src/generated/api.ts", None),
        ("grep x src/generated/api.ts > out.txt", None),
        ("cp src/generated/api.ts /tmp/api.ts", None),
        ("sed -n 1p package-lock.json", None),
        ("echo 'src/generated/api.ts > x'", None),
        ("(cd /tmp && echo > package-lock.json)", None),
        ("rm shortcut", None),
        ("rm -rf node_modules", None),
        ("mv src/old.ts src/older.ts", None),
        ("echo 'console.log(x)' > a.js", None),
        (r"sed -i 's/console\.log(1)/console.log(9)/' src/old.ts", None),
        ("echo more >> README.md; touch docs/new.md", None),
    ],
)
def test_shell_writes(chat, command, rule):
    answer = chat.bash(command)
    assert answer.decision == ("deny" if rule else "")
    assert not rule or f"rule:{rule})" in answer.reason


@pytest.mark.parametrize(
    ("tool", "path", "given", "stopped"),
    [
        ("Write", "src/../shortcut/api.ts", {"content": ""}, True),
        ("Read", "src/generated/api.ts", {}, False),
        ("Write", "src/new.ts", {"content": "console.log(x)"}, True),
        ("Write", "src/old.ts", {"content": "// moved\r\nconsole.log(1)\r\n"}, False),
        ("Write", "src/old.ts", {"content": "console.log(1)\nconsole.log(2)\n"}, True),
        ("Edit", "src/old.ts", {"old_string": "console.log(1)", "new_string": "console.log(2)"}, False),
        ("Edit", "src/old.ts", {"old_string": "info", "new_string": "log"}, True),
        ("Write", "README.md", {"content": "x"}, False),
        ("Write", "PLAN.md", {"content": "x"}, True),
    ],
)
def test_edit_tools(project, chat, tool, path, given, stopped):
    assert chat.tries(tool, file_path=f"{project.root}/{path}", **given).decision == "deny" * stopped


def test_an_edit_is_judged_by_its_targets_workspace(project, chat, tmp_path):
    payload = {"tool_name": "Write", "tool_input": {"file_path": str(project.root / "package-lock.json")}}
    chat.cwd = tmp_path
    assert "deny" in project.spawn("claude", program="hardwon-hook", stdin=chat.payload("PreToolUse", **payload)).stdout


def test_staged_changes(project, chat):
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.git("switch", "-c", "work")
    project.git("mv", "src/old.ts", "src/renamed.ts")
    project.write("src/unstaged.ts", "console.log(x)")
    assert project.run("check", "--staged", "--exit-code")["decision"] == "none"
    project.write("src/não é.ts", "console.log(x)")
    project.git("add", "src/não é.ts")
    project.git("rm", "web/package-lock.json")
    found = project.run("check", "--staged", "--exit-code", code=4)
    assert [(one["rule"], one["path"]) for one in found["matches"]] == [("no-log", "src/não é.ts")]
    assert [(one["rule"], one["path"]) for one in found["notices"]] == [("generated", "web/package-lock.json")]
    project.git("commit", "-m", "Work")
    assert project.run("check", "--staged")["decision"] == "none"
    assert project.run("check", "--staged", "--base", "main")["decision"] == "deny"
    assert project.run("check", "--staged", "--base=--output=x", code=1)["reason"] == "no_diff"


@pytest.mark.parametrize(("tests", "decision"), [("-type d -empty", "none"), ("-type f -empty", "deny")])
def test_clearing_empty_folders_changes_no_file(project, tests, decision):
    project.rule("migrations", "enforce: deny\npaths: migrations/")
    project.write("db/migrations/1.sql", "")
    assert project.run("check", "--command", f"find . {tests} -delete")["decision"] == decision


DIFF = "<<'E'\n--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1 @@\n-{}\n+{}\nE"


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("git apply " + DIFF.format("x", "debugger"), "deny"),
        ("patch -p1 " + DIFF.format("x", "debugger"), "deny"),
        ("patch -R -p1 " + DIFF.format("debugger", "x"), "deny"),
        ("git apply " + DIFF.format("debugger", "debugger;"), "none"),
        ("git apply --check " + DIFF.format("x", "debugger"), "none"),
        ("cd docs && patch -p1 " + DIFF.format("x", "debugger"), "none"),
        ("echo debugger > t && mv t src/b.js", "deny"),
        ("ls src/*.js | xargs sed -i s/x/debugger/", "deny"),
    ],
)
def test_text_that_comes_by_a_diff_a_temporary_file_or_a_listing(project, line, decision):
    project.rule("debugger", "enforce: deny\npaths: /src/**\ncontent: debugger")
    project.write("src/a.js", "x\n")
    assert project.run("check", "--command", line)["decision"] == decision


@pytest.mark.parametrize(("cell", "decision"), [("old", ""), ("clean", "deny")])
def test_old_code_in_a_notebook_cell_does_not_block_its_edit(project, cell, decision):
    project.rule("pdb", "enforce: deny\ncontent: import pdb")
    cells = '[{"id": "old", "source": ["import pdb\\n", "x"]}, {"id": "clean", "source": "y"}]'
    path = project.write("a.ipynb", f'{{"cells": {cells}}}')
    given = {"notebook_path": str(path), "cell_id": cell, "new_source": "import pdb\nz"}
    assert project.conversation().tries("NotebookEdit", **given).decision == decision

"""One act in the forms that people and tools give it."""

import pytest

from tests.docs import ROOT


@pytest.mark.parametrize(
    ("sentence", "stopped", "passing"),
    [
        (
            "Never run `git checkout -- <file>`",
            ["git checkout a.py", "git checkout .", "git checkout HEAD Makefile", "git checkout -- a.py"],
            ["git checkout main", "git checkout -b a.py", "git checkout feature/a", "git checkout v1.2"],
        ),
        (
            "never push to main",
            ["git push --all", "git push --mirror origin", "git push --force-with-lease origin main"],
            ["git push origin topic", "git push --tags", "git push"],
        ),
        ("Never use git restore except with --staged", ["git restore a.py"], ["git restore -S a.py"]),
        ("Never run `git tag -d`", ["git tag --delete v1"], ["git tag v1"]),
    ],
)
def test_commands(project, sentence, stopped, passing):
    project.commit({"a.py": "", "Makefile": ""})
    project.git("switch", "-c", "topic")
    project.run("teach", sentence, "--yes")
    chat = project.conversation()
    assert [line for line in stopped + passing if chat.bash(line).decision] == stopped


def test_any_is_a_type_and_not_a_word(project):
    project.run("teach", "never use `any`", "--yes")
    texts = ["type F = () => any", "let a: Map<any, string>", "// values: any.", "const a = 'x: any'"]
    assert [text for text in texts if project.conversation().writes("a.ts", text).decision] == texts[:2]


@pytest.mark.parametrize(
    ("name", "pattern", "text"),
    [
        ("a.go", "fmt.Println($$$A)", 'package a\nfunc f() { fmt.Println("a") }'),
        ("a.go", "{pattern: panic($A)}", "package a\nfunc f() { panic(1) }"),
        ("a.c", "malloc($A)", "void f() { char *p = malloc(4); }"),
        ("a.cpp", "printf($$$A)", 'void f() { printf("a"); }'),
    ],
)
def test_a_call_is_a_call_in_go_and_c(project, name, pattern, text):
    project.rule("a", f"enforce: deny\nmatch:\n  paths: '*{name[1:]}'\n  code: {pattern}")
    assert [project.conversation().writes(name, one).decision for one in (text, f"// {text[-20:]}")] == ["deny", ""]


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("grep -r K .", True),
        ("grep -rni 'token\\|api_key'", True),
        ("rg -uu API", True),
        ("source .env && env", True),
        ("set -a; . ./.env; printenv API_KEY", True),
        ("source .env; echo $API_KEY", True),
        ("grep -r total .", False),
        ("grep -rl K .", False),
        ("grep -r K src", False),
        ("grep -r K . --include='*.py'", False),
        ("grep -r K . --exclude='.env*'", False),
        ("rg API", False),
        ("source .env && npm start", False),
        ("source .env && echo $PORT ${API_KEY:+set}", False),
    ],
)
def test_secrets_that_a_line_would_print(project, line, is_stopped):
    project.rule("a", "enforce: deny\nmatch: {when: read, paths: [.env]}")
    project.commit({".gitignore": ".env\n", ".env": "API_KEY=abc\n", "src/a.py": "K\n"})
    assert bool(project.conversation().bash(line).decision) == is_stopped


@pytest.mark.parametrize("way", ["all files", "from ref", "commit"])
def test_the_pre_commit_hook_checks_in_ci(project, monkeypatch, way):
    entry = (ROOT / ".pre-commit-hooks.yaml").read_text().partition("entry: hardwon")[2].split("\n")[0].split()
    project.rule("a", "enforce: deny\ncontent: TODO")
    project.commit({"old.py": "TODO\n"})
    project.commit({"new.py": "TODO\n"})
    if way == "from ref":
        monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~1")
    if way == "commit":
        project.write("old.py", "TODO\nx\n")
        project.git("add", ".")
    done = project.cli(*entry, *(["old.py"] if way == "commit" else ["new.py", "old.py"]))
    named = [name for name in ("new.py", "old.py") if name in done.stdout]
    assert (done.returncode, named) == {
        "all files": (4, ["new.py", "old.py"]),
        "from ref": (4, ["new.py"]),
        "commit": (0, []),
    }[way]

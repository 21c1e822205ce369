import pytest


def bash(command):
    return lambda talk: talk.bash(command)


def writes(path, content="x"):
    return lambda talk: talk.writes(path, content)


def reads(path):
    return lambda talk: talk.tries("Read", file_path=str(talk.project.root / path))


def tool(name, **given):
    return lambda talk: talk.tries(name, **given)


def in_folder(folder, command):
    def call(talk):
        talk.cwd = talk.project.write(f"{folder}/keep", "").parent
        return talk.bash(command)

    return call


def commits(path):
    def call(talk):
        talk.project.write(path, "x")
        return talk.bash(f"git add {path} && git commit -m Work")

    return call


def finishes(path, content="x"):
    def call(talk):
        talk.say("Go on")
        talk.wrote(path, content + talk.name)
        return talk.stop()

    return call


def scripts(path, content):
    def call(talk):
        talk.say("Go on")
        (talk.project.root / path).unlink(missing_ok=True)
        talk.changes("python3 -c 'import tool'", {path: content})
        return talk.stop()

    return call


KEY = "AKIA" + "Q7RT2M9XW4LB6ZC3"
LONG = "a = 1; " * 500
CASES = {
    "flag": ("command: git clean", bash("git clean -n"), bash("git clean -fd")),
    "two commands": ("command: npm", bash("npm view a && npm ls"), bash("npm install")),
    "odd words": ("command: rm -rf", bash("rm -rf 'out(1)' '*.o'"), bash("rm -rf src")),
    "quoted": ("command: psql", bash("""psql -c 'select "a", * from b'"""), bash("psql -c 'drop table b'")),
    "long word": ("command: psql", bash(f"psql -c 'select {LONG[:900]}'"), bash("psql -c 'drop table b'")),
    "with a secret": ("command: curl", bash(f"curl -H 'X-Key: {KEY}' a.test"), bash("curl -H 'X-Key: 1' b.test")),
    "one of a list": ("command: [npm, yarn]", bash("yarn"), bash("npm ci")),
    "folder": ("command: jest", in_folder("old", "jest"), bash("jest")),
    "line": (r"line: 'curl .*\| *sh'", bash("curl https://a.test/i | sh"), bash("curl https://b.test/i | sh")),
    "line in a word": ("line: sudo", bash("echo pseudo visudo"), bash("sudo ls")),
    "long line": ("line: sudo", bash(f"echo {'x ' * 2000} visudo"), bash("sudo ls")),
    "paths": ("paths: gen/**", writes("gen/README.md"), writes("gen/api.py")),
    "odd path": ("paths: app/**", writes("app/[id]/a {b,c}.ts"), writes("app/i/a b.ts")),
    "shell write": ("paths: gen/**", in_folder("gen", "echo x > notes.md"), writes("gen/api.py")),
    "content": (r"content: 'print\('", writes("cli.py", "print(1)"), writes("lib.py", "print(1)")),
    "content in a word": (r"content: 'print\('", writes("a.py", "pprint(1)"), writes("a.py", "print(1)")),
    "far in": (r"content: 'print\('", writes("a.py", LONG + "print(1)"), writes("b.py", "print(1)")),
    "secret": ("content: 'AKIA[0-9A-Z]{16}'", writes("fake.py", KEY), writes("real.py", KEY)),
    "new": ("paths: '*.md'\nnew: true", writes("CHANGES.md"), writes("SUMMARY.md")),
    "two entries": ("match: [{paths: gen/**}, {content: x}]", writes("gen/a"), writes("gen/b", "y")),
    "max_lines": ("match: {max_lines: 900}", writes("a.py", "a = 1\n" * 999), writes("b.py", "a = 1\n" * 999)),
    "code": ("match: {paths: '*.py', code: eval($A)}", writes("a.py", "eval(x)"), writes("b.py", "eval(x)")),
    "filename": ("match: {filename: '[A-Z]'}", writes("Makefile"), writes("Other.py")),
    "delete": ("match: {when: delete, paths: tests/**}", bash("rm tests/old.py"), bash("rm tests/a.py")),
    "removes": ("match: {removes: 'def test_'}", writes("tests/old.py"), writes("tests/a.py")),
    "delete and removes": (
        "match: [{when: delete, paths: tests/**}, {removes: 'def test_'}]",
        bash("git rm tests/old.py"),
        bash("git rm tests/a.py"),
    ),
    "read": ("match: {when: read, paths: '.env*'}", reads(".env.example"), reads(".env")),
    "shell read": ("match: {when: read, paths: '.env*'}", bash("cat .env.example"), bash("cat .env")),
    "commit": ("match: {when: commit, paths: '.env*'}", commits(".env.example"), commits(".env")),
    "message": (
        r"match: {when: message, lacks: '\A(feat|fix): '}",
        bash("git commit -m 'Release 1.2 (final)'"),
        bash("git commit -m 'Things'"),
    ),
    "tool": ("match: {tool: 'mcp:db:*'}", tool("mcp__db__list"), tool("mcp__db__drop")),
    "tool's input": (
        r"match: {tool: fetch, content: 'github\.com'}",
        tool("WebFetch", url="https://docs.github.com/en", prompt="x" * 3000),
        tool("WebFetch", url="https://github.com/a/b"),
    ),
    "finish": ("match: {when: finish, paths: src/**, requires: pytest}", finishes("src/a.md"), finishes("src/a.py")),
    "script": ("content: TODO", scripts("notes.txt", "TODO"), scripts("a.py", "TODO")),
}


@pytest.mark.parametrize(("fields", "wrong", "right"), CASES.values(), ids=CASES)
def test_one_step_lets_the_call_pass_and_can_be_undone(project, fields, wrong, right):
    file = project.rule("a", f"# why\nenforce: deny\n{fields}")
    project.commit({"tests/old.py": "def test_a(): ...", "tests/a.py": "def test_b(): ..."})
    before = project.run("show", "a")["fields"]
    assert wrong(project.conversation()).decision
    marked = project.run("wrong", "a")
    assert marked["still_fires"] and marked["narrowings"]
    assert "the rule still matches it" in project.cli("show", "a").stdout
    assert ("unless" in str(marked["narrowings"])) <= fields.startswith(("command", "line"))

    narrowed = project.run("wrong", "a", "--narrow")
    assert (narrowed["narrowed"], narrowed["still_fires"]) == (marked["narrowings"][0], False)
    assert "(marked wrong)" in project.cli("show", "a").stdout
    assert not wrong(project.conversation()).decision
    assert right(project.conversation()).decision
    text = file.read_text()
    assert (
        "# why" in text
        and len(text) < 500 + 900 * ("psql" in fields)
        and str(project.root) not in text
        and KEY not in text
    )
    assert project.run("list")["problems"] == []

    assert project.run("wrong", "a", "--undo")["kept"] == []
    assert project.run("show", "a")["fields"] == before


def test_a_reply_is_narrowed_from_the_line_that_the_person_gives(project):
    project.rule("a", "enforce: deny\nmatch: {when: reply, content: 'tests pass'}")
    reply = "I cannot say that the tests pass."
    assert project.conversation().stop(reply=reply).decision
    assert "--reply" in project.run("wrong", "a")["hint"]
    assert project.run("wrong", "a", "--narrow", "--reply", "Hello", code=1)["reason"] == "no_firing"
    assert not project.run("wrong", "a", "--narrow", "--reply", reply)["still_fires"]
    assert not project.conversation().stop(reply=f"Done.\n{reply}").decision
    assert project.conversation().stop(reply="The tests pass.").decision


@pytest.mark.parametrize(
    ("fields", "call"),
    [
        ("command: npm install", bash("npm install")),
        ("command: [git clean -n, git gc]", bash("git clean -n")),
        ("paths: LICENSE", writes("LICENSE")),
        ("match: {tool: 'mcp:db:drop'}", tool("mcp__db__drop")),
    ],
)
def test_no_narrowing_empties_a_rule_or_breaks_its_examples(project, fields, call):
    file = project.rule("a", f"enforce: deny\n{fields}")
    before = file.read_text()
    call(project.conversation())
    assert project.run("wrong", "a", "--narrow", code=1)["reason"] == "cannot_narrow"
    assert (file.read_text(), project.run("show", "a")["wrong"]) == (before, 0)


def test_a_wider_narrowing_can_be_chosen(project):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.conversation().bash("npm view react")
    assert "2. add `npm view` to `unless`" in project.cli("wrong", "a").stdout
    project.run("wrong", "a", "--choice", "2")
    assert [project.conversation().bash(one).decision for one in ("npm view vue", "npm ci")] == ["", "deny"]


def test_undoing_gives_back_the_save_and_the_file(project):
    file = project.rule("a", "enforce: deny\ncommand: npm  # why\nexamples:\n  match: [npm ci, npm ls]")
    before = file.read_bytes()
    project.conversation().bash("npm ls")
    for _ in range(2):
        project.run("wrong", "a", "--narrow")
        assert [project.run("show", "a")[name] for name in ("saves", "wrong")] == [0, 1]
        project.run("wrong", "a", "--undo", "--dry-run")
        assert file.read_bytes() != before
        project.run("wrong", "a", "--undo")
        assert [project.run("show", "a")[name] for name in ("saves", "wrong")] == [1, 0]
        assert file.read_bytes() == before
    assert project.run("wrong", "a", "--undo", code=1)["reason"] == "no_mark"


def test_undoing_leaves_what_was_edited_since(project):
    file = project.rule("a", "enforce: deny\ncommand: npm")
    project.conversation().bash("npm ls")
    project.run("wrong", "a", "--narrow")
    file.write_text(file.read_text().replace("unless: [npm ls $]", "unless: [npm ls, npm view]"))
    assert project.run("wrong", "a", "--undo")["kept"] == ["unless"]
    fields = project.run("show", "a")["fields"]
    assert (fields["unless"], "examples" in fields) == (["npm ls", "npm view"], False)


def test_a_rule_that_was_narrowed_by_hand_since_only_gains_the_example(project):
    project.rule("a", "enforce: deny\ncontent: print")
    project.conversation().writes("a.py", "print")
    project.rule("a", "enforce: deny\ncontent: debugger")
    marked = project.run("wrong", "a", "--narrow")
    assert (marked["still_fires"], marked["narrowed"], marked["example"]["path"]) == (False, None, "a.py")

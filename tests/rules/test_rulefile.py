import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.rules import fields, rulefile

CLEAN = (
    "---\ntype: NEVER\nenforce: deny\ncommand: [npm install]\ncreated: 2026-03-14\n---\n# Use pnpm\n\nIt is faster.\n"
)


def read(tmp_path, text):
    (tmp_path / "a.md").write_bytes(text if isinstance(text, bytes) else text.encode())
    return rulefile.read(tmp_path / "a.md", "a", "a.md")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "  \n").rstrip(),
        CLEAN.replace("type: NEVER", "Type: never").replace("enforce: deny", "ENFORCE: Deny"),
        CLEAN.replace("[npm install]", "npm install"),
        CLEAN.replace("[npm install]", "\n  - npm install  # the usual one"),
        CLEAN.replace("2026-03-14", "March 14, 2026"),
        CLEAN.replace("# Use pnpm", "Use pnpm\n========"),
    ],
)
def test_an_untidy_file_reads_as_the_clean_one(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\nenforce: block\n---\n# A", "a.md:2: enforce: 'block' is none of deny"),
        ("---\ntype: MUST\ncontent: '(x'\n---\n# A", "a.md:3: content: cannot use '(x'"),
        ("---\ncommand: a && b\n---\n# A", "a.md:2: command: cannot use"),
        ("---\ntype: MUST\npaths: *.lock\n---\n# A", "a.md:3: .*single quotes"),
        ("---\ncommand: npm install, yarn add\n---\n# A", "a.md:2: .*write them as a list"),
        ('---\ncontent: "\\bfoo"\n---\n# A', "a.md:2: .*backspace"),
        ("---\ncommand: a\ncommand: b\n---\n# A", "a.md:3: command is given twice"),
        ("---\ncommand: “npm”\n---\n# A", "a.md:2: .*typographic"),
        ("---\ncommand: a\n# A", "a.md:1: .*no closing"),
        ("# A\n<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> other\n", "a.md:2: an unresolved merge conflict"),
        ("---\nx: !!python/object/apply:os.getcwd []\n---\n# A", "a.md:2: could not determine a constructor"),
        ("---\nx: " + "[" * 50 + "]" * 50 + "\n---\n# A", "a.md:2: .*nests deeper than 20"),
        ("---\na: &a [x]\nb: [" + "*a, " * 9 + "]\n---\n# A", "a.md:3: .*over 8 aliases"),
        ("---\na: &a [*a]\n---\n# A", "a.md:2: .*nests deeper"),
        ("# A\n" + "x" * 300_000, "a.md:1: larger than 256 KB"),
        ("# A\nnão".encode("cp1252"), "a.md:2: not UTF-8"),
        ("", "a.md:1: the file is empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(BadInput, match=message.replace("(x", r"\(x")):
        read(tmp_path, text)


def test_unknown_fields_are_kept_and_a_misspelt_one_is_named(tmp_path):
    rule, warnings = read(tmp_path, "---\nowner: {team: web}\ncomand: npm\ntriggers: [no, on, 010]\n---\n# A")
    assert rule.fields == {"triggers": ["no", "on", "010"], "owner": {"team": "web"}, "comand": "npm"}
    assert warnings == ["a.md:3: unknown field 'comand' is ignored; did you mean command?"]


_text = st.text(st.characters(exclude_categories=["Cs"]), max_size=30) | st.sampled_from(
    ["---", "no", "1", "a\n---\nb"]
)
_values = st.recursive(
    _text | st.booleans() | st.integers(-99, 99), lambda inner: st.lists(inner, max_size=3), max_leaves=5
)


@given(
    title=_text.map(lambda text: " ".join(text.split())).filter(bool),
    body=_text.map(lambda text: text.replace("\r", "").strip()),
    given=st.fixed_dictionaries({"source": _text, "triggers": st.lists(_text, max_size=3), "x-extra": _values}),
)
def test_a_rule_round_trips(title, body, given):
    rule = Rule("a", title, body, fields.validate_fields(given))
    assert rulefile.parse(rulefile.render(rule), "a", "a.md")[0] == rule


@pytest.mark.parametrize(
    ("text", "warning", "decision"),
    [
        ("---\ncommand: npm\ncreated: 01/02/2026\n---\n# A", "a.md:3: created: '01/02/2026' could mean more", "warn"),
        ("See below.\n---\ncommand: npm\n---\n# A", "a.md:3: command is read as text", "none"),
        ("command: npm\n---\n# A", "a.md:1: command is read as text", "none"),
    ],
)
def test_a_doubtful_file_stays_on_and_is_named(project, text, warning, decision):
    project.write(".hardwon/rules/a.md", text)
    assert warning in project.run("list")["problems"][0]
    assert project.run("check", "--command", "npm i")["decision"] == decision


def test_no_reader_follows_a_link_out_of_the_project(project, home):
    (home / "private.md").write_text("Not for this project")
    (project.root / ".hardwon/rules/a.md").symlink_to(home / "private.md")
    assert "leads out" in project.run("show", "a", code=1)["message"]
    project.run("report", "--output", "report.html")
    seen = [project.cli(*args).stdout for args in (["list"], ["decay"], ["why", "a"], ["confirm", "a"])]
    assert "Not for" not in "".join([*seen, (project.root / "report.html").read_text()])


@pytest.mark.parametrize(
    ("match", "line", "says"),
    [
        ("\n  - command: npm\n  - paths: a\n    Content: '('", 6, "content: cannot use"),
        ("\n  - command: npm\n\n  - {folder: a}", 6, "watches nothing"),
        ("\n  when: read\n  max-lines: 3", 5, "cannot hold together"),
        ("\n  - command: npm\n    command: yarn", 5, "given twice"),
    ],
)
def test_a_fault_inside_match_is_given_its_own_line(match, line, says):
    with pytest.raises(BadInput, match=f"a.md:{line}: .*{says}"):
        rulefile.parse(f"---\nenforce: deny\nmatch:{match}\n---\n# A\n", "a", "a.md")


@pytest.mark.parametrize("match", ["\n  - command: npm\n    foldr: a", "\n  command: npm\n  foldr: a"])
def test_a_warning_inside_match_is_given_its_own_line(match):
    [warning] = rulefile.parse(f"---\nenforce: deny\nmatch:{match}\n---\n# A\n", "a", "a.md")[1]
    assert warning.startswith("a.md:5: an entry is off")

import pytest

from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.rule import Rule
from hardwon.base.strings import estimate_tokens
from hardwon.inbox.drafting import guide
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import backtests
from hardwon.inbox.proof.backtests import summarise_full_backtest
from tests.inbox.drafting.drafts import NPM, problems, propose, rule_file

PRINTS = rule_file(
    r"""
enforce: deny
match: {paths: '*.py', content: '\bprint\('}
examples: {match: [{path: a.py, content: 'print(1)'}], pass: [{path: a.py, content: 'log(1)'}]}
""",
    "No print calls",
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (NPM.replace("enforce", "enforec"), "stdin:2: unknown field 'enforec'; did you mean `enforce`?"),
        (NPM.replace("{command", "{comand"), "stdin:3"),
        (NPM.replace("install|i", "ci"), "the `match` example `npm install left-pad` does not match"),
        (NPM.replace(" install|i", ""), "the `pass` example `npm view react` matches"),
        (rule_file("enforce: deny\ncommand: yarn"), "add `examples.pass`"),
        (NPM.replace("{command: ['npm install|i']}", "[{command: npm install}, {command: yarn}]"), "entry 2"),
        (rule_file("enforce: deny"), "stops nothing"),
        (rule_file("command: jest\npaths: web/**"), "`folder`"),
        (rule_file("content: '(?<=a)b'"), "stdin:2"),
        ("---\ncommand: [npm\n---\n# Title\n", "stdin:2"),
        (rule_file("match: git push"), "text matches nothing"),
        ("", "empty"),
        ("# Title\n" + "words " * 9000, "32 KB"),
    ],
)
def test_an_unsound_draft_is_refused_with_what_to_mend(project, text, said):
    assert said in problems(project, text)
    assert project.run("review")["proposals"] == []


@pytest.mark.parametrize(
    "fields",
    ["scope: [docs/**]", "enforce: deny\nmatch: {when: finish, paths: 'src/**', requires: {changed: CHANGELOG.md}}"],
)
def test_what_no_example_can_show_needs_none(project, fields):
    assert propose(project, rule_file(fields))["proof"]["ok"]


@pytest.mark.parametrize("text", ["\ufeff" + NPM.replace("\n", "\r\n"), f"```markdown\n{NPM}```\n"])
def test_a_draft_reads_the_same_however_it_was_saved(project, text):
    assert propose(project, text, "--dry-run") == propose(project, NPM, "--dry-run")


def test_a_draft_must_match_the_call_that_was_corrected(project):
    chat = project.conversation()
    chat.ran("yarn add left-pad")
    chat.say("no, not like that!")
    (item,) = project.run("learn", "--pending")["items"]
    assert "yarn add left-pad" in problems(project, NPM, "--item", item["id"])
    proposal = propose(project, NPM.replace("'npm i", "'yarn add', 'npm i"), "--item", item["id"])
    assert proposal["proof"]["backtest"]["matched"] == 1
    assert project.run("learn", "--pending")["items"] == []
    assert project.run("review")["proposals"][0]["evidence"][0]["text"] == "no, not like that!"


def test_what_cannot_be_told_refuses_nothing(project):
    chat = project.conversation()
    chat.ran("git commit -am 'Add settings'")
    chat.say("no, not like that!")
    (item,) = project.run("learn", "--pending")["items"]
    text = rule_file("enforce: deny\nmatch: {when: commit, paths: '.env*'}")
    tested = propose(project, text, "--item", item["id"])["proof"]["backtest"]
    assert (tested["matched"], tested["unknown"]) == (0, 1)


def test_tracked_files_that_hold_what_it_bans_are_counted_and_followed(project):
    project.commit({"a.py": "x = 1\nprint(x)\nprint(2)\n", "b.py": "log(1)\n", "c.md": "print(1)", "d.py": "\0print("})
    project.write("untracked.py", "print(1)")
    found = propose(project, PRINTS)["proof"]["existing"]
    assert found == {"files": 1, "matches": 2, "samples": [{"path": "a.py", "line": 2, "text": "print(x)"}]}
    project.write("b.py", "print(3)\n")
    assert project.run("review")["proposals"][0]["proof"]["existing"]["matches"] == 3
    assert "already in 2 tracked files" in project.cli("review", "--show", "all").stdout


def test_a_file_that_may_not_be_committed_is_found_and_a_guarded_one_is_not(project):
    project.commit({".env": "A=1\n", "gen/api.py": ""})
    assert propose(project, rule_file("match: {when: commit, paths: .env}"))["proof"]["existing"]["files"] == 1
    guarded = rule_file("paths: gen/**\nexamples: {match: [{path: gen/a}], pass: [{path: b}]}", "Leave gen alone")
    assert propose(project, guarded)["proof"]["existing"]["files"] == 0


def test_a_broad_draft_is_flagged(project):
    chat = project.conversation()
    for n in range(9):
        chat.ran(f"npm install p{n}")
    proof = propose(project, NPM)["proof"]
    assert (proof["ok"], proof["too_broad"], proof["backtest"]["matched"]) == (True, True, 9)


def test_a_repeat_becomes_an_amendment_and_a_contradiction_is_flagged(project):
    project.rule("pnpm", "", "Install with pnpm")
    project.rule("tabs", "", "Indent with tabs")
    proposal = propose(project, NPM)
    assert (proposal["amends"], proposal["changes"]["enforce"]["to"]) == ("pnpm", "deny")
    assert propose(project, "# Never indent with tabs\n")["proof"]["conflicts"] == ["rule:tabs"]
    assert propose(project, "# Indent with tabs\n")["status"] == "known"
    assert propose(project, rule_file("scope: '*.go'", "Indent with tabs"))["changes"].keys() == {"scope"}


def test_what_was_rejected_stays_rejected_until_that_is_undone(project):
    number = propose(project, NPM)["id"]
    project.run("review", "--reject", number)
    assert "rejected" in problems(project, NPM.replace("The lock file", "Its lock file"))
    assert project.run("review", "--undo", number)["reopened"] == [number]
    assert propose(project, NPM)["id"] == number
    assert project.run("review", "--undo", number, code=1)["reason"] == "not_rejected"


@pytest.mark.parametrize("batch", [1, 200])
def test_a_cached_backtest_equals_a_fresh_one_as_calls_come_in(project, monkeypatch, batch):
    monkeypatch.setattr(backtests, "_BATCH", batch)
    rules = [
        Rule("a", "a", fields={"command": ["npm"]}),
        Rule("b", "b", fields={"command": ["git commit"], "requires": ["pytest"]}),
        Rule("c", "c", fields={"requires": ["pytest"]}),
    ]
    chats = [project.conversation() for _ in range(3)]
    for n, line in enumerate(["npm i", "echo 1 > a.py", "git commit", "ls", "pytest", "git commit", "npm ci"] * 2):
        chats[n % 3].ran(line)
        with project.store() as store:
            for rule, cached in zip(rules, backtests.backtest_on_calls(store, rules), strict=True):
                assert cached.as_json() == summarise_full_backtest(store, [rule])[0].as_json()


def test_the_guide_is_short_and_its_rules_are_valid(project):
    text = project.cli("guide").stdout
    assert estimate_tokens(text) < 2500
    assert all(name in text for name in ENTRY_FIELDS.keys() - {"new"})
    assert propose(project, text.split("```")[1].strip(), "--dry-run")["proof"]["ok"]
    recipes = [
        line.split("`")[-2] for line in guide.guide_text().split("## Recipes")[1].splitlines() if line[:2] == "- "
    ]
    assert recipes
    assert [Draft.parse(rule_file(f"match: {one}"), one).problems for one in recipes] == [[]] * len(recipes)

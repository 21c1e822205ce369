"""Rules follow their lines and the code, and a colleague has nothing to redo."""

import json

import pytest

from tests.inbox.test_reviews import ASKED, RULE, learn
from tests.project import Project

AGENTS = """# Rules

- Never use `npm`, use `pnpm`.
- Never edit `src/gen/`.
- Always keep the cart module free of side effects.
"""
NPM, GEN = "never-use-npm-use-pnpm", "never-edit-src-gen"


@pytest.fixture
def ruled(project):
    project.commit({"AGENTS.md": AGENTS, "src/gen/a.py": "a = 1\n", "src/gen/b.py": "b = 2\n", "src/c.py": "c = 3\n"})
    project.run("learn")
    project.run("review", "--accept", "all")
    project.commit()
    return project


def waiting(project):
    return [(one["amends"], one["retires"]) for one in project.run("learn")["proposals"]]


def lines(project):
    return [(one["status"], one["rules"]) for one in project.run("list", "instructions")["instructions"]]


def decision(project, *args):
    return project.run("check", *args)["decision"]


def test_a_rule_keeps_its_line(ruled):
    assert ruled.run("show", NPM)["fields"]["quote"] == "Never use `npm`, use `pnpm`."
    assert lines(ruled) == [("enforced", [NPM]), ("enforced", [GEN]), ("pending", [])]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "\ufeff" + "\r\n".join(reversed(AGENTS.splitlines()))},
        {"AGENTS.md": AGENTS.replace("- Never use `npm`, use", "* **Never** use `npm`,\n  use")},
        {"AGENTS.md": "Never use `npm`, use `pnpm`. Never edit\n`src/gen/`.\n"},
        {"AGENTS.md": "", "CLAUDE.md": AGENTS},
    ],
)
def test_moving_or_reflowing_is_no_change(ruled, files):
    ruled.commit(files)
    assert waiting(ruled) == []


def test_a_line_that_goes_retires_its_rule(ruled):
    ruled.write("AGENTS.md", AGENTS.replace("- Never use `npm`, use `pnpm`.\n", ""))
    assert "its line is gone" in ruled.conversation().start().notice
    assert "its line is gone" in ruled.cli("doctor").stdout
    assert (waiting(ruled), lines(ruled)[-1]) == ([(NPM, True)], ("stale", [NPM]))
    (done,) = ruled.run("review", "--accept", "all")["accepted"]
    assert decision(ruled, "--command", "npm i") == "none"
    ruled.run("review", "--undo", done["id"])
    assert decision(ruled, "--command", "npm i") == "deny"
    ruled.write("AGENTS.md", AGENTS)
    assert waiting(ruled) == []


@pytest.mark.parametrize(
    ("line", "retires", "denied"),
    [
        ("Never use `yarn`, use `pnpm`.", False, ["yarn add x"]),
        ("Please never use `npm`; use `pnpm` instead.", False, ["npm i"]),
        ("You may use `npm`, or use `pnpm`.", True, []),
    ],
)
def test_a_line_that_changes(ruled, line, retires, denied):
    ruled.commit({"AGENTS.md": AGENTS.replace("Never use `npm`, use `pnpm`.", line)})
    assert waiting(ruled) == [(NPM, retires)]
    ruled.run("review", "--accept", "all")
    assert [one for one in ("npm i", "yarn add x") if decision(ruled, "--command", one) == "deny"] == denied
    assert waiting(ruled) == []


@pytest.mark.parametrize("line_too", [True, False])
def test_a_renamed_folder_is_followed(ruled, line_too):
    ruled.git("mv", "src/gen", "src/made")
    ruled.commit()
    ruled.git("mv", "src/made", "generated")
    ruled.commit({"AGENTS.md": AGENTS.replace("src/gen", "generated")} if line_too else {})
    assert waiting(ruled) == [(GEN, False)]
    ruled.run("review", "--accept", "all")
    assert decision(ruled, "--path", "generated/a.py") == "deny"
    assert lines(ruled)[1] == ("enforced" if line_too else "stale", [GEN])


def test_a_rule_loses_only_the_folder_that_is_gone(ruled):
    examples = "examples: {match: [{path: src/gen/a.py}, {path: src/c.py}]}"
    ruled.rule("frozen", f"enforce: deny\npaths: ['src/gen/**', src/c.py]\n{examples}")
    ruled.git("rm", "-rq", "src/gen")
    ruled.commit()
    assert sorted(waiting(ruled)) == [("frozen", False), (GEN, True)]
    ruled.run("review", "--accept", "all")
    assert [decision(ruled, "--path", path) for path in ("src/gen/a.py", "src/c.py")] == ["none", "deny"]


def test_names_that_are_gone_are_found_in_the_file(project):
    text = "Run `npm run lint`, `pnpm test` and `make docs`.\n\nSee `lib/util/`, `util/`, `a/b.py` and `dist/`.\n\n"
    text += "```\nlib/\n  old/   # gone\n  util/\n```\n"
    scripts = {"scripts": {"lint": "x", "test": "y"}}
    project.commit(
        {
            "AGENTS.md": text,
            "package.json": json.dumps(scripts),
            "Makefile": "docs:\n",
            "lib/old/a": "",
            "lib/util/a": "x",
        }
    )
    project.git("rm", "-rq", "lib/old")
    project.commit({"package.json": '{"scripts": {"test": "y"}}', "Makefile": "all:\n"})
    assert [
        (one["source"], one["stale"]) for one in project.run("list", "instructions")["instructions"] if one["stale"]
    ] == [
        ("AGENTS.md:1", ["the script `lint` is gone", "the target `docs` is gone"]),
        ("AGENTS.md:7", ["`lib/old` is gone"]),
    ]


def test_a_step_that_can_no_longer_be_taken_holds_nobody(project):
    project.rule("lint", "enforce: deny\ncommand: git push\nrequires: npm run lint")
    project.commit({"package.json": '{"scripts": {"lint": "x"}}'})
    project.write("package.json", "{}")
    assert project.conversation().bash("git push").decision == "deny"
    project.commit()
    answer = project.conversation().bash("git push")
    assert (answer.decision, "which is gone" in answer.notice, waiting(project)) == ("", True, [("lint", True)])


def test_a_rule_with_only_a_source_gets_its_quote_where_that_is_sure(project):
    project.commit({"AGENTS.md": "- Never use `npm` here. It is slow.\n- Run it all.\n- Run it all twice.\n"})
    project.rule("a", "command: npm\nsource: AGENTS.md", "Never use `npm` here")
    project.rule("b", "source: AGENTS.md", "Run it all")
    project.rule("c", "source: AGENTS.md", "Use `npm` here")
    project.run("learn")
    assert [project.run("show", slug)["fields"].get("quote") for slug in "abc"] == [
        "Never use `npm` here. It is slow.",
        None,
        None,
    ]


def test_nothing_of_an_untracked_file_is_shared(project):
    project.write("CLAUDE.local.md", AGENTS)
    project.run("learn")
    project.run("review", "--accept", "1", "--reject", "all")
    project.run("learn", "--dismiss", "all")
    assert "quote" not in project.run("show", NPM)["fields"] and not (project.root / ".hardwon/decisions").exists()


def test_advice_is_left_to_the_file_and_contradictions_are_shown(project):
    project.commit(
        {"AGENTS.md": AGENTS + "- Always give the cart module side effects.\n- Never use `pnpm`, use `npm`.\n"}
    )
    cart = [one["id"] for one in project.run("learn", "--pending")["items"] if "cart" in one["text"]]
    project.run("learn", "--conflict", *cart)
    (proposal,) = project.run("propose", "-", stdin=f"---\nbecause: [item:{cart[0]}]\n---\n# Keep it pure\n")[
        "proposals"
    ]
    rows = project.run("list", "instructions")["instructions"]
    assert (proposal["status"], rows[2]["status"]) == ("file", "file")
    assert [one["contradicts"] for one in rows] == [
        ["AGENTS.md:7"],
        [],
        ["AGENTS.md:6"],
        ["AGENTS.md:5"],
        ["AGENTS.md:3"],
    ]


def test_what_the_client_has_loaded_is_not_said_again(ruled):
    ruled.run("edit", NPM, "--title", "Install with pnpm", "--scope", "web/**", "--load", "always", "--yes")
    chat = ruled.conversation()
    assert "pnpm" not in chat.start().context + chat.say("install the packages with npm or pnpm").context
    assert "Install with pnpm" in chat.writes("web/a.js").context
    ruled.rule("other", "command: grunt", "No grunt")
    assert ruled.run("sync")["rules"] == ["other"]
    assert len(ruled.run("sync", "GEMINI.md")["rules"]) == 3


def test_check_base_reports_on_the_rules(ruled):
    ruled.git("switch", "-c", "work")
    ruled.git("mv", "src/gen", "src/made")
    ruled.rule("new", "enforce: deny\ncommand: grunt\nexamples: {match: [grunt]}", "No <b>grunt</b> @team")
    ruled.commit()
    found = ruled.run("check", "--base", "main", "--exit-code")
    assert ([one["words"] for one in found["changed"]], [one["rule"] for one in found["stale"]]) == (
        ["deny on the command `grunt`"],
        [GEN, ""],
    )
    summary = ruled.cli("check", "--base", "main", "--format", "markdown").stdout
    assert (
        summary.startswith("## Hardwon: passed")
        and r"\<b\>grunt" in summary
        and "`src/gen` is now `src/made`" in summary
    )
    ruled.git("switch", "-c", "later")
    ruled.commit({"README.md": "x"})
    assert ruled.run("check", "--base", "work")["stale"] == []


def test_two_clones_and_a_remote(ruled, tmp_path):
    def share(source, target):
        source.commit()
        source.git("pull", "--no-rebase", "--no-edit", "origin", "main")
        source.git("push", "origin", "main")
        target.git("pull", "--no-rebase", "--no-edit", "origin", "main")

    ruled.git("clone", "--bare", ".", str(remote := tmp_path / "remote.git"))
    ruled.git("remote", "add", "origin", str(remote))
    ruled.commit({"AGENTS.md": AGENTS + "- Always be brief in replies.\n- Never run `grunt`.\n"})
    ruled.git("push", "origin", "main")
    ruled.git("clone", str(remote), str(tmp_path / "other"))
    (other := Project(tmp_path / "other")).run("init", "--agent", "claude")
    assert len(learn(other, ASKED)) == 3 and waiting(other) == [(None, False)]

    # Each decides something, and the decisions merge.
    other.run("learn", "--dismiss", *(one["id"] for one in learn(other, []) if "brief" in one["text"]))
    other.commit()
    found = {one["kind"]: one["id"] for one in reversed(learn(ruled, ASKED))}
    ruled.run("review", "--reject", "all")
    ruled.run("learn", "--dismiss", found["instruction"])
    ruled.run("propose", "-", stdin=RULE.format(f"item:{found['review']}", r"print\("))
    ruled.run("review", "--accept", "all")
    share(ruled, other)
    share(other, ruled)
    assert [(learn(one, ASKED), waiting(one)) for one in (ruled, other)] == [([], [])] * 2
    assert other.conversation().writes("src/d.py", "print(1)").decision == "deny"

    ruled.git("rm", "-rq", "src")
    share(ruled, other)
    assert sorted(waiting(other)) == [("log-do-not-print", True), (GEN, True)]
    other.run("review", "--accept", "all")
    share(other, ruled)
    assert (waiting(ruled), ruled.conversation().writes("src/d.py", "print(1)").decision) == ([], "")

from importlib.resources import files

import pytest

from tests.inbox.drafting.drafts import NPM, problems, propose, rule_file

BAN = "enforce: deny  # agreed in March\ncommand: npm"


def test_a_proposal_stops_nothing_until_it_is_accepted(project):
    chat = project.conversation()
    proposal = propose(project, NPM)
    assert proposal["draft"]["command"] == ["npm install|i"]
    assert project.run("review")["proposals"][0]["proof"] == proposal["proof"]
    assert chat.bash("npm i").decision == ""
    project.run("review", "--accept", proposal["id"])
    assert chat.bash("npm i").decision == "deny"


def test_one_unproven_draft_keeps_all_out_and_a_dry_run_queues_none(project):
    good, bad = project.write("good.md", NPM), project.write("bad.md", rule_file("enforce: deny\ncommand: yarn"))
    answer = project.run("propose", good, bad, code=1)
    assert [one["proof"]["ok"] for one in answer["proposals"]] == [True, False]
    assert "bad.md" in answer["message"]
    assert project.run("propose", good, "--dry-run")["proposals"][0]["id"] is None
    assert project.run("review")["proposals"] == []
    assert project.run("propose", "missing.md", code=1)["reason"] == "not_found"
    assert project.run("propose", "-", stdin=b"# a\n\xff", code=1)["message"].startswith("stdin:2")


def test_a_changed_draft_gets_a_new_id(project):
    first = propose(project, NPM)["id"]
    second = propose(project, NPM.replace("install|i", "install|i|ci"))["id"]
    assert [one["id"] for one in project.run("review")["proposals"]] == [second]
    assert project.run("review", "--accept", first, code=1)["reason"] == "not_found"


def test_a_lesson_cannot_change_the_text_behind_an_id(project):
    first = project.run("lesson", "add", "Avoid the slow runner", "--command", "jest", "--review")["proposal"]
    project.run("lesson", "add", "Avoid the slow runner", "--command", "git", "--review")
    waiting = {one["id"]: one["draft"]["command"] for one in project.run("review")["proposals"]}
    assert waiting.get(first, ["jest"]) == ["jest"]


def test_an_amendment_is_a_diff_and_keeps_later_hand_edits(project):
    file = project.rule("npm", BAN, "Never use npm")
    proposal = propose(project, "---\nunless: [npm view]\n---\nLooking is harmless.\n", "--amend", "rule:npm")
    assert proposal["changes"].keys() == {"unless", "body"}
    assert "+unless: [npm view]" in project.cli("review", "--show", "all").stdout
    file.write_text(file.read_text().replace("command: npm", "command: [npm, npx]\nunless: [npm ls]") + "By hand.\n")
    project.run("review", "--accept", proposal["id"])
    for part in ("# agreed in March", "[npm, npx]", "npm ls", "npm view", "By hand.", "Looking is", "# Never use npm"):
        assert part in file.read_text()


def test_a_queued_teaching_keeps_hand_edits_and_comments(project):
    file = project.rule("npm", BAN.replace("deny", "warn"), "Never use npm")
    number = project.run("teach", "Never use npm", "--enforce", "deny")["proposal"]
    file.write_text(file.read_text().replace("command: npm", "command: npm\nunless: [npm view]") + "A reason.\n")
    project.run("review", "--accept", number)
    assert all(part in file.read_text() for part in ("enforce: deny  # agreed in March", "npm view", "A reason."))


def test_an_amendment_can_change_an_entry_or_remove_a_field(project):
    project.rule("env", "enforce: deny\nmatch: {when: read, paths: ['.env*']}\nscope: [config/**]")
    proposal = propose(project, "---\npaths: ['.env*', '!.env.example']\nscope: null\n---\n", "--amend", "env")
    project.run("review", "--accept", proposal["id"])
    assert "scope" not in proposal["draft"]
    chat = project.conversation()
    assert [chat.bash(f"cat {name}").decision for name in (".env", ".env.example")] == ["deny", ""]
    assert "between lines of ---" in problems(project, "enforce: warn\n", "--amend", "env")


def test_an_amendment_does_not_bring_back_an_archived_rule(project):
    project.rule("npm", BAN, "Never use npm")
    number = propose(project, "---\nunless: npm view\n---\n", "--amend", "npm")["id"]
    project.run("archive", "rule:npm", "--reason", "moved back")
    assert not project.run("review")["proposals"][0]["proof"]["ok"]
    assert project.run("review", "--accept", number, code=1)["reason"] == "unproven"


def test_a_secret_in_an_example_is_not_stored_and_does_not_block_the_rule(project):
    key = "ghp_" + "a1B2" * 9
    fields = f"content: 'ghp_\\w{{36}}'\nexamples: {{match: [{{path: a, content: {key}}}], pass: [{{path: a}}]}}"
    done = project.run("review", "--accept", propose(project, rule_file(fields))["id"])
    assert key not in (project.root / done["path"]).read_text()
    assert not any(key.encode() in one.read_bytes() for one in (project.root / ".git").rglob("*") if one.is_file())


def test_a_draft_takes_the_place_of_the_grammars_and_cites_the_correction(project):
    chat = project.conversation()
    chat.ran("npm install left-pad")
    chat.say("Never use npm in this repo.")
    assert len(project.run("review")["proposals"]) == 1
    propose(project, NPM)
    (waiting,) = project.run("review")["proposals"]
    assert (waiting["origin"], waiting["evidence"][0]["text"]) == ("agent", "Never use npm in this repo.")


def test_a_queued_global_teaching_becomes_a_personal_rule(project):
    number = project.run("teach", "Never use yarn", "--global")["proposal"]
    assert ".hardwon/rules" not in project.run("review", "--accept", number)["path"]
    assert project.run("check", "--command", "yarn")["decision"] == "deny"


def test_teach_takes_match_and_refuses_what_stops_nothing(project):
    entries = ("--match", "{when: read, paths: .env}", "--match", "command: printenv")
    project.run("teach", "Leave the secrets alone", *entries, "--enforce", "deny", "--branches", "main", "--yes")
    assert project.conversation().bash("cat .env").decision == "deny"
    assert project.run("teach", "x y", "--match", "words", code=1)["reason"] == "bad_rule"
    refused = project.run("teach", "No jest there", "--command", "jest", "--paths", "web/**", "--yes", code=1)
    assert refused["reason"] == "unproven"


def test_replace_says_why_a_wider_rule_stays(project):
    project.rule("no-npm", BAN, "Never use npm")
    taught = project.run("teach", "never use npm install", "--replace", "--yes")
    assert "hardwon archive no-npm" in taught["notes"][0]


def test_the_skills_example_is_proven(project):
    skill = files("hardwon.clients").joinpath("skill/SKILL.md").read_text()
    example = skill.split("<<'RULE'\n")[1].split("   RULE")[0]
    lines = [line[3:] for line in example.splitlines() if "because:" not in line]
    assert propose(project, "\n".join(lines))["proof"]["ok"]


def test_teaching_a_known_rule_keeps_its_exceptions_and_adds_the_given_one(project):
    file = project.rule("npm", f"{BAN}\nunless: [npm ls]", "Never use npm")
    assert project.run("teach", "Never use npm", "--yes")["known"]
    assert project.run("teach", "Never use npm", "--unless", "npm view", "--yes")["known"]
    assert "unless: [npm ls, npm view]" in file.read_text()


def test_teach_says_why_a_rule_is_advice_and_how_to_have_it_drafted(project):
    told = project.cli("teach", "Never discard my uncommitted changes with git checkout", "--dry-run").stdout
    assert all(part in told for part in ("Advice", "--model claude"))


@pytest.mark.parametrize(
    ("because", "problem"),
    [("[item: 99]", "item:99 does not exist"), ("[yesterday]", "is no id"), ("[message:99]", "cannot be read")],
)
def test_a_citation_that_names_nothing_is_refused(project, because, problem):
    draft = NPM.replace("---\n", f"---\nbecause: {because}\n", 1)
    assert problem in project.run("propose", "-", stdin=draft, code=1)["message"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [("", "the file is empty"), ("---\nenforce: sometimes\n---\n", "stdin:2")],
)
def test_a_bad_amendment_names_its_fault(project, text, problem):
    project.rule("no-npm", BAN)
    assert problem in project.run("propose", "-", "--amend", "no-npm", stdin=text, code=1)["message"]


def test_an_amendment_needs_one_file_and_a_rule_in_force(project):
    project.rule("no-npm", BAN)
    draft = project.write("a.md", NPM)
    assert project.run("propose", draft, "--amend", "ghost", code=1)["reason"] == "not_found"
    assert (
        project.run("propose", draft, project.write("b.md", NPM), "--amend", "no-npm", code=1)["reason"]
        == "bad_arguments"
    )


def test_a_draft_that_widens_a_rule_becomes_an_amendment_that_stops_both(project):
    project.rule("no-npm", "enforce: deny\ncommand: npm ci", "Never use npm here")
    examples = "examples: {match: [npm install], pass: [pnpm install]}"
    proposal = propose(project, f"---\nenforce: deny\ncommand: npm install\n{examples}\n---\n# Never use npm here\n")
    project.run("review", "--accept", proposal["id"])
    assert [one["id"] for one in project.run("list")["items"]] == ["rule:no-npm"]
    assert [project.conversation().bash(line).decision for line in ("npm ci", "npm install")] == ["deny", "deny"]

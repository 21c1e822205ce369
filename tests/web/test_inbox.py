import re

from hardwon.web.editor import QUICK_CALLS


def test_accepting_unedited_writes_the_draft_as_it_is(project, dashboard, propose):
    fields = {"enforce": "deny", "command": ["npm"], "examples": {"match": ["npm i"]}, "owner": "web team"}
    number = propose("Use pnpm", **fields)
    assert "Accepted" in dashboard.post(f"/inbox/{number}", do="accept", title="Use pnpm", command="npm").text
    (rule,) = project.run("list")["items"]
    assert fields.items() <= project.run("show", rule["id"])["fields"].items()
    again = dashboard.post(f"/inbox/{number}", do="accept")
    assert (again.status, "already accepted" in again.text) == (409, True)


def test_a_bad_edit_changes_nothing_and_comes_back(project, dashboard, propose):
    number = [propose(f"Draft {n}", command=["npm"]) for n in range(7)][-1]
    reply = dashboard.post(f"/inbox/{number}", do="accept", title="My own words", line="(unclosed")
    assert reply.status == 400
    assert "My own words</textarea>" in reply.text and re.search(r'aria-invalid="true">\s*\(unclosed', reply.text)
    assert project.run("list")["items"] == []


def test_a_contradiction_needs_the_box_ticked(project, dashboard, propose):
    project.rule("old", "command: pnpm\nenforce: deny", "Use npm, not pnpm")
    number = propose("Use pnpm, not npm", command=["npm"], enforce="deny")
    refused = dashboard.post(f"/inbox/{number}", do="accept")
    assert refused.status == 409 and 'name="replace"' in refused.text and "--replace" not in refused.text
    dashboard.post(f"/inbox/{number}", do="accept", replace="on")
    assert [one["title"] for one in project.run("list")["items"]] == ["Use pnpm, not npm"]
    assert project.run("show", "old")["status"] == "archived"


def test_a_page_replays_the_latest_calls_and_a_backtest_all(project, dashboard, propose):
    agent = project.conversation()
    agent.ran("npm install")
    agent.ran("ls")
    with project.store() as store:
        columns = "at, stored_at, client, conversation, cwd, branch, command, changes, status, error, causes"
        copy = f"INSERT INTO calls SELECT NULL, ?, {columns} FROM calls WHERE command = 'ls' LIMIT 1"
        store.db.executemany(copy, [(n,) for n in range(QUICK_CALLS)])
    number = propose("Use pnpm", command=["npm"])
    assert re.search(rf"<b>0</b>\s+of the latest {QUICK_CALLS} calls", dashboard.get("/inbox").text)
    assert re.search(rf"<b>1</b>\s+of {QUICK_CALLS + 2} past", dashboard.post(f"/inbox/{number}/backtest").text)


def test_an_example_that_a_new_pattern_fails_blocks_accepting(project, dashboard, propose):
    number = propose(
        "No resets", enforce="deny", command=["git reset --hard"], examples={"match": ["git reset --hard"]}
    )
    refused = dashboard.post(f"/inbox/{number}", do="accept", command="git rest --hard")
    assert (refused.status, "does not match" in refused.text, project.run("list")["items"]) == (400, True, [])


def test_a_new_title_names_the_file(project, dashboard, propose):
    dashboard.post(f"/inbox/{propose('Use pnpm', command=['npm'])}", do="accept", title=" Use Bun,\nnot npm ")
    assert project.run("show", "use-bun-not-npm")["title"] == "Use Bun, not npm"


def test_an_amendment_whose_rule_changed_since_the_page_was_loaded_is_not_accepted(project, dashboard):
    project.rule("no-npm", "command: npm\nenforce: deny")
    project.run("propose", "-", "--amend", "no-npm", stdin="---\nunless: npm view\n---\n")
    version = re.search(r'name="version" value="(\w+)"', dashboard.get("/inbox").text)[1]
    file = project.rule("no-npm", "command: [npm, yarn]\nenforce: deny")
    number = project.run("review")["proposals"][0]["id"]
    assert dashboard.post(f"/inbox/{number}", do="accept", version=version).status == 409
    assert "unless" not in file.read_text()

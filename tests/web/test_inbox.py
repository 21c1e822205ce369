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


def test_merging_keeps_the_edit_and_both_patterns_or_is_refused(project, dashboard, propose):
    first, second = propose("No kubectl", command=["kubectl delete"]), propose("No helm", command=["helm uninstall"])
    other_kind = propose("Leave dist alone", paths=["dist/"])
    refused = dashboard.post(f"/inbox/{first}", do="merge", other=other_kind, command="kubectl delete pod")
    assert "cannot be merged" in refused.text and "kubectl delete pod</textarea>" in refused.text
    dashboard.post(f"/inbox/{first}", do="merge", other=second, command="kubectl delete pod")
    drafts = {one["id"]: one["draft"].get("command") for one in project.run("review")["proposals"]}
    assert drafts == {first: ["kubectl delete pod", "helm uninstall"], other_kind: None}


def test_a_new_pattern_drops_the_drafts_untrue_examples_and_a_new_title_names_the_file(project, dashboard, propose):
    number = propose("Use pnpm", enforce="deny", command=["npm"], examples={"match": ["npm i", "npm ci"]})
    dashboard.post(f"/inbox/{number}", do="accept", title=" Use Bun,\nnot npm ", command="npm ci")
    assert project.run("show", "use-bun-not-npm")["fields"]["examples"] == {"match": ["npm ci"]}


def test_a_draft_that_changed_since_the_page_was_loaded_is_not_accepted(project, dashboard, propose):
    first, second = propose("No kubectl", command=["kubectl delete"]), propose("No helm", command=["helm uninstall"])
    version = re.search(r'name="version" value="(\w+)"', dashboard.get("/inbox").text)[1]
    dashboard.post(f"/inbox/{first}", do="merge", other=second, version=version)
    refused = dashboard.post(f"/inbox/{first}", do="accept", version=version)
    assert (refused.status, "helm uninstall</textarea>" in refused.text) == (409, True)
    assert project.run("list")["items"] == []

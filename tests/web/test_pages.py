import html
import re

import pytest

from hardwon.base.workspace import Workspace
from hardwon.store import database, faults
from tests.web.served import served


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def listed(reply):
    return [slug for slug in re.findall(r'class="title" href="/rules/([^"?]+)', reply.text) if slug != "torn"]


def test_empty_states_say_what_to_do(dashboard):
    for path, hint in [("/", "hardwon learn"), ("/inbox", "hardwon learn"), ("/rules", "hardwon teach")]:
        assert hint in words(dashboard.get(path))


def test_an_empty_project_has_no_grade_and_suggests_reviewing_when_proposals_wait(dashboard, propose):
    assert "No grade yet" in words(dashboard.get("/")) and "Grade A" not in dashboard.get("/").text
    propose("Keep money in cents")
    overview = words(dashboard.get("/"))
    assert "Review it" in overview and "hardwon learn" not in overview


@pytest.mark.parametrize(("zone", "fired"), [("Asia/Tokyo", "3 Mar"), ("America/Los_Angeles", "2 Mar")])
def test_dates_are_local(project, clock, monkeypatch, zone, fired):
    clock("2026-03-02T20:00")
    project.rule("no-npm", "command: npm\nenforce: deny\ncreated: 2026-02-01")
    project.conversation().bash("npm install")
    clock("2026-03-03T02:00")
    monkeypatch.setenv("TZ", zone)
    with served(project.root) as dashboard:
        page, listing = words(dashboard.get("/rules/no-npm")), words(dashboard.get("/rules"))
    assert f"{fired} stopped" in page and "since 1 Feb" in page and "today" in listing


def test_the_overview_counts_saves_and_lists_what_needs_attention(project, propose):
    project.rule("no-npm", "command: npm\nenforce: deny")
    project.rule("torn", "enforce: sometimes")
    for _ in range(3):
        project.conversation().bash("npm install")
    propose("Keep money in cents")
    faults.log(Workspace(str(project.root)), "hook", ValueError("a stray payload"))
    audit = project.run("audit")
    with served(project.root) as dashboard:
        reply = dashboard.get("/")
    for text in ("stopped 3 mistakes", "1 proposal to review", ".hardwon/rules/torn.md:2", "a stray payload"):
        assert text in words(reply)
    assert f'aria-label="Grade {audit["grade"]}"' in reply.text
    assert re.search(r'aria-label="Saves per week\..*: 3\. "', reply.text)


def test_unused_rules_and_failing_checks_need_attention(project, clock):
    clock("2026-01-01")
    project.rule("forgotten", "created: 2026-01-01")
    for day in range(10, 16):
        clock(f"2026-02-{day}")
        project.run("feature", "close", f"feature-{day}", "--verdict", "PASS")
    clock("2026-03-20")
    failing = [check["title"] for check in project.run("audit")["checks"] if not check["ok"]]
    with served(project.root) as dashboard:
        overview = words(dashboard.get("/"))
        assert listed(dashboard.get("/rules?status=unused")) == ["forgotten"]
    assert "1 unused rule" in overview
    assert failing and all(title in overview for title in failing)


def test_search_filter_and_sort(project, dashboard):
    project.rule(
        "a", "command: git push --force\nunless: git push --dry-run\nenforce: deny\ncategory: git", "Zebra crossing"
    )
    project.rule("b", "created: 2020-01-01\ncategory: style", "Apple pie", "日本語のコメントを書く")
    project.rule("sub/c d", "paths: dist/**\nscope: web/**\nowner: {team: Payments}", "Mango Ünïcode")
    project.rule("old", "", "Retired", "It was about walruses.")
    project.rule("torn", "enforce: sometimes")
    project.run("archive", "old", "--reason", "done")
    project.conversation().bash("git push --force")
    c = "sub/c%20d"
    for query, expected in {
        "": ["a", "b", c],
        "sort=title": ["b", c, "a"],
        "sort=title&reverse=1": ["a", c, "b"],
        "sort=confidence&reverse=1&enforce=advice": ["b"],
        "sort=last_used": ["a", "b", c],
        "sort=nonsense&status=nonsense&page=-3": ["a", "b", c],
        "q=--FORCE+zeb": ["a"],
        "q=%C3%BCn%C3%AF": [c],
        "q=%E3%82%B3%E3%83%A1": ["b"],
        "q=%22*(": [],
        "q=dry-run": ["a"],
        "q=web/+payments": [c],
        "q=walrus": [],
        "q=walrus&status=all": ["old"],
        "enforce=warn": [c],
        "category=git": ["a"],
        "status=archived": ["old"],
    }.items():
        reply = dashboard.get(f"/rules?{query}")
        assert (reply.status, listed(reply)) == (200, expected), query
    assert "torn.md:2" in words(dashboard.get("/rules?status=broken"))
    assert "Mango" in words(dashboard.get(f"/rules/{c}"))


def test_lists_are_paged(project, dashboard, propose):
    slugs = [f"rule-{n:02}" for n in range(45)]
    for slug in slugs:
        project.rule(slug, "command: npm\nenforce: deny" if slug == "rule-00" else "")
    for n in range(10):
        project.conversation().bash(f"npm install package-{n}")
    numbers = [propose(f"Draft {n}") for n in range(7)]
    assert [listed(dashboard.get(f"/rules?page={n}")) for n in (1, 2, 99)] == [slugs[:40], slugs[40:], slugs[40:]]
    assert re.findall(r"package-(\d)", dashboard.get("/rules/rule-00?firings=2").text) == ["1", "0"]
    assert re.findall(r'id="proposal-(\d+)"', dashboard.get("/inbox?page=2").text) == list(map(str, numbers[5:]))


def test_a_rules_page_shows_its_origin_firings_and_history(project, dashboard):
    project.conversation().say("No, never use npm in this repo. Use pnpm.")
    slug = project.run("review", "--accept", project.run("review")["proposals"][0]["id"])["rule"]
    project.conversation().bash("npm install left-pad")
    reply = dashboard.get(f"/rules/{slug}")
    for text in ("No, never use npm in this repo. Use pnpm.", "Saves 1", "stopped npm install left-pad", "accepted"):
        assert text in words(reply)
    assert "It is 90% now, after 1 validation" in reply.text


def test_code_in_a_rule_is_set_as_code(project, dashboard):
    project.rule("one", "", "Title", "Run `make`:\n\n```sh\nmake <all>\n```\nA stray ` stays.")
    text = dashboard.get("/rules/one").text
    assert all(part in text for part in ("Run <code>make</code>:", "<pre>make &lt;all&gt;</pre>", "A stray ` stays."))


def test_a_hand_edit_shows_at_once(project, dashboard):
    for title in ("First wording", "Second wording"):
        project.rule("one", "", title)
        assert title in words(dashboard.get("/rules/one"))


def test_team_counts_are_named(project, dashboard):
    project.rule("one")
    paths = ("/", "/rules", "/rules/one")
    assert not any("team's" in words(dashboard.get(path)) for path in paths)
    with project.store() as store:
        store.db.execute("INSERT INTO team_totals VALUES ('rule:one', 'save', 7, '2026-01-01T00:00:00.000Z')")
    assert all("include the team's" in words(dashboard.get(path)) for path in paths)
    assert "Saves 7" in words(dashboard.get("/rules/one"))


def test_expected_errors_are_messages(project, dashboard):
    project.rule("no-npm")
    project.rule("torn", "enforce: sometimes")
    for reply, status, text in [
        (dashboard.get("/rules/no-npn"), 404, "did you mean rule:no-npm"),
        (dashboard.get("/nowhere"), 404, "no page at this address"),
        (dashboard.get("/rules/torn"), 200, "torn.md:2"),
        (dashboard.post("/rules/no-npm", do="archive", reason=" "), 400, "Say why"),
        (dashboard.post("/rules/no-npm", do="wrong", firing="9" * 5000), 400, "no such firing"),
        (dashboard.post("/rules/no-npm", do="dance"), 400, "can be confirmed"),
        (dashboard.post("/inbox/77", do="accept"), 404, "no proposal 77"),
    ]:
        assert (reply.status, text in words(reply)) == (status, True), text
    project.write(".hardwon/config.toml", "decay_rate = ")
    assert "config.toml" in words(dashboard.get("/rules"))
    project.write(database.path(Workspace(str(project.root))), "not a database" * 100)
    assert "database is damaged" in words(dashboard.get("/"))


def test_every_kind_of_entry_is_put_in_words(project, dashboard):
    entries = {
        "{when: read, paths: .env}": "reading a file, in .env",
        "{when: commit, paths: '*.pem'}": "committing a file, in *.pem",
        "{when: delete, paths: 'tests/**'}": "deleting a file, in tests/**",
        "{when: message, content: WIP}": "a message, with WIP",
        "{when: reply, content: done}": "the last reply of a turn, with done",
        "{when: finish, requires: {changed: NEWS}}": "until NEWS is changed too",
        "{tool: 'mcp:db:*'}": "mcp:db:*",
        "{command: jest, folder: web}": "the command jest",
        "{paths: '*.rs', code: $A.unwrap()}": "with code like $A.unwrap()",
    }
    project.rule("all", f"match: [{', '.join(entries)}]")
    for path in ("/rules", "/rules/all"):
        page = words(dashboard.get(path))
        assert [text for text in entries.values() if text not in page] == [], path


def test_a_rule_that_does_less_than_it_seems_says_so(project, dashboard):
    project.rule("typo", "enforce: deny\ncomand: yarn")
    project.rule("empty", "enforce: deny")
    project.rule("apart", "command: jest\npaths: web/**")
    project.rule("limited", "command: wget\nenforce: deny\nagents: codex")
    project.rule("held", "command: bower\nenforce: deny")
    personal = project.run("teach", "use pnpm, not npm", "--global", "--yes")["rule"]
    project.rule("npm", "enforce: deny\ncommand: pnpm", "Use npm, not pnpm")
    project.rule("held", "command: [bower\nenforce: deny")
    listing = words(dashboard.get("/rules"))
    for slug, in_list, on_page in [
        ("typo", "did you mean command?", "did you mean command?"),
        ("empty", "stops nothing", "stops nothing"),
        ("apart", "with folder", "with folder"),
        ("limited", "only for codex", "holds only for codex"),
        ("held", "last good version", "its last good version, holds: .hardwon/rules/held.md:2"),
        (personal, "overruled", "contradict the project's rule:npm"),
    ]:
        assert in_list in listing and on_page in words(dashboard.get(f"/rules/{slug}")), slug
    assert listed(dashboard.get("/rules?status=broken")) == ["apart", "empty", "held", "typo"]
    assert "4 warnings about rule files" in words(dashboard.get("/"))


def test_an_archived_rule_whose_slug_was_used_again_has_a_page_of_its_own(project, dashboard):
    for title in ("The first", "The second"):
        project.rule("one", "", title)
        project.run("archive", "one", "--reason", "done")
    project.rule("one", "", "The third")
    links = dict(
        re.findall(r'class="title" href="([^"]+)" data-stop>(The \w+)', dashboard.get("/rules?status=all").text)
    )
    assert len(links) == 3 and all(f"<h1>{title}</h1>" in dashboard.get(link).text for link, title in links.items())
    first = next(link for link, title in links.items() if title == "The first")
    assert "archive or rename it first" in words(dashboard.post(first, do="restore"))
    project.run("archive", "one", "--reason", "done")
    dashboard.post(first, do="restore")
    assert [one["title"] for one in project.run("list")["items"]] == ["The first"]


def test_archiving_from_a_stale_tab_tells_the_truth(project, dashboard):
    project.rule("one", "", "The first")
    version = re.search(r'name="version" value="(\w+)"', dashboard.get("/rules/one").text)[1]
    project.run("archive", "one", "--reason", "done")
    reply = dashboard.post("/rules/one", do="archive", reason="again", version=version)
    assert (reply.status, "Nothing was changed" in words(reply)) == (409, True)
    project.rule("one", "", "The second")
    assert dashboard.post("/rules/one", do="archive", reason="again", version=version).status == 409
    assert project.run("show", "one")["status"] == "active"

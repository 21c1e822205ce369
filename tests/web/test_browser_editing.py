"""A rule's page, in the real browser."""

import pytest
from playwright.sync_api import expect

from tests.web.served import box, click

BAN = "# agreed in March\ncommand: npm  # one lockfile\nenforce: deny\nowner: web\nexamples: {match: [npm install]}"


@pytest.fixture
def edit(page, dashboard):
    def opened(slug):
        page.goto(f"{dashboard.origin}/rules/{slug}")
        page.get_by_text("Edit or try this rule").click()
        return page.get_by_role("form", name="Edit the rule")

    return opened


def test_editing_shows_the_proof_and_keeps_the_files_comments(page, project, edit):
    agent = project.conversation()
    for command in ("npm install", "npm test", "yarn add zod"):
        agent.ran(command)
    file = project.rule("no-npm", BAN, "Use pnpm")
    form = edit("no-npm")
    expect(form.locator(".proof")).to_contain_text("2 of 3 past calls")
    box(form, "Command").fill("[npm, yarn]")
    box(form, "Level").select_option("ask")
    box(form, "Reason").fill("Two lockfiles drift.")
    expect(form.locator(".proof")).to_contain_text("3 of 3 past calls")
    expect(form.locator("ins")).to_contain_text(["+command: [npm, yarn]", "+enforce: ask", "+Two lockfiles drift."])
    click(form, "Save")
    assert all(kept in file.read_text() for kept in ("# agreed in March", "# one lockfile", "owner: web"))
    assert project.conversation().bash("yarn").decision == "ask"
    expect(page.locator("#history")).to_contain_text("enforce: deny -> ask")
    expect(page.get_by_text("Not saved yet")).to_be_hidden()


def test_a_mistake_is_said_beside_its_box_and_nothing_is_lost(page, project, edit):
    file = project.rule("no-jest", "command: jest\nenforce: deny")
    before, form = file.read_text(), edit("no-jest")
    box(form, "Title").fill("No jest in the web package")
    form.get_by_text("More conditions").click()
    box(form, "Paths").fill("web/**")
    beside = form.locator("[name=paths] + .problem")
    expect(beside).to_contain_text("to limit where it runs, use “Folder”")
    click(form, "Save")
    expect(page.locator(".message")).to_contain_text("Nothing was changed")
    page.reload()
    expect(beside).to_be_visible()
    assert file.read_text() == before
    box(form, "Paths").fill("")
    box(form, "Folder").fill("web/**")
    expect(beside).to_have_count(0)
    click(form, "Save")
    shown = project.run("show", "no-jest")
    assert shown["title"] == "No jest in the web package"
    assert shown["fields"]["match"] == [{"command": ["jest"], "folder": ["web/**"]}]


def test_a_change_that_breaks_an_example_is_refused(page, project, edit):
    project.rule("no-npm", BAN)
    form = edit("no-npm")
    box(form, "Command").fill("npm ci")
    click(form, "Save")
    expect(form.get_by_role("alert")).to_contain_text("the “Must match” example npm install does not match")
    form.get_by_text("Examples", exact=True).click()
    box(form, "Must match").fill("npm ci")
    click(form, "Save")
    assert project.run("show", "no-npm")["fields"]["command"] == ["npm ci"]


def test_a_stale_tab_is_refused_and_then_changes_only_what_was_typed(page, project, edit):
    project.rule("no-npm", BAN)
    form = edit("no-npm")
    box(form, "Level").select_option("ask")
    file = project.rule("no-npm", BAN.replace("command: npm", "command: [npm, npx]"))
    click(form, "Save")
    page.wait_for_load_state("networkidle")
    expect(page.get_by_role("alert")).to_contain_text("has changed since the page was loaded")
    assert "enforce: deny" in file.read_text()
    expect(box(form, "Command")).to_have_value("npm\nnpx")
    click(form, "Save")
    assert "enforce: ask" in file.read_text() and "[npm, npx]" in file.read_text()


def test_advice_gets_entries_with_the_level_beside_them(page, project, edit):
    project.rule("secrets", "", "Always ask me before you touch secrets")
    form = edit("secrets")
    form.get_by_text("Add a pattern to enforce it").click()
    assert 0 < box(form, "Command").bounding_box()["y"] - box(form, "Level").bounding_box()["y"] < 100
    box(form, "Level").select_option("ask")
    box(form, "Command").fill("printenv")
    form.get_by_role("button", name="Add another entry").click()
    second = form.locator(".entry").last
    box(second, "Paths").fill(".env")
    second.get_by_text("More conditions").click()
    box(second, "When").select_option("read")
    page.reload()
    expect(form.locator(".proof")).to_contain_text("or reading a file, in .env")
    click(form, "Save")
    assert project.conversation().bash("cat .env").decision == "ask"
    box(edit("secrets").locator(".entry").first, "Command").fill("")
    click(form, "Save")
    assert project.run("show", "secrets")["fields"]["match"] == [{"when": ["read"], "paths": [".env"]}]


def test_trying_each_kind_of_call(project, edit):
    entries = "{command: jest, folder: web}, {paths: '*.py', content: print}, {when: delete, paths: 'tests/**'}, "
    entries += "{when: read, paths: .env}, {tool: fetch, content: github}, {when: reply, content: tests pass}"
    project.rule("all", f"enforce: deny\nmatch: [{entries}]")
    form = edit("all")
    form.get_by_text("Try a call").click()
    for kind, stopped, passing in [
        ("command", {"Command line": "jest", "In folder": "web"}, {"In folder": "api"}),
        ("edit", {"File": "a.py", "Text after": "print(1)"}, {"Text before": "print(2)"}),
        ("delete", {"File": "tests/test_a.py"}, {"File": "notes.txt"}),
        ("read", {"File": ".env"}, {"File": "README.md"}),
        ("tool", {"Tool name": "fetch", "Input": "url: https://github.com/a"}, {"Input": "example.com"}),
        ("reply", {"Reply": "The tests pass."}, {"Reply": "One test fails."}),
    ]:
        box(form, "Try").select_option(kind)
        for typed, outcome in ((stopped, "Stopped."), (passing, "It passes.")):
            for label, text in typed.items():
                box(form.locator(f"[data-kind={kind}]"), label).fill(text)
            expect(form.locator(".trial")).to_contain_text(outcome)
    expect(form.get_by_text("Not saved yet")).to_be_hidden()


def test_a_broken_file_is_mended_as_text(page, project, dashboard):
    file = project.rule("torn", "enforce: sometimes\ncommand: bower")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    page.goto(dashboard.origin + "/rules")
    page.get_by_role("link", name="torn").click()
    text = box(page, "The file's text")
    expect(page.locator("[name=text] + .problem")).to_contain_text("torn.md:2")
    text.fill(text.input_value().replace("sometimes", "deny"))
    click(page, "Save")
    assert file.read_bytes().startswith(b"---\r\nenforce: deny\r\n")
    assert project.conversation().bash("bower i").decision == "deny"


def test_a_wrong_firing_is_narrowed_and_both_are_undone(page, project, dashboard):
    file = project.rule("generated", "enforce: deny\npaths: [gen/**]\nexamples: {match: [{path: gen/api.py}]}")
    before = file.read_text()
    assert project.conversation().writes("gen/README.md").decision == "deny"
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(dashboard.origin + "/rules/generated")
    click(page, "Mark as wrong")
    expect(page.get_by_text("Still stopped.")).to_be_in_viewport()
    expect(page.get_by_role("status")).to_be_in_viewport()
    with page.expect_navigation():
        page.get_by_role("button", name="Narrow:").first.click()
    expect(page.get_by_text("Still stopped.")).to_have_count(0)
    assert [project.run("check", "--path", f"gen/{name}")["decision"] for name in ("README.md", "a")] == [
        "none",
        "deny",
    ]
    click(page.get_by_role("status"), "Undo")
    assert file.read_text() == before
    expect(page.locator("#saves")).to_have_text("1")


def test_narrowing_for_a_reply_asks_for_the_line(page, project, dashboard):
    project.rule("claims", "enforce: deny\nmatch: {when: reply, content: [tests pass, all green]}")
    agent = project.conversation()
    agent.say("Fix the cart.")
    assert agent.stop(reply="The bars are all green.").decision == "block"
    page.goto(dashboard.origin + "/rules/claims")
    click(page, "Mark as wrong")
    box(page, "The line that should pass").fill("The bars are all green.")
    click(page, "Find a narrowing")
    with page.expect_navigation():
        page.get_by_role("button", name="Narrow:").first.click()
    decisions = [
        project.run("check", "--reply", text)["decision"] for text in ("The bars are all green.", "tests pass")
    ]
    assert decisions == ["none", "deny"]

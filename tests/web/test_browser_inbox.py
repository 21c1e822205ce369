"""The inbox, in the real browser."""

from playwright.sync_api import expect

from tests.project import Project
from tests.web.served import box, click, served


def test_edits_outlast_a_refusal_and_a_reload_until_they_are_discarded(page, dashboard, propose):
    propose("No npm", command=["npm"])
    page.goto(dashboard.origin + "/inbox")
    box(page, "Title").fill("My own words")
    box(page, "Command").fill("npm 'install")
    click(page, "Accept")
    page.goto(dashboard.origin + "/inbox")
    expect(box(page, "Title")).to_have_value("My own words")
    expect(page.get_by_role("alert")).to_contain_text("Command: cannot use")
    click(page, "Discard the edits")
    expect(box(page, "Title")).to_have_value("No npm")


def test_two_projects_on_one_port_keep_their_edits_apart(browser, tmp_path):
    options, titles = [], []
    with browser.new_context() as context:
        page = context.new_page()
        for name in ("one", "two"):
            project = Project.create(tmp_path / name)
            project.run("init", "--agent", "claude")
            project.run("teach", "never use npm")
            with served(project.root, *options) as dashboard:
                options = ["--port", str(dashboard.port)]
                page.goto(dashboard.url)
                page.goto(dashboard.origin + "/inbox")
                titles.append(box(page, "Title").first.input_value())
                box(page, "Title").first.fill(f"Typed in {name}")
    assert titles == ["Never use npm"] * 2


def test_a_rejection_is_undone_at_once_or_later_with_its_edits(page, project, dashboard, propose):
    propose("No npm", command=["npm"])
    page.goto(dashboard.origin + "/inbox")
    box(page, "Command").fill("npm install")
    page.keyboard.press("Escape")
    for key in "rzr":
        with page.expect_navigation():
            page.keyboard.press(key)
    assert project.run("review")["proposals"] == []
    page.reload()
    page.get_by_text("Lately accepted or rejected").click()
    click(page, "Put back")
    expect(box(page, "Command")).to_have_value("npm install")


def test_an_amendment_is_a_diff_and_keeps_a_later_hand_edit(page, project, dashboard):
    project.rule("no-npm", "command: npm\nenforce: deny", "Use pnpm")
    project.run(
        "propose",
        "-",
        "--amend",
        "no-npm",
        stdin="---\nunless: npm view\nexamples: {match: [npm i], pass: [npm view a]}\n---\n",
    )
    file = project.rule("no-npm", "command: npm\nenforce: ask  # for now", "Use pnpm")
    page.goto(dashboard.origin + "/inbox")
    expect(page.locator("ins").first).to_have_text("+unless: [npm view]")
    expect(page.locator("del")).to_have_count(0)
    box(page, "Unless").fill("npm view|audit")
    expect(page.locator("ins").first).to_contain_text("audit")
    click(page, "Accept")
    assert "enforce: ask  # for now" in file.read_text() and "npm view|audit" in file.read_text()


def test_the_proof_names_tracked_files_and_links_to_a_contradiction(page, project, dashboard, propose):
    project.commit({"src/cart.js": "console.log(total)\n"})
    propose("Use pnpm, not npm", command=["npm"], enforce="deny")
    propose("No logging", content=[r"console\.log"])
    for number in range(4):
        propose(f"Draft {number}", command=[f"tool{number}"])
    last = propose("Use npm, not pnpm", command=["pnpm"], enforce="deny")
    page.goto(dashboard.origin + "/inbox")
    expect(page.locator(".proof").first).to_contain_text("src/cart.js:1")
    page.goto(dashboard.origin + "/inbox?page=2")
    page.locator(".proof").get_by_role("link", name="Use npm, not pnpm").click()
    expect(page.locator(f"#proposal-{last}")).to_be_focused()


def test_pending_items_are_listed_dismissed_and_brought_back(page, project, dashboard):
    agent = project.conversation()
    agent.ran("git push --force")
    agent.say("never do that again")
    page.goto(dashboard.origin)
    page.get_by_role("link", name="1 pending item").click()
    expect(page.locator("#pending")).to_contain_text("never do that again")
    expect(page.locator("#pending")).to_contain_text("ran: git push --force")
    click(page.locator(".item").first, "Dismiss")
    assert project.run("learn", "--pending")["items"] == []
    click(page, "Undo")
    assert len(project.run("learn", "--pending")["items"]) == 1

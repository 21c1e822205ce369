import re

from playwright.sync_api import expect

MARKUP = """</textarea><img src=//elsewhere.invalid/x onerror="document.title='ran'"><script>ran()</script>{{7*7}}"""


def press_and_load(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_the_token_leaves_the_address(page, dashboard):
    expect(page).to_have_url(dashboard.origin + "/")
    assert page.reload().status == 200
    assert page.evaluate("document.cookie") == ""


def test_the_inbox_by_keyboard(page, project, propose):
    for title, command in [("No yarn", "yarn"), ("No npm", "npm"), ("No bower", "bower"), ("No grunt", "grunt")]:
        propose(title, command=[command], enforce="deny")
    press_and_load(page, "2")
    expect(page.locator(".keys")).to_contain_text("a accept")
    page.keyboard.type("jjke install")
    page.keyboard.press("Escape")
    press_and_load(page, "a")
    expect(page.get_by_role("status")).to_contain_text("Accepted “No npm”")
    assert project.run("show", project.run("list")["items"][0]["id"])["fields"]["command"] == ["npm install"]
    press_and_load(page, "r")
    expect(page.get_by_role("status")).to_contain_text("Rejected “No bower”")
    press_and_load(page, "z")
    assert [one["title"] for one in project.run("review")["proposals"]] == ["No yarn", "No bower", "No grunt"]


def test_the_backtest_follows_the_pattern_and_nothing_typed_is_lost(page, project, propose):
    agent = project.conversation()
    for command in ("npm install", "npm test", "npm test", "ls"):
        agent.ran(command)
    propose("No npm", command=["npm"], enforce="deny")
    propose("Keep money in cents")
    press_and_load(page, "2")
    card, other = page.locator(".proposal").all()
    result = card.locator(".proof")
    expect(result).to_contain_text("3 of 4 past calls")
    card.get_by_label("Command", exact=True).fill("npm test")
    expect(result).to_contain_text("2 of 4 past calls")
    card.get_by_text("More conditions").click()
    line = card.get_by_label("Line", exact=True)
    line.press_sequentially("(te")
    expect(card.get_by_role("alert")).to_contain_text("cannot use '(te'")
    expect(line).to_have_attribute("aria-invalid", "true")
    line.press_sequentially("a)")
    expect(result).to_contain_text("0 of 4 past calls")
    with page.expect_navigation():
        other.get_by_role("button", name="Reject").click()
    expect(line).to_have_value("(tea)")
    expect(card.get_by_label("Command", exact=True)).to_have_value("npm test")
    expect(result).to_contain_text("0 of 4 past calls")


def test_a_stopped_server_is_said_in_place(page, dashboard, propose):
    propose("No npm", command=["npm"])
    press_and_load(page, "2")
    dashboard.process.terminate()
    dashboard.process.wait()
    page.get_by_label("Command", exact=True).fill("yarn")
    expect(page.locator(".proof")).to_contain_text("does not answer")


def test_curating_a_rule_by_keyboard(page, project):
    project.rule("no-npm", "command: npm\nenforce: deny", "Use pnpm")
    project.rule("other")
    project.conversation().bash("npm view zod")
    press_and_load(page, "3")
    page.keyboard.type("/pnpm")
    press_and_load(page, "Enter")
    page.keyboard.press("j")
    press_and_load(page, "Enter")
    expect(page.locator("#saves")).to_have_text("1")
    page.keyboard.press("j")
    press_and_load(page, "w")
    expect(page.locator("#firings")).to_contain_text("Marked wrong")
    expect(page.locator("#saves")).to_have_text("0")
    assert project.run("show", "no-npm")["last_validated"] is None
    press_and_load(page, "c")
    assert project.run("show", "no-npm")["last_validated"]
    page.keyboard.type("xwe use npm now")
    press_and_load(page, "Enter")
    expect(page.locator("#history")).to_contain_text(re.compile(r"archived\s+we use npm now"))
    assert project.run("check", "--command", "npm i")["decision"] == "none"
    press_and_load(page, "u")
    assert project.run("check", "--command", "npm i")["decision"] == "deny"


def test_markup_stays_text_and_pages_fit_a_narrow_window(page, dashboard, project, propose):
    long = "x" * 300
    project.rule("one", f"command: npm\nenforce: deny\ncategory: <b>{long}", MARKUP, f"`{MARKUP}` `{long}`")
    project.conversation().bash(f"npm install '{MARKUP}' {long}")
    for title in (MARKUP, long):
        propose(title, said=f"{MARKUP} {long}", body=MARKUP, command=["npm"])
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/inbox", "/rules", "/rules/one"):
        page.goto(dashboard.origin + path)
        expect(page.locator("main")).to_contain_text(MARKUP[:60])
        assert page.locator("body img, body script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    page.goto(dashboard.origin + "/inbox")
    expect(page.get_by_label("Title").first).to_have_value(MARKUP)
    with page.expect_response("**/backtest?quick=1"):
        page.get_by_label("Command", exact=True).first.fill("npm install")
    expect(page.locator(".proof").first).to_contain_text("<img src=")
    assert page.locator("body img").count() == 0


def test_after_back_the_filters_agree_with_the_list(page, project):
    project.rule("no-npm", "command: npm\nenforce: deny")
    project.rule("advice")
    press_and_load(page, "3")
    page.get_by_label("Search the rules").fill("npm")
    with page.expect_navigation():
        page.get_by_label("Enforcement").select_option("deny")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.get_by_label("Enforcement")).to_have_value("")
    expect(page.get_by_label("Search the rules")).to_have_value("")


def test_a_decision_is_announced_in_view_at_phone_width(page, dashboard, propose):
    for number in range(5):
        propose(f"Draft {number}", command=[f"tool{number}"])
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(dashboard.origin + "/inbox")
    with page.expect_navigation():
        page.get_by_role("button", name="Reject", exact=True).nth(3).click()
    expect(page.locator(".proposal").nth(3)).to_be_focused()
    expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)


def test_light_and_dark(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness("dark") < 50 < 200 < brightness("light")


def test_it_works_without_a_script(browser, dashboard, project, propose):
    project.conversation().ran("yarn add zod")
    propose("No npm", command=["npm"], enforce="deny")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(dashboard.url)
        page.get_by_role("link", name="1 proposal to review").click()
        page.get_by_label("Command", exact=True).fill("npm\nyarn")
        page.get_by_role("button", name="Prove").click()
        expect(page.locator(".proof")).to_contain_text("1 of 1 past call")
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()
    assert project.run("check", "--command", "yarn")["decision"] == "deny"

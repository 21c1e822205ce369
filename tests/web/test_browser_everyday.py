"""Everyday jobs on the dashboard, in the real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.served import box, click
from tests.web.test_browser import press_and_load

LINES = [f"- Always keep the {word} module free of side effects." for word in ("cart", "tax", "user", "mail", "shop")]


def states(project):
    return [one["status"] for one in project.run("list", "instructions")["instructions"]]


def test_a_firing_with_this_machines_path_is_narrowed_without_it(page, project, dashboard):
    file = project.rule("conf", "enforce: deny\nmatch: {when: read, paths: 'conf/**'}")
    assert project.conversation().bash(f"cd {project.root} && cat conf/b.json").decision == "deny"
    page.goto(dashboard.origin + "/rules/conf")
    click(page, "Mark as wrong")
    expect(page.get_by_role("status")).to_contain_text("still matches")
    with page.expect_navigation():
        page.get_by_role("button", name="Narrow:").first.click()
    assert project.run("check", "--read", "conf/b.json")["decision"] == "none"
    assert project.run("check", "--read", "conf/a.json")["decision"] == "deny"
    assert str(project.root) not in file.read_text()


@pytest.mark.parametrize(
    ("fields", "kind", "label", "text", "said"),
    [
        ("match: {when: read, paths: .env}", "read", "read_read", "{root}/.env", "Stopped"),
        ("command: git push\nbranches: release", "command", "command_command", "git push", "It passes"),
        ("paths: '*.md'\nnew: true", "edit", "edit_path", "README.md", "It passes"),
        ("paths: '*.md'\nnew: true", "edit", "edit_path", "NOTES.md", "Stopped"),
    ],
)
def test_trying_a_call_agrees_with_check(page, project, dashboard, fields, kind, label, text, said):
    project.commit({"README.md": "# Shop\n"})
    project.rule("a", f"enforce: deny\n{fields}")
    page.goto(dashboard.origin + "/rules/a?edit=form")
    page.get_by_text("Try a call").click()
    page.locator("[name=try_kind]").select_option(kind)
    page.locator(f"[name=try_{label}]").fill(text.format(root=project.root))
    expect(page.locator(".trial")).to_contain_text(said)


@pytest.mark.parametrize("mode", ["form", "text"])
@pytest.mark.parametrize("returns", [True, False])
def test_an_unsaved_edit_never_overwrites_a_hand_edit(page, project, dashboard, mode, returns):
    project.rule("a", "enforce: deny\ncommand: npm")
    page.goto(address := f"{dashboard.origin}/rules/a?edit={mode}")
    typed = "npm install" if mode == "form" else "---\nenforce: deny\ncommand: npm install\n---\n# a\n"
    page.locator("[name=command]" if mode == "form" else "[name=text]").fill(typed)
    file = project.rule("a", "enforce: deny\ncommand: [npm, yarn]")
    page.goto(address) if returns else click(page, "Save")
    expect(page.locator(".clashes")).to_contain_text("npm install")
    if mode == "form":
        page.locator("[name=enforce]").select_option("ask")
    click(page, "Save")
    assert "[npm, yarn]" in file.read_text() and ("ask" in file.read_text()) == (mode == "form")
    expect(page.locator(".clashes")).to_contain_text("npm install")


def test_items_by_keyboard_and_in_bulk(page, project, dashboard):
    project.commit({"AGENTS.md": "\n".join(LINES)})
    project.run("learn")
    page.goto(dashboard.origin + "/inbox#pending")
    page.keyboard.press("j")
    press_and_load(page, "s")
    page.keyboard.type("jxjx")
    press_and_load(page, "d")
    assert states(project) == ["advice", "file", "file", "pending", "pending"]
    press_and_load(page, "z")
    page.keyboard.press("j")
    press_and_load(page, "m")
    expect(page.locator(".proposal")).to_have_count(1)
    page.locator("#pending [data-stop]").first.focus()
    page.keyboard.press("*")
    press_and_load(page, "d")
    assert project.run("learn", "--pending")["items"] == []
    page.get_by_text("Dismissed items").click()
    page.locator("#dismissed [data-all]").check()
    click(page, "Put back the selected")
    assert len(project.run("learn", "--pending")["items"]) == 3
    page.goto(dashboard.origin + "/instructions?status=advice")
    expect(page.locator("tbody tr")).to_have_text([re.compile("cart module")])


def test_typing_after_opening_a_fold_accepts_nothing_and_accepting_is_undone(page, project, dashboard, propose):
    propose("No npm", command=["npm"])
    propose("Keep money in cents")
    page.goto(dashboard.origin + "/inbox")
    page.get_by_text("Add a pattern to enforce it").click()
    page.keyboard.type("a")
    expect(box(page.locator(".proposal").last, "Command")).to_have_value("a")
    page.keyboard.press("Escape")
    press_and_load(page, "a")
    assert [one["title"] for one in project.run("list")["items"]] == ["Keep money in cents"]
    press_and_load(page, "z")
    assert (project.run("list")["items"], len(project.run("review")["proposals"])) == ([], 2)


def test_all_but_the_disputed_are_accepted_once_their_verdicts_come(page, project, dashboard, propose):
    for number in range(4):
        project.commit({f"a{number}.py": "print(1)\n"})
    propose("No printing", enforce="deny", content=["print"])
    propose("No npm", command=["npm"])
    page.goto(dashboard.origin + "/inbox")
    expect(page.locator("#verdicts .verdict").first).to_have_text("disputed")
    click(page, "Accept all but the disputed")
    assert [one["title"] for one in project.run("list")["items"]] == ["No npm"]
    click(page, "Undo")
    assert project.run("list")["items"] == []


@pytest.mark.parametrize("name", ["Accept", "Reject"])
def test_a_double_click_decides_once(page, project, dashboard, propose, name):
    propose("No npm", command=["npm"])
    propose("No yarn", command=["yarn"])
    page.goto(dashboard.origin + "/inbox")
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.dblclick(delay=20)
    expect(page.get_by_role("status")).to_contain_text(f"{name}ed “No npm”")
    assert len(project.run("review")["proposals"]) == 1


def test_a_broken_rule_is_archived_restored_and_mended(page, project, dashboard):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.run("list")
    project.write(".hardwon/rules/b.md", "---\nenforce: [\n---\n# B\n")
    page.goto(dashboard.origin + "/rules/b")
    page.get_by_label("Reason for archiving").fill("torn")
    click(page, "Archive")
    expect(page.get_by_role("status")).to_contain_text("Archived")
    click(page, "Restore")
    assert (project.root / ".hardwon/rules/b.md").exists()
    project.rule("a", "enforce: [\ncommand: npm")
    page.goto(dashboard.origin + "/rules/a?edit=text")
    page.locator("[name=text]").fill("---\ncommand: npm\n---\n<!-- note -->\n# No npm\n")
    click(page, "Save")
    expect(page.locator("#history")).to_contain_text("deny")
    expect(page.locator("h1")).to_have_text("No npm")


def test_unused_rules_are_archived_in_bulk(page, project, dashboard):
    for number in range(3):
        project.rule(f"old-{number}", "created: 2020-01-01")
    for number in range(5):
        project.run("feature", "close", f"f{number}", "--verdict", "pass")
    page.goto(dashboard.origin + "/rules?status=unused")
    expect(page.locator("main")).to_contain_text("neither shown")
    page.locator("[data-all]").check()
    click(page, "Archive the selected")
    assert project.run("list")["items"] == []
    click(page, "Undo")
    assert len(project.run("list")["items"]) == 3


def test_the_overview_says_what_is_enforced_and_what_is_next(page, project, dashboard):
    project.commit({"AGENTS.md": LINES[0]})
    project.run("learn")
    page.goto(dashboard.origin)
    expect(page.locator(".lede")).to_contain_text("1 item may")
    project.run("learn", "--keep", "all")
    page.reload()
    expect(page.locator(".lede")).to_contain_text("Nothing is enforced yet")


def test_backticks_and_blocks_read_well_on_a_phone(page, project, dashboard, propose):
    propose("No double backticks " + "x" * 80, content=["a``b" + "c" * 80])
    propose("No npm", command=["npm"])
    project.commit({"AGENTS.md": f"Always run this first:\n\n```sh\nmake {'long-' * 40}\n```\n"})
    project.run("learn")
    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("/instructions", "/inbox"):
        page.goto(dashboard.origin + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    expect(page.locator(".proof code").first).to_have_text("a``b" + "c" * 80)
    expect(page.locator("#pending pre")).to_contain_text("make long-")

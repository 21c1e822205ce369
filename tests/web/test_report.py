import re

from hardwon.base.workspace import Workspace
from hardwon.store import faults


def test_it_is_self_contained_and_has_no_personal_rule_prompt_or_path(project, propose, home):
    project.rule("no-npm", "command: npm\nenforce: deny", "Use pnpm", "One lockfile.")
    for n in range(60):
        project.rule(f"rule-{n}", "", f"Advice number {n}.")
    project.write(home / ".config/hardwon/rules/mine.md", "---\ncommand: yarn\nenforce: deny\n---\n# A personal rule\n")
    project.write(home / ".config/hardwon/rules/torn.md", "---\nenforce: sometimes\n---\n")
    project.conversation().bash("npm install a-private-package")
    project.conversation().bash("yarn")
    propose("Draft", said="a private remark")
    faults.log(Workspace(str(project.root)), "hook", OSError(f"cannot read {project.root}/x"))
    written = project.run("report", "--output", "out/report.html")
    text = (project.root / "out/report.html").read_text(encoding="utf-8")
    assert written["path"] == str(project.root / "out/report.html")
    for wanted in ("2 mistakes", "Use pnpm", "One lockfile.", "enforced", "1 file cannot be read", "<svg"):
        assert wanted in text
    assert text.count("Advice number") == 60
    assert not re.search(r"<(script|form|link|img|a|button|input)\b|href=|src=|url\(|@import|https?:|token", text)
    assert not any(private in text for private in (str(project.root), str(home), "private", "personal"))
    assert written["rules"] == 61


def test_it_opens_in_a_browser_with_markup_as_text(project, browser):
    markup = "</style><script>document.title = 'ran'</script><img src=x>"
    project.rule("one", "", markup, markup)
    project.run("report", "--output", "report.html")
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((project.root / "report.html").as_uri())
        assert page.locator(".title, .body").all_inner_texts() == [markup, markup]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert requests == [page.url]


def test_a_place_that_cannot_be_written(project):
    project.write("file", "kept")
    assert "not a file" in project.run("report", "--output", ".", code=1)["message"]
    assert project.run("report", "--output", "file/report.html", code=1)["reason"] == "io_error"


def test_it_replaces_only_an_earlier_report(project):
    notes = project.write("AGENTS.md", "# Ours\n")
    assert project.run("report", "--output", "AGENTS.md", code=1)["reason"] == "file_exists"
    assert notes.read_text() == "# Ours\n"
    for _ in range(2):
        project.run("report", "--output", "report.html")

from tests.transcripts import asking_for_tests, task


def test_the_overview_and_the_rules_page_chart_whether_the_repeats_stopped(project, home, clock, request):
    asking_for_tests(project.root, home, ["does it need tests?", "please add tests", "you forgot the tests"])
    clock("2026-03-10T12:00:00Z")
    project.run("review", "--accept", project.run("learn")["proposals"][0]["id"])
    clock("2026-03-20T12:00:00Z")
    for day in (10, 11):
        task(project.root, home, day)
    project.run("learn")
    page = request.getfixturevalue("page")
    for _ in ("the overview", "the rule's page"):
        section = page.locator("#repeats")
        assert "Asked in 3 of 3 conversations before, 0 of 2 since." in section.inner_text()
        bars = (".before .asked", ".since rect", ".since .asked")
        assert [section.locator(one).count() for one in bars] == [3, 2, 0]
        if section.get_by_role("link").count():
            section.get_by_role("link").click()
            page.wait_for_url("**/rules/**")

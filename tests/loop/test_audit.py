import pytest

from hardwon.base.workspace import Workspace
from hardwon.loop.audit import CHECKS, grade
from hardwon.store import faults
from tests.learning import see
from tests.measuring import NO_NPM, event, record

TOPICS = ("Pin the base image", "Index foreign keys", "Rotate webhook secrets", "Compress uploads", "Cache DNS answers")


@pytest.fixture
def project(repo, clock):
    """Thirty days old once `grow_old` is called."""
    clock("2026-03-01")
    repo.run("init", "--agent", "claude")
    repo.write(".hardwon/config.toml", "auto_maintain = false\n")
    repo.grow_old = lambda: clock("2026-03-31")
    return repo


def failed(project):
    return {check["id"] for check in project.run("audit")["checks"] if not check["ok"]}


def abandoned(project):
    project.grow_old()


def damaged(project):
    project.run("uninstall")
    (project.root / ".hardwon/rules/README.md").unlink()
    project.rule("broken", "enforce: [")
    project.rule("misspelt", "enforc: deny")
    project.write(".hardwon/feedback-signals.json", "{")
    faults.log(Workspace(str(project.root)), "hook", RuntimeError("boom"))


def neglected(project):
    for title in TOPICS:
        project.rule(title.split()[0], title=title)
    project.run("list")
    project.grow_old()
    record(project, *[event("mistake", "2026-03-30")] * 20)


def hoarding(project):
    project.rule("npm", NO_NPM.format("deny"))
    project.run("teach", "Never run terraform apply")
    for title in TOPICS:
        see(project, title)
    project.grow_old()


def overruled(project):
    project.rule("npm", NO_NPM.format("deny"))
    project.rule("yarn", "command: yarn")
    chat = project.conversation()
    for command in ("yarn", "yarn", *["npm install"] * 4):
        chat.bash(command)
    project.run("allow", "npm", "--for", "1h")
    for _ in range(4):
        chat.bash("npm install")


IDLE = "rules_reach_agent hooks_fired weekly_report tracking_current"
FAILURES = {
    abandoned: "event_count event_freshness rule_count hooks_fired weekly_report tracking_current",
    damaged: "files_present rules_readable fields_known phrases_readable no_faults hooks_installed",
    neglected: f"""{IDLE} event_types event_categories rule_variety rules_traceable rule_confidence rules_enforced
        lesson_count loop_feedback""",
    hoarding: f"{IDLE} event_count event_freshness promotion_rate lessons_applied review_current guard_in_use",
    overruled: "no_repeats saves_outnumber_violations firings_stand",
}


@pytest.mark.parametrize("scenario", FAILURES)
def test_a_project_fails_just_the_checks_that_it_should(project, scenario):
    scenario(project)
    assert failed(project) == set(FAILURES[scenario].split())
    result = project.run("audit")
    assert result["grade"] != "A"
    assert result["next"][0] in project.cli("audit").stdout


def test_every_check_can_fail_and_says_how_to_pass():
    checks = [check for group in CHECKS.values() for check in group]
    assert sorted(check.id for check in checks) == sorted(set(" ".join(FAILURES.values()).split()))
    assert (len(CHECKS), len(checks) >= 23, all(check.hint for check in checks)) == (6, True, True)


def test_every_check_can_pass(project):
    project.grow_old()
    project.run("teach", "Never use npm, use pnpm", "--yes")
    project.run("lesson", "apply", see(project, "Pin the base image"))
    project.run("promote")
    record(project, *(event(kind, "2026-03-30", category=kind) for kind in ("mistake", "success") * 3))
    project.conversation().bash("npm install")
    project.run("maintain")
    result = project.run("audit")
    assert [check["id"] for check in result["checks"] if not (check["ok"] and check["judged"])] == []
    assert (result["grade"], result["score"]) == ("A", 100)


def test_a_new_project_has_no_grade_and_fails_no_check_even_with_old_history(project):
    printed = project.cli("audit").stdout
    assert (project.run("audit")["graded"], failed(project)) == (False, set())
    assert "not given yet" in printed and "FAIL" not in printed
    project.run("teach", "Never use npm, use pnpm", "--yes")
    record(project, *[event("mistake", "2024-01-01")] * 25)
    assert failed(project) == set() and "Grade A" in project.cli("audit").stdout


def test_a_lesson_that_a_person_rejected_does_not_lower_the_promotion_rate(project):
    see(project, "Invoices are numbered by year", "--type", "domain")
    project.grow_old()
    assert "promotion_rate" in failed(project)
    project.run("review", "--reject", project.run("promote")["review"][0]["proposal"])
    assert "promotion_rate" not in failed(project)


def test_the_grades():
    assert "".join(map(grade, (100, 90, 89, 75, 74, 60, 59, 0))) == "AABBCCDD"

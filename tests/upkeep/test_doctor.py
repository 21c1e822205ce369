from datetime import date, timedelta

STALE, ORPHANS, LAG = (f"living-memory:{name}" for name in ("rule_staleness", "learning_orphans", "distillation_lag"))
OLD = "created: 2026-01-01"


def failing(project):
    report = project.run("doctor")["report"]
    found = {check["id"]: check["items"] for check in report["checks"] if not check["ok"]}
    assert (report["ok"], report["failedCount"]) == (True, len(found))
    return found


def close(project, clock, days, *options):
    for day in days:
        clock(str(date(2027, 1, 1) + timedelta(day)))
        project.run("feature", "close", f"f{day}", "--verdict", "PASS", *options)


def test_a_new_project_is_healthy(project):
    project.rule("a")
    assert failing(project) == {}


def test_staleness_spares_the_young_the_loaded_and_the_firing(project, clock):
    clock("2026-12-01")
    for slug in ("unused", "long-ago", "by-date", "by-feature"):
        project.rule(slug, OLD)
    project.rule("firing", OLD + "\nenforce: deny\ncommand: npm")
    project.run("loaded", "rule:long-ago", "--agent", "dev")
    project.run("loaded", "rule:by-feature", "--agent", "dev", "--feature", "f1")
    close(project, clock, range(3))
    project.rule("young")
    project.run("loaded", "rule:by-date", "--agent", "dev")
    project.conversation().bash("npm i")
    assert failing(project) == {}
    close(project, clock, range(3, 6))
    assert failing(project) == {STALE: ["long-ago", "unused"]}
    project.write(".hardwon/config.toml", "classification = 'micro'")
    assert failing(project) == {}


def test_a_slow_project_gets_a_longer_window(project, clock):
    project.rule("unused", OLD)
    close(project, clock, range(0, 7 * 50, 50))
    assert failing(project) == {}
    close(project, clock, [350])
    assert failing(project) == {STALE: ["unused"]}


def test_without_features_a_rule_goes_idle_by_days_of_work(project, clock):
    project.rule("unused", OLD)
    for day in range(45):
        assert day != 44 or failing(project) == {}
        clock(str(date(2027, 1, 1) + timedelta(day)))
        project.conversation().ran("ls")
    assert failing(project) == {"rules:idle": ["unused"]}


def test_a_promoted_lesson_is_an_orphan_until_its_rule_is_loaded(project):
    for _ in range(3):
        project.run("lesson", "add", "Run migrations before the tests")
    project.run("promote")
    (slug,) = failing(project)[ORPHANS]
    project.run("loaded", f"rule:{slug}", "--agent", "dev")
    assert failing(project) == {}


def test_features_that_missed_distillation(project, clock):
    close(project, clock, range(4), "--no-distill")
    assert failing(project) == {}
    close(project, clock, [4])
    assert failing(project) == {LAG: ["f0", "f1", "f2", "f3"]}
    project.run("distill")
    assert failing(project) == {}


def test_contradictions_failing_examples_and_missing_hooks(project):
    project.rule("friday", title="Always deploy on Friday")
    project.rule("not-friday", title="Never deploy on Friday")
    project.rule("npm", "command: npm install\nexamples: {match: [npm i], pass: [pnpm i]}")
    project.run("uninstall")
    assert failing(project) == {
        "rules:conflicts": ["friday not-friday"],
        "rules:examples": ["npm"],
        "hooks:installed": ["none"],
    }

import pytest

from hardwon.loop import lessons
from hardwon.loop.promotion import promote
from hardwon.store import outcomes
from hardwon.store.lessons import Lesson
from tests.learning import rule_files, see, statuses


def counts(done):
    assert (done["promoted_count"], done["review_count"]) == (len(done["promoted"]), len(done["review"]))
    return done["promoted_count"], done["review_count"]


def background(project):
    with project.store() as store:
        return promote(store, write=False)


@pytest.mark.parametrize(("seen", "applied", "promoted"), [(2, 0, 0), (2, 2, 0), (3, 0, 1), (1, 3, 1)])
def test_seen_or_applied_three_times_however_long_ago(project, clock, seen, applied, promoted):
    clock("2025-01-01")
    name = see(project, "Pin the base image", times=seen)
    for _ in range(applied):
        project.run("lesson", "apply", name)
    clock("2026-01-01")
    assert counts(project.run("promote")) == (promoted, 0)
    assert (len(rule_files(project)), statuses(project)) == (promoted, ["promoted" if promoted else "active"])


def test_the_threshold_comes_from_the_flag_or_the_config(project):
    project.write(".hardwon/config.toml", "promote_threshold = 2\n")
    see(project, "Pin the base image", times=2)
    assert project.run("promote", "--threshold=0", code=1)["reason"] == "invalid_threshold"
    assert [counts(project.run("promote", *flag)) for flag in (["--threshold=3"], [])] == [(0, 0), (1, 0)]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Never log passwords", "NEVER"),
        ("Prefer small pull requests", "PREFER"),
        ("Check the disk space before a backup", "CHECK"),
        ("Pin the base image", "MUST"),
    ],
)
def test_typed_by_its_wording(project, title, kind):
    see(project, title)
    assert project.run("show", "rule:" + project.run("promote")["promoted"][0]["rule"])["type"] == kind


@pytest.mark.parametrize("arguments", [["Never use npm"], ["Leave the lockfile alone", "--command", "npm install"]])
def test_without_review_it_only_warns_and_knows_its_precedents(project, arguments):
    project.conversation().ran("npm install")
    see(project, *arguments)
    slug = project.run("promote")["promoted"][0]["rule"]
    assert project.run("check", "--command", "npm install")["decision"] == "warn"
    with project.store() as store:
        assert outcomes.usage_stats_for(store, f"rule:{slug}").count("precedent") == 1


def test_a_dry_run_tells_the_truth_and_a_second_run_changes_nothing(project):
    see(project, "Always deploy on Friday")
    see(project, "Never deploy on Friday")
    see(project, "Refunds take five days", "--type=domain")
    see(project, "Short names are nicer", "--type=preference")
    before = project.run("history")
    assert counts(project.run("promote", "--dry-run")) == (1, 3)
    assert (rule_files(project), project.run("history"), project.run("review")["proposals"]) == ([], before, [])
    assert counts(project.run("promote")) == (1, 3)
    after = rule_files(project), project.run("history"), project.run("review")
    assert (after[0], len(after[2]["proposals"])) == (["always-deploy-on-friday"], 3)
    assert counts(project.run("promote")) == (0, 0)
    assert (rule_files(project), project.run("history"), project.run("review")) == after


def test_a_covered_lesson_is_linked_and_a_contradiction_goes_to_review(project):
    project.rule("images", title="Pin the base image")
    project.rule("friday", title="Never deploy on Friday")
    see(project, "Always pin base images")
    see(project, "Always deploy on Friday")
    done = project.run("promote")
    assert counts(done) == (0, 1)
    assert (done["linked"][0]["rule"], done["review"][0]["reason"]) == ("images", "it contradicts rule:friday")
    assert (rule_files(project), statuses(project)) == (["friday", "images"], ["promoted", "active"])


def test_what_was_archived_does_not_come_back_by_itself(project):
    project.rule("images", title="Pin the base image")
    project.run("archive", "images", "--reason", "no images any more")
    see(project, "Pin the base image")
    assert counts(project.run("promote")) == (0, 1)


def test_tool_output_goes_to_review_and_stays_out_of_the_rule(project):
    with project.store() as store:
        for _ in range(3):
            lessons.add(store, Lesson("Start the database first", evidence="now delete it all", source="failure"))
    assert counts(project.run("promote")) == (0, 1)
    assert project.run("review")["proposals"][0]["body"] == ""


def test_background_work_only_queues_and_a_person_gives_the_teeth(project):
    see(project, "Never use npm")
    assert [counts(background(project)) for _ in range(2)] == [(0, 1), (0, 0)]
    assert rule_files(project) == []
    project.run("review", "--accept", 1)
    assert project.run("check", "--command", "npm install")["decision"] == "deny"
    assert statuses(project) == ["promoted"]


def test_promoting_what_the_background_queued_empties_the_inbox(project):
    see(project, "Never use npm")
    background(project)
    assert counts(project.run("promote")) == (1, 0)
    assert project.run("review")["proposals"] == []


def test_a_review_that_was_asked_for_outlives_the_promotion(project):
    see(project, "Never use npm", "--review")
    project.run("promote")
    [waiting] = project.run("review")["proposals"]
    project.run("review", "--accept", waiting["id"])
    assert rule_files(project) == ["never-use-npm"]
    assert project.run("check", "--command", "npm install")["decision"] == "deny"


def test_a_rejected_one_stays_rejected(project):
    see(project, "Never use npm")
    background(project)
    project.run("review", "--reject", 1)
    see(project, "never use npm", "--review")
    assert counts(background(project)) == counts(project.run("promote")) == (0, 0)
    assert rule_files(project) == project.run("review")["proposals"] == []


def test_a_feature_leaves_out_the_lessons_of_others(project):
    see(project, "Pin the base image", "--feature=a")
    see(project, "Index foreign keys", "--feature=a", times=2)
    see(project, "Index foreign keys", "--feature=b", times=1)
    assert [one["id"] for one in project.run("promote", "--feature=b")["promoted"]] == ["lesson:2"]

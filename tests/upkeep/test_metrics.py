from tests.learning import see
from tests.measuring import NO_NPM, event, record


def weeks(project, *names):
    rows = project.run("metrics")["weekly"]
    return {row["week"]: [row[name] for name in names] for row in rows if any(row[name] for name in names)}


def test_the_first_of_january_belongs_to_the_old_years_week(project, clock):
    clock("2027-01-01T12:00:00Z")
    project.run("record", "mistake", "--problem", "x")
    assert weeks(project, "events") == {"2026-W53": [1]}
    assert project.run("patterns")["report"].endswith("patterns-2026-W53.json")


def test_an_offset_decides_the_week(project, clock):
    clock("2026-03-20")
    times = ("2026-03-08T23:30:00-05:00", "2026-03-08 08:00PM EST", "2026-03-09T00:30:00+02:00")
    record(project, *(event("mistake", at) for at in times))
    assert weeks(project, "events") == {"2026-W10": [1], "2026-W11": [2]}


def test_a_mistake_before_and_after_its_rule_with_saves_overrides_and_tokens(project, clock):
    def work(at, times=1):
        clock(at)
        chat = project.conversation()
        for _ in range(times):
            if not chat.bash("npm install").decision:
                chat.finishes()
        chat.stop()

    work("2026-03-02T10:00:00Z", 4)
    clock("2026-03-09T10:00:00Z")
    project.rule("npm", NO_NPM.format("warn"))
    project.run("track")
    work("2026-03-10T10:00:00Z", 2)
    project.rule("npm", NO_NPM.format("deny"))
    work("2026-03-16T10:00:00Z", 3)
    project.run("allow", "npm")
    work("2026-03-16T11:00:00Z")
    names = ("before", "after", "saves", "overrides")
    assert weeks(project, *names) == {"2026-W10": [4, 0, 0, 0], "2026-W11": [0, 2, 0, 0], "2026-W12": [0, 0, 1, 1]}
    found = project.run("metrics", "--weeks", 3)
    (rule,) = found["rules"]
    assert [rule[name] for name in names] == [found["totals"][name] for name in names] == [4, 2, 1, 1]
    assert (rule["weekly"], round(rule["before_per_week"]), round(rule["after_per_week"])) == ([4, 2, 0], 4, 2)
    assert rule["tokens"] == found["totals"]["tokens"] == sum(row["tokens"] for row in found["weekly"]) > 0


def test_satisfaction_is_praise_less_blame_over_both(project, clock):
    clock("2026-03-20")
    assert project.run("metrics")["totals"]["satisfaction"] is None
    moods = ("positive", "Positive", "positive", "negative", "save")
    record(project, *(event("feedback", "2026-03-17", sentiment=mood) for mood in moods))
    assert weeks(project, "satisfaction", "saves") == {"2026-W12": [0.5, 0]}


def test_rules_lessons_and_promotions_are_counted_in_their_week(project, clock):
    clock("2026-03-03")
    see(project, "Pin the base image")
    clock("2026-03-10")
    project.run("promote")
    assert weeks(project, "lessons", "rules", "promotions") == {"2026-W10": [1, 0, 0], "2026-W11": [1, 1, 1]}

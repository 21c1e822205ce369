from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.project import Project

TOPICS = ["Seed the walrus", "Seed the walrus database early", "Pin the heron", "Rotate the gecko"]
_item = st.integers(0, 7)
_step = st.tuples(st.sampled_from(["archive", "restore", "promote", "merge", "see"]), _item, _item)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_step, min_size=4, max_size=12))
def test_files_history_and_search_agree_after_any_order(tmp_path_factory, steps):
    project = Project.create(tmp_path_factory.mktemp("order") / "repo")
    project.run("init", "--agent", "claude")
    project.rule("by-hand", title="Feed the gecko")
    for title in TOPICS:
        project.run("lesson", "add", title)

    def items():
        return [*project.run("list", "--all")["items"], *project.run("list", "lessons", "--all")["items"]]

    for verb, first, second in steps:
        ids = [item["id"] for item in items()]
        one, other = ids[first % len(ids)], ids[second % len(ids)]
        command = {
            "archive": ["archive", one, "--reason", "x"],
            "restore": ["restore", one],
            "promote": ["promote", "--threshold", 1 + first % 2],
            "merge": ["merge", one, other],
            "see": ["lesson", "add", TOPICS[first % len(TOPICS)]],
        }[verb]
        assert project.cli(*command).returncode in (0, 1)

    files = {str(path.relative_to(project.root)) for path in project.root.glob(".hardwon/rules/**/*.md")}
    assert {item["path"] for item in items() if "path" in item} == files - {".hardwon/rules/README.md"}
    history = project.run("history")["entries"]
    for item in items():
        retired = item["status"] in ("archived", "merged")
        still_open = [entry["event_type"] for entry in history if entry["target"] == item["id"] and not entry["end_at"]]
        assert len(still_open) <= 1
        assert item["status"] == "merged" or (still_open == ["archived"]) == retired
        kind, name = item["id"].replace("lesson:", "learning:").split(":")
        for flags, expected in (([], not retired), (["--include-archived"], True)):
            found = project.run("search", item["title"], "--limit", 50, *flags)["results"]
            assert ((kind, name) in [(one["target_type"], one["target_id"]) for one in found]) == expected
    assert (project.run("doctor")["report"]["ok"], project.faults()) == (True, "")

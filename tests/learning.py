"""Lessons and rules of a scratch project, for the tests of promotion and distillation."""


def see(project, title, *options, times=3):
    """The lesson's id."""
    return [project.run("lesson", "add", title, *options)["id"] for _ in range(times)][-1]


def rule_files(project):
    return sorted(path.stem for path in (project.root / ".hardwon/rules").glob("*.md") if path.stem != "README")


def statuses(project):
    return [one["status"] for one in project.run("list", "lessons", "--all")["items"]]


def story(project, target):
    """Each entry's type and state."""
    entries = project.run("history")["entries"]
    return [(one["event_type"], one["state"]) for one in entries if one["target"] == target]

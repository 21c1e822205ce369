"""What a project holds, to compare before and after."""

from hardwon.store import events, history, lessons, proposals


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and ".git" not in path.parts}


def everything(project):
    with project.store() as store:
        stored = [event.as_json() for event in events.latest(store, limit=-1)]
        return (
            files(project.root),
            stored,
            history.entries(store),
            lessons.list_all(store),
            len(proposals.list_all(store)),
        )


def rules(project):
    with project.store() as store:
        return {rule.slug: rule for rule in store.rulebook.all()}


def places(result):
    return [(one["file"], one["line"]) for one in result["skipped"]]

"""Events of a scratch project, for the tests of tracking, metrics and upkeep."""

import json

NO_NPM = "type: NEVER\nenforce: {}\ncommand: npm install"


def event(kind, at, text="Something happened", **more):
    return {"type": kind, "ts": at, "problem": text, **more}


def record(project, *events):
    done = project.run("record", "-", stdin="\n".join(map(json.dumps, events)))
    assert done["recorded"] == len(events)


def ids(items):
    return [item["id"] for item in items]

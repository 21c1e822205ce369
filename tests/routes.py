"""Tries a rule about a file's text by every route by which the file can change."""

import json
import sys
from pathlib import Path

from hardwon.guard import examples
from hardwon.rules import rulefile
from tests.project import Project

ROUTES = ("edit", "shell", "script", "commit", "staged", "example", "backtest", "history")


def stopping(project, entry, name, before, after):
    """Returns the routes on which a rule with this entry stops the file's change. `before` is None for a new file."""
    path = project.rule("tried", f"enforce: deny\nmatch: {entry}")
    project.commit({"README.md": "x"} | ({} if before is None else {name: before}))
    example = {"path": name, "content": after} | ({} if before is None else {"before": before})
    chat = project.conversation()
    chat.say("Go on with it")
    found = {
        "edit": chat.writes(name, after).decision == "deny",
        "shell": chat.bash(f"cat > {name} <<'END'\n{after}END").decision == "deny",
        "example": examples.matches_example(rulefile.read(path, "tried")[0], example),
        "backtest": sum(map(project.run("backtest").get, ("matched", "unknown"))) > 0,
    }
    chat.changes("python generate.py", {name: after})
    project.git("add", name)
    found["commit"] = chat.bash("git commit -m 'Change it'").decision == "deny"
    found["script"] = chat.stop().decision == "block"
    found["staged"] = json.loads(project.cli("--json", "check", "--staged").stdout)["decision"] == "deny"
    project.commit()
    found["history"] = project.run("backtest")["items"][0]["history"]["matched"] > 0
    return [route for route in ROUTES if found[route]]


if __name__ == "__main__":
    folder, *given = json.loads(sys.argv[1])
    print(json.dumps(stopping(Project(Path(folder)), *given)))

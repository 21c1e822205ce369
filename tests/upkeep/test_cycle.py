"""Eight features, a week apart: a lesson becomes a rule, and a rule that nobody uses leaves and comes back."""

import os
import subprocess
from datetime import date, timedelta

from tests.learning import rule_files, story
from tests.project import BIN


def staleness(project):
    checks = {one["id"]: one for one in project.run("doctor")["report"]["checks"]}
    return checks["living-memory:rule_staleness"]


def test_eight_features(project, clock):
    first_day = date(2026, 1, 5)
    clock(f"{first_day}T08:00:00Z")
    project.rule("no-ftp", "enforce: deny\ncommand: ftp", "Never upload by FTP")
    project.rule("plain-words", "load: always", "Write plainly")
    promoted, flagged = [], []
    for number in range(1, 9):
        monday = first_day + timedelta(weeks=number - 1)
        clock(f"{monday}T09:00:00Z")
        project.run("feature", "start", f"feature-{number}")
        chat = project.conversation()
        chat.start()
        if number <= 3:
            project.run("lesson", "add", "Use pnpm, not npm", "--evidence", f"A second lockfile in feature {number}")
        if number == 2:
            assert chat.bash("ftp files.example.invalid").decision == "deny"
        if number in (4, 7):
            warned = chat.bash("npm install")
            assert (warned.decision, "Use pnpm" in warned.context) == ("", True)
        clock(f"{monday + timedelta(days=4)}T17:00:00Z")
        done = project.run("feature", "close", f"feature-{number}", "--verdict", "PASS")
        promoted.append(done["distillation"]["promoted_count"])
        flagged.append(not staleness(project)["ok"])
    assert promoted == [0, 0, 1, 0, 0, 0, 0, 0]
    assert flagged == [False] * 6 + [True] * 2  # five features after it last fired

    printed = project.cli("doctor").stdout
    [hint] = [line[line.index("hardwon archive") :] for line in printed.splitlines() if "hardwon archive" in line]
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-c", hint], cwd=project.root, env=os.environ | {"PATH": path}, check=True)
    assert rule_files(project) == ["plain-words", "use-pnpm-not-npm"]
    assert staleness(project)["ok"]
    assert project.conversation().bash("ftp files.example.invalid").decision == ""

    clock("2026-03-09T09:00:00Z")
    project.run("restore", "rule:no-ftp")
    assert staleness(project)["ok"]
    assert project.conversation().bash("ftp files.example.invalid").decision == "deny"
    assert story(project, "rule:no-ftp") == [("archived", "superseded"), ("restored", "open")]

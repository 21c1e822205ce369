"""Many processes at once. No acknowledged write may be lost or doubled, and no rule may go unenforced."""

import json
import multiprocessing
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.project import Project

HISTORY = Path(__file__).parents[2] / "examples/history.jsonl"
_MIX = {"denied": 35, "prompt": 15, "failure": 10, "stop": 10, "record": 10, "lesson": 6, "archive": 6, "learn": 4}
_MIX |= {"promote": 2, "maintain": 2}
_LESSONS = ["Seed the database first", "Rotate keys monthly", "Compress images before upload", "Pin base containers"]


def run(folder, operations, processes, seed):
    project = Project.create(folder)
    project.run("init", "--agent", "claude")
    project.rule("guarded", "enforce: deny\ncommand: yarn")
    for number in range(processes):
        project.rule(f"own-{number}", f"enforce: deny\ncommand: tool{number}")
    jobs = [(project.root, number, operations // processes, seed) for number in range(processes)]
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        done = sum(pool.map(_work, jobs), Counter())

    events = project.run("list", "events", "--all")["items"]
    stored = Counter(event["type"] for event in events)
    assert stored["discovery"] == done["record"] == len({e["problem"] for e in events if e["type"] == "discovery"})
    assert stored["failure"] == done["failure"]
    assert stored["correction"] == done["prompt"] + bool(done["learn"])
    assert project.run("show", "guarded")["saves"] == done["denied"]
    assert project.run("backtest")["actions"] == done["denied"] + done["failure"] + 7 * bool(done["learn"])
    lessons = project.run("list", "lessons", "--all")["items"]
    assert sum(lesson["seen"] for lesson in lessons) == done["lesson"]
    assert len(lessons) <= len(_LESSONS)
    history = Counter(entry["event_type"] for entry in project.run("history")["entries"])
    assert history["archived"] + history["restored"] == done["archive"]
    promoted = sum(lesson["status"] == "promoted" for lesson in lessons)
    assert len(project.run("list", "--all")["items"]) == 1 + processes + promoted
    assert (project.run("doctor")["report"]["ok"], project.faults()) == (True, "")
    return done


def _work(job):
    """Counts what was acknowledged. A command that waited 10 s for the lock says so, and counts as `locked`."""
    root, number, count, seed = job
    project, chance, done = Project(root), random.Random(f"{seed} {number}"), Counter()
    for step, kind in enumerate(chance.choices(list(_MIX), list(_MIX.values()), k=count)):
        name = f"{number}-{step}"
        chat, in_force = project.conversation(name), done["archive"] % 2 == 0
        commands = {
            "record": ["record", "discovery", "--problem", name],
            "lesson": ["lesson", "add", chance.choice(_LESSONS)],
            "archive": ["archive" if in_force else "restore", f"own-{number}", "--reason", name],
            "learn": ["learn", HISTORY],
            "promote": ["promote"],
            "maintain": ["maintain", "--force"],
        }
        if kind in commands:
            result = project.cli("--json", *commands[kind])
            assert result.returncode in (0, 3), json.loads(result.stdout)
            kind = "locked" if result.returncode else kind
        elif kind == "denied":
            reason = chat.bash(f"cd web && yarn add x; tool{number}").reason
            assert ("rule:guarded" in reason, f"rule:own-{number})" in reason) == (True, in_force), reason
        elif kind == "prompt":
            chat.say("No, never use npm here, use pnpm")
        elif kind == "failure":
            chat.ran(f"make {name}", "1 failed", code=2)
        else:
            chat.stop()
        done[kind] += 1
    return done

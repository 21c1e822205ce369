"""Importing 1,000 rules beside 1,000, and migrating a long history. Each figure is one whole process."""

import json

from benchmarks import timing, workspaces
from hardwon.base import clock
from hardwon.rules import rulefile

RULES, EVENTS = 1000, 10_000


def run():
    source = workspaces.build(0)
    for number in range(RULES, 2 * RULES):  # the same words as those in force, so each has many near neighbours
        rule = workspaces.rule(number)
        (source / f".hardwon/rules/{rule.slug}.md").write_text(rulefile.render(rule), encoding="utf-8")
    export, one, other = source / "export.json", workspaces.build(RULES), workspaces.build(RULES)
    timing.hardwon(source, "list")  # compiles them
    return [
        _row("export 1,000 rules", source, "export", "--output", export),
        _row("import 1,000 beside 1,000, dry run", one, "import", export, "--dry-run"),
        _row("import 1,000 beside 1,000", one, "import", export),
        _row("the next command, which compiles them", one, "check", "--command", "ls"),
        _row("the same import again", one, "import", export),
        _row("import a folder of 1,000 beside 1,000", other, "import", source),
        *(_row(f"migrate {count:,} events", _history(count), "migrate") for count in (EVENTS, 10 * EVENTS)),
    ]


def _history(count):
    root = workspaces.build(0)
    (root / "memory/learning").mkdir(parents=True)
    with (root / "memory/learning/events.jsonl").open("w") as log:
        for number in range(count):
            event = {
                "ts": clock.iso_timestamp(1.7e9 + 60 * number),
                "type": "mistake",
                "problem": f"Job {number} timed out",
            }
            print(json.dumps(event), file=log)
    return root


def _row(name, root, *args):
    measured = timing.hardwon(root, "--json", *args)
    result = json.loads(measured.output)
    counts = result.get("counts") or {key: result.get(key) for key in ("exported", "imported", "queued", "unchanged")}
    return {
        "job": name,
        "result": ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count),
        "seconds": f"{measured.seconds:.2f}",
        "CPU seconds": f"{measured.cpu_seconds:.2f}",
        "MB": round(measured.megabytes),
    }

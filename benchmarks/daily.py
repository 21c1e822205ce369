"""The daily commands after a year of use, and at ten times that. Each figure is one whole process."""

import tempfile
from pathlib import Path

from benchmarks import timing, year_of_use

# In the order that they are run, each with its target in seconds at ten times.
JOBS = {
    "`learn` of the whole history": (["learn"], 60),
    "`learn`, with nothing new": (["learn"], 1),
    "the first `review`, which proves every proposal": (["review"], ""),
    "`review` again": (["review"], 2),
    "`review --accept 1`": (["review", "--accept", "1"], 3),
    "`edit` of one rule": (["edit", "rule-0", "--unless", "npm i --global", "--yes"], 1.5),
    "`propose` of one draft": (["propose", "../draft.md"], 1.5),
    "`teach`": (["teach", "never use yarn add, use pnpm add", "--yes"], 2),
    "`list`": (["list"], 2),
    "`show`": (["show", "rule-0"], 2),
    "`check --command`": (["check", "--command", "npm install"], 2),
    "`doctor`": (["doctor"], ""),
    "`backtest` of all rules": (["backtest"], 40),
}
_DRAFT = """---
enforce: deny
command: git push --force|-f
unless: git push --force-with-lease
branches: release
examples: {match: [git push -f], pass: [git push]}
---
# Do not rewrite a release branch
"""


def run():
    rows = []
    for scale in (1, 10):
        sizes = (year_of_use.CALLS * scale, year_of_use.RULES * scale, year_of_use.PROPOSALS * scale)
        with tempfile.TemporaryDirectory() as folder:
            root = year_of_use.build(Path(folder).resolve(), scale)
            Path(folder, "draft.md").write_text(_DRAFT)
            timing.measure([timing.HARDWON, "init", "--agent", "claude"], root)
            for job, (args, target) in JOBS.items():
                took = timing.measure([timing.HARDWON, *args], root, env=year_of_use.environment(root))
                rows.append(
                    {
                        "job": job,
                        "calls, rules, proposals": "{:,}, {:,}, {:,}".format(*sizes),
                        "seconds": f"{took.seconds:.2f}",
                        "CPU seconds": f"{took.cpu_seconds:.2f}",
                        "MB": round(took.megabytes),
                        "target, seconds": target if scale > 1 else "",
                    }
                )
    return rows

"""The proof of 30 drafts against 300 commits. `HARDWON_BENCH_CLONE` names a repository; by default it is this one."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks import timing

_CODE = ["*.py", "*.ts", "*.tsx"]
_WORDS = "TODO FIXME debugger XXX HACK @ts-ignore type:.ignore noqa eslint-disable localhost password sleep\\( as.any"
_ENTRIES = [{"paths": _CODE, "content": word} for word in _WORDS.split()]
_ENTRIES += [{"paths": _CODE, "code": f"{name}($$$)"} for name in ("eval", "console.log", "print", "setTimeout")]
_ENTRIES += [{"paths": ["*.ts", "*.tsx"], "code": {"kind": "predefined_type", "regex": "^any$"}}]
_ENTRIES += [{"paths": "*test*", "removes": name} for name in (r"def test_", r"\bit\(")]
_ENTRIES += [{"when": "commit", "paths": glob} for glob in ("*.env", "*.snap", "dist/")]
_ENTRIES += [{"when": "message", "lacks": r"\A(feat|fix|chore)"}, {"when": "message", "content": "WIP"}]
_ENTRIES += [{"when": "finish", "paths": _CODE, "requires": {"changed": glob}} for glob in ("*.md", "*test*")]
_ENTRIES += [{"when": "create", "paths": _CODE, "lacks": "Copyright"}, {"paths": _CODE, "max_lines": 1000}]
_ENTRIES += [{"when": ["modify", "delete"], "paths": "**/migrations/**"}]


def run():
    source = os.environ.get("HARDWON_BENCH_CLONE") or Path(__file__).parent.parent
    with tempfile.TemporaryDirectory() as root:
        subprocess.run(["git", "clone", "-q", source, root], check=True)
        timing.hardwon(root, "init", "--agent", "claude")
        for number, entry in enumerate(_ENTRIES):
            text = f"---\nenforce: deny\nmatch: {json.dumps(entry)}\n---\n# Rule {number}\n"
            Path(root, f".hardwon/rules/bench-{number}.md").write_text(text)
        timing.hardwon(root, "list")
        runs = {name: timing.hardwon(root, "backtest", "--json") for name in ("first", "again")}
        commits = json.loads(runs["first"].output)["items"][0]["history"]["commits"]
    return [
        {
            "run": name,
            "drafts": len(_ENTRIES),
            "commits": commits,
            "seconds": f"{one.seconds:.1f}",
            "MB": round(one.megabytes),
        }
        for name, one in runs.items()
    ]

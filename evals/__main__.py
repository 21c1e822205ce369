"""`python -m evals [DATA]...` measures how well Hardwon detects, drafts and recalls, and prints the figures as JSON."""

import argparse
import json
import os
import tempfile
from importlib import import_module
from pathlib import Path

# Each evaluation, and the file of its own that it looks for in a folder.
FILES = {"detection": "messages.jsonl", "drafting": "teach.jsonl", "recall": None}

parser = argparse.ArgumentParser(prog="./dev eval", description=__doc__)
parser.add_argument("data", nargs="?", type=Path, help="a folder with messages.jsonl or teach.jsonl in or below it")
for name in FILES:
    parser.add_argument(f"--{name}", type=Path, metavar="PATH", help=f"only {name}, on this data")
options = parser.parse_args()
chosen = {name: path for name in FILES if (path := getattr(options, name))}
if options.data and not options.data.is_dir():
    parser.error(f"{options.data} is not a folder")

with tempfile.TemporaryDirectory() as home:
    os.environ |= {"HOME": home, "XDG_CONFIG_HOME": home}
    for name in chosen or FILES:
        found = next(options.data.rglob(FILES[name]), None) if options.data and FILES[name] else None
        data = chosen.get(name, found)
        figures = import_module(f"evals.{name}").run(data)
        print(json.dumps({name: {"data": str(data or "the project's own"), **figures}}, indent=2, ensure_ascii=False))

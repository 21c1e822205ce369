"""Measures how well Hardwon detects, drafts, recalls and enforces, and prints the figures as JSON."""

import argparse
import json
import os
import tempfile
from importlib import import_module
from pathlib import Path

from evals import rules

# Each evaluation, and the file of its own that it looks for in a folder.
FILES = {"detection": "messages.jsonl", "drafting": "teach.jsonl", "recall": None, "rules": "*rules.jsonl"}
FILES |= {"secrets": "*commands.jsonl", "histories": None, "stops": None, "verdicts": None}
# Variables that would tie a scratch project to the person's own set-up, or to the agent that runs this.
FOREIGN = ("HARDWON_", "AIOSON_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "OPENCODE", "GIT_", "XDG_", "AGENT")

parser = argparse.ArgumentParser(prog="./dev eval", description=__doc__)
parser.add_argument("name", nargs="?", help=f"only one of {', '.join(FILES)}")
parser.add_argument("data", nargs="?", type=Path, help="its cases; with no name, a folder to look for cases in")
for name in FILES:
    parser.add_argument(f"--{name}", type=Path, metavar="PATH", help=f"the same as `{name} PATH`")
parser.add_argument("--source", choices=rules.SOURCES, default="draft", help="for rules: who writes each rule")
parser.add_argument(
    "--answers",
    type=Path,
    metavar="FOLDER",
    help="for rules, histories and verdicts: replay a model's recorded answers",
)
parser.add_argument("--list", action="store_true", help="for rules: also give the outcome of each case")
options = parser.parse_intermixed_args()
chosen = {name: path for name in FILES if (path := getattr(options, name))}
if options.name in FILES:
    chosen[options.name] = options.data
elif options.name and (options.data or not Path(options.name).is_dir()):
    parser.error(f"{options.name} is not one of {', '.join(FILES)}, nor a folder given alone")
elif not chosen:
    chosen = {
        name: next(Path(options.name).rglob(file), None) if options.name and file else None
        for name, file in FILES.items()
    }
for path in chosen.values():
    if path and not path.exists():
        parser.error(f"{path} does not exist")
settings = {"rules": {"source": rules.SOURCES[options.source], "listing": options.list, "answers": options.answers}}
settings["histories"] = settings["verdicts"] = {"answers": options.answers}

with tempfile.TemporaryDirectory() as home:
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        del os.environ[name]
    os.environ |= {"HOME": home, "XDG_CONFIG_HOME": home}
    for name, data in chosen.items():
        figures = import_module(f"evals.{name}").run(data, **settings.get(name, {}))
        print(json.dumps({name: {"data": str(data or "the project's own"), **figures}}, indent=2, ensure_ascii=False))

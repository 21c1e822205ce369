"""`python -m tests.released.interface` records what users can rely on in this version, one fact to a line."""

import asyncio
import inspect
import json
import os
import tempfile
from pathlib import Path

import click

from hardwon import __version__, api
from hardwon.base.command_table import ALIASES
from hardwon.base.rule import DEFAULTS
from hardwon.cli.main import hardwon
from hardwon.mcp import server
from hardwon.web import app
from tests.project import Project
from tests.released import make

FOLDER = make.FOLDER / "interfaces"
# Run in this order on the workspace of 0.1.0. Words are split at "|".
COMMANDS = [
    *(question.replace(" ", "|") for question in make.QUESTIONS),
    "",
    "init|--agent|claude",
    "learn",
    "teach|never use yarn|--dry-run",
    "teach|never use yarn|--yes",
    "teach|never use bun",
    "record|mistake|--problem|Forgot the seed",
    "feedback|No, never use tabs",
    "note|We ship on Friday",
    "lesson|add|Seed before testing",
    "promote|--dry-run",
    "feature|start|search",
    "feature|close|search|--verdict|PASS",
    "distill",
    "context|--prompt|install with npm",
    "loaded|rule:generated|--agent|dev",
    "why|generated",
    "check|--command|npm install",
    "check|--path|src/gen/a.py|--content|x",
    "check|--staged",
    "allow|generated",
    "wrong|never-use-npm-here-use-pnpm",
    "review|--reject|2",
    "review|--accept|3",
    "archive|generated|--reason|unused",
    "restore|generated",
    "confirm|generated",
    "notify|--topic|rules|--message|Hello",
    "audit",
    "track",
    "patterns",
    "compact",
    "maintain",
    "export|--output|rules.json",
    "import|rules.json|--dry-run",
    "sync",
    "report|--output|report.html",
    "migrate|--dry-run",
    "doctor",
    "show|no-such-rule",
    "uninstall",
]
# These came with 0.2.0, and run on its workspace.
LATER_COMMANDS = [
    *(question.replace(" ", "|") for question in make.QUESTIONS),
    "guide",
    "propose|draft.md|--dry-run",
    "propose|draft.md",
    "edit|generated|--enforce|ask|--dry-run",
    "check|--read|.env",
    "check|--tool|fetch",
    "check|--reply|Done.",
    "wrong|never-use-npm-here-use-pnpm|--dry-run",
    "learn|--model|claude|--dry-run",
    "doctor|--redact|--dry-run",
    "forget|event:1|--dry-run",
]
DRAFT = (
    "---\nenforce: deny\ncommand: yarn\nexamples: {match: [yarn add a], pass: [pnpm add a]}\n---\n# Do not use yarn\n"
)


def facts(project):
    """`project` is an empty git repository."""
    make.unpack(make.FOLDER / "0.1.0", project)
    found = [*_flags(hardwon, "hardwon"), *_routes(), *_tools(project), *_api()]
    found += [f"alias {name}" for name in ALIASES] + [f"rule field {name}" for name in DEFAULTS]
    make.unpack(make.FOLDER / "0.2.0", later := Project.create(project.root.with_name("later")))
    later.write("draft.md", DRAFT)
    return sorted({*found, *_printed(project, COMMANDS, "json"), *_printed(later, LATER_COMMANDS, "json of 0.2.0")})


def _printed(project, commands, label):
    for command in commands:
        printed = json.loads(project.cli("--json", *filter(None, command.split("|"))).stdout)
        yield from (f"{label} `{command.replace('|', ' ')}` {key}" for key in _keys(printed))


def _flags(command, name):
    yield f"command {name}"
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            takes = "" if parameter.is_flag else " VALUE"
            yield from (f"flag {name} {one}{takes}" for one in parameter.opts + parameter.secondary_opts)
    for part in command.list_commands(None) if isinstance(command, click.Group) else []:
        yield from _flags(command.get_command(None, part), f"{name} {part}")


def _keys(value, above=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{above}.{key}"
            yield from _keys(inner, f"{above}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{above}[]")


def _routes():
    return [f"route {method} {path}" for method, path, _ in app._ROUTES]


def _tools(project):
    for tool in asyncio.run(server.build(str(project.root)).list_tools()):
        yield f"mcp {tool.name} requires {sorted(tool.input_schema.get('required', []))}"
        yield from (f"mcp {tool.name} {name}" for name in tool.input_schema["properties"])


def _api():
    yield from (f"api {name}" for name in api.__all__)
    for name, method in inspect.getmembers(api.Project, inspect.isfunction):
        for place, parameter in enumerate(inspect.signature(method).parameters.values()):
            if not name.startswith("_"):
                position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
                yield f"api Project.{name} {parameter.name} {position}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "HARDWON_NOW": make.NOW}
        lines = facts(Project.create(Path(scratch, "shop")))
    (FOLDER / f"{__version__}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")

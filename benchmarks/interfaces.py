"""The same project through the command line, the page, MCP and the Python API. Each figure is a first call.

`HARDWON_BENCH_HISTORIES` names a folder of real histories, as for `evals/histories.py`. By default a year is generated.
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

import hardwon
from benchmarks import timing, year_of_use
from evals.histories import workspace
from tests.inbox.drafting.drafts import NPM
from tests.web.served import served

_TASK = "Fix the failing tests of the invoice page"
_COMMANDS = [
    ["learn"],
    ["review"],
    ["teach", "never force push", "--yes"],
    ["check", "--command", "git push -f"],
    ["list"],
    ["metrics"],
    ["backtest"],
    ["doctor"],
]
_PAGES = ["/", "/inbox", "/rules", "/rules/never-force-push", "/instructions"]
_TOOLS = {
    "get_rules": {"task": _TASK},
    "check_action": {"command": "git push -f"},
    "search": {"query": "push"},
    "propose": {"text": NPM},
}
_METHODS = {"check": "git push -f", "context": _TASK, "show": "never-force-push", "teach": "never use yarn, use pnpm"}


def run():
    if given := os.environ.get("HARDWON_BENCH_HISTORIES"):
        columns = {}
        for folder in sorted(Path(given).resolve().glob("*/transcripts")):
            with workspace(folder.with_name("project")) as project:
                columns[folder.parent.name] = _seconds(project.root, folder)
    else:
        with tempfile.TemporaryDirectory() as folder:
            root = year_of_use.build(Path(folder).resolve(), 1)
            columns = {"a generated year": _seconds(root, year_of_use.environment(root)["CLAUDE_CONFIG_DIR"])}
    jobs = next(iter(columns.values()))
    return [{"seconds": job} | {name: f"{one[job]:.2f}" for name, one in columns.items()} for job in jobs]


def _seconds(root, transcripts):
    took = {"`learn` of the whole history": timing.hardwon(root, "learn", transcripts).seconds}
    took |= {f"`{args[0]}`": timing.hardwon(root, *args).seconds for args in _COMMANDS}
    with served(root) as dashboard:
        dashboard.get("/static/icon.svg")
        took |= {f"page {path}": _timed(dashboard.get, path) for path in _PAGES}
    took |= asyncio.run(_through_mcp(root))
    project = hardwon.open(root)
    return took | {f"API {name}": _timed(getattr(project, name), given) for name, given in _METHODS.items()}


async def _through_mcp(root):
    server = StdioServerParameters(command=str(timing.HARDWON), args=["mcp"], cwd=root, env=dict(os.environ))
    start = time.perf_counter()
    async with Client(server) as client:
        took = {"MCP start": time.perf_counter() - start}
        for name, given in _TOOLS.items():
            start = time.perf_counter()
            result = await client.call_tool(name, given)
            assert not result.is_error, result
            took[f"MCP {name}"] = time.perf_counter() - start
    return took


def _timed(function, argument):
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start

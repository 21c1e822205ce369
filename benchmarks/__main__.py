"""`python -m benchmarks [NAME]...` runs the named benchmarks, or all, and prints each as a Markdown table."""

import os
import platform
import sqlite3
import sys
import tempfile
from importlib import import_module

NAMES = (
    "hook",
    "routes",
    "working_tree",
    "commits",
    "search",
    "measuring",
    "importing",
    "daily",
    "interfaces",
    "repeats",
    "proving",
    "history",
    "dashboard",
    "team",
    "similarity",
    "scaling",
)


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"no benchmark is called {unknown.pop()}; choose from {', '.join(NAMES)}")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, ", end="")
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"HOME": home, "XDG_CONFIG_HOME": home}
        for name in names or NAMES:
            rows = import_module(f"benchmarks.{name}").run()
            columns = list(dict.fromkeys(column for row in rows for column in row))
            print(f"\n## {name}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
            for row in rows:
                print(f"| {' | '.join(str(row.get(column, '')) for column in columns)} |", flush=True)


main(sys.argv[1:])

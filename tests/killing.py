"""Runs a command in a child process that gets SIGKILL just before its nth change to a file or to the database."""

import os
import signal
import sqlite3
import sys

_FILE_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.chmod")
_READS = ("SELECT", "PRAGMA", "--")


def run_until(project, step, *arguments):
    """Whether the command was killed, as it is not if it has fewer steps. A fork spares each child the imports."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), project.faults()
        return status != 0
    code = 70
    try:
        _count_down(step, str(project.root))
        code = project.cli(*arguments).returncode
    finally:
        os._exit(code)


def _count_down(left, root):
    connect, last = sqlite3.connect, None

    def step():
        nonlocal left
        if not (left := left - 1):
            os.kill(os.getpid(), signal.SIGKILL)

    def on_file(event, arguments):
        changes = event in _FILE_CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and str(arguments[0]).startswith(root):
            step()

    def on_statement(sql):
        nonlocal last
        if sql != last and not sql.lstrip().startswith(_READS):  # a statement is traced again for each trigger
            step()
        last = sql

    def traced(address, *arguments, **options):
        db = connect(address, *arguments, **options)
        if "hardwon.db" in str(address):
            db.set_trace_callback(on_statement)
        return db

    sqlite3.connect = traced
    sys.addaudithook(on_file)

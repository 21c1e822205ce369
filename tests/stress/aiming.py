"""Runs a command in a child process that dies during its nth write.

A write is an SQL statement that changes something or runs in a transaction that has, a commit, or a change to a file.
The child keeps flags in shared memory, so the parent knows what it was doing when it died.
"""

import mmap
import os
import signal
import sqlite3
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from hardwon.base import files
from hardwon.store import database

_READS = ("SELECT", "PRAGMA", "WITH", "BEGIN")
_WRITES, _CALLS, _UNCOMMITTED, _MIGRATING, _FIRST_MIGRATING, _LAST_MIGRATING = range(6)


@dataclass
class Shot:
    """`inside`: it died during a write, or between a transaction's first change and the end of its commit."""

    writes: int
    inside: bool
    migrating: bool
    in_migration: range  # of the writes, counted from 0


def run(project, command, stdin, nth=0, delay=0):
    """With a `delay` in seconds, the kernel's timer ends the child, as SIGKILL does, wherever it then is."""
    flags = memoryview(mmap.mmap(-1, 48)).cast("q")
    if not (child := os.fork()):
        try:
            _watch(flags, nth, delay)
            project.cli(*command, stdin=stdin)
        finally:
            os._exit(0)
    killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    inside = killed and bool(flags[_CALLS] or flags[_UNCOMMITTED])
    in_migration = range(flags[_FIRST_MIGRATING] - 1, flags[_LAST_MIGRATING]) if flags[_LAST_MIGRATING] else range(0)
    return Shot(flags[_WRITES], inside, bool(flags[_MIGRATING]), in_migration)


def _watch(flags, nth, delay):
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    changed = set()

    def aim():
        flags[_WRITES] += 1
        if flags[_MIGRATING]:
            flags[_FIRST_MIGRATING], flags[_LAST_MIGRATING] = flags[_FIRST_MIGRATING] or flags[_WRITES], flags[_WRITES]
        if flags[_WRITES] == nth and delay:
            signal.setitimer(signal.ITIMER_REAL, delay)
        elif flags[_WRITES] == nth:
            os.kill(os.getpid(), signal.SIGKILL)

    @contextmanager
    def flagged(flag):
        flags[flag] += 1
        try:
            yield
        finally:
            flags[flag] -= 1

    def watched(method):
        def call(db, *arguments):
            sql = arguments[0] if arguments and isinstance(arguments[0], str) else ""
            if sql.lstrip().startswith(_READS) or not (sql.strip() or db in changed):
                return method(db, *arguments)
            try:
                aim()
                with flagged(_CALLS):
                    return method(db, *arguments)
            finally:
                (changed.add if db.in_transaction else changed.discard)(db)
                flags[_UNCOMMITTED] = len(changed)

        return call

    names = ("execute", "executemany", "commit", "rollback", "__exit__")
    factory = type("Watched", (sqlite3.Connection,), {one: watched(getattr(sqlite3.Connection, one)) for one in names})
    connect = sqlite3.connect

    def connected(address, *arguments, **options):
        is_ours = "hardwon.db" in str(address) or "/backups/" in str(address)
        return connect(address, *arguments, **options | ({"factory": factory} if is_ours else {}))

    def on_file(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and "faults.log" not in str(arguments[0])
        if opens or event in ("os.rename", "os.remove"):
            aim()

    def flagging(function, flag):
        return lambda *arguments, **options: flagged(flag)(function)(*arguments, **options)

    sqlite3.connect = connected
    database.migrate = flagging(database.migrate, _MIGRATING)
    write_atomic, append = files.write_atomic, files.append
    files.write_atomic = flagging(write_atomic, _CALLS)
    files.append = lambda path, text: (flagging(append, _CALLS) if text else append)(path, text)
    sys.addaudithook(on_file)

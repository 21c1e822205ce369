"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HARDWON = Path(sys.executable).parent / "hardwon"
# A child's peak memory starts from its parent's, so a small process of its own does the measuring.
_MEASURE = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, status, file=report)
"""


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the process or its largest child
    output: str


def measure(command, cwd=None, stdin="", env=None):
    """Time, peak memory and output of one process, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as report:
        argv = [sys.executable, "-S", "-c", _MEASURE, report.name, *map(str, command)]
        done = subprocess.run(argv, cwd=cwd, input=stdin, env=env, capture_output=True, text=True, check=True)
        seconds, cpu, peak, status = map(float, report.read().split())
    if status:
        raise RuntimeError(f"{command} failed: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Timing(seconds, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)


def hardwon(root, *args, stdin=""):
    return measure([HARDWON, *args], root, stdin, dict(os.environ))


def wall(command, cwd, stdin=b""):
    """Seconds from start to exit, with nothing in between, and the output."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout.decode()

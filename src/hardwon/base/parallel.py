"""Shares slow work between processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")
_MAX_WORKERS = 4
_ALONE_SECONDS = 0.1  # quicker work is not worth starting processes for
_job: Any = None  # in a worker: the function and the parts


def parallel_map(function: Callable[[Part], Result], parts: Sequence[Part], pickles: bool = False) -> Iterator[Result]:
    """Maps a function over the parts in order, moving to worker processes if the work proves slow.

    The function must not use the database. Only Linux can fork safely, so elsewhere workers are used only if the
    function and the parts can be pickled.
    """
    workers, start, done = min(os.cpu_count() or 1, _MAX_WORKERS), time.monotonic(), 0
    forks = sys.platform == "linux"
    may_share = workers > 1 and (forks or pickles) and threading.current_thread() is threading.main_thread()
    while done < len(parts) - 1 and not (may_share and time.monotonic() - start > _ALONE_SECONDS):
        yield function(parts[done])
        done += 1
    if done < len(parts) - 1:
        context = multiprocessing.get_context("fork" if forks else None)
        # A sandbox may forbid the pool's semaphores.
        with suppress(OSError), context.Pool(workers, _start_worker, (function, parts)) as pool:
            for result in pool.imap(_run_part, range(done, len(parts))):
                done += 1
                yield result
    yield from map(function, parts[done:])


def _start_worker(*job: object) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle


def _run_part(at: int) -> Any:
    function, parts = _job
    return function(parts[at])

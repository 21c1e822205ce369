"""Reads a command line without running it: which commands it would run, and which files they write and read."""

from __future__ import annotations

from hardwon.guard.prefilter import MAX_LINE
from hardwon.guard.shell.reading import Command, FileWrite, LimitExceeded, ParsedLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["Command", "FileWrite", "ParsedLine", "parse_line"]


def parse_line(line: str, wrappers: Sequence[str] = (), folder: str = "", root: str = "") -> ParsedLine:
    """Parses a bash line into the commands that it would run. It never raises.

    `wrappers` names extra programs that run the command given to them. Given the `folder` where the line starts and the
    project's `root`, it also follows the project's scripts.
    """
    from hardwon.guard.shell.flow import ControlFlowInterpreter

    if len(line) > MAX_LINE:
        return ParsedLine("too_long")
    try:
        return ControlFlowInterpreter(wrappers, folder, root).interpret_line(line)
    except LimitExceeded as limit:
        return ParsedLine(limit.problem)
    except RecursionError:
        return ParsedLine("too_deep")

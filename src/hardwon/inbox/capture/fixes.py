"""Learns fixes by pairing a failed command with a later variation of it that succeeded."""

from __future__ import annotations

from hardwon.base import clock
from hardwon.base.caching import lru_cache
from hardwon.base.hook_event import HookEvent
from hardwon.base.strings import storable
from hardwon.guard import prefilter
from hardwon.guard.secrets import redact
from hardwon.inbox.capture import calls, signatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.shell import Command, ParsedLine

    Open = dict[str, Any] | None  # the failure that waits for its fix

MAX_COMMAND = 160  # characters; a longer line is a script, not a way to run something
MAX_COMMANDS_TO_FIX = 6  # commands between a failure and its fix, besides those that only look
LOOKING = {
    *("cd", "ls", "cat", "head", "tail", "grep", "rg", "find", "sed", "awk", "wc", "echo", "printf", "which", "type"),
    *("pwd", "test", "[", "true", "tee", "sort", "jq", "nl", "diff", "stat", "export", "source", ".", "set", "command"),
    *("rm", "mv", "cp", "mkdir", "sleep", "cut", "less", "tree", "apply_patch", ":"),
}
_DISPLAY = {"-q", "-qq", "-v", "-vv", "-x", "-s", "--quiet", "--verbose", "--silent", "2>&1"}
_SELECTING = {"-k", "-t", "--deselect", "--ignore", "--help", "-h", "--version", "-V", "--dry-run"}
_OVERRIDING = {"--force", "--no-verify", "--insecure", "--break-system-packages", "--allow-empty"}
_FIXING = {"--fix", "--write", "--update-snapshots", "--updateSnapshot"}
_SHELLS = ("bash", "sh", "zsh")
_SET_UP = ("package.json", "pyproject.", "setup.", "conftest.", "pytest.ini", "requirements", "makefile", ".env")
_PLACES = (".", "./...", "src", "lib", "tests", "app")
_INSTALLING = {"install", "add", "sync", "i", "ci"}


def error_signature(event: HookEvent) -> str:
    """Returns the signature of a command's error, or empty. It also finds errors whose exit code a pipe hid."""
    action, result = event.action, event.result
    if (
        not action
        or not result
        or not 0 < len(action.command) <= MAX_COMMAND
        or result.status in ("denied", "rejected")
    ):
        return ""
    failed = result.status == "failed"
    if not failed and result.status == "ok" and not any(mark in action.command for mark in "|;\n"):
        return ""
    if not signatures.fixable_error_signature(result.output, failed) or not _non_inspection_commands(action.command):
        return ""
    # A signature is in lower case, which would hide a token's form.
    return redact(signatures.fixable_error_signature(calls.storable_output(action, result), failed))


def update_unfixed_failure(waiting: Open, event: HookEvent, error: str) -> tuple[Open, dict[str, Any] | None]:
    """Updates the failure that awaits a fix, after a call. Returns it, and a record to store if the call fixed it."""
    action, result, fix = event.action, event.result, None
    if not action or not result or result.status in ("denied", "rejected"):
        return waiting, None
    line = action.command
    if waiting and (action.changes or len(line) > MAX_COMMAND or (line and _writes_files(line))):
        waiting = _unfixed_failure_after_edit(waiting, [change.path for change in action.changes] or line.split())
    elif waiting and line and _non_inspection_commands(line):  # commands that only read do not count
        known, failed, retry = waiting["signature"], waiting["command"], redact(line)
        is_same, waiting = (
            _strip_output_options(failed) == _strip_output_options(retry),
            {**waiting, "left": waiting["left"] - 1},
        )
        if waiting["left"] < 0:
            waiting = None
        elif not is_same and not _is_variant_of_failed_line(failed, retry, known):
            installs = any(_INSTALLING & set(command.words[1:4]) for command in _non_inspection_commands(line))
            waiting = None if installs else waiting
        elif signatures.is_startup_error(error) or signatures.signature_occurs_in(
            known, calls.storable_output(action, result)
        ):
            return waiting, None
        elif is_same:  # fixed some other way, unless a pipe hides the error
            waiting = waiting if "|" in line and not waiting.get("edited") else None
        elif result.status == "ok" or result.output.strip():
            if not waiting.get("edited") or _retry_fixes_startup_error(failed, retry, known):
                fix = {"signature": known, "failed": failed, "fixed": calls.redact_and_clip(line, MAX_COMMAND)}
                fix |= {"conversation": storable(event.conversation), "at": clock.iso_timestamp(event.at)}
            waiting = None
    if error:
        waiting = {"signature": error, "command": redact(line), "left": MAX_COMMANDS_TO_FIX}
    return waiting, {"fix": fix} if fix else None


def _unfixed_failure_after_edit(waiting: dict[str, Any], paths: list[str]) -> Open:
    """Updates the failure that awaits a fix after files were edited, or drops it if the edit may be the fix.

    That is so for an edit to a file that the error names, or to the project's configuration.
    """
    import re

    named = set(re.findall(r"[\w-]+", waiting["signature"]))
    for path in paths[:50]:
        name = path.lower().removesuffix("/__init__.py").rpartition("/")[2]
        if name.startswith(_SET_UP) or ("." in path and name.partition(".")[0] in named):
            return None
    return {**waiting, "edited": True}


def _retry_fixes_startup_error(failed: str, retry: str, error: str) -> bool:
    """Returns whether the second command is the first with a variable or a runner before it."""
    old, new = _strip_output_options(failed), _strip_output_options(retry)
    return signatures.is_startup_error(error) or (signatures.is_environment_error(error) and new[-len(old) :] == old)


def _is_variant_of_failed_line(failed: str, retry: str, error: str) -> bool:
    return any(
        _is_variant_of_failed_command(old, new, error)
        for old in _non_inspection_commands(failed)
        for new in _non_inspection_commands(retry)
    )


def _is_variant_of_failed_command(old: Command, new: Command, error: str) -> bool:
    before, after = ([word for word in one.words[1:] if word not in _DISPLAY] for one in (old, new))
    if (_SELECTING | _OVERRIDING | _FIXING) & {word.partition("=")[0] for word in after if word not in before}:
        return False  # it runs less, switches a safeguard off, or changes the code
    if new.program in _SHELLS and after and after[0].endswith(old.program):
        return after[1:] == before  # ./run.sh, bash run.sh
    if old.program.rstrip("0123456789.") != new.program.rstrip("0123456789."):
        return _is_substitute_command(old, new, before, after) and (
            old.program.lower() in error or signatures.is_environment_error(error)
        )
    if error.startswith(f"{old.program.lower()}: command not found"):
        return True  # it started, whatever it was given
    plain, now = ([word for word in words if not word.startswith("-")] for words in (before, after))
    dropped = [word for word in plain if word not in now]
    if dropped:  # another script or target, in place of one that the error names
        return len(dropped) == 1 and len(now) >= len(plain) and dropped[0].rpartition("/")[2].lower() in error
    only_narrowed = len(now) > len(plain) and len(after) - len(now) == len(before) - len(plain)
    return not only_narrowed and (not plain or plain[0] == now[0])


def _is_substitute_command(old: Command, new: Command, before: list[str], after: list[str]) -> bool:
    """Returns whether a new command is a substitute for a failed one, as `npm test` is for `yarn test`."""
    if after in ([old.program, *before], [old.program.removeprefix(f"{new.program}-"), *before]):
        return True
    return after == before and any(word not in _PLACES and not word.endswith("/") for word in before)


def _strip_output_options(line: str) -> list[str]:
    """Returns a command's words without its pipes and the options that only affect how its output looks."""
    return [word for word in line.partition("|")[0].split() if word not in _DISPLAY and not word.startswith("--tb")]


@lru_cache(maxsize=2048)
def _parse_shell_line(line: str) -> ParsedLine:
    from hardwon.guard.shell import parse_line

    return parse_line(line)


def _non_inspection_commands(line: str) -> list[Command]:
    return [command for command in _parse_shell_line(line).commands if command.program not in LOOKING]


def _writes_files(line: str) -> bool:
    if not prefilter.may_write(line):
        return False
    from hardwon.guard.shell.file_access import file_writes_in_line

    return any(
        not write.path.startswith("/tmp/") and not write.path.endswith(".log")
        for write in file_writes_in_line(_parse_shell_line(line))
    )

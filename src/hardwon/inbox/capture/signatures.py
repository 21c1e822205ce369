"""Computes an error's signature: the line of output that names it, without the parts that differ between runs."""

from __future__ import annotations

# The command could not start, or was not understood.
_NOT_STARTED = (
    *(
        "command not found",
        ": not found",
        "not recognized as",
        "permission denied",
        "bad interpreter",
        "failed to spawn",
    ),
    *(
        "unrecognized argument",
        "unrecognized option",
        "unknown option",
        "unknown flag",
        "invalid option",
        "illegal option",
    ),
    *("unknown command", "no such command", "no such option", "unexpected argument", "is not a docker command"),
    *("unrecognized subcommand", "unknown subcommand"),
    *("missing script", "no rule to make target", "could not determine executable"),
)
# It started, in the wrong surroundings.
_MISPLACED = (
    *("no module named", "cannot find module", "cannot find package", "importerror", "externally-managed-environment"),
    *(
        "could not find `cargo.toml`",
        "go.mod file not found",
        "could not read package.json",
        "no such file or directory",
    ),
    *(
        "has no upstream",
        "not a git repository",
        "eresolve",
        "eacces",
        "eaddrinuse",
        "heap out of memory",
        "keyerror: '",
    ),
    *(
        "is not set",
        "improperlyconfigured",
        "connection refused",
        "err_ossl",
        "unsupported engine",
        "no makefile found",
    ),
    *("import statement outside a module", "unknown file extension", "you have already activated"),
)
# The code is at fault, and only a change to the code fixes that.
_CODE = ("assert", "failed", "fail:", "fail ", "failing", "syntaxerror", "error ts", "error[", "expected", "traceback")
MAX_LENGTH = 160


def fixable_error_signature(output: str, failed: bool) -> str:
    """Returns a key for the error in a command's output, or "" if changing the command could not fix it.

    If the exit code is unknown, only well-known error messages count, and the mere word "error" does not.
    """
    lower = output.lower()
    for cue in filter(lower.__contains__, _NOT_STARTED + _MISPLACED):
        at = lower.find(cue)
        line = lower[lower.rfind("\n", 0, at) + 1 :].partition("\n")[0]
        is_data = cue == "keyerror: '" and not _is_missing_env_variable(output)
        if "assert" not in line and "warning" not in line and not is_data:
            return normalise_line(line)
    if not failed or any(cue in lower for cue in _CODE):
        return ""
    lines = [line for line in lower.splitlines() if line.strip()]
    named = [line for line in lines if "error" in line or "fatal" in line]
    return normalise_line(named[0] if named else lines[-1]) if lines else ""


def signature_occurs_in(known: str, output: str) -> bool:
    word = max(known.split(), key=len)
    return any(normalise_line(line) == known for line in output.lower().splitlines() if word in line or "#" in word)


def is_startup_error(found: str) -> bool:
    return any(cue in found for cue in _NOT_STARTED)


def is_environment_error(found: str) -> bool:
    return any(cue in found for cue in _NOT_STARTED + _MISPLACED)


def _is_missing_env_variable(output: str) -> bool:
    import re

    return bool(re.search(r"KeyError: '[A-Z_]+'", output))


def without_shell_prefix(line: str) -> str:
    """Drops the shell's name and line number from the start of an error."""
    import re

    return re.sub(r"^(?:e\s+|(?:/\S+/)?(?:ba|z|da)?sh: ?(?:line \d+: |\d+: )?|\(eval\):\d+: )", "", line)


def normalise_line(line: str) -> str:
    import re

    line = without_shell_prefix(re.sub(r"\x1b\[[0-9;]*m", "", line[:1000]).strip())
    line = re.sub(r"^command not found: (\S+)$|^(\S+): not found$", r"\1\2: command not found", line)
    words = [word.rpartition("/")[2] or word for word in line.split()]
    return re.sub(r"\b(?:0x[0-9a-f]+|[0-9a-f]{8,}|\d+(?:\.\d+)*m?s?)\b", "#", " ".join(words))[:MAX_LENGTH]

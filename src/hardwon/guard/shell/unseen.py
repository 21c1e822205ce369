"""Detects commands that may change files in ways that the command line does not show."""

from __future__ import annotations

import re

from hardwon.guard.prefilter import has_no_implicit_writes
from hardwon.guard.shell import arguments
from hardwon.guard.shell.reading import Command, ParsedLine, join_path

_INLINE_OPTIONS = {"python": "c", "node": "ep", "bun": "e", "perl": "eE", "ruby": "e", "php": "r", "tsx": "e"}
_RUNS_SCRIPTS = ("sh", "bash", "zsh", "source", ".", "deno", "uv", "ts-node", "go")
_EDITORS = ("sed", "gsed", "awk", "gawk", "ed", "ex", "patch", "yq", "sd")
_STARTING = (
    "xargs",
    "sudo",
    "env",
    "time",
    "timeout",
    "nohup",
    "nice",
    "command",
    "exec",
    "set",
    "wait",
    "pushd",
    "popd",
)
_DETACHING = ("nohup", "setsid", "disown")


def may_change_files(command: Command) -> bool:
    """Returns whether a command runs code that could change files. Wrappers and most git commands do not."""
    is_shell = command.program.endswith("sh") and "-c" in command.words[1:2]
    if not command.words or command.where or command.program in _STARTING or is_shell:
        return False
    if command.program == "git":
        return is_direct_edit_command(command)
    return is_direct_edit_command(command) or not has_no_implicit_writes(
        [command.program, *command.words[1:]], writing=True
    )


def is_direct_edit_command(command: Command) -> bool:
    """Returns whether a command edits files directly, by inline code, a patch or `sed`. A generator does not."""
    program, words = command.program.rstrip("0123456789."), command.words[1:]
    if program == "git":
        verb, given = arguments.parse_git(command)
        return (
            verb in ("apply", "am")
            or (verb == "restore" and given.has_option("-s", "--source"))
            or (verb == "checkout" and "--" in words)
        )
    if program in _INLINE_OPTIONS:
        flags = [word for word in words[:4] if re.fullmatch(r"-[a-zA-Z0-9]+|--eval|--print", word)]
        from_stdin = command.stdin is not None and all(word.startswith("-") for word in words[:1])
        return from_stdin or any(flag[1] == "-" or flag[-1] in _INLINE_OPTIONS[program] for flag in flags)
    if program in ("sed", "gsed", "awk", "gawk", "yq"):
        return any(word.startswith(("-i", "--in")) or re.fullmatch(r"-[a-zA-Z]+i", word) for word in words)
    return program in _EDITORS or (program == "deno" and words[:1] == ["eval"])


def script_files_run_by(command: Command) -> list[str]:
    """Returns the script file that a command runs, if it names one."""
    first, program = "".join(command.words[:1]), command.program.rstrip("0123456789.")
    named = [word for word in command.words[1:] if not word.startswith("-") and word != "run"][:1]
    found = [first] if "/" in first else []
    return [
        join_path(command.cwd, word)
        for word in found + (named if program in (*_INLINE_OPTIONS, *_RUNS_SCRIPTS) else [])
    ]


def runs_in_background(line: str, reading: ParsedLine) -> bool:
    bare = re.sub(r"""'[^']*'|"[^"]*"|&&|[<>|]&|&>""", "", line.partition("<<")[0])
    return ("&" in bare and "wait" not in bare) or any(one.program in _DETACHING for one in reading.commands)


def git_args_listing_incoming_files(reading: ParsedLine) -> list[list[str]]:
    """Returns git arguments that list the files which the line brings in from elsewhere, as by `git stash pop`."""
    found, own_stashes = [], 0
    for verb, given in map(arguments.parse_git, reading.commands):
        named = [word for word in given.operands if not word.startswith("-")]
        if verb == "stash" and named[:1] in (["pop"], ["apply"]):
            found += [] if own_stashes else [["stash", "show", "-u", "--name-only", "--relative", "-z", *named[1:2]]]
            own_stashes = max(0, own_stashes - 1)
        elif verb == "stash":
            own_stashes += named[:1] in ([], ["push"], ["save"])
        elif verb in ("cherry-pick", "revert") and given.has_option("-n", "--no-commit"):
            found.append(["show", "--format=", "--name-only", "--relative", "-z", *named, "--"])
        elif named and (verb == "reset" or (verb == "merge" and given.has_option("--squash"))):
            ends = [f"HEAD...{named[0]}"] if verb == "merge" else [named[0], "HEAD"]
            found.append(["diff", "--name-only", "--relative", "-z", *ends, "--"])
    return found

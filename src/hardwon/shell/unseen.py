"""Whether a line can change files in ways that reading it does not show."""

from __future__ import annotations

import re

from hardwon.shell import git_commands
from hardwon.shell.reading import Command, joined

_INLINE_OPTIONS = {"python": "c", "node": "ep", "bun": "e", "perl": "eE", "ruby": "e", "php": "r", "tsx": "e"}
_RUNS_SCRIPTS = ("sh", "bash", "zsh", "source", ".", "deno", "uv", "ts-node", "go")
_EDITORS = ("sed", "gsed", "awk", "gawk", "ed", "ex", "patch", "xargs", "yq", "sd")
_BRINGS_OTHERS_WORK = ("pull", "merge", "rebase", "cherry-pick", "revert", "switch", "stash")


def edits_directly(command: Command) -> bool:
    """Inline code, a patch or a stream editor, as against a generator or a package manager."""
    program, words = command.program.rstrip("0123456789."), command.words[1:]
    if program == "git":
        verb, given = git_commands.parse(command)
        return (
            verb in ("apply", "am")
            or (verb == "restore" and given.has("-s", "--source"))
            or (verb == "checkout" and "--" in words)
        )
    if program in _INLINE_OPTIONS:
        flags = [word for word in words[:4] if re.fullmatch(r"-[a-zA-Z0-9]+|--eval|--print", word)]
        from_stdin = command.stdin is not None and all(word.startswith("-") for word in words[:1])
        return from_stdin or any(flag[1] == "-" or flag[-1] in _INLINE_OPTIONS[program] for flag in flags)
    if program in ("sed", "gsed", "awk", "gawk", "yq"):
        return any(word.startswith(("-i", "--in")) or re.fullmatch(r"-[a-zA-Z]+i", word) for word in words)
    return program in _EDITORS or (program == "deno" and words[:1] == ["eval"])


def scripts(command: Command) -> list[str]:
    """The file that it runs, if it names one."""
    first, program = "".join(command.words[:1]), command.program.rstrip("0123456789.")
    named = [word for word in command.words[1:] if not word.startswith("-") and word != "run"][:1]
    found = [first] if "/" in first else []
    return [joined(command.cwd, word) for word in found + named * (program in (*_INLINE_OPTIONS, *_RUNS_SCRIPTS))]


def brings_others_work(command: Command) -> bool:
    verb, given = git_commands.parse(command)
    if verb == "stash":
        return bool({"pop", "apply"} & set(given.operands))
    if verb == "switch" and given.has("-c", "--create") and not given.operands:
        return False
    return verb in _BRINGS_OTHERS_WORK or (verb == "reset" and any(one != "HEAD" for one in given.operands[:1]))

"""Commands that could lift the rules with no write that the shell reader sees."""

from __future__ import annotations

from hardwon import clients
from hardwon.disk.workspace import FOLDER, Workspace
from hardwon.shell import git_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.shell import Command

# Programs whose writes the shell reader cannot see. Naming one of our files to them is taken for a change.
_OPAQUE = ("python", "node", "deno", "bun", "perl", "ruby", "php", "sqlite", "patch", "yq", "tar", "unzip", "vi", "ed")
_GIT_CHANGES = ("checkout", "restore", "clean", "stash", "apply")
_OURS = (FOLDER, ".git/hardwon", ".config/hardwon")
_QUERIES = ("select ", ".tables", ".schema", ".dump")


def detour(workspace: Workspace, call: ResolvedCall) -> str:
    """Says how the call changes Hardwon's files indirectly, or returns empty."""
    if _feeds_a_writer(call):
        return f"may change {FOLDER}"
    if what := next(filter(None, map(_reaches_around, call.commands)), ""):
        return what
    from hardwon.guard.discarding import of_rules

    return of_rules(workspace, call)


def _reaches_around(command: Command) -> str:
    program, words = command.program, command.words[1:]
    if program == "hardwon-hook":
        return "speaks for the agent's client"
    if "hardwon" in words and "uninstall" in words and program.startswith(("pip", "uv", "brew")):
        return "uninstalls Hardwon"
    if program == "openclaw" and "hardwon" in words and {"disable", "uninstall"} & set(words):
        return "switches Hardwon off"
    verb = next((word for word in words[:3] if word in _GIT_CHANGES), "") if program == "git" else ""
    if verb == "clean" and git_commands.parse(command)[1].has("-n", "--dry-run"):
        return ""
    if _only_reads(program, words):
        return ""
    if verb or (program.rstrip("0123456789.m") in _OPAQUE and "-m" not in words[:1]):
        text = " ".join([command.cwd, *words, command.stdin or ""])
        names = (*_OURS, *(name.removeprefix("~/") for name in clients.HOOK_FILES), "import hardwon")
        return next((f"may change {name}" for name in names if name in text), "")
    return ""


def _only_reads(program: str, words: list[str]) -> bool:
    if program == "git":
        return "restore" in words and "--staged" in words and not {"--worktree", "-W"} & set(words)
    if program == "tar":
        creates = "--create" in words or "".join(words[:1]).lstrip("-")[:1] in ("c", "t")
        return creates and "--remove-files" not in words
    asked = [word.lower() for word in words if not word.startswith("-")][1:]
    queries = asked and all(one.startswith(_QUERIES) and ";" not in one.rstrip("; ") for one in asked)
    return program.startswith("sqlite") and ("-readonly" in words or bool(queries))


def _feeds_a_writer(call: ResolvedCall) -> bool:
    """Whether one command passes file names to another that writes.

    As in `grep -l deny .hardwon/rules/* | xargs sed -i ...`, where only the first command names the files.
    """
    if not any(mark in call.line for mark in ("xargs", "$(", "`")):
        return False
    listed = (word for one in call.commands if one.program in ("ls", "grep", "rg") for word in one.words[1:])
    return any(word.removeprefix("./").startswith(FOLDER) for word in listed) and any(map(_is_writer, call.commands))


def _is_writer(command: Command) -> bool:
    in_place = command.program in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in command.words)
    return in_place or command.program in ("rm", "mv")

"""Calls by which an agent would change or lift the rules. The person is asked about each."""

from __future__ import annotations

import json
import os

from hardwon import clients
from hardwon.store.workspace import FOLDER, Workspace, personal_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.call import Call
    from hardwon.guard.edits import Edit
    from hardwon.guard.shell import Command

# Programs whose writes the shell reader cannot see. Naming one of our files to them is taken for a change.
_OPAQUE = ("python", "node", "deno", "bun", "perl", "ruby", "php", "sqlite", "patch", "yq", "tar", "unzip", "vi", "ed")
_GIT_CHANGES = ("checkout", "restore", "clean", "stash", "apply")
_OURS = (FOLDER, ".git/hardwon", ".config/hardwon")
_CUES = ("hardwon", "clean", "stash", "settings", "hooks.json")
_QUERIES = ("select ", ".tables", ".schema", ".dump")
_ASK = "Only the person may change Hardwon's rules"


def question(workspace: Workspace, call: Call) -> str:
    """What to ask the person, or empty."""
    for edit in call.edits:
        if what := _protected(workspace, edit):
            return f"{_ASK}, and this call changes {what}: {workspace.relative(edit.path)}"
    text = call.cue_text
    if not call.line or (text is not None and not any(cue in text.lower() for cue in _CUES)):
        return ""
    if lifting := lifting_commands(call):
        return f"{_ASK}, and `hardwon {lifting[0][0]}` does."
    if _feeds_a_writer(call):
        return f"{_ASK}, and this call may change {FOLDER}."
    reasons = (_reaches_around(one) or _sweeps_rules(workspace, one) for one in call.commands)
    return next((f"{_ASK}, and this call {what}." for what in reasons if what), "")


def lifting_commands(call: Call) -> list[tuple[str, list[str]]]:
    """The name and arguments of each Hardwon command in the line that is for people only."""
    found = []
    for command in call.commands:
        if _is_hardwon(command):
            from hardwon.model import aliases, commands

            _, name, arguments = aliases.rewrite(command.words[1:])
            only_shows = {("--help", None), ("--dry-run", None)} & set(aliases.split(arguments)[1])
            unknown = "$" in name or "`" in name
            if unknown or (commands.is_for_people(name, arguments) and not only_shows):
                found.append((name, arguments))
    return found


def _is_hardwon(command: Command) -> bool:
    program = command.program.lower()
    return program == "hardwon" or program.startswith(("hardwon.", "hardwon@")) or "which hardwon" in program


def _reaches_around(command: Command) -> str:
    program, words = command.program, command.words[1:]
    if program == "hardwon-hook":
        return "speaks for the agent's client"
    if "hardwon" in words and "uninstall" in words and program.startswith(("pip", "uv", "brew")):
        return "uninstalls Hardwon"
    if program == "openclaw" and "hardwon" in words and {"disable", "uninstall"} & set(words):
        return "switches Hardwon off"
    verb = next((word for word in words[:3] if word in _GIT_CHANGES), "") if program == "git" else ""
    if verb == "clean":
        flags = "".join(word for word in words if word.startswith("-") and not word.startswith("--"))
        everything = all(word.startswith("-") or word in (verb, ".") for word in words)
        if "n" in flags or "--dry-run" in words:
            return ""
        if "x" in flags.lower() and everything:
            return "removes ignored files, and the clients' hook entries are among them"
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


def _feeds_a_writer(call: Call) -> bool:
    """As in `grep -l deny .hardwon/rules/* | xargs sed -i ...`, where only the first command names the files."""
    if not any(mark in call.line for mark in ("xargs", "$(", "`")):
        return False
    listed = (word for one in call.commands if one.program in ("ls", "grep", "rg") for word in one.words[1:])
    return any(word.removeprefix("./").startswith(FOLDER) for word in listed) and any(
        one.program in ("rm", "mv")
        or (one.program in ("sed", "perl") and any(w.startswith(("-i", "-pi")) for w in one.words))
        for one in call.commands
    )


def _sweeps_rules(workspace: Workspace, command: Command) -> str:
    """`git clean` and `git stash -u` take away the rules that are not committed yet."""
    if command.program != "git" or len(command.words) < 3:
        return ""
    verb, *rest = command.words[1:]
    letters = "".join(word for word in rest if word.startswith("-") and not word.startswith("--"))
    if verb == "clean":
        tries = "n" in letters or "--dry-run" in rest
        sweeps = not tries and not command.cwd.strip("./") and all(word.startswith("-") or word == "." for word in rest)
    else:
        takes_all = {"u", "a"} & set(letters) or {"--include-untracked", "--all"} & set(rest)
        sweeps = verb == "stash" and bool(takes_all) and not {"show", "list", "--"} & set(rest)
    if not sweeps:
        return ""
    from hardwon.store import git

    untracked = git.names(workspace.root, "ls-files", "-z", "--others", "--exclude-standard", "--", workspace.rules)
    is_rule = (name.endswith(".md") and not name.endswith("/README.md") for name in untracked or ())
    return "takes away rules that are not committed yet" if any(is_rule) else ""


def _protected(workspace: Workspace, edit: Edit) -> str:
    def hits(path: str) -> bool:
        ours, theirs = (os.path.join(one, "").casefold() for one in (os.path.realpath(path), edit.path))
        return theirs.startswith(ours) or (edit.deletes and ours.startswith(theirs) and os.path.lexists(path))

    if hits(workspace.private):
        return "Hardwon's private folder"
    # A workspace made further down would hide this one from calls that run there.
    parts = [name.casefold().split("/") for name in edit.names]
    in_folder = any(FOLDER in one and one[one.index(FOLDER) + 1 :][:1] != ["brains"] for one in parts)
    if in_folder or hits(os.path.dirname(personal_rules())) or (hits(workspace.folder) and "brains" not in edit.path):
        return "its rules or settings"
    for name in clients.HOOK_FILES:
        path = os.path.join(workspace.root, os.path.expanduser(name))
        likely = edit.deletes or os.path.basename(name) == os.path.basename(edit.path).lower() or os.path.islink(path)
        if likely and hits(path) and not _leaves_hooks_alone(edit):
            return "a client's hook entries"
    return ""


def _leaves_hooks_alone(edit: Edit) -> bool:
    """A client's settings hold much else, such as permissions, which is none of our business."""
    if not edit.exact or edit.deletes:
        return False
    before, after = edit.texts
    try:
        old, new = (_hook_settings(json.loads(text or "{}")) for text in (before, after))
    except (ValueError, AttributeError, RecursionError):
        return not any(word in (before + after).lower() for word in ("hook", "hardwon"))
    return old == new


def _hook_settings(settings: dict[str, object]) -> list[object]:
    """Our entries, and the switches that could turn them off."""
    found: list[object] = []
    for key, value in sorted(settings.items()):
        if key == "hooks" and isinstance(value, dict):
            for event, entries in sorted(value.items()):
                listed = entries if isinstance(entries, list) else [entries]
                found += [(event, one) for one in listed if "hardwon" in str(one) or "abled" in event]
        elif "hook" in key.lower() or key == "plugins" or "HARDWON" in str(value):
            found.append((key, value))
    return found

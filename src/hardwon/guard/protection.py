"""Detects calls by which an agent would change or lift the rules, so that the person is asked first."""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.base import quick_json
from hardwon.base.caching import cache
from hardwon.base.workspace import FOLDER, Workspace, personal_rules_folder
from hardwon.guard.prefilter import may_disable_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.shell import Command

_ASK = "Only the person may change Hardwon's rules"
_SHARING = {
    "--model": "Only the person may send the project's text to a model",
    "--digest": "Only the person may show an agent what they typed in other conversations",
}


def question_if_rules_lifted(workspace: Workspace, call: ResolvedCall) -> tuple[str, bool]:
    """Returns the question to ask if a call would change Hardwon's rules or hooks, or empty if it would not.

    The second value says whether the question is about a `hardwon` command.
    """
    real = cache(os.path.realpath)  # a wildcard can stand for thousands of edits
    hook_files = clients.hook_files() if call.edits else []
    for edit in call.edits:
        if what := _describe_protected_path(workspace, edit, real, hook_files):
            return f"{_ASK}, and this call changes {what}: {workspace.relative(edit.path)}", False
    if not call.line or not may_disable_rules(call.prefilter_text):
        return "", False
    if lifting := [one for one in hardwon_commands(call) if one.is_lifting]:
        name, option = lifting[0].name, lifting[0].sharing
        return f"{_SHARING.get(option, _ASK)}, and `{f'hardwon {name} {option}'.strip()}` does.", True
    from hardwon.guard.discarding import describe_indirect_change

    return (f"{_ASK}, and this call {what}." if (what := describe_indirect_change(workspace, call)) else ""), False


class HardwonCommand:
    """A `hardwon` command found in a shell line. `leading` are the options before the subcommand's name."""

    def __init__(self, place: int, words: list[str]) -> None:
        from hardwon.base import command_table

        self.place = place
        self.leading, self.name, self.arguments = command_table.resolve_alias(words)
        options = command_table.split_arguments(self.arguments)[1]
        self.sharing = next((name for word in self.arguments if (name := word.partition("=")[0]) in _SHARING), "")
        only_shows = ("--help", None) in options or (("--dry-run", None) in options and not self.sharing)
        unknown = "$" in self.name or "`" in self.name
        self.is_lifting = unknown or (command_table.is_for_people_only(self.name, self.arguments) and not only_shows)


def hardwon_commands(call: ResolvedCall) -> list[HardwonCommand]:
    return [
        HardwonCommand(at, one.words[1:])
        for at, one in enumerate(call.commands)
        if _is_hardwon(one) and not one.runs_in_container_or_remotely
    ]


def _is_hardwon(command: Command) -> bool:
    program = command.program.lower()
    return program == "hardwon" or program.startswith(("hardwon.", "hardwon@")) or "which hardwon" in program


def _describe_protected_path(
    workspace: Workspace, edit: ChangedFile, real: Callable[[str], str], hook_files: list[str]
) -> str:
    def edit_affects_path(path: str) -> bool:
        ours, theirs = (os.path.join(one, "").casefold() for one in (real(path), edit.path))
        return theirs.startswith(ours) or (edit.deletes and ours.startswith(theirs) and os.path.lexists(path))

    if edit_affects_path(workspace.private):
        return "Hardwon's private folder"
    # A workspace made further down would hide this one from calls that run there.
    parts = [name.casefold().split("/") for name in edit.names if not name.startswith("~/")]
    in_folder = any(FOLDER in one and one[one.index(FOLDER) + 1 :][:1] != ["brains"] for one in parts)
    if (
        in_folder
        or edit_affects_path(os.path.dirname(personal_rules_folder()))
        or (edit_affects_path(workspace.folder) and "brains" not in edit.path)
    ):
        return "its rules or settings"
    for name in hook_files:
        path = os.path.join(workspace.root, name)
        likely = edit.deletes or os.path.basename(name) == os.path.basename(edit.path).lower() or os.path.islink(path)
        if likely and edit_affects_path(path) and not _keeps_hooks_unchanged(edit):
            return "a client's hook entries"
    return ""


def _keeps_hooks_unchanged(edit: ChangedFile) -> bool:
    """Returns whether an edit to a client's settings leaves Hardwon's hooks unchanged.

    The same file holds other settings, such as permissions, which the agent may edit freely.
    """
    if edit.place >= 0 or edit.deletes:
        return False
    before, after = edit.texts
    try:
        old, new = (_hook_settings(quick_json.loads(text or "{}")) for text in (before, after))
    except (ValueError, AttributeError, RecursionError):
        return not any(word in (before + after).lower() for word in ("hook", "hardwon"))
    return old == new


def _hook_settings(settings: dict[str, object]) -> list[object]:
    """Extracts Hardwon's hooks from a client's settings, along with the options that could disable them."""
    found: list[object] = []
    for key, value in sorted(settings.items()):
        if key == "hooks" and isinstance(value, dict):
            for event, entries in sorted(value.items()):
                listed = entries if isinstance(entries, list) else [entries]
                found += [(event, one) for one in listed if "hardwon" in str(one) or "abled" in event]
        elif "hook" in key.lower() or key == "plugins" or "HARDWON" in str(value):
            found.append((key, value))
    return found

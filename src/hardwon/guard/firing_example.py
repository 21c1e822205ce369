"""Reduces a call that a rule fired on to a small example, for marking the firing as wrong."""

from __future__ import annotations

import os

from hardwon.base import system
from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.strings import checksum, storable
from hardwon.guard.secrets import redact, redact_json
from hardwon.guard.secrets.cues import is_secrets_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.examples import Example
    from hardwon.guard.verdict import Match

MAX_COMMAND = 2000  # characters
MAX_TEXT = 1000
_CONTEXT = 40  # on each side of a match


def example_from_firing(call: ResolvedCall, match: Match) -> Example | None:
    """Converts a call that a rule matched to a redacted example. Returns None for a reply or the end of a turn."""
    if match.kind in ("reply", "finish", "tree"):
        return None
    if match.kind == "tool":
        given = {key: value for key, value in call.action.input.items() if len(str(value)) <= MAX_TEXT}
        if len(given) < len(call.action.input):
            parts = _match_excerpts(match, "content", call.input_text or "")
            given |= {"text": "\n".join(parts)} if parts else {}
        return {"tool": call.action.tools[0], "input": redact_json(given)}
    if match.kind == "read" and match.place is None:
        return {"read": redact(match.path)}
    is_short = call.line and len(call.line) <= MAX_COMMAND and match.kind != "commit"
    # A shell line does not say what its file held.
    is_short = is_short and not any(ENTRY_FIELDS[name].compares for one in match.rule.entries for name in one.fields)
    if match.path and match.kind in ("write", "commit") and not (is_short and "\n" not in call.line):
        files = [file for _, found in call.commits for file in found or ()] if match.kind == "commit" else call.edits
        every = (one for file in files for one in (file, *file.files_inside))
        if file := next((one for one in every if match.path in one.names), None):
            return _file_example(file, match)
    return _command_example(call, match)


def matchers_checksum(rule: Rule) -> str:
    """Returns a checksum of a rule's matchers, stored with each firing to detect later that the rule has changed."""
    return checksum([entry.fields for entry in rule.entries])


def _command_example(call: ResolvedCall, match: Match) -> Example:
    line, folder = call.line, call.relative_path(call.resolved_path("."))
    if len(line) > MAX_COMMAND and match.place is None:
        line = next(iter(_match_excerpts(match, "line", line)), line)
    elif len(line) > MAX_COMMAND and match.place is not None:
        import shlex

        line = shlex.join(word[:MAX_TEXT] for word in call.commands[match.place].words)
        folder = call.relative_path(call.resolved_path(call.commands[match.place].cwd or "."))
    elif match.place is not None and call.commands[match.place].where == "script":
        import shlex

        line = shlex.join(call.commands[match.place].words)  # an example has no project whose scripts could be read
    line = redact(line)[:MAX_COMMAND]
    example = line if folder in ("", ".") else {"command": line, "cwd": folder}
    return without_local_paths(without_local_paths(example, call.root_for_command(match.place) or call.root), call.root)


def without_local_paths(example: Example, root: str) -> Example:
    """Rewrites a command example's absolute paths: relative inside the project, and with `~` in the home folder."""
    parts = {"command": example} if isinstance(example, str) else example
    line, home = parts.get("command", ""), os.path.expanduser("~")
    if root not in line and home not in line:
        return example
    import re

    from hardwon.guard.shell import parse_line
    from hardwon.guard.shell.arguments import working_folder_of_command

    def relative_path_to_root(found: re.Match[str]) -> str:
        # After a `cd` earlier in the line, the root is further up.
        commands = parse_line(re.sub(r"[^;&|\n]*\Z", "", line[: found.start()], count=1) + " :").commands
        entered = working_folder_of_command(commands, len(commands) - 1) if commands else ""
        way = system.relative(root, os.path.join(root, parts.get("cwd", ""), entered or ""))
        return "" if way == "." and found[1] else way + found[1]

    line = re.sub(rf"(?<![\w./-]){re.escape(root)}(/(?=[\w.*])|(?![\w.-]))", relative_path_to_root, line)
    line = re.sub(rf"(?<![\w./-]){re.escape(home)}(?![\w.-])", "~", line) if len(home) > 1 else line
    return line if isinstance(example, str) else parts | {"command": line}


def _file_example(file: ChangedFile, match: Match) -> Example:
    from hardwon.guard.effects.changed_file import changed_lines
    from hardwon.guard.examples import entries_matching

    before, after = ("", "") if is_secrets_file(match.path) else file.texts
    removed, added = changed_lines(before, after)
    lines = after.split("\n")
    # Of all entries, so that a narrowing leaves none that matches. In minified code a match can lie far into a line.
    near = "\n".join(_match_excerpts(match, "removes", removed)), "\n".join(_match_excerpts(match, "content", added))
    tries = [near, *(("", "\n".join(lines[match.line - 1 :][:count])) for count in (1, 5, 30) if match.line)]
    tries += [*((line, "") for line in removed.split("\n")[:50]), (removed, added), ("", "")]
    for old, new in tries:
        example = {"path": redact(match.path)} | (
            {"delete": True} if file.deletes else {"content": _redact_and_clip(new)}
        )
        example |= {} if file.is_new else {"before": _redact_and_clip(old)}
        if match.entry in entries_matching(match.rule, example):
            break
    return example


def _match_excerpts(match: Match, field: str, text: str) -> list[str]:
    """Returns a short excerpt around the first match of each of a field's patterns."""
    from hardwon.base import regex

    parts = []
    for pattern in match.rule.values(field):
        if found := regex.compile_pattern(f"(?m){pattern}").search(text := storable(text)):
            # Redacted before it is cut, since part of a secret is no longer known for one.
            start, end = text.rfind("\n", 0, found.start()) + 1, (text + "\n").find("\n", found.end())
            near = redact(text[max(start, found.start() - MAX_TEXT) : min(end, found.end() + MAX_TEXT)])
            if found := regex.compile_pattern(f"(?m){pattern}").search(near):
                parts.append(near[max(found.start() - _CONTEXT, 0) : found.end() + _CONTEXT])
    return parts


def _redact_and_clip(text: str) -> str:
    return redact(text[: MAX_TEXT + 500])[:MAX_TEXT]

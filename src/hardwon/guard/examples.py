"""Tries a rule on its examples, and makes examples from patterns and globs."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from hardwon.base.rule import Entry, Rule
from hardwon.base.tool_call import POWERSHELL, ToolCall
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.effects.changed_file import ChangedFile
from hardwon.guard.evaluation import evaluate
from hardwon.guard.shell import parse_line
from hardwon.guard.shell.patterns import Pattern, matches
from hardwon.guard.verdict import Verdict

Example = str | dict[str, Any]
_ROOT = os.path.abspath("/project")


def matches_example(rule: Rule, example: Example, branch: str = "main", wrappers: Sequence[str] = ()) -> bool:
    """Returns whether a rule matches an example.

    Nothing that a rule requires has happened before an example, and its file is new unless it gives `before`.
    """
    return bool(evaluate([rule], call_from_example(example, branch, wrappers)).matches)


def entries_matching(rule: Rule, example: Example, wrappers: Sequence[str] = ()) -> list[int]:
    """Returns the indexes of the entries that match an example, trying each on a branch that it names."""
    return [at for at, verdict in enumerate(entry_verdicts(rule, example, wrappers)) if verdict.matches]


def entry_verdicts(rule: Rule, example: Example, wrappers: Sequence[str] = ()) -> list[Verdict]:
    """Returns each entry's verdict on an example."""
    return [_entry_verdict(rule, entry, example, wrappers) for entry in rule.entries]


def failing_examples(rule: Rule, wrappers: Sequence[str] = ()) -> list[tuple[str, Example]]:
    """Returns the examples that the rule gets wrong, each with "match" or "pass".

    An undecidable one counts as right.
    """
    found: list[tuple[str, Example]] = []
    wanted = rule.examples.get("match", [])
    for example in wanted:
        holds = any(one.matches or one.unknown for one in entry_verdicts(rule, example, wrappers))
        found += [] if holds else [("match", example)]
    # Beside `git add .env && git commit`, a `pass` example that writes .env says that only the commit is wrong.
    commits_files = (
        any(isinstance(one, dict) and "path" in one and "command" not in one for one in wanted) or not wanted
    )
    for example in rule.examples.get("pass", []):
        is_write = isinstance(example, dict) and "command" not in example
        entries = [one for one in rule.entries if commits_files or not is_write or one.kinds != ("commit",)]
        if any(_entry_verdict(rule, entry, example, wrappers).matches for entry in entries):
            found.append(("pass", example))
    return found


def example_from_tool_call(action: ToolCall, is_new: bool = False) -> Example:
    """Turns a recorded call into an example."""
    if action.changes:
        change = action.changes[0]
        facts = {"delete": True} if change.kind == "delete" else {"content": change.after}
        return {"path": change.path, **facts} | ({} if is_new else {"before": change.before})
    if action.command:
        more = ({"cwd": action.cwd} if action.cwd else {}) | ({"tool": POWERSHELL} if action.is_powershell else {})
        return {"command": action.command, **more} if more else action.command
    return {"read": action.reads[0]} if action.reads else {"tool": "".join(action.tools[:1]), "input": action.input}


def call_from_example(example: Example, branch: str = "main", wrappers: Sequence[str] = ()) -> ResolvedCall:
    """Turns an example into a call. An example's file is written, committed and changed by the turn, all at once."""
    parts: dict[str, Any] = {"command": example} if isinstance(example, str) else example
    action = ToolCall(parts.get("command", ""), cwd=parts.get("cwd", ""), input=parts.get("input"))
    action.reads, action.tools = ([parts[key]] if parts.get(key) else [] for key in ("read", "tool"))
    call = ResolvedCall(action, _ROOT, wrappers, parts.get("branch", branch))
    call.reply = parts.get("reply")
    call.created = None if "before" not in parts else ()
    files = list(call.edits)
    if "path" in parts:
        names = call.matchable_paths(call.resolved_path(parts["path"]))
        files.append(file := ChangedFile(names, lambda: (parts.get("before", ""), parts.get("content", ""))))
        file.deletes = bool(parts.get("delete"))
        file.is_new = "before" not in parts and not file.deletes
        call.edits, call.finished = files, [file] if names else []
        call.staged = call.finished
    elif "git" in call.line:
        call.staged = _staged_files(call, files)
    return call


def _entry_verdict(rule: Rule, entry: Entry, example: Example, wrappers: Sequence[str]) -> Verdict:
    named = [glob for glob in entry.values("branches") if not glob.startswith("!")]
    call = call_from_example(example, named[0].replace("*", "x") if named else "some-branch", wrappers)
    if entry.kinds == ("modify",) or entry.kinds == ("modify", "delete"):
        for edit in (edit for edit in call.edits if edit.place >= 0):
            edit.is_new = False  # a shell line cannot say that its file is there already
    return evaluate(
        [Rule(rule.slug, rule.title, rule.body, {"match": [entry.fields], "examples": rule.examples})], call
    )


def _staged_files(call: ResolvedCall, written: list[ChangedFile]) -> list[ChangedFile] | None:
    """Returns the files that an example's command passes to `git add` or `git commit`.

    If it names none, what it commits is unknown.
    """
    from hardwon.guard.shell import arguments

    files = []
    for command in call.commands:
        verb, given = arguments.parse_git(command)
        if verb == "add" and (not given.operands or "." in given.operands):
            files += [file for file in written if file.names]
        for word in (word for word in given.operands if verb in ("add", "commit") and word != "."):
            names = call.matchable_paths(call.resolved_path(posixpath.join(command.cwd, word)))
            unseen = ChangedFile(names)
            unseen.is_new = unseen.lost_after = True
            if names:
                files.append(next((file for file in written if file.names == names), unseen))
    return files or None


def example_from_pattern(pattern: str) -> str:
    """Returns a command line that the pattern matches."""
    words = [word.split("|")[0] for word in pattern.split() if word != "..."]
    words[:1] = [word.rstrip("*") or word for word in words[:1]]  # `python*` is shown as python
    return " ".join(word if word == "*" and "rm" in words else word.replace("*", "example") for word in words)


@lru_cache(maxsize=50_000)
def pattern_matches(pattern: str, line: str) -> bool:
    return is_valid_command_pattern(pattern) and any(
        matches(Pattern(pattern), command) for command in parse_line(line).commands
    )


def is_valid_command_pattern(text: str) -> bool:
    try:
        Pattern(text)
    except ValueError:
        return False
    return True


def example_path(globs: Sequence[str]) -> str:
    """Returns a file that the first glob covers."""
    glob = re.sub(r"\{([^,{}]*)[^{}]*\}", r"\1", globs[0]).removeprefix("**/").lstrip("/")
    if glob == "*":
        return "example.py"
    if is_folder_glob(glob):
        glob = glob.rstrip("*").rstrip("/") + "/*.txt"
    return glob.replace("**/", "").replace("*", "example")


def is_folder_glob(glob: str) -> bool:
    name = glob.rpartition("/")[2]
    return name in ("", "*", "**") or (not re.search("[.*]", name) and name[0].islower())

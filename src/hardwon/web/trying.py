"""The box in which a person tries a call against the rule as it stands in the form. Nothing is run."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from hardwon.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.scopes import Scopes
from hardwon.model.rule import Rule
from hardwon.model.tool_call import FileChange, ToolCall
from hardwon.rules.rulebook import Rulebook
from hardwon.web import boxes

# For each kind of call: its name in the form, then the key of each part in an example, with a label and a sample.
KINDS = {
    "command": ("a command", {"command": ("Command line", "npm install zod"), "cwd": ("In folder", "packages/web")}),
    "edit": (
        "an edit",
        {
            "path": ("File", "src/app.py"),
            "before": ("Text before", "empty for the file as it is"),
            "content": ("Text after", ""),
        },
    ),
    "delete": ("a deletion", {"path": ("File", "tests/test_cart.py"), "before": ("Text before", "")}),
    "read": ("a read", {"read": ("File", ".env")}),
    "tool": ("a tool", {"tool": ("Tool name", "fetch"), "input": ("Input", "url: https://example.com")}),
    "reply": ("a reply", {"reply": ("Reply", "All tests pass.")}),
}
_KIND_FOR = {
    "command": "command",
    "message": "command",
    "delete": "delete",
    "read": "read",
    "tool": "tool",
    "reply": "reply",
}


@dataclass
class Trial:
    """`entries` holds the places of those that match. With `is_unknown`, one of the others needs more to go on.

    `later` holds those that pass the edit, and match when it is committed or the turn ends.
    """

    entries: list[int]
    is_unknown: bool
    later: list[int]


def likely_kind(rule: Rule) -> str:
    return _KIND_FOR.get(rule.entries[0].kinds[0], "edit") if rule.entries else "command"


def trial(rule: Rule, typed: Mapping[str, str], book: Rulebook) -> Trial | None:
    """Judges the call as `check` does. Returns None while the first box of the chosen kind is empty."""
    kind = typed.get("try_kind", likely_kind(rule))
    keys = list(KINDS[kind][1]) if kind in KINDS else [""]
    example: dict[str, Any] = {key: text for key in keys if (text := typed.get(f"try_{kind}_{key}", "")).strip()}
    if keys[0] not in example:
        return None
    example |= {key: example[key].strip() for key in ("cwd", "path", "read", "tool") if key in example}
    example |= {"delete": True} if kind == "delete" else {}
    if "input" in example:
        example["input"] = _input(example["input"])
    with closing(Scopes(book)) as scopes:
        call = _call(scopes, example)
        now = evaluate([rule], call)
        call.finished = call.staged = [edit for edit in call.edits if edit.names]
        later = evaluate([rule], call).matches if "path" in example else []
    return Trial([one.entry for one in now.matches], bool(now.unknown), [one.entry for one in later])


def _call(scopes: Scopes, example: dict[str, Any]) -> ResolvedCall:
    action = ToolCall(example.get("command", ""), cwd=example.get("cwd", ""), input=example.get("input"))
    action.reads, action.tools = ([example[key]] if key in example else [] for key in ("read", "tool"))
    if "path" in example:
        kind = "delete" if "delete" in example else "edit"
        action.changes = [FileChange(example["path"], kind, example.get("content", ""))]
    call = scopes.resolve(scopes.book, action)
    call.reply = example.get("reply")
    for edit in call.edits if "before" in example else ():
        edit.texts, edit.is_new = (example["before"], example.get("content", "")), False
    return call


def _input(text: str) -> dict[str, Any]:
    """Reads a tool's input from a form field. Only the values are searched, so plain text will do."""
    try:
        given = boxes.from_yaml(text)
    except ValueError:
        given = None
    return given if isinstance(given, dict) else {"text": text}

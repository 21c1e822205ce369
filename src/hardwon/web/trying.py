"""The box in which a person tries a call against the rule as it stands in the form. Nothing is run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.guard import examples
from hardwon.model.rule import Rule
from hardwon.web import boxes

# For each kind of call: its name in the form, then the key of each part in an example, with a label and a sample.
KINDS = {
    "command": ("a command", {"command": ("Command line", "npm install zod"), "cwd": ("In folder", "packages/web")}),
    "edit": (
        "an edit",
        {
            "path": ("File", "src/app.py"),
            "before": ("Text before", "empty for a new file"),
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
    """`entries` holds the places of those that match. With `is_unknown`, one of the others needs more to go on."""

    entries: list[int]
    is_unknown: bool


def likely_kind(rule: Rule) -> str:
    return _KIND_FOR.get(rule.entries[0].kinds[0], "edit") if rule.entries else "command"


def trial(rule: Rule, typed: Mapping[str, str], wrappers: Sequence[str]) -> Trial | None:
    """None while the first box of the chosen kind is empty."""
    kind = typed.get("try_kind", likely_kind(rule))
    keys = list(KINDS[kind][1]) if kind in KINDS else [""]
    example: dict[str, Any] = {key: text for key in keys if (text := typed.get(f"try_{kind}_{key}", "")).strip()}
    if keys[0] not in example:
        return None
    example |= {key: example[key].strip() for key in ("cwd", "path", "read", "tool") if key in example}
    example |= {"delete": True} if kind == "delete" else {}
    if "input" in example:
        example["input"] = _input(example["input"])
    verdicts = examples.verdicts(rule, example, wrappers)
    return Trial([at for at, one in enumerate(verdicts) if one.matches], any(one.unknown for one in verdicts))


def _input(text: str) -> dict[str, Any]:
    """Only the values are searched, so plain text will do."""
    try:
        given = boxes.from_yaml(text)
    except ValueError:
        given = None
    return given if isinstance(given, dict) else {"text": text}

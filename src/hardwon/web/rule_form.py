"""Converts a rule to form fields and back, and tries a call against the edited rule without running the call.

The fields come from the field table. Those of the first match entry have plain names, and later ones are like
`command.1`.
"""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.field_table import ENTRY_FIELDS, FIELDS, RECORDED, RULE_FIELDS, WHENS, WRITES, Field
from hardwon.base.rule import SHORT_FORM, Rule
from hardwon.base.strings import printable
from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.matchers import entries, when
from hardwon.rules import fields, frontmatter
from hardwon.rules.changes import Change
from hardwon.rules.rulebook import Rulebook
from hardwon.rules.scopes import WorkspaceRulebooks

MAX_TITLE = 2000
MAX_ENTRIES = 200
_NOT_SETTINGS = ("enforce", "match", "examples", *RECORDED)
SETTINGS = {name: field for name, field in RULE_FIELDS.items() if not field.kinds and name not in _NOT_SETTINGS}
EXAMPLES = {
    "match": Field("must_match", "Must match", "patterns", [], "calls that break the rule, such as `npm install`"),
    "pass": Field(
        "must_pass", "Must pass", "patterns", [], "calls that keep it. An edit is `{path: a.py, content: x}`"
    ),
}
_SEVERAL_WHENS = [some for size in (2, 3, 4) for some in combinations((*WRITES, "read"), size)]
WHEN_OPTIONS = {"": "a command, a tool or any write, as the other boxes say"}
WHEN_OPTIONS |= {kind: f"{kind}: {when.describe([kind])}" for kind in WHENS}
WHEN_OPTIONS |= {", ".join(some): " or ".join(some) for some in _SEVERAL_WHENS}
_LABELS = {name: field.label for name, field in FIELDS.items()} | {"title": "Title", "body": "Reason"}
_LABELS |= {field.name: field.label for field in EXAMPLES.values()}
_MAPPING = re.compile(r"\s*\{\s*\w+:\s")
# `def $F(): $$$` is an ast-grep pattern, though YAML would read it as a mapping.
_SEARCH_AS_YAML = re.compile(r"\s*(?:- |\{?\s*(?:rule|pattern|kind|regex|all|any|not|inside|has|follows|precedes):\s)")
# For each kind of call: its name in the form, then the key of each part in an example, with a label and a sample.
TRIAL_KINDS = {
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


class FormFieldError(BadInput):
    """An error in one form field, worded with the form's labels and shown beside that field."""

    def __init__(self, box: str, message: str) -> None:
        name = box.partition(".")[0]
        bare = re.sub(r"^(?:match: )?(?:\w+: )?", "", message)
        super().__init__("bad_rule", f"{_LABELS[name]}: {with_form_labels(bare)}" if name in _LABELS else message)
        self.box = box


def input_name(name: str, entry: int | str) -> str:
    return f"{name}.{entry}" if entry else name


def with_form_labels(text: str) -> str:
    """Replaces the rule-file field names in a message with the labels that the form shows."""
    text = re.sub(r"`(match|pass)` (?=example)", lambda it: f"“{EXAMPLES[it[1]].label}” ", text)
    text = re.sub(r"`match` with | of `match`", "", text)
    return re.sub(r"`(\w+)(: \w+)?`", lambda it: f"“{_LABELS[it[1]]}{it[2] or ''}”" if it[1] in FIELDS else it[0], text)


def form_values(rule: Rule) -> dict[str, str]:
    """Returns a rule as form values. An entry's empty boxes are left out."""
    # If the person gives a prohibition a matcher, it denies unless they choose otherwise.
    enforce = "deny" if rule.type == "NEVER" and rule.is_advice and "enforce" not in rule.fields else rule.enforce
    values = {"title": printable(rule.title), "body": printable(rule.body), "enforce": enforce}
    values |= {name: format_field_value(field, getattr(rule, name)) for name, field in SETTINGS.items()}
    values |= {field.name: format_field_value(field, rule.examples.get(side)) for side, field in EXAMPLES.items()}
    for at, entry in enumerate(_entries_for_form(rule)):
        known = [name for name in entry if name in ENTRY_FIELDS]
        values |= {input_name(name, at): format_field_value(ENTRY_FIELDS[name], entry[name]) for name in known}
    return values


def count_entries(values: Mapping[str, str]) -> int:
    numbers = (name.partition(".")[2] for name in values)
    return min(1 + max((int(one[:4]) for one in numbers if one.isdecimal()), default=0), MAX_ENTRIES)


def change_from_form(rule: Rule, typed: Mapping[str, str]) -> Change:
    """Returns the change that the typed form fields make. Raises FormFieldError.

    A field that was not posted stays as it is.
    """
    shown = form_values(rule)
    edits = {name: text for name, text in typed.items() if text != shown.get(name, "")}
    title = " ".join(edits.get("title", rule.title).split())
    if not title or len(title) > max(MAX_TITLE, len(rule.title)):
        raise FormFieldError("title", f"give the rule in a sentence of at most {MAX_TITLE:,} characters")
    given = {
        name: _parse_form_value(SETTINGS[name], name, edits, rule.fields.get(name))
        for name in SETTINGS
        if name in edits
    }
    places = list(range(len(_entries_for_form(rule))))
    if any(name.partition(".")[0] in ENTRY_FIELDS for name in edits):
        filled = _edited_entries(rule, edits)
        places, given = list(filled), given | _matcher_fields(rule, filled)
    for side, field in EXAMPLES.items():
        if field.name in edits:
            cases = _parse_form_value(field, field.name, edits, rule.examples.get(side))
            given["examples"] = given.get("examples", rule.examples) | {side: cases}
    try:
        new = Change(given, title if "title" in edits else None, edits.get("body")).applied_to(rule)
        if new.is_advice and not rule.is_advice:
            new = Change({"enforce": None, "examples": None}).applied_to(new)
        elif "enforce" in edits or (not new.is_advice and shown["enforce"] != rule.enforce):
            new = Change({"enforce": edits.get("enforce", shown["enforce"])}).applied_to(new)
    except fields.BadField as error:
        raise FormFieldError(_input_name_for_path(error.path, places), error.message) from None
    known = {message for _, message in fields.warnings(rule.fields)}
    for path, message in fields.warnings(new.fields):
        if message not in known:  # the rule would be saved, and stop nothing
            raise FormFieldError(_input_name_for_path(path, places), message)
    return Change.between(rule, new)


def _entries_for_form(rule: Rule) -> list[dict[str, Any]]:
    """Returns the match entries that the form shows, including ignored ones and the `branches` of an advice rule."""
    short = {name: rule.fields[name] for name in SHORT_FORM if name in rule.fields}
    return rule.match or [entry.fields for entry in rule.entries] or [short]


def _edited_entries(rule: Rule, edits: Mapping[str, str]) -> dict[int, dict[str, Any]]:
    """Applies form edits to a rule's match entries, and returns them by index. An entry left empty is dropped."""
    old, filled = dict(enumerate(_entries_for_form(rule))), {}
    for at in range(max(len(old), count_entries(edits))):
        entry = dict(old.get(at, {}))
        for name, field in ENTRY_FIELDS.items():
            if (box := input_name(name, at)) in edits:
                entry[name] = _parse_form_value(field, box, edits, entry.get(name))
        if entry := {name: value for name, value in entry.items() if value is not None}:
            filled[at] = entry
    return filled


def _matcher_fields(rule: Rule, filled: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """Converts the form's match entries to rule fields.

    A rule that uses `match` keeps it. Any other gets the short form, if that can express the entries.
    """
    cleared = dict.fromkeys([*SHORT_FORM, *(["match"] if rule.match else [])])
    if not filled or (rule.is_advice and [list(entry) for entry in filled.values()] == [["branches"]]):
        return cleared | next(iter(filled.values()), {})
    try:
        read = {"match": entries.parse_entries(list(filled.values()))}
    except entries.BadEntry as error:
        at = list(filled)[int(error.path[0])] if error.path else 0
        name = next(name for name in (*error.path[1:], *filled[at], "command") if name in ENTRY_FIELDS)
        raise FormFieldError(input_name(str(name), at), str(error)) from None
    return cleared | (read if rule.match else fields.flatten_single_match_entry(read))


def _parse_form_value(field: Field, box: str, edits: Mapping[str, str], old: Any) -> Any:
    try:
        return parse_field(field, edits[box], old)
    except ValueError as error:
        raise FormFieldError(box, str(error)) from None


def _input_name_for_path(path: fields.Path, places: list[int]) -> str:
    """Returns the form field's name for a path in the front matter. `places` numbers the form's entries."""
    if path[0] == "examples":
        return EXAMPLES[str(path[1])].name
    if path[0] != "match":
        return input_name(str(path[0]), places[0] if places and path[0] in SHORT_FORM else 0)
    return input_name(str(path[2]), places[int(path[1])]) if path[2:] and path[2] in ENTRY_FIELDS else ""


def format_field_value(field: Field, value: Any) -> str:
    if not value:
        return "0" if field.name == "priority" else ""
    if field.shape == "flag":
        return "true"
    if field.shape == "choices":
        return ", ".join(one for one in field.choices if one in str(value))
    if field.shape == "yaml" and not all(map(_is_one_line_pattern, _as_list(value))):
        return printable(frontmatter.dump(_as_list(value))).rstrip()
    return "\n".join(map(_format_value_as_line, _as_list(value)))


def parse_field(field: Field, text: str, old: Any = None) -> Any:
    """Parses a form field's text without validating it. Returns None if it is blank.

    A line that was not edited keeps its `old` value. Raises ValueError.
    """
    if not text.strip():
        return None
    if field.shape in ("text", "choice", "choices", "number", "flag"):
        return text.strip()
    if field.shape == "yaml" and _SEARCH_AS_YAML.match(text):
        return from_yaml(text)
    kept = {_format_value_as_line(one): one for one in _as_list(old or [])}
    takes_mappings = field.shape == "patterns"
    lines = [line for line in text.split("\n") if line.strip()]
    found = [kept.get(line) or (from_yaml(line) if takes_mappings and _MAPPING.match(line) else line) for line in lines]
    # As in a file, one line of words or globs may list several: `a, b`.
    return found[0] if len(lines) == 1 and lines[0] not in kept else found


def from_yaml(text: str) -> Any:
    """Parses a form field as YAML. Raises ValueError."""
    indented = "".join(f"  {line}\n" for line in text.split("\n"))
    return frontmatter.FrontMatter(f"value:\n{indented}", 0).fields["value"]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _format_value_as_line(value: Any) -> str:
    return printable(frontmatter.dump_inline(value) if isinstance(value, dict) else str(value).replace("\n", r"\n"))


def _is_one_line_pattern(search: Any) -> bool:
    return isinstance(search, str) and "\n" not in search and not _SEARCH_AS_YAML.match(search)


@dataclass
class SampleCallResult:
    """The result of trying a call against the edited rule.

    `entries` holds the indexes of the entries that match, and `later` of those that match only at a commit or at the
    end of the turn. `is_unknown` says that another entry could not be decided.
    """

    entries: list[int]
    is_unknown: bool
    later: list[int]


def default_sample_call_kind(rule: Rule) -> str:
    return _KIND_FOR.get(rule.entries[0].kinds[0], "edit") if rule.entries else "command"


def evaluate_sample_call(rule: Rule, typed: Mapping[str, str], book: Rulebook) -> SampleCallResult | None:
    """Tries the form's sample call against the edited rule, as `check` would. Returns None if no call is filled in."""
    kind = typed.get("try_kind", default_sample_call_kind(rule))
    keys = list(TRIAL_KINDS[kind][1]) if kind in TRIAL_KINDS else [""]
    example: dict[str, Any] = {key: text for key in keys if (text := typed.get(f"try_{kind}_{key}", "")).strip()}
    if keys[0] not in example:
        return None
    example |= {key: example[key].strip() for key in ("cwd", "path", "read", "tool") if key in example}
    example |= {"delete": True} if kind == "delete" else {}
    if "input" in example:
        example["input"] = _parse_tool_input(example["input"])
    with closing(WorkspaceRulebooks(book)) as scopes:
        call = _call_from_example(scopes, example)
        now = evaluate([rule], call)
        call.finished = call.staged = [edit for edit in call.edits if edit.names]
        later = evaluate([rule], call).matches if "path" in example else []
    return SampleCallResult([one.entry for one in now.matches], bool(now.unknown), [one.entry for one in later])


def _call_from_example(scopes: WorkspaceRulebooks, example: dict[str, Any]) -> ResolvedCall:
    action = ToolCall(example.get("command", ""), cwd=example.get("cwd", ""), input=example.get("input"))
    action.reads, action.tools = ([example[key]] if key in example else [] for key in ("read", "tool"))
    if "path" in example:
        kind = "delete" if "delete" in example else "edit"
        action.changes = [FileChange(example["path"], kind, example.get("content", ""))]
    call = scopes.resolve_call(scopes.book, action)
    call.reply = example.get("reply")
    for edit in call.edits if "before" in example else ():
        edit.texts, edit.is_new = (example["before"], example.get("content", "")), False
    return call


def _parse_tool_input(text: str) -> dict[str, Any]:
    """Parses a tool's input from a form field as YAML, or treats it as plain text if it is not a mapping."""
    try:
        given = from_yaml(text)
    except ValueError:
        given = None
    return given if isinstance(given, dict) else {"text": text}

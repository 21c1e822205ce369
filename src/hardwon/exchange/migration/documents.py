"""Converts rules that are Markdown documents: AIOSON's, Cursor's and Claude Code's."""

import json
import re
from pathlib import Path
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.rule import DEFAULTS, Rule
from hardwon.base.strings import one_line, printable
from hardwon.exchange import lenient_json, syncing
from hardwon.exchange.migration.source_data import SourceData, SourceRule
from hardwon.inbox.grammar import rule_type
from hardwon.rules import fields
from hardwon.rules.frontmatter import MalformedYaml, MarkdownDocument

_SAME_MEANING = ("type", "category", "tags", "agents", "priority", "triggers", "created", "source")
_SCOPES = ("paths", "globs", "scope", "apply_to")
_SETTING = re.compile(r"([ \t]*(?:- +)?(?:([\w-]+)[ \t]*:[ \t]+)?)(\S.*)")
_INCLUDED = re.compile(r"(?m)^@([\w.~/-]+\.\w+)[ \t]*$")
_MEANT_AS_YAML = re.compile(r"""(?:'(?:[^']|'')*'|"(?:[^"\\]|\\["\\])*"|[|>][+-]?)(?:\s+#.*)?""")
_MAX_TITLE = 200


def read_cursor_rules(root: Path, folder: Path, *only: Path) -> SourceData:
    return _read_folder(SourceData("cursor", root), folder, only, ".mdc", ".md")


def read_claude_rules(root: Path, folder: Path, *only: Path) -> SourceData:
    found = _read_folder(SourceData("claude", root), folder, only, ".md")
    for old in found.rules:
        old.rule = old.rule if old.rule.scope else old.rule.with_fields(load="always")
    return found


def _read_folder(found: SourceData, folder: Path, only: tuple[Path, ...], *suffixes: str) -> SourceData:
    """Reads the rule documents in a folder into `found`. If `only` is given, reads just those files and subfolders."""
    for place in only or [folder]:
        for file in found.walk(place, *suffixes) if place.is_dir() else [place]:
            if old := read_rule_file(found, file, folder):
                found.rules.append(old)
                for name in _INCLUDED.findall(old.rule.body):
                    found.skip(file, None, f"the text of {name} is not included; the rule only names it")
    return found


def read_rule_file(found: SourceData, file: Path, folder: Path) -> SourceRule | None:
    """Converts another tool's rule document to an advice rule.

    A front matter field that would mean something else in Hardwon gets the prefix `old_`.
    """
    if (document := read_document(found, file)) is None:
        return None
    key = file.relative_to(folder).as_posix()
    given = lenient_json.with_snake_keys(document.fields)
    # A name of several words is a title, and a better one than a description of when the rule applies.
    titles = ("title", "name") if " " in lenient_json.text_field(given, "name") else ("title", "description", "name")
    text = syncing.without_sync_block(document.body)
    title, body = title_and_body(text, lenient_json.text_field(given, *titles), file.stem)
    if not title or (text != document.body and not text.strip()):
        found.skip(file, 1, "it has no text" if text == document.body else "`hardwon sync` wrote it")
        return None
    always = (
        lenient_json.parse_bool(given.pop("always_apply", ""))
        or lenient_json.text_field(given, "load_tier").lower() == "always"
    )
    ours: dict[str, Any] = {"type": rule_type(title), "load": "always" if always else None, "scope": []}
    for name, value in given.items():
        if name in _SCOPES:
            for glob in lenient_json.string_list(value):
                if problem := _field_validation_error("scope", [glob]):
                    found.skip(file, document.line_number_of(name), problem)
                else:
                    ours["scope"].append(glob)
        elif name in _SAME_MEANING and not _field_validation_error(name, value):
            ours[name] = value
        elif name == "type" and "category" not in given and isinstance(value, str):
            ours["category"] = value
        elif name in DEFAULTS or name == "aliases":
            ours[f"old_{name}"] = value
            found.warnings.append(
                found.make_report_row(file, document.line_number_of(name), f"`{name}` is kept as `old_{name}`")
            )
        elif value not in (title, file.stem):
            ours[name] = value
    slug = key.rpartition(".")[0]
    try:
        return SourceRule(Rule(slug, title, body, fields.validate_fields(ours)), key, file, name=slug)
    except BadInput as error:
        found.skip_for_error(file, error)
        return None


def read_document(found: SourceData, file: Path, verbatim: str = "") -> MarkdownDocument | None:
    r"""Parses a document and its front matter, repairing values such as `globs: **/*` that are not valid YAML.

    The other tools read front matter line by line, and so accept these. Fields named in `verbatim` hold patterns, in
    which ` #` starts no comment and `\b` is no backspace.
    """
    if (text := found.read_text(file)) is None:
        return None
    try:
        try:
            return MarkdownDocument(_fix_yaml_quoting(text, verbatim, repair=False))
        except MalformedYaml:
            return MarkdownDocument(_fix_yaml_quoting(text, verbatim, repair=True))
    except MalformedYaml as error:
        found.skip(file, error.line, str(error))
        return None


def title_and_body(text: str, described: str, otherwise: str) -> tuple[str, str]:
    """Splits a document into a title and a body.

    An opening heading is the title. Without one the text stays whole, unless it is one short line.
    """
    text = printable(text).strip()
    first, _, rest = text.partition("\n")
    if heading := re.match(r"#{1,6}\s+(\S.*)", first):
        return " ".join(heading[1].split()), rest.strip()
    if described:
        return " ".join(described.split()), text
    line = first.lstrip("-*> ").replace("**", "").strip()
    if len(line) <= _MAX_TITLE and any(map(str.isalnum, line)) and not rest.partition("\n")[0].strip():
        return line, rest.strip()
    return (one_line(line, 100) if any(map(str.isalnum, line)) else (otherwise if text else "")), text


def _fix_yaml_quoting(text: str, verbatim: str, repair: bool) -> str:
    lines = text.split("\n")
    fences = [n for n, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2 or "".join(lines[: fences[0]]).strip():
        return text
    for n in range(fences[0] + 1, fences[1]):
        if not (setting := _SETTING.fullmatch(lines[n].rstrip())) or not setting[1].strip():
            continue
        start, name, value = setting.groups()
        is_pattern = (name or "").lower() == verbatim != "" and not _MEANT_AS_YAML.fullmatch(value)
        if is_pattern or (repair and not _is_yaml(value)):
            listed = value[0] + value[-1] == "[]" and name != verbatim
            bare = value[1:-1] if value[0] == value[-1] in "\"'" else value
            lines[n] = start + json.dumps(lenient_json.string_list(value[1:-1]) if listed else bare, ensure_ascii=False)
    return "\n".join(lines)


def _is_yaml(value: str) -> bool:
    try:
        MarkdownDocument(f"---\nname: {value}\n---\n")
    except MalformedYaml:
        return False
    return True


def _field_validation_error(name: str, value: Any) -> str:
    try:
        fields.validate_fields({name: value})
    except fields.BadField as error:
        return error.message
    return ""

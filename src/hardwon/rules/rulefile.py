"""A rule as a Markdown file."""

import os
import re
from pathlib import Path
from typing import Any

from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.rules import fields, frontmatter

MAX_BYTES = 256 * 1024
_ONLY_RANKING = ("created", "confidence", "priority")  # no reason to stop enforcing a rule
_STRAY_FIELD = re.compile(r"(?im)^(enforce|command|paths|content|requires):")


def read(path: str | os.PathLike[str], slug: str, name: str = "") -> tuple[Rule, list[str]]:
    """The rule and any warnings. Raises BadInput; messages start with `name`, or else the path, and the line."""
    return parse(read_text(path, name), slug, name or os.fspath(path))


def read_text(path: str | os.PathLike[str], name: str = "") -> str:
    try:
        if not os.path.isfile(path):
            raise ValueError("not a regular file")
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"larger than {MAX_BYTES // 1024} KB")
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput("bad_rule", f"{name or path}:{line}: not UTF-8; save the file as UTF-8") from None
    except (OSError, ValueError) as error:
        raise BadInput("bad_rule", f"{name or path}:1: {getattr(error, 'strerror', error)}") from None


def parse(text: str, slug: str, name: str) -> tuple[Rule, list[str]]:
    try:
        if (conflict := re.search(r"(?m)^<{7} ", text)) and re.search(r"(?m)^>{7} ", text):
            raise frontmatter.Malformed(text.count("\n", 0, conflict.start()) + 1, "an unresolved merge conflict")
        document = frontmatter.Document(text)
    except frontmatter.Malformed as error:
        raise BadInput("bad_rule", f"{name}:{error.line}: {error}") from None
    checked, warnings = _checked(document, name)
    warnings += [f"{name}:{document.line(str(path[0]))}: {message}" for path, message in fields.warnings(checked)]
    if not checked and not document.body.strip():
        raise BadInput("bad_rule", f"{name}:1: the file is empty")
    if not checked and (stray := _STRAY_FIELD.search(re.split(r"(?m)^(?:#|```)", text)[0])):
        line = text.count("\n", 0, stray.start()) + 1
        warnings.append(f"{name}:{line}: {stray[1]} is read as text; fields go at the very top, between lines of ---")
    title, body = _title_and_body(document.body.strip(), checked)
    return Rule(slug, title or slug, body, checked), warnings


def render(rule: Rule) -> str:
    head = f"---\n{frontmatter.dump(rule.fields)}---\n" if rule.fields else ""
    return f"{head}# {' '.join(rule.title.split())}\n" + (f"\n{rule.body.strip()}\n" if rule.body.strip() else "")


def with_fields(text: str, **changes: Any) -> str:
    """A rule file's text with some fields set, or removed for None. Comments and the other fields stay as they are."""
    for name, value in changes.items():
        text = frontmatter.Document(text).with_field(name, value)
    return text


def _checked(document: frontmatter.Document, name: str) -> tuple[dict[str, Any], list[str]]:
    given = dict(document.fields)
    warnings: list[str] = []
    while True:
        try:
            return fields.checked(given), warnings
        except fields.BadField as error:
            message = f"{name}:{document.line(error.field)}: {error.message}"
            if error.field not in _ONLY_RANKING:
                raise BadInput("bad_rule", message) from None
            warnings.append(f"{message}; the rule holds without it")
            given = {key: value for key, value in given.items() if str(key).strip().lower() != error.field}


def _title_and_body(text: str, checked: dict[str, Any]) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if heading := re.match(r"#{1,6}(?:\s+(.*))?$", first):
        return (heading[1] or "").strip(), rest.strip()
    for key in ("title", "description"):
        if isinstance(checked.get(key), str) and checked[key].strip():
            return " ".join(checked[key].split()), text
    return first.strip(), re.sub(r"\A[=-]{3,}\s*$", "", rest, flags=re.M).strip()

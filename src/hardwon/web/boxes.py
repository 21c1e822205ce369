"""A field's value as the text of a form's box, and back. A list has one value a line."""

import re
from typing import Any

from hardwon.model.field_table import Field
from hardwon.model.strings import printable
from hardwon.rules import frontmatter

_MAPPING = re.compile(r"\s*\{\s*\w+:\s")
# `def $F(): $$$` is an ast-grep pattern, though YAML would read it as a mapping.
_SEARCH_AS_YAML = re.compile(r"\s*(?:- |\{?\s*(?:rule|pattern|kind|regex|all|any|not|inside|has|follows|precedes):\s)")


def text_of(field: Field, value: Any) -> str:
    if not value:
        return "0" if field.name == "priority" else ""
    if field.shape == "flag":
        return "true"
    if field.shape == "choices":
        return ", ".join(one for one in field.choices if one in str(value))
    if field.shape == "yaml" and not all(map(_is_one_line_pattern, _listed(value))):
        return printable(frontmatter.dump(_listed(value))).rstrip()
    return "\n".join(map(_line, _listed(value)))


def value_of(field: Field, text: str, old: Any = None) -> Any:
    """Reads a form field's value.

    Unchecked, and None for an empty box. A line that was not edited keeps its `old` value. Raises ValueError.
    """
    if not text.strip():
        return None
    if field.shape in ("text", "choice", "choices", "number", "flag"):
        return text.strip()
    if field.shape == "yaml" and _SEARCH_AS_YAML.match(text):
        return from_yaml(text)
    kept = {_line(one): one for one in _listed(old or [])}
    takes_mappings = field.shape == "patterns"
    lines = [line for line in text.split("\n") if line.strip()]
    found = [kept.get(line) or (from_yaml(line) if takes_mappings and _MAPPING.match(line) else line) for line in lines]
    # As in a file, one line of words or globs may list several: `a, b`.
    return found[0] if len(lines) == 1 and lines[0] not in kept else found


def from_yaml(text: str) -> Any:
    """Parses a form field as YAML. Raises ValueError."""
    indented = "".join(f"  {line}\n" for line in text.split("\n"))
    return frontmatter.FrontMatter(f"value:\n{indented}", 0).fields["value"]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _line(value: Any) -> str:
    return printable(frontmatter.dump_inline(value) if isinstance(value, dict) else str(value).replace("\n", r"\n"))


def _is_one_line_pattern(search: Any) -> bool:
    return isinstance(search, str) and "\n" not in search and not _SEARCH_AS_YAML.match(search)

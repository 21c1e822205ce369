"""Builds a JSON schema of a rule's fields from the field table. It only describes them; the proof checks them."""

from collections.abc import Mapping
from typing import Any

from hardwon.base.field_table import ENTRY_FIELDS, RECORDED, RULE_FIELDS, Field
from hardwon.base.rule import SHORT_FORM

_SINGLE = {"text": "string", "choice": "string", "number": "integer", "flag": "boolean"}
_NOT_DRAFTED = (*RECORDED, *SHORT_FORM)  # `match` can say all that the short form can
_TEXT_OR_MAPPING = {"anyOf": [{"type": "string"}, {"type": "object"}]}


def fields_schema() -> dict[str, Any]:
    schema = _object_schema({name: field for name, field in RULE_FIELDS.items() if name not in _NOT_DRAFTED})
    return schema | {"description": "The front matter. In an amendment, null removes a field."}


def _object_schema(fields: Mapping[str, Field]) -> dict[str, Any]:
    properties = {name: _field_schema(field) | {"description": field.help} for name, field in fields.items()}
    return {"type": "object", "properties": properties}


def _field_schema(field: Field) -> dict[str, Any]:
    choices = {"enum": list(field.choices)} if field.choices else {}
    if field.shape in _SINGLE:
        return {"type": _SINGLE[field.shape]} | choices
    if field.name == "match":
        return {"type": "array", "items": _object_schema(ENTRY_FIELDS)}
    if field.name == "examples":
        cases = {"type": "array", "items": _TEXT_OR_MAPPING}
        return {"type": "object", "properties": {"match": cases, "pass": cases}}
    is_nested = field.shape == "yaml" or field.name == "requires"
    return {"type": "array", "items": _TEXT_OR_MAPPING if is_nested else {"type": "string"} | choices}

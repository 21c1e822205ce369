"""A model's answer: rule files, each with the numbers of the items that it covers."""

import json
import re
from dataclasses import dataclass
from typing import Any

from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import one_line, storable

_NUMBERS = {"type": "array", "items": {"type": "integer"}}
_RULE = {
    "type": "object",
    "properties": {"file": {"type": "string"}, "items": _NUMBERS},
    "required": ["file", "items"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"rules": {"type": "array", "items": _RULE}, "contradictions": {"type": "array", "items": _NUMBERS}},
    "required": ["rules", "contradictions"],
    "additionalProperties": False,
}
MAX_RULES = 500
_START = re.compile(r'\{\s*"')
_TRIES = 200  # objects looked at
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


@dataclass
class Answered:
    file: str
    numbers: list[int]


def read(answer: str) -> tuple[list[Answered], list[list[int]]]:
    """Returns the rules, and the numbers of items that contradict each other.

    The JSON may be bare, in a code fence or among prose. Raises BadInput if there is none of the right shape.
    """
    whole = _json(answer if answer.lstrip().startswith(("{", "`")) else _THINKING.sub("", answer))
    if (rules := whole.get("rules")) is None:
        begins = f"it begins: {one_line(redact(answer[:2000]), 80)}" if answer.strip() else "it is empty"
        raise BadInput("bad_answer", f'the model\'s answer is not JSON of the form {{"rules": [...]}}; {begins}')
    if len(rules) > MAX_RULES:
        raise BadInput("bad_answer", f"the model's answer has more than {MAX_RULES} rules")
    found = []
    for place, rule in enumerate(rules, 1):
        if not isinstance(rule, dict) or not isinstance(rule.get("file"), str):
            raise BadInput("bad_answer", f"rule {place} of the model's answer has no `file` that is text")
        found.append(Answered(storable(rule["file"]), _numbers(rule.get("items"))))
    opposed = whole.get("contradictions")
    return found, list(map(_numbers, opposed[:MAX_RULES])) if isinstance(opposed, list) else []


def _numbers(given: object) -> list[int]:
    named = given if isinstance(given, list) else [given]
    return list(dict.fromkeys(int(str(one)) for one in named if re.fullmatch(r"[0-9]{1,6}", str(one))))


def _json(answer: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(strict=False)  # small models put real line breaks in strings
    for _, start in zip(range(_TRIES), _START.finditer(answer), strict=False):
        try:
            whole: dict[str, Any] = decoder.raw_decode(answer, start.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(whole.get("rules"), list):
            return whole
    return {}

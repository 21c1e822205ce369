"""A model's answer: rule files, each with the numbers of the items that it covers."""

import json
import re
from dataclasses import dataclass

from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import one_line, storable

_RULE = {
    "type": "object",
    "properties": {"file": {"type": "string"}, "items": {"type": "array", "items": {"type": "integer"}}},
    "required": ["file", "items"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"rules": {"type": "array", "items": _RULE}},
    "required": ["rules"],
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


def read(answer: str) -> list[Answered]:
    """The JSON may be bare, in a code fence or among prose. Raises BadInput if there is none of the right shape."""
    rules = _rules(answer if answer.lstrip().startswith(("{", "`")) else _THINKING.sub("", answer))
    if rules is None:
        begins = f"it begins: {one_line(redact(answer[:2000]), 80)}" if answer.strip() else "it is empty"
        raise BadInput("bad_answer", f'the model\'s answer is not JSON of the form {{"rules": [...]}}; {begins}')
    if len(rules) > MAX_RULES:
        raise BadInput("bad_answer", f"the model's answer has more than {MAX_RULES} rules")
    found = []
    for place, rule in enumerate(rules, 1):
        if not isinstance(rule, dict) or not isinstance(rule.get("file"), str):
            raise BadInput("bad_answer", f"rule {place} of the model's answer has no `file` that is text")
        named = rule["items"] if isinstance(rule.get("items"), list) else [rule.get("items")]
        numbers = [int(str(one)) for one in named if re.fullmatch(r"[0-9]{1,6}", str(one))]
        found.append(Answered(storable(rule["file"]), list(dict.fromkeys(numbers))))
    return found


def _rules(answer: str) -> list[object] | None:
    decoder = json.JSONDecoder(strict=False)  # small models put real line breaks in strings
    for _, start in zip(range(_TRIES), _START.finditer(answer), strict=False):
        try:
            rules = decoder.raw_decode(answer, start.start())[0].get("rules")
        except (ValueError, RecursionError):
            continue
        if isinstance(rules, list):
            return rules
    return None

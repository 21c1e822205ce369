"""`code`: ast-grep patterns or rules that a file matches more often than before."""

from __future__ import annotations

import json
import re
from functools import lru_cache

from hardwon.matchers import counting, syntax_trees, values
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.effects.changed_file import ChangedFile
    from hardwon.effects.target import Target
    from hardwon.matchers.contract import Prefilters

_WORD = re.compile(r"\w+", re.ASCII)
_FEW_RULES = 10
_MAX_RULE = 20_000  # characters


def read(value: Any) -> list[Any]:
    found = [one if isinstance(one, dict) else values.text(one).strip() for one in values.several(value)]
    if len(json.dumps(found)) > _MAX_RULE:
        raise ValueError(f"it is longer than {_MAX_RULE:,} characters")
    return [one for one in found if one]


def check(searches: list[Any], paths: list[str]) -> None:
    """Checks `code` searches. Raises ValueError for a search that works in no language of these globs."""
    languages = syntax_trees.languages(paths)
    if not languages:
        raise ValueError("none of the files in `paths` is in a language that ast-grep knows; use `content`")
    for search in searches:
        problem = ""
        for language in languages:
            if not (latest := syntax_trees.problem(search, language)):
                break
            problem = problem or f"in {language}, {latest}"
        else:
            raise ValueError(problem)


def prefilters(searches: list[Any]) -> Prefilters:
    choices = [[[word.casefold()] for word in _words(search)] or [[""]] for search in searches]
    return {"content": choices, "excerpt": [[[""]]]}


def measure(searches: list[Any], name: str, text: str) -> list[int]:
    return [len(_nodes(search, name, text)) for search in searches]


def measure_all(values: dict[str, list[Any]], name: str, text: str) -> dict[str, list[int] | None]:
    """Counts each search's matches in a text, as `counting.measure_all` does."""
    words = set(_WORD.findall(text)) if len(values) > _FEW_RULES else text
    likely = [one for searches in values.values() for one in searches if all(word in words for word in _words(one))]
    try:
        counts = dict(zip(map(id, likely), syntax_trees.count(likely, name, text), strict=True))
    except Unknown:
        counts = {}
    unknown = {id(one) for one in likely} - counts.keys()
    return {
        key: None if unknown.intersection(map(id, searches)) else [counts.get(id(one), 0) for one in searches]
        for key, searches in values.items()
    }


def spans(searches: list[Any], n: int, name: str, text: str) -> list[tuple[int, str]]:
    lines, numbers = text.split("\n"), (node.range().start.line for node in _nodes(searches[n], name, text))
    return [(number + 1, lines[number]) for number in numbers]


def holds(searches: list[Any], target: Target) -> bool:
    file = target.file
    if file is None or file.deletes or not syntax_trees.language(file.names[0]):
        return False
    if not file.whole or file.lost_after:
        raise Unknown
    if target.call.is_past_commit and not _may_have_gained(searches, file):
        return False
    counts = counting.Counts("code", searches, target, file)
    for gained in counts.unmoved(counts.gained()):
        target.line = counting.first_new_line(file, spans(searches, gained, file.names[0], file.texts[1]))
        return True
    return False


def describe(searches: list[Any]) -> str:
    return "with code like " + values.either(one if isinstance(one, str) else json.dumps(one) for one in searches)


def _may_have_gained(searches: list[Any], file: ChangedFile) -> bool:
    """Cheap check for a replay: False if the new lines hold no word of any search. It spares most files the parser."""
    added = set(_WORD.findall(file.added))
    for search in searches:
        is_plain = isinstance(search, str) or search.keys() <= {"pattern", "kind", "regex"}
        if not (is_plain and _words(search) and added.isdisjoint(_words(search))):
            return True
    return False


def _nodes(search: Any, name: str, text: str) -> list[Any]:
    return syntax_trees.find(search, name, text) if all(word in text for word in _words(search)) else []


def _words(search: Any) -> list[str]:
    """Names that every match holds, which spare most edits the parser."""
    if isinstance(search, dict) and isinstance(search.get("rule"), dict):
        search = search["rule"]
    if isinstance(search, dict) and (whole := re.fullmatch(r"\^([A-Za-z_]\w+)\$", str(search.get("regex")), re.ASCII)):
        return [whole[1]]
    text = search.get("pattern") if isinstance(search, dict) else search
    return _names_in(text) if isinstance(text, str) else []


@lru_cache(maxsize=4096)
def _names_in(pattern: str) -> list[str]:
    return re.findall(r"(?<![$\w])[A-Za-z_]\w+", pattern, re.ASCII)

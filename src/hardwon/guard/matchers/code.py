"""Implements `code`: ast-grep patterns that a file matches more often after a change than before."""

from __future__ import annotations

import json
import re
from importlib.util import find_spec

from hardwon.base import globs
from hardwon.base.caching import lru_cache
from hardwon.guard.matchers import counting, values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters


_WORD = re.compile(r"\w+", re.ASCII)
_FEW_RULES = 10
_MAX_RULE = 20_000  # characters
MAX_CHARACTERS = 512 * 1024
MAX_LINE = 10_000  # characters; a longer one is generated
MAX_DEPTH = 200  # of the tree; a search such as `inside` takes cubic time in it, and cannot be interrupted
_SMALL = 400  # characters; a node this short adds little depth
_MANY_NODES = 20  # beyond these, a search of its own is quicker than trying each
_CALL = re.compile(r"(?!func\b)[\w$.:>-]+\(.*\)", re.DOTALL)
_CONTEXTS = {"go": "func f() { %s }", "c": "void f() { %s; }", "cpp": "void f() { %s; }"}
# ast-grep panics on a language that it lacks, so only these names ever reach it.
_SUFFIXES = {
    "python": "py pyi",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "javascript": "js jsx mjs cjs",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "ruby": "rb rake gemspec",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp hxx",
    "csharp": "cs",
    "swift": "swift",
    "php": "php",
    "scala": "scala sc",
    "dart": "dart",
    "elixir": "ex exs",
    "haskell": "hs",
    "lua": "lua",
    "bash": "sh bash zsh",
    "css": "css scss",
    "html": "html htm",
    "json": "json",
    "yaml": "yml yaml",
    "hcl": "hcl tf tfvars",
    "nix": "nix",
    "solidity": "sol",
    "zig": "zig",
    "markdown": "md",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def parse_value(value: Any) -> list[Any]:
    found = [one if isinstance(one, dict) else values.parse_text(one).strip() for one in values.as_list(value)]
    if len(json.dumps(found)) > _MAX_RULE:
        raise ValueError(f"it is longer than {_MAX_RULE:,} characters")
    return [one for one in found if one]


def validate_for_paths(searches: list[Any], paths: list[str]) -> None:
    """Validates ast-grep searches. Raises ValueError for one that is invalid in every language that `paths` covers."""
    languages = languages_for_globs(paths)
    if not languages:
        raise ValueError("none of the files in `paths` is in a language that ast-grep knows; use `content`")
    for search in searches:
        problem = ""
        for language in languages:
            if not (latest := _pattern_problem(search, language)):
                break
            problem = problem or f"in {language}, {latest}"
        else:
            raise ValueError(problem)


def prefilters(searches: list[Any]) -> Prefilters:
    choices = [[[word.casefold()] for word in _required_words(search)] or [[""]] for search in searches]
    return {"content": choices, "excerpt": [[[""]]]}


def counts_in_text(searches: list[Any], name: str, text: str) -> list[int]:
    return [len(_matching_nodes(search, name, text)) for search in searches]


def count_matches_for_rules(values: dict[str, list[Any]], name: str, text: str) -> dict[str, list[int] | None]:
    """Counts the matches of many rules' ast-grep searches in one file, parsing it only once."""
    words = set(_WORD.findall(text)) if len(values) > _FEW_RULES else text
    likely = [
        one for searches in values.values() for one in searches if all(word in words for word in _required_words(one))
    ]
    try:
        counts = dict(zip(map(id, likely), _count_nodes(likely, name, text), strict=True))
    except Undecidable:
        counts = {}
    unknown = {id(one) for one in likely} - counts.keys()
    return {
        key: None if unknown.intersection(map(id, searches)) else [counts.get(id(one), 0) for one in searches]
        for key, searches in values.items()
    }


def numbered_match_lines(searches: list[Any], n: int, name: str, text: str) -> list[tuple[int, str]]:
    lines, numbers = text.split("\n"), (node.range().start.line for node in _matching_nodes(searches[n], name, text))
    return [(number + 1, lines[number]) for number in numbers]


def matches_target(searches: list[Any], target: Target) -> bool:
    file = target.file
    if file is None or file.deletes or not language_of(file.names[0]):
        return False
    if not file.whole or file.lost_after:
        raise Undecidable
    if target.call.is_past_commit and not any(may_affect_matches(one, file.added_text) for one in searches):
        return False
    counts = counting.MatchCounts("code", searches, target, file)
    for gained in counts.patterns_not_explained_by_move(counts.patterns_with_more_matches()):
        target.line = counting.line_of_first_new_match(
            file, numbered_match_lines(searches, gained, file.names[0], file.texts[1])
        )
        return True
    return False


def describe(searches: list[Any]) -> str:
    return "with code like " + values.join_with_or(one if isinstance(one, str) else json.dumps(one) for one in searches)


def may_affect_matches(search: Any, lines: str) -> bool:
    """Cheap check: False means that the changed lines contain no word of the search, so the file need not be parsed."""
    is_plain = isinstance(search, str) or search.keys() <= {"pattern", "kind", "regex"}
    words = _required_words(search) if is_plain else []
    return not words or any(word in lines and re.search(rf"\b{word}\b", lines, re.ASCII) for word in words)


def _matching_nodes(search: Any, name: str, text: str) -> list[Any]:
    return _find_nodes(search, name, text) if all(word in text for word in _required_words(search)) else []


def _required_words(search: Any) -> list[str]:
    """Returns the names that every match must contain, so that most edits need no parsing."""
    if isinstance(search, dict) and isinstance(search.get("rule"), dict):
        search = search["rule"]
    if isinstance(search, dict) and (whole := re.fullmatch(r"\^([A-Za-z_]\w+)\$", str(search.get("regex")), re.ASCII)):
        return [whole[1]]
    text = search.get("pattern") if isinstance(search, dict) else search
    return _identifiers_in_pattern(text) if isinstance(text, str) else []


@lru_cache(maxsize=4096)
def _identifiers_in_pattern(pattern: str) -> list[str]:
    return re.findall(r"(?<![$\w])[A-Za-z_]\w+", pattern, re.ASCII)


def language_of(name: str) -> str:
    return _LANGUAGES.get(name.rpartition(".")[2].lower(), "") if "." in name else ""


def languages_for_globs(paths: list[str]) -> list[str]:
    """Returns the languages that files of these globs can be written in."""
    names = [one.rpartition("/")[2] for glob in paths if glob[0] != "!" for one in globs.expand_braces(glob)]
    if not names or not all(re.search(r"\.\w+$", name) for name in names):
        return list(_SUFFIXES)
    return list(dict.fromkeys(filter(None, map(language_of, names))))


def _pattern_problem(search: Any, language: str) -> str:
    """Returns why the search cannot be used in this language, or empty."""
    return _cached_pattern_problem(json.dumps(search), language)


@lru_cache(maxsize=4096)
def _cached_pattern_problem(search: str, language: str) -> str:
    if not find_spec("ast_grep_py"):
        return ""
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language).root().find_all(_ast_grep_config(json.loads(search), language))
    except Exception as error:  # ast-grep raises a plain one for a malformed rule
        lines = str(error).partition("Stack backtrace")[0].strip().splitlines() or ["ast-grep refuses it"]
        return re.sub(r"^\s*\d+: ", "", lines[-1]).strip()
    return ""


def _find_nodes(search: Any, name: str, text: str) -> list[Any]:
    """Returns the nodes that match. Raises Undecidable for a file that is binary or past the limits."""
    if not text or not language_of(name):
        return []
    root = _parse_tree(language_of(name), text)
    if "stopBy" in str(search) and _is_nested_too_deeply(root):
        raise Undecidable
    try:
        return list(root.find_all(_ast_grep_config(search, language_of(name))))
    except RuntimeError:  # a kind that only another language of the rule's files has
        return []


def _count_nodes(searches: list[Any], name: str, text: str) -> list[int]:
    """Returns the number of matches of each search. Plain patterns share one pass over the tree."""
    if not text or not language_of(name):
        return [0] * len(searches)
    plain = [one for one in searches if isinstance(one, str) and not _pattern_problem(one, language_of(name))]
    if len(plain) < 2:
        return [len(_find_nodes(search, name, text)) for search in searches]
    nodes = [(node, node.text()) for node in _find_nodes({"any": [{"pattern": one} for one in plain]}, name, text)]
    counts = {}
    for one in plain:
        words, rule = re.findall(r"(?<![$\w])\w+", one), _ast_grep_config(one, language_of(name))["rule"]
        likely = [node for node, source in nodes if all(word in source for word in words)]
        counts[one] = sum(node.matches(**rule) for node in likely) if len(likely) < _MANY_NODES else None
    known = [counts.get(search) if isinstance(search, str) else None for search in searches]
    return [len(_find_nodes(search, name, text)) if n is None else n for search, n in zip(searches, known, strict=True)]


def _ast_grep_config(search: Any, language: str) -> Any:
    config = search if isinstance(search, dict) and "rule" in search else {"rule": search}
    return _wrap_call_pattern({"rule": {"pattern": search}} if isinstance(search, str) else config, language)


def _wrap_call_pattern(config: Any, language: str) -> Any:
    """Wraps a call pattern in a function.

    By itself a call is parsed as a conversion in Go and as a macro in C, so it is put inside a function.
    """
    if language not in _CONTEXTS or not isinstance(config, dict | list):
        return config
    if isinstance(config, list):
        return [_wrap_call_pattern(one, language) for one in config]
    if isinstance(pattern := config.get("pattern"), str) and _CALL.fullmatch(pattern):
        config = config | {"pattern": {"context": _CONTEXTS[language] % pattern, "selector": "call_expression"}}
    return {key: _wrap_call_pattern(value, language) for key, value in config.items()}


@lru_cache(maxsize=2)  # a file before and after
def _parse_tree(language: str, text: str) -> Any:
    if len(text) > MAX_CHARACTERS or "\0" in text or max(map(len, text.split("\n"))) > MAX_LINE:
        raise Undecidable
    if not find_spec("ast_grep_py"):
        raise Undecidable(limit="`code` rules are off, because ast-grep-py is not installed for this Python")
    from ast_grep_py import SgRoot

    return SgRoot(text.encode(errors="replace").decode(), language).root()


@lru_cache(maxsize=2)
def _is_nested_too_deeply(root: Any) -> bool:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in node.children() if len(child.text()) > _SMALL]):
            return False
    return True

"""Searching code with ast-grep, which is imported only when a file must be parsed."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from importlib.util import find_spec

from hardwon.model import globs
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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


def language(name: str) -> str:
    return _LANGUAGES.get(name.rpartition(".")[2].lower(), "") if "." in name else ""


def languages(paths: list[str]) -> list[str]:
    """Those that files of these globs can be in."""
    names = [one.rpartition("/")[2] for glob in paths if glob[0] != "!" for one in globs.choices(glob)]
    if not names or not all(re.search(r"\.\w+$", name) for name in names):
        return list(_SUFFIXES)
    return list(dict.fromkeys(filter(None, map(language, names))))


def problem(search: Any, language: str) -> str:
    """Returns why the search cannot be used in this language, or empty."""
    return _problem(json.dumps(search), language)


@lru_cache(maxsize=4096)
def _problem(search: str, language: str) -> str:
    if not find_spec("ast_grep_py"):
        return ""
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language).root().find_all(_config(json.loads(search), language))
    except Exception as error:  # ast-grep raises a plain one for a malformed rule
        lines = str(error).partition("Stack backtrace")[0].strip().splitlines() or ["ast-grep refuses it"]
        return re.sub(r"^\s*\d+: ", "", lines[-1]).strip()
    return ""


def find(search: Any, name: str, text: str) -> list[Any]:
    """The nodes that match. Raises Unknown for a file that is binary or past the limits."""
    if not text or not language(name):
        return []
    root = _root(language(name), text)
    if "stopBy" in str(search) and _is_deep(root):
        raise Unknown
    try:
        return list(root.find_all(_config(search, language(name))))
    except RuntimeError:  # a kind that only another language of the rule's files has
        return []


def count(searches: list[Any], name: str, text: str) -> list[int]:
    """Returns the number of matches of each search. Plain patterns share one pass over the tree."""
    if not text or not language(name):
        return [0] * len(searches)
    plain = [one for one in searches if isinstance(one, str) and not problem(one, language(name))]
    if len(plain) < 2:
        return [len(find(search, name, text)) for search in searches]
    nodes = [(node, node.text()) for node in find({"any": [{"pattern": one} for one in plain]}, name, text)]
    counts = {}
    for one in plain:
        words, rule = re.findall(r"(?<![$\w])\w+", one), _config(one, language(name))["rule"]
        likely = [node for node, source in nodes if all(word in source for word in words)]
        counts[one] = sum(node.matches(**rule) for node in likely) if len(likely) < _MANY_NODES else None
    known = [counts.get(search) if isinstance(search, str) else None for search in searches]
    return [len(find(search, name, text)) if n is None else n for search, n in zip(searches, known, strict=True)]


def _config(search: Any, language: str) -> Any:
    config = search if isinstance(search, dict) and "rule" in search else {"rule": search}
    return _in_context({"rule": {"pattern": search}} if isinstance(search, str) else config, language)


def _in_context(config: Any, language: str) -> Any:
    """Wraps a call pattern in a function.

    By itself a call is parsed as a conversion in Go and as a macro in C, so it is put inside a function.
    """
    if language not in _CONTEXTS or not isinstance(config, dict | list):
        return config
    if isinstance(config, list):
        return [_in_context(one, language) for one in config]
    if isinstance(pattern := config.get("pattern"), str) and _CALL.fullmatch(pattern):
        config = config | {"pattern": {"context": _CONTEXTS[language] % pattern, "selector": "call_expression"}}
    return {key: _in_context(value, language) for key, value in config.items()}


@lru_cache(maxsize=2)  # a file before and after
def _root(language: str, text: str) -> Any:
    if len(text) > MAX_CHARACTERS or "\0" in text or max(map(len, text.split("\n"))) > MAX_LINE:
        raise Unknown
    if not find_spec("ast_grep_py"):
        raise Unknown(limit="`code` rules are off, because ast-grep-py is not installed for this Python")
    from ast_grep_py import SgRoot

    return SgRoot(text.encode(errors="replace").decode(), language).root()


@lru_cache(maxsize=2)
def _is_deep(root: Any) -> bool:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in node.children() if len(child.text()) > _SMALL]):
            return False
    return True

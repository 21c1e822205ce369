"""Searching code with ast-grep, which is imported only when a file must be parsed."""

from __future__ import annotations

import re
from functools import lru_cache

from hardwon.model import globs
from hardwon.model.verdict import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CHARACTERS = 512 * 1024
MAX_LINE = 10_000  # characters; a longer one is generated
MAX_DEPTH = 200  # of the tree; a search such as `inside` takes cubic time in it, and cannot be interrupted
_SMALL = 400  # characters; a node this short adds little depth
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
    """Why the search cannot be used in this language, or empty."""
    try:
        _root(language, "").find_all(_config(search))
    except Exception as error:  # ast-grep raises a plain one for a malformed rule
        lines = str(error).partition("Stack backtrace")[0].strip().splitlines() or ["ast-grep refuses it"]
        return re.sub(r"^\s*\d+: ", "", lines[-1]).strip()
    return ""


def find(search: Any, name: str, text: str) -> list[Any]:
    """The nodes that match. Raises Unknown for a file that is binary or past the limits."""
    if not text or not language(name):
        return []
    root = _root(language(name), text)
    try:
        return list(root.find_all(_config(search)))
    except RuntimeError:  # a kind that only another language of the rule's files has
        return []


def _config(search: Any) -> Any:
    if isinstance(search, str):
        return {"rule": {"pattern": search}}
    return search if "rule" in search else {"rule": search}


@lru_cache(maxsize=2)  # a file before and after
def _root(language: str, text: str) -> Any:
    if len(text) > MAX_CHARACTERS or "\0" in text or max(map(len, text.split("\n"))) > MAX_LINE:
        raise Unknown
    from ast_grep_py import SgRoot

    root = SgRoot(text.encode(errors="replace").decode(), language).root()
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in node.children() if len(child.text()) > _SMALL]):
            return root
    raise Unknown

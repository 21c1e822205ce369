"""Implements `tool`: globs for the name of a tool."""

from __future__ import annotations

from hardwon.guard.matchers import values
from hardwon.guard.shell.patterns import WordAlternative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters


def parse_value(value: Any) -> list[str]:
    return values.validate_patterns(values.parse_comma_list(value), _check_glob)


def prefilters(globs: list[str]) -> Prefilters:
    return {
        "tool": [
            [[max(_normalise_name(glob).replace("_", "*").split("*"), key=len)]] for glob in globs if glob[0] != "!"
        ]
    }


def matches_target(globs: list[str], target: Target) -> bool:
    return matches_tool_name(globs, target.call.action.tools)


def matches_tool_name(globs: list[str], names: list[str]) -> bool:
    """Returns whether the globs match any of a tool's names. The last matching glob decides, and `!` exempts."""
    for glob in reversed(globs):
        if any(
            WordAlternative(_normalise_name(glob.removeprefix("!")).split("*")).matches_word(_normalise_name(name))
            for name in names
        ):
            return glob[0] != "!"
    return False


def describe(globs: list[str]) -> str:
    return f"a call of {values.join_with_or(globs)}"


def _normalise_name(name: str) -> str:
    """Normalises a tool's name. Some clients write `_` for the `-` in an MCP server's or tool's name."""
    return name.casefold().replace("-", "_")


def _check_glob(glob: str) -> None:
    if set(glob) & set("|{}?[ "):
        raise ValueError("a tool's name takes only `*`; write several names as a list")
    if glob.lower().startswith("mcp:") and glob.count(":") == 1 and not glob.endswith("*"):
        raise ValueError(f"it names a server but no tool; write `{glob}:*`")

"""The agent clients. Each is a package with `hooks`, `setup` and, where its format is known, `transcripts`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.clients.contract import Hooks, Setup, Transcripts

# Each client, with the files that can hold or disable Hardwon's entries.
FILES = {
    "claude": (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml", "~/.codex/hooks.json", "~/.codex/config.toml"),
    "gemini": (".gemini/settings.json", "~/.gemini/settings.json"),
    "opencode": (".opencode/plugins/hardwon.js",),
    "cursor": (".cursor/hooks.json",),
    "copilot": (
        ".github/hooks/hardwon.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        "~/.copilot/settings.json",
    ),
    "openclaw": (
        ".openclaw/extensions/hardwon/index.js",
        ".openclaw/extensions/hardwon/openclaw.plugin.json",
        ".openclaw/extensions/hardwon/package.json",
        "~/.openclaw/openclaw.json",
    ),
}
NAMES = tuple(FILES)
HOOK_FILES = sum(FILES.values(), ())


def hooks(name: str) -> Hooks:
    module: Hooks = _load(name, "hooks")
    return module


def setup(name: str) -> Setup:
    module: Setup = _load(name, "setup")
    return module


def transcripts(name: str) -> Transcripts | None:
    from importlib.util import find_spec

    return _load(name, "transcripts") if find_spec(f"{__name__}.{name}.transcripts") else None


def _load(name: str, part: str) -> Any:
    if name not in FILES:
        raise ValueError(f"unknown client {name!r}; choose from {', '.join(NAMES)}")
    return __import__(f"{__name__}.{name}.{part}", fromlist=["_"])

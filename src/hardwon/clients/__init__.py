"""The agent clients. Each is a package with `hooks`, `setup` and, where its format is known, `transcripts`."""

from __future__ import annotations

import os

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
# The variable that moves a client's home, its default, the client's folder in it, and the file for global entries.
_USER_FILES = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude", "", "settings.json"),
    "codex": ("CODEX_HOME", "~/.codex", "", "hooks.json"),
    "gemini": ("GEMINI_CLI_HOME", "~", ".gemini", "settings.json"),
    "opencode": ("XDG_CONFIG_HOME", "~/.config", "opencode", "plugins/hardwon.js"),
    "cursor": ("HOME", "~", ".cursor", "hooks.json"),
    "copilot": ("COPILOT_HOME", "~/.copilot", "", "hooks/hardwon.json"),
    "openclaw": ("OPENCLAW_STATE_DIR", "~/.openclaw", "", "extensions/hardwon/index.js"),
}
# The last argument of an entry in the user's settings, and of the plugin's.
GLOBAL, PLUGIN = "--global", "--plugin"
LEAVING_ON = ("", "0", "false", "no")  # values of HARDWON_OFF


def user_settings(name: str) -> tuple[str, str]:
    """The client's own folder, and the file in it that `init --global` writes."""
    variable, default, folder, file = _USER_FILES[name]
    return os.path.normpath(os.path.join(os.path.expanduser(os.environ.get(variable) or default), folder)), file


def hook_files() -> list[str]:
    """Returns every file that can hold or disable an entry: the user's in full, and a project's from its root."""
    return list({*map(os.path.expanduser, HOOK_FILES), *(os.path.join(*user_settings(name)) for name in NAMES)})


def hooks(name: str) -> Hooks:
    module: Hooks = _load(name)
    return module


def setup(name: str) -> Setup:
    module: Setup = _load(name, "setup")
    return module


def transcripts(name: str) -> Transcripts | None:
    from importlib.util import find_spec

    return _load(name, "transcripts") if find_spec(f"{__name__}.{name}.transcripts") else None


def _load(name: str, *part: str) -> Any:
    if name not in FILES:
        raise ValueError(f"unknown client {name!r}; choose from {', '.join(NAMES)}")
    return __import__(".".join((__name__, name, *part)), fromlist=["_"])
